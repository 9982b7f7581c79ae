; Step (11.2) of pairwise-total-lipschitz: slope_change_kernel <= 3*lip - 2*mean_slope_kernel
; From (11.1): slope_change_kernel/2 + mean_slope_kernel <= 3*lip/2
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const slope_change_kernel Real)
(declare-const mean_slope_kernel Real)
(declare-const lip Real)
(assert (>= slope_change_kernel 0.0))
(assert (>= mean_slope_kernel 0.0))
(assert (> lip 0.0))
(assert (<= (+ (* (/ 1.0 2.0) slope_change_kernel) mean_slope_kernel) (* (/ 3.0 2.0) lip)))
(assert (not (<= slope_change_kernel (+ (* (- 2.0) mean_slope_kernel) (* 3.0 lip)))))
(check-sat)
