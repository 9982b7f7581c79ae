"""One way from a pair to its verdicts: solve, enclose, judge. Where that is not enough, go round again."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf

from verify.comparison.narrowing import below, kernel_witnesses, narrowed, to_a_few_percent, why_not_closer
from verify.comparison.pairing import pairing_for
from verify.floats import reproducible_floats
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


def settle(pair: Pair, inequalities: Sequence[Inequality], digits: int, cache: MinimizerCache) -> Judgement:
    working, problems = max(digits, LEAST_DIGITS), [problem for part in pair.parts for problem in part.problems]
    for _ in range(_ROUNDS):
        with reproducible_floats():
            judgement = _one_round(pair, inequalities, digits, working, cache)
        working = max(_digits_wanted(check, judgement) for check in judgement.checks)
        if not working or any(memory_needed(problem, working) > limits.MEMORY_BYTES for problem in problems):
            break
    return judgement


def explained(judgement: Judgement) -> list[Check]:
    """Its checks, of which each one that is undecided says what stood in the way."""
    return [replace(check, reason=check.reason or _obstacle(check, judgement)) for check in judgement.checks]


def _one_round(
    pair: Pair, inequalities: Sequence[Inequality], asked: int, digits: int, cache: MinimizerCache
) -> Judgement:
    if not isinstance(pair, LocalizedPair):
        return _judged(pair, inequalities, asked, digits, cache)[1]
    links = [_judged(part, bounds_on_sup(inequalities), asked, digits, cache)[0] for part in pair.parts]
    return Judgement(inequalities, _at_likely_point(LocalizedEnclosure(pair, links)), asked, digits)


def _judged(
    pair: Pair, inequalities: Sequence[Inequality], asked: int, digits: int, cache: MinimizerCache
) -> tuple[Enclosure, Judgement]:
    """Narrowed as far as the inequalities need."""
    first, second = (cache.minimizer(problem, digits).certified for problem in pair.problems)
    kernels, bits = (pair.first.objective.kernel, pair.second.objective.kernel), max(first.bits, second.bits)
    with precision(bits):
        witnesses = kernel_witnesses(*kernels, pair.first.space, bits)
        pairing = pairing_for(pair, witnesses, bits) if any(each.uses_pairing for each in inequalities) else ()
        enclosure = to_a_few_percent(Enclosure(pair, first, second, witnesses, cache.grams.gram, pairing))
        judgement = Judgement(inequalities, enclosure, asked, digits)
        if _open_bounds(judgement, "spread", "sup") and (middle := _middle(pair)) is not None:
            enclosure = enclosure.through(cache.minimizer(middle, digits).certified)
            judgement = Judgement(inequalities, enclosure, asked, digits)
        if bounds := _open_bounds(judgement, "sup"):
            enclosure, closely = below(enclosure, bounds), 2 * judgement.agreeing_digits
            enclosure = narrowed(enclosure, lambda value: all(_settles(value, bound, closely) for bound in bounds))
            judgement = Judgement(inequalities, enclosure, asked, digits)
    return enclosure, judgement


def _at_likely_point(enclosure: LocalizedEnclosure) -> LocalizedEnclosure:
    """In each cell, try the points nearest to where its links differ most."""
    witnesses = [link.sup.witness if link.takes_hints else None for link in enclosure.links]
    nearest = ((_clamped(x, box), box) for box, members in enclosure.pair.cells for i in members if (x := witnesses[i]))
    return max([enclosure, *(enclosure.at(x) for x, box in nearest if x in box)], key=lambda each: each.sup.value.lower)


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


def _obstacle(check: Check, judgement: Judgement) -> str | None:
    enclosure = judgement.enclosure
    if check.verdict is not Verdict.UNDECIDED or check.lhs is None or check.rhs is None:
        return None
    if not all(certificate.reaches(judgement.digits) for certificate in enclosure.certificates):
        return "a minimizer could not be certified to enough digits"
    if _wide_right(check.rhs, judgement):
        return "the right side is known only roughly, because one of its symbols is, and the left side overlaps it"
    if _wide_left(check.lhs, judgement) and check.quantity == "sup":
        if not isinstance(enclosure, Enclosure):
            return "sup is known only roughly where regions cut it off, and the other side overlaps it"
        cause = why_not_closer(enclosure)
        return f"the bound lies between the two ends of the supremum; branch and bound would close the gap, but {cause}"
    if _wide_left(check.lhs, judgement) and check.quantity == "spread":
        return "the bound lies between the spread over the rows and a bound on the spread over all inputs"
    return f"the two sides still overlap at {judgement.digits} digits"
