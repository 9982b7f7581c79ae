"""How far the rows moved. Any pairing of them gives true bounds, so only its cost is worked out here."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce

from flint import arb

from verify.trusted.enclosures.pair import Pair
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball, precision, root, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Point, Points

# A row of the first problem, a row of the second, and the mass that goes from one to the other.
Pairing = tuple[tuple[int, int, Fraction], ...]
Atoms = dict[tuple[Point, Fraction], Fraction]


@lru_cache(maxsize=2**16)
def feature_distance(kernels: tuple[Kernel, ...], x: Point, other: Point, bits: int) -> arb:
    """‖Φ(x) − Φ(x′)‖ under whichever kernel makes it largest."""
    both = Points([x, other])
    with precision(bits):
        grams = (values_between(kernel, both, both) for kernel in dict.fromkeys(kernels) if x != other)
        return root(reduce(arb.max, (a - b - c + d for a, b, c, d in grams), arb(0)))


def left_over(first: Measure, second: Measure, pairing: Pairing = ()) -> Atoms:
    """What the pairing leaves of P₁, less what it leaves of P₂."""
    excess: Atoms = {}
    for side, (measure, sign) in enumerate(((first, 1), (second, -1))):
        weights = list(measure.weights)
        for *rows, mass in pairing:
            row = int(rows[side])
            if not (0 <= row < len(weights) and 0 < mass <= weights[row]):
                raise InputError(f"pairing: it takes more from row {row} than that row weighs")
            weights[row] -= mass
        for x, y, weight in zip(measure.x, measure.y, weights, strict=True):
            excess[x, y] = excess.get((x, y), Fraction(0)) + sign * weight
    return excess


def moves_of(pair: Pair, pairing: Pairing, unit: Interval, bits: int) -> dict[str, Interval]:
    """`unit` is the distance for which a row without a partner counts."""
    first, second = (problem.measure for problem in pair.problems)
    unpaired = sum(map(abs, left_over(first, second, pairing).values()), Fraction(0))
    kernels = tuple(problem.canonical_kernel for problem in pair.problems)
    in_x = [feature_distance(kernels, first.x[i], second.x[j], bits) for i, j, _ in pairing]
    in_y = [ball(abs(first.y[i] - second.y[j])) for i, j, _ in pairing]
    if pair.first.loss.family.argument == "margin" and not all(gap.is_zero() for gap in in_y):
        raise InputError("pairing: it joins rows of different labels")

    def means(name: str, moves: Sequence[arb]) -> dict[str, Interval]:
        weighted = [(ball(mass) * move, move) for (_, _, mass), move in zip(pairing, moves, strict=True)]
        found = {name: total(a for a, _ in weighted), f"{name}_rms": root(total(a * b for a, b in weighted))}
        return {key: Interval.around(value).maximum(Interval.point(0)) for key, value in found.items()}

    return {"unpaired": unit * unpaired, **means("move_x", in_x), **means("move_y", in_y)}
