; Step (13.6) of pairwise-risk: risk <= lip*sup_bound + lip**2*kappa**2*(2*tv - tv**2/2)/lam_max
; From (7.7): risk <= risk_by_function + risk_by_measure
; From (13.5): risk_by_function <= lip*sup_bound
; From (13.4): risk_by_measure <= lip**2*kappa**2*(2*tv - tv**2/2)/lam_max
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const risk Real)
(declare-const risk_by_function Real)
(declare-const risk_by_measure Real)
(declare-const sup_bound Real)
(declare-const lip Real)
(declare-const kappa Real)
(declare-const lam_max Real)
(declare-const tv Real)
(assert (>= risk 0.0))
(assert (>= risk_by_function 0.0))
(assert (>= risk_by_measure 0.0))
(assert (>= sup_bound 0.0))
(assert (> lip 0.0))
(assert (> kappa 0.0))
(assert (> lam_max 0.0))
(assert (>= tv 0.0))
(assert (<= risk (+ risk_by_function risk_by_measure)))
(assert (<= risk_by_function (* sup_bound lip)))
(assert (<= risk_by_measure (* (* kappa kappa) (/ 1.0 lam_max) (* lip lip) (+ (* 2.0 tv) (* (- (/ 1.0 2.0)) (* tv tv))))))
(assert (not (and (distinct lam_max 0.0) (<= risk (+ (* sup_bound lip) (* (* kappa kappa) (/ 1.0 lam_max) (* lip lip) (+ (* 2.0 tv) (* (- (/ 1.0 2.0)) (* tv tv)))))))))
(check-sat)
