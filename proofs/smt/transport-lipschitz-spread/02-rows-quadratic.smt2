; Step (19.2) of transport-lipschitz-spread: 2*lam_max*norm_rows**2 <= 2*lip*xi + lip*unpaired*norm_rows
; From (18.6): 2*lam_max*norm_rows**2 <= left_over_rows + paired_rows
; From (18.7): left_over_rows <= lip*unpaired*norm_rows
; From (19.1): paired_rows <= 2*lip*xi
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const lam_max Real)
(declare-const norm_rows Real)
(declare-const left_over_rows Real)
(declare-const paired_rows Real)
(declare-const unpaired Real)
(declare-const lip Real)
(declare-const xi Real)
(assert (> lam_max 0.0))
(assert (>= norm_rows 0.0))
(assert (>= unpaired 0.0))
(assert (> lip 0.0))
(assert (>= xi 0.0))
(assert (<= (* 2.0 lam_max (* norm_rows norm_rows)) (+ left_over_rows paired_rows)))
(assert (<= left_over_rows (* unpaired lip norm_rows)))
(assert (<= paired_rows (* 2.0 lip xi)))
(assert (not (<= (* 2.0 lam_max (* norm_rows norm_rows)) (+ (* 2.0 lip xi) (* unpaired lip norm_rows)))))
(check-sat)
