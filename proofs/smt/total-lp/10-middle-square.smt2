; Step (5.10) of total-lp: embedded_middle**2 <= lip**2*delta_p
; From (5.8): embedded_middle**2 + 2*lam_max*coupling_middle <= lip**2*delta_p
; From (5.9): coupling_middle >= 0
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const embedded_middle Real)
(declare-const lam_max Real)
(declare-const coupling_middle Real)
(declare-const delta_p Real)
(declare-const lip Real)
(assert (>= embedded_middle 0.0))
(assert (> lam_max 0.0))
(assert (>= delta_p 0.0))
(assert (> lip 0.0))
(assert (<= (+ (* embedded_middle embedded_middle) (* 2.0 lam_max coupling_middle)) (* delta_p (* lip lip))))
(assert (>= coupling_middle 0.0))
(assert (not (<= (* embedded_middle embedded_middle) (* delta_p (* lip lip)))))
(check-sat)
