; Step (14.9) of intercept-smooth: embedded_kernel**2 + diameter**2*slope_change_kernel**2/(4*rho) <= lip*delta*slope_change_kernel
; From (3.3): embedded_kernel**2 + 2*lam_max*coupling_kernel <= delta*mean_slope_kernel*slope_change_kernel
; From (3.4): coupling_kernel >= slope_change_kernel**2/smooth
; From (2.12): mean_slope_kernel <= lip
; From (14.8): smooth == 8*lam_max*rho/diameter**2
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const embedded_kernel Real)
(declare-const lam_max Real)
(declare-const coupling_kernel Real)
(declare-const delta Real)
(declare-const mean_slope_kernel Real)
(declare-const slope_change_kernel Real)
(declare-const smooth Real)
(declare-const lip Real)
(declare-const diameter Real)
(declare-const rho Real)
(assert (>= embedded_kernel 0.0))
(assert (> lam_max 0.0))
(assert (>= delta 0.0))
(assert (>= mean_slope_kernel 0.0))
(assert (>= slope_change_kernel 0.0))
(assert (> smooth 0.0))
(assert (> lip 0.0))
(assert (> diameter 0.0))
(assert (> rho 0.0))
(assert (<= (+ (* embedded_kernel embedded_kernel) (* 2.0 lam_max coupling_kernel)) (* delta mean_slope_kernel slope_change_kernel)))
(assert (>= coupling_kernel (* (/ 1.0 smooth) (* slope_change_kernel slope_change_kernel))))
(assert (<= mean_slope_kernel lip))
(assert (= smooth (* 8.0 lam_max (/ 1.0 (* diameter diameter)) rho)))
(assert (not (and (distinct smooth 0.0) (distinct diameter 0.0) (distinct rho 0.0) (<= (+ (* embedded_kernel embedded_kernel) (* (/ 1.0 4.0) (* diameter diameter) (* slope_change_kernel slope_change_kernel) (/ 1.0 rho))) (* delta lip slope_change_kernel)))))
(check-sat)
