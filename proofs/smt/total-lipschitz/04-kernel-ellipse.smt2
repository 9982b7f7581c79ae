; Step (4.4) of total-lipschitz: embedded_kernel**2 <= delta*mean_slope_kernel*(2*lip - 2*mean_slope_kernel)
; From (3.3): embedded_kernel**2 + 2*lam_max*coupling_kernel <= delta*mean_slope_kernel*slope_change_kernel
; From (4.3): coupling_kernel >= 0
; From (4.2): slope_change_kernel <= 2*lip - 2*mean_slope_kernel
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const embedded_kernel Real)
(declare-const lam_max Real)
(declare-const coupling_kernel Real)
(declare-const delta Real)
(declare-const mean_slope_kernel Real)
(declare-const slope_change_kernel Real)
(declare-const lip Real)
(assert (>= embedded_kernel 0.0))
(assert (> lam_max 0.0))
(assert (>= delta 0.0))
(assert (>= mean_slope_kernel 0.0))
(assert (>= slope_change_kernel 0.0))
(assert (> lip 0.0))
(assert (<= (+ (* embedded_kernel embedded_kernel) (* 2.0 lam_max coupling_kernel)) (* delta mean_slope_kernel slope_change_kernel)))
(assert (>= coupling_kernel 0.0))
(assert (<= slope_change_kernel (+ (* (- 2.0) mean_slope_kernel) (* 2.0 lip))))
(assert (not (<= (* embedded_kernel embedded_kernel) (* delta (+ (* (- 2.0) mean_slope_kernel) (* 2.0 lip)) mean_slope_kernel))))
(check-sat)
