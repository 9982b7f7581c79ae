; Step (10.2) of pairwise-total-smooth: smooth == lam_max*rho/kappa**2
; From (10.1): rho == kappa**2*smooth/lam_max
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const rho Real)
(declare-const smooth Real)
(declare-const kappa Real)
(declare-const lam_max Real)
(assert (> rho 0.0))
(assert (> smooth 0.0))
(assert (> kappa 0.0))
(assert (> lam_max 0.0))
(assert (= rho (* smooth (* kappa kappa) (/ 1.0 lam_max))))
(assert (not (and (distinct lam_max 0.0) (distinct kappa 0.0) (= smooth (* lam_max (/ 1.0 (* kappa kappa)) rho)))))
(check-sat)
