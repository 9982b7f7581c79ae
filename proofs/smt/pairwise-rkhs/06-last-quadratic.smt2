; Step (12.6) of pairwise-rkhs: 2*lam2*norm_last**2 <= lip*eta*norm_last
; From (6.8): coupling_last + 2*lam2*norm_last**2 <= eta*last_slope_last*norm_last
; From (6.9): coupling_last >= 0
; From (12.5): last_slope_last <= lip
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const lam2 Real)
(declare-const norm_last Real)
(declare-const coupling_last Real)
(declare-const eta Real)
(declare-const last_slope_last Real)
(declare-const lip Real)
(assert (> lam2 0.0))
(assert (>= norm_last 0.0))
(assert (>= eta 0.0))
(assert (>= last_slope_last 0.0))
(assert (> lip 0.0))
(assert (<= (+ (* 2.0 lam2 (* norm_last norm_last)) coupling_last) (* eta last_slope_last norm_last)))
(assert (>= coupling_last 0.0))
(assert (<= last_slope_last lip))
(assert (not (<= (* 2.0 lam2 (* norm_last norm_last)) (* eta lip norm_last))))
(check-sat)
