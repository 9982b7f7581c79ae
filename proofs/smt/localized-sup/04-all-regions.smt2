; Step (26.4) of localized-sup: sup <= max_over_regions(sup_bound)
; From (26.1): sup <= max_over_regions(region_sup)
; From (26.2): region_sup <= sup
; From (26.3): sup <= sup_bound
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const region_sup Real)
(declare-const sup Real)
(declare-const sup_bound Real)
(assert (>= region_sup 0.0))
(assert (>= sup 0.0))
(assert (>= sup_bound 0.0))
(assert (<= region_sup sup))
(assert (<= sup sup_bound))
(assert (not (<= region_sup sup_bound)))
(check-sat)
