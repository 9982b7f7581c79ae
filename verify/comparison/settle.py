"""One way from a pair to its verdicts: solve, enclose, judge. Where that is not enough, go round again."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import NamedTuple

from verify.comparison.narrowing import SEARCH_RANGE, below, kernel_witnesses, narrowed, to_a_few_percent, was_searched
from verify.comparison.pairing import pairing_for
from verify.floats import reproducible_floats
from verify.solve.minimizer import Minimizer
from verify.solve.numbers import log2_ceiling
from verify.solve.sharing import MinimizerCache
from verify.solve.size import memory_needed
from verify.trusted import limits
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.enclosures.localized import LocalizedEnclosure, LocalizedPair
from verify.trusted.enclosures.pair import Pair
from verify.trusted.logic.symbols import BEST_BOUNDS
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Point
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.problem.regions import Box
from verify.trusted.verdicts.inequality import Inequality
from verify.trusted.verdicts.judge import Check, Judgement, bounds_on_sup
from verify.trusted.verdicts.verdict import Verdict, decide

LEAST_DIGITS = 20
_ROUNDS = 4
_NUDGE = Fraction(1, 10**9)


class Settled(NamedTuple):
    judgement: Judgement
    minimizers: tuple[Minimizer, ...]  # two for each part of the pair

    @property
    def checks(self) -> list[Check]:
        """Each one that is undecided says what stood in the way."""
        return [
            replace(c, reason=_obstacle(c, self)) if c.verdict is Verdict.UNDECIDED and c.reason is None else c
            for c in self.judgement.checks
        ]


def settle(pair: Pair, inequalities: Sequence[Inequality], digits: int, cache: MinimizerCache) -> Settled:
    working = max(digits, LEAST_DIGITS)
    for _ in range(_ROUNDS):
        with reproducible_floats():
            settled = _one_round(pair, inequalities, digits, working, cache)
        working = max(_digits_wanted(check, settled.judgement) for check in settled.judgement.checks)
        if not working or any(memory_needed(m.problem, working) > limits.MEMORY_BYTES for m in settled.minimizers):
            break
    return settled


def _one_round(
    pair: Pair, inequalities: Sequence[Inequality], asked: int, digits: int, cache: MinimizerCache
) -> Settled:
    if not isinstance(pair, LocalizedPair):
        enclosure, minimizers = _enclosed(pair, inequalities, asked, digits, cache)
        return Settled(Judgement(inequalities, enclosure, asked, digits), minimizers)
    links, solved = zip(
        *(_enclosed(part, bounds_on_sup(inequalities), asked, digits, cache) for part in pair.parts), strict=True
    )
    return Settled(
        Judgement(inequalities, _at_likely_point(LocalizedEnclosure(pair, links)), asked, digits), sum(solved, ())
    )


def _enclosed(
    pair: Pair, inequalities: Sequence[Inequality], asked: int, digits: int, cache: MinimizerCache
) -> tuple[Enclosure, tuple[Minimizer, Minimizer]]:
    """Narrowed as far as the inequalities need."""
    first, second = cache.minimizer(pair.first, digits), cache.minimizer(pair.second, digits)
    kernels, bits = (pair.first.objective.kernel, pair.second.objective.kernel), max(first.bits, second.bits)
    with precision(bits):
        witnesses = kernel_witnesses(*kernels, pair.first.space, bits)
        pairing = pairing_for(pair, witnesses, bits) if any(each.uses_pairing for each in inequalities) else ()
        enclosure = Enclosure(pair, first.certified, second.certified, witnesses, cache.grams.gram, pairing)
        enclosure = to_a_few_percent(enclosure)
        judgement = Judgement(inequalities, enclosure, asked, digits)
        if _open_bounds(judgement, "spread", "sup") and (middle := _middle(pair)) is not None:
            enclosure = enclosure.through(cache.minimizer(middle, digits).certified)
            judgement = Judgement(inequalities, enclosure, asked, digits)
        if bounds := _open_bounds(judgement, "sup"):
            closely = 2 * judgement.agreeing_digits
            enclosure = narrowed(
                below(enclosure, bounds), lambda value: all(_settles(value, bound, closely) for bound in bounds)
            )
    return enclosure, (first, second)


def _at_likely_point(enclosure: LocalizedEnclosure) -> LocalizedEnclosure:
    """In each cell, try the points nearest to where its links differ most."""
    witnesses = [link.sup.witness if link.takes_hints else None for link in enclosure.links]
    nearest = ((_clamped(x, box), box) for box, members in enclosure.pair.cells for i in members if (x := witnesses[i]))
    points = [point for point, box in nearest if point in box]
    return enclosure.at(max(points, key=lambda point: enclosure.height_at(point).lower)) if points else enclosure


def _clamped(point: Point, box: Box) -> Point:
    moved = list(point)
    for feature, ((low, after), (high, before)) in box.ranges:
        nudge = _NUDGE if inf in (-low, high) else _NUDGE * (high - low)
        moved[feature] = Fraction(min(max(point[feature], low + nudge * (after > 0)), high - nudge * (before < 0)))
    return tuple(moved)


def _open_bounds(judgement: Judgement, *quantities: str) -> list[Interval]:
    checks = judgement.checks if judgement.enclosure.takes_hints else ()
    return [c.rhs for c in checks if c.quantity in quantities and c.verdict is Verdict.UNDECIDED and c.rhs is not None]


def _middle(pair: Pair) -> FrozenProblem | None:
    """The problem through which the theorems pass: the kernel changes at the larger λ."""
    low, high = sorted(pair.problems, key=lambda problem: problem.lam)
    middle = high.with_parts(kernel=low.kernel)
    return None if middle in pair.problems else middle


def _settles(value: Interval, bound: Interval, digits: int) -> bool:
    # A left side that lies inside a wide right side cannot be helped by narrowing it.
    hopeless = bound.lower < value.lower and value.upper < bound.upper
    return hopeless or decide(value, bound, digits) is not Verdict.UNDECIDED


def _digits_wanted(check: Check, judgement: Judgement) -> int:
    """The precision at which to try this check again, or 0 if precision is not what it lacks."""
    doubled = 2 * max(judgement.digits, judgement.agreeing_digits)
    if check.verdict is Verdict.TIGHT:
        # Look once more, twice as closely: a bound that is false by a hair should be called false.
        return doubled if judgement.digits < 2 * judgement.agreeing_digits else 0
    if check.verdict is not Verdict.UNDECIDED or check.undefined:
        return 0
    if check.lhs is None or check.rhs is None:
        return doubled
    if (check.quantity in BEST_BOUNDS and _wide_left(check.lhs, judgement)) or _wide_right(check.rhs, judgement):
        return 0
    # Digits are absolute, so a tiny right side needs as many more as it has leading zeros.
    zeros = log2_ceiling(1 / check.rhs.upper) * 3 // 10 if check.rhs.upper > 0 else 0
    return doubled + min(zeros, 3 * limits.DECIMAL_EXPONENT)


def _wide_left(lhs: Interval, judgement: Judgement) -> bool:
    return lhs.width > max(lhs.upper / 10**6, judgement.enclosure.error * 10 ** (judgement.digits // 2))


def _wide_right(rhs: Interval, judgement: Judgement) -> bool:
    return rhs.width > max(abs(rhs).upper / 10**6, Fraction(1, 10 ** (judgement.digits // 2)))


def _obstacle(check: Check, settled: Settled) -> str:
    assert check.lhs is not None and check.rhs is not None  # noqa: PT018
    judgement, enclosure = settled.judgement, settled.judgement.enclosure
    if not all(minimizer.reached for minimizer in settled.minimizers):
        return "a minimizer could not be certified to enough digits"
    if _wide_right(check.rhs, judgement):
        return "the right side is known only roughly, because one of its symbols is, and the left side overlaps it"
    if _wide_left(check.lhs, judgement) and check.quantity == "sup":
        if not isinstance(enclosure, Enclosure):
            return "sup is known only roughly where regions cut it off, and the other side overlaps it"
        cause = "its budget ran out" if was_searched(enclosure) else SEARCH_RANGE
        return f"the bound lies between the two ends of the supremum; branch and bound would close the gap, but {cause}"
    if _wide_left(check.lhs, judgement) and check.quantity == "spread":
        return "the bound lies between the spread over the rows and a bound on the spread over all inputs"
    return f"the two sides still overlap at {judgement.digits} digits"
