; Step (9.10) of pairwise-total-contraction: 2*lam_max*sup_kernel <= 2*kappa**2*smooth*sup_kernel + lip*delta
; From (2.9): 2*lam_max*sup_kernel <= kappa*embedded_kernel + delta*mean_slope_kernel
; From (2.10): embedded_kernel <= kappa*slope_change_kernel
; From (9.8): slope_change_kernel <= 2*smooth*sup_kernel
; From (9.9): mean_slope_kernel <= lip
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const lam_max Real)
(declare-const sup_kernel Real)
(declare-const delta Real)
(declare-const mean_slope_kernel Real)
(declare-const kappa Real)
(declare-const embedded_kernel Real)
(declare-const slope_change_kernel Real)
(declare-const smooth Real)
(declare-const lip Real)
(assert (> lam_max 0.0))
(assert (>= sup_kernel 0.0))
(assert (>= delta 0.0))
(assert (>= mean_slope_kernel 0.0))
(assert (> kappa 0.0))
(assert (>= embedded_kernel 0.0))
(assert (>= slope_change_kernel 0.0))
(assert (> smooth 0.0))
(assert (> lip 0.0))
(assert (<= (* 2.0 lam_max sup_kernel) (+ (* delta mean_slope_kernel) (* kappa embedded_kernel))))
(assert (<= embedded_kernel (* kappa slope_change_kernel)))
(assert (<= slope_change_kernel (* 2.0 smooth sup_kernel)))
(assert (<= mean_slope_kernel lip))
(assert (not (<= (* 2.0 lam_max sup_kernel) (+ (* delta lip) (* 2.0 smooth (* kappa kappa) sup_kernel)))))
(check-sat)
