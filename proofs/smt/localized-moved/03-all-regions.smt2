; Step (28.3) of localized-moved: lp <= norm_over_regions(mass_p*sup_bound)
; From (28.1): lp <= norm_over_regions(piece_lp)
; From (28.2): piece_lp <= mass_p*sup
; From (26.3): sup <= sup_bound
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const piece_lp Real)
(declare-const mass_p Real)
(declare-const sup Real)
(declare-const sup_bound Real)
(assert (>= piece_lp 0.0))
(assert (>= mass_p 0.0))
(assert (>= sup 0.0))
(assert (>= sup_bound 0.0))
(assert (<= piece_lp (* mass_p sup)))
(assert (<= sup sup_bound))
(assert (not (<= piece_lp (* mass_p sup_bound))))
(check-sat)
