; Step (16.3) of intercept-sup: sup <= intercept_shift + spread_bound
; From (16.1): sup <= spread_bound + gap
; From (16.2): gap <= intercept_shift
; The last assertion denies the conclusion, so the expected answer is unsat.
(set-logic QF_NRA)
(declare-const sup Real)
(declare-const spread_bound Real)
(declare-const gap Real)
(declare-const intercept_shift Real)
(assert (>= sup 0.0))
(assert (>= spread_bound 0.0))
(assert (>= gap 0.0))
(assert (>= intercept_shift 0.0))
(assert (<= sup (+ spread_bound gap)))
(assert (<= gap intercept_shift))
(assert (not (<= sup (+ intercept_shift spread_bound))))
(check-sat)
