"""Most rows of a large problem lie clear of every kink, so their coefficients are known. This solves for the rest.

The known part of f only shifts the other terms, which leaves a small problem of the same kind.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from verify.solve.backends import Backend, GramCache
from verify.solve.floats import FactoredProblem, FloatProblem
from verify.solve.kinks.active_set import solve_dual
from verify.solve.kinks.decomposition import Decomposition
from verify.solve.kinks.guess import Guess, guess, is_degenerate
from verify.solve.kinks.split import Split
from verify.solve.matrix_free import RANK, BlockedFloats, sketch
from verify.trusted.certificates.certificate import Proposal
from verify.trusted.certificates.screening import most_pins
from verify.trusted.numbers.balls import ball, total
from verify.trusted.problem.kernel import gaussian_rates
from verify.trusted.problem.objective import NOWHERE, Objective, Term
from verify.trusted.problem.points import Points

# Where the whole matrix can be held, that is soon the quicker way.
_ROUNDS, _LARGE_ROUNDS = 6, 40
_LEAST_POINTS, _MOST_HELD = 32, 6_000
# float64 cannot tell on which side of its kink a term lies that is within this share of ‖a‖₁ from it.
_UNCLEAR = 1e-12


def solve_on_working_set(
    objective: Objective, split: Split, backend: Backend, radius: Fraction, large: bool
) -> Proposal | None:
    """None if too many points are at a kink. The large mode has no other way, so it allows more."""
    rates = gaussian_rates(objective.kernel, objective.space.dimension)
    gram = BlockedFloats(rates, objective.points) if rates else backend.floats
    rough = Decomposition(FloatProblem(objective, gram), split)
    most_points = min(most_pins(objective), _MOST_HELD)
    working, limit = rough.near_kinks(most_points), min(9 * len(objective.points) // 10, _MOST_HELD) if large else 0
    if working.sum() > most_points:
        # A small λ ties all rows together, so solving for a third at a time would zigzag. A sketch of K takes all.
        # At this rank it costs about as much as one round.
        sketched = FactoredProblem(objective, None)
        sketched.use(sketch(gram, min(RANK, most_points // 3)))
        working = rough.restart(guess(sketched, split))
    for _ in range(_LARGE_ROUNDS if large else _ROUNDS):
        urgency = rough.clearances()
        urgency[rough.free_points()] = -np.inf
        order = np.argsort(urgency, kind="stable")
        working[order[:_LEAST_POINTS]] = True
        working[order[working[order]][most_points:]] = False
        if not _Part(objective, rough, working).solve_in_floats(split):
            return None
        if working[rough.free_points()].sum() > 0.8 * most_points:
            if most_points >= limit:
                return None
            most_points = min(3 * most_points // 2, limit)
        clearances = rough.clearances()
        if (violation := -clearances[~working].min()) > 0:
            working |= clearances <= violation
            continue
        unclear = _UNCLEAR * np.abs(rough.coefficients).sum()
        at_kinks = clearances <= max(1000 * unclear, -10 * clearances.min(), np.sort(clearances)[_LEAST_POINTS])
        if at_kinks.sum() > most_points:
            return None
        proposal = _Part(objective, rough, at_kinks).solve(split, backend, radius)
        clearances = rough.clearances()
        if clearances[~at_kinks].min() > unclear:
            return proposal
        working |= at_kinks | (clearances <= unclear - clearances.min())
    return None


class _Part:
    """The problem on the chosen points, with every other dual variable held where `rough` has it."""

    def __init__(self, whole: Objective, rough: Decomposition, chosen: np.ndarray) -> None:
        self.whole, self.rough, self.rows = whole, rough, np.flatnonzero(chosen)
        self.terms, self.variables = np.flatnonzero(chosen[rough.floats.point]), chosen[rough.point]
        place = {NOWHERE: NOWHERE} | {row: index for index, row in enumerate(self.rows.tolist())}
        terms = (whole.terms[term] for term in self.terms)
        self.objective = replace(
            whole,
            terms=tuple(Term(weight, place[plus], place[minus], shift) for weight, plus, minus, shift in terms),
            points=Points(whole.points[row] for row in self.rows),
        )
        self.gram = rough.floats.gram[np.ix_(self.rows, self.rows)]
        self.own_values = self.gram @ rough.coefficients[self.rows]

    def solve_in_floats(self, split: Split) -> bool:
        """Whether float64 could tell which terms are at a kink."""
        rough = self.rough
        floats = FloatProblem(self.objective, self.gram)
        floats.shifts = floats.shifts + floats.differences(rough.values[self.rows] - self.own_values)
        floats.held = float(np.delete(rough.coefficients, self.rows).sum())
        self._report(found := guess(floats, split))
        return not is_degenerate(floats, found.alphas)

    def solve(self, split: Split, backend: Backend, radius: Fraction) -> Proposal:
        rough, rows, coefficients = self.rough, self.rows.tolist(), self._held_coefficients(split)
        held_values = [*(value.mid().fmpq() for value in backend.rigorous.enclose_at(coefficients, rows)), fmpq(0)]
        terms = (t._replace(shift=t.shift + held_values[t.plus] - held_values[t.minus]) for t in self.objective.terms)
        objective = replace(self.objective, terms=tuple(terms))
        small, held = GramCache().backend(objective.kernel, objective.points), total(coefficients).mid()
        start = Guess(rough.coefficients[rows], rough.constant, rough.alphas[:, self.terms])
        dual = solve_dual(objective, small, radius, start, held)
        found, pins, _ = dual.proposal()
        for row, coefficient in zip(rows, found, strict=True):
            coefficients[row] = coefficient
        self._report(Guess(np.array(found, dtype=float), float(dual.bias), dual.alphas.astype(float)))
        return Proposal(coefficients, [pin._replace(term=int(self.terms[pin.term])) for pin in pins])

    def _held_coefficients(self, split: Split) -> list[arb]:
        """0 at the chosen points."""
        _, jumps, least_slope = split.balls()
        slopes = np.cumsum([least_slope, *jumps])
        pieces = np.rint(self.rough.alphas.sum(axis=0)).astype(int)
        pieces[self.terms] = len(slopes)
        scaled = [*(slope / ball(-2 * self.whole.lam) for slope in slopes), arb(0)]
        return [entry.mid() for entry in self.whole.gradient([scaled[piece] for piece in pieces.tolist()])]

    def _report(self, own: Guess) -> None:
        rough, coefficients = self.rough, self.rough.coefficients_of_parts()
        coefficients[self.rows] = own.coefficients
        rough.parts[self.variables], rough.constant = rough.scales[self.variables] * own.alphas.ravel(), own.intercept
        rough.move_to(coefficients, rough.floats.gram)
