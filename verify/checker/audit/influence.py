"""The leaves `box` and `ellipsoid`: how far the fit moves, from a fixed point of its own equation."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from flint import arb, arb_mat, fmpq

from verify.checker.audit.family import Family, Row
from verify.checker.audit.part import DROPPED, matrix, numbers
from verify.checker.losses import read_loss
from verify.checker.numbers import ONE, ZERO, Interval, Number, Unchecked, hull, power, sqrt, total, upper

around = Interval.around
Rows = Callable[[int, int], Row]
_DEPTH, _SQUARINGS, _TINY = 5, 10, fmpq(1, 2**200)


def _column(entries: Sequence[Number]) -> arb_mat:
    return arb_mat([[entry] for entry in entries])


def _weighted(weights: Sequence[Number], vectors: arb_mat) -> arb_mat:
    """Each row times its weight."""
    return arb_mat([[weight * entry for entry in row] for weight, row in zip(weights, vectors.tolist(), strict=True)])


def _extent(
    function: Callable[[Interval], Interval], slope: Callable[[Interval], Interval], t: Interval, depth: int = _DEPTH
) -> Interval:
    """A function's values, by the mean value theorem from both ends. That is exact wherever it is monotone."""
    rate, middle = slope(t), (t.low + t.high) / 2
    if depth and rate.low < 0 < rate.high:
        return hull(
            _extent(function, slope, half, depth - 1) for half in (Interval(t.low, middle), Interval(middle, t.high))
        )
    change = rate * Interval(ZERO, t.high - t.low)
    return (function(around(t.low)) + change) & (function(around(t.high)) - change)


def _linear_model(family: Family) -> tuple[arb_mat, arb_mat, Rows]:
    """The features of the rows and of the penalty's rows, those of the points, and each row's loss."""
    model, n = family.model, family.size
    strengths = [around(1) / family.part.factor] * len(family.maps)
    x, at = ([[around(a) for a in row] for row in rows] for rows in (family.x, family.at))
    if family.uncentred:
        strengths = [p / (own * own) for p, (_, own, _) in zip(strengths, family.maps, strict=True)]
        if family.functionals:
            at = [[a / own for a, (_, own, _) in zip(row, family.maps, strict=True)] for row in at]
    else:
        x, at = family.scaled(family.x), at if family.functionals else family.scaled(family.at)
    ones, strengths = int(model.intercept), strengths if model.spec["penalised"] else []
    rows = [[*(a.ball for a in row), *[1] * ones] for row in x]
    rows += [[int(i == k) for k in range(len(rows[0]))] for i in range(len(strengths))]
    points = [[*(a.ball for a in row), *[int(not family.functionals)] * ones] for row in at]
    penalties = [Row(read_loss({"name": "squared"}, {}), p / around(2), ONE, ZERO) for p in strengths]
    return arb_mat(rows), arb_mat(points), lambda j, label: family.row(j, label) if j < n else penalties[j - n]


def _require_smooth(family: Family) -> None:
    if family.model.loss.smooth is None or len(family.squeezes) > 1:
        raise Unchecked("influence needs a loss without kinks, and one width")


def by_box(family: Family, leaf: dict[str, Any]) -> list[Interval]:
    _require_smooth(family)
    part, n, fit, w = family.part, family.size, numbers(leaf["fit"]), numbers(leaf["curvatures"])
    size, free = len(w), int(family.model.intercept)
    if family.is_linear:
        features, points, row = _linear_model(family)
        both, a = arb_mat(features.tolist() + points.tolist()), (ZERO,) * size
        values = both * _column(fit)
        influence = both * (features.transpose() * _weighted(w, features)).solve(features.transpose(), nonstop=True)
    else:
        (kernel, _), a, factor = family.kernel_values(family.squeezes[0], range(n)), fit[:n], part.factor
        if (total(a) if free else fit[n]) or not family.model.spec["penalised"]:
            raise Unchecked("its dual variables do not sum to 0")
        extended = arb_mat([[*entries, free] for entries in kernel.tolist()])
        # The dual variables move by r − wt, with t the move of the fitted values, and with an intercept they sum to 0.
        system = arb_mat([*_weighted(w, arb_mat(extended.tolist()[:n])).tolist(), [*[free] * n, 1 - free]])
        for j in range(n):
            system[j, j] += 1
        values = extended * _column(fit)
        influence = extended * system.solve(
            arb_mat([[int(i == j) for j in range(n)] for i in range(n + 1)]), nonstop=True
        )

        def row(j: int, label: int) -> Row:
            return family.row(j, label).times(factor)

    u, g = list(map(around, values.entries())), influence.tolist()
    ends = matrix(leaf["ends"], 2 * (1 + bool(part.drops) + bool(part.flips) * (family.model.classes - 1)))

    def interval(j: int, label: int) -> Interval:
        own = part.classes[j] if j < n else label
        state = (
            0 if label == own else 1 if label == DROPPED else bool(part.drops) + (label - own) % family.model.classes
        )
        if not ends[2 * state][j] < ends[2 * state + 1][j]:
            raise Unchecked("an interval of the box is empty")
        return Interval(ends[2 * state][j], ends[2 * state + 1][j])

    def remainder(j: int, label: int, t: Interval) -> Interval:
        return around(w[j]) * t - row(j, label).slope(u[j] + t) - around(a[j])

    @cache
    def remainders(j: int, label: int) -> Interval:
        return _extent(
            lambda t: remainder(j, label, t),
            lambda t: around(w[j]) - row(j, label).curvature(u[j] + t),
            interval(j, label),
        )

    def moved(i: int) -> Interval:
        entries = [around(0 if k == i else entry) for k, entry in enumerate(g[i])]
        return part.total(lambda k, label: entries[k] * remainders(k, label), size)

    for j in range(size):
        others = moved(j)
        for label in [part.classes[j], *part.further(j)] if j < n else [0]:
            low, high = (around(t) - around(g[j][j]) * remainder(j, label, around(t)) for t in interval(j, label))
            if not (low.high < others.low and others.high < high.low):
                raise Unchecked(f"the box does not hold row {j}")
    return [u[i] + moved(i) + family.offset for i in range(size, len(u))]


def _norm(symmetric: arb_mat) -> fmpq:
    """‖A‖²ᵐ ≤ trace A²ᵐ for the midpoints, and the Frobenius norm for the rest."""
    middle = (symmetric.mid() + symmetric.mid().transpose()).mid() / 2
    rest = sqrt(total(entry.abs_upper() ** 2 for entry in (symmetric - middle).entries()))
    for _ in range(_SQUARINGS):
        middle = middle * middle
    return upper(power(middle.trace().abs_upper(), fmpq(1, 2**_SQUARINGS)) + rest)


def _fourth_moment(c: Sequence[fmpq], z: arb_mat, lengths: Sequence[fmpq], moments: bool) -> fmpq:
    """The largest Σ cⱼ(e·zⱼ)⁴ over unit vectors e, from above."""
    bound = _norm(z.transpose() * _weighted([a * b * b for a, b in zip(c, lengths, strict=True)], z))
    if not moments or not total(c):
        return bound
    places = [(i, k, ONE if i == k else sqrt(2 * ONE)) for i in range(z.ncols()) for k in range(i + 1)]
    squares = arb_mat([[row[i] * row[k] * root for i, k, root in places] for row in z.tolist()])
    p = z.transpose() * _weighted(c, z) / arb(total(c)).sqrt()
    # For any symmetric p this form is 0 on e·eᵀ.
    null = [
        [a * b * ((p[i, j] * p[k, m] + p[i, m] * p[k, j]) / 2 - p[i, k] * p[j, m]) for j, m, b in places]
        for i, k, a in places
    ]
    return min(bound, _norm(squares.transpose() * _weighted(c, squares) + arb_mat(null)))


def by_ellipsoid(family: Family, leaf: dict[str, Any]) -> list[Interval]:
    _require_smooth(family)
    if not family.is_linear:
        raise Unchecked("an ellipsoid needs a linear model")
    (features, points, row), part, n = _linear_model(family), family.part, family.size
    basis, radius, fit = (
        arb_mat(matrix(leaf["basis"], features.ncols())),
        numbers(leaf["radius"])[0],
        _column(numbers(leaf["fit"])),
    )
    z, u, zero = features * basis, list(map(around, (features * fit).entries())), around(0)
    lengths = [upper(sqrt(total(entry * entry for entry in entries))) for entries in z.tolist()]
    steps = [Interval(-radius * length, radius * length) for length in lengths]
    reach = [value + step for value, step in zip(u, steps, strict=True)]
    own = [row(j, part.classes[j] if j < n else 0) for j in range(len(u))]

    @cache
    def v(j: int, label: int) -> Interval:
        if label == part.classes[j]:
            return zero
        old, new = own[j], row(j, label)
        return _extent(lambda t: old.slope(t) - new.slope(t), lambda t: old.curvature(t) - new.curvature(t), reach[j])

    def form(weights: Sequence[fmpq]) -> arb_mat:
        return z.transpose() * _weighted(weights, z)

    def moment(c: Sequence[fmpq]) -> fmpq:
        return _fourth_moment([*c, *[ZERO] * (len(u) - len(c))], z, lengths, leaf.get("moments", False))

    gradient = _column([-each.slope(value).ball for each, value in zip(own, u, strict=True)])
    first = sqrt(total(entry.abs_upper() ** 2 for entry in (z.transpose() * gradient).entries()))
    second = part.total(lambda j, label: abs(v(j, label)) * around(lengths[j])).high
    if isinstance(family.model.groups, range):
        by_kind = [
            (
                k,
                [
                    max((abs(v(j, c)).high for c in part.further(j) if (c == DROPPED) == dropping), default=ZERO) ** 4
                    for j in range(n)
                ],
            )
            for k, dropping in ((part.drops, True), (part.flips, False))
        ]
        second = min(second, upper(total(sqrt(sqrt(k**3 * moment(c))) for k, c in by_kind if k)))
    bends = [each.derivative(2, value) for each, value in zip(own, u, strict=True)]
    w = [each.cost * bend for each, bend in zip(own, bends, strict=True)]
    third = radius * _norm(
        form([own[j].cost.high * abs(own[j].derivative(2, reach[j]) - bends[j]).high for j in range(len(u))])
    )
    if not family.model.loss.kinks:
        # Taylor's remainder weights the third derivative less, the further from the fit it is taken.
        quarters = [(around(fmpq(k, 4)), fmpq(9 - 2 * k, 32)) for k in (1, 2, 3, 4)]
        c = [
            total(share * abs(own[j].derivative(3, u[j] + k * steps[j])).high for k, share in quarters)
            for j in range(n)
        ]
        # Cauchy's inequality takes any positive weights.
        weights = [max(bend.high, _TINY) for bend in bends[:n]]
        c = [upper(arb(own[j].cost.high * c[j] ** 2 / weights[j])) for j in range(n)]
        norm = _norm(form([each.cost.high * weights[j] if j < n else ZERO for j, each in enumerate(own)]))
        third = min(third, upper(radius**2 * sqrt(moment(c) * norm)))
    identity = arb_mat([[int(i == k) for k in range(z.ncols())] for i in range(z.ncols())])
    fourth = radius * max(_norm(identity - form(ends)) for ends in zip(*w, strict=True))
    if not (first + second + third + fourth < radius and radius > 0 and abs(basis.det()) > 0):
        raise Unchecked("the ellipsoid is not mapped into itself")

    found, directions = [], points * basis
    through = directions * z.transpose()
    for value, direction, g in zip(
        (points * fit + through * gradient).entries(), directions.tolist(), through.tolist(), strict=True
    ):
        rest = upper(sqrt(total(entry * entry for entry in direction)) * (third + fourth))
        changes = part.total(lambda j, label, g=g: v(j, label) * around(g[j]))  # type: ignore[misc]
        found.append(around(value) + changes + Interval(-rest, rest) + family.offset)
    return found
