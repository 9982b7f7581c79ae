"""The leaf `lagrangian`: one side of one prediction, for any k dropped rows, by a Lagrange multiplier m.

A dropped row i hands tᵢ·πᵢⱼ of its dual variable to row j. That costs at most Σ ownᵢ + Σ pairᵢⱼ in all.
"""

from collections.abc import Iterable
from heapq import nlargest
from typing import Any

from flint import arb, arb_mat, fmpq

from verify.checker.audit.family import Family
from verify.checker.audit.gap import row_gap
from verify.checker.audit.part import FAR, matrix, numbers
from verify.checker.numbers import ZERO, Interval, Unchecked, total, upper

around = Interval.around
_PASSES = 40


def _worst(values: Iterable[fmpq], k: int) -> fmpq:
    return total(value for value in nlargest(k, values) if value > 0)


def _sums(terms: list[Interval], k: int) -> Interval:
    """Of any k or fewer."""
    return Interval(-_worst((-term.low for term in terms), k), _worst((term.high for term in terms), k))


def by_lagrangian(family: Family, leaf: dict[str, Any]) -> list[Interval]:
    part, n, k, free = family.part, family.size, family.part.drops, int(family.model.intercept)
    (*a, m, b), receivers = numbers(leaf["fit"]), list(map(int, numbers(leaf["receivers"])))
    bounds = [Interval(-FAR, FAR)] * len(family.points)
    if leaf["point"] not in family.points:
        return bounds
    if part.flips or part.width or family.functionals or not isinstance(family.model.groups, range):
        raise Unchecked("it serves for single dropped rows alone")
    if (total(a) + m if free else b) or not m or not family.model.spec["penalised"] or min(receivers, default=0) < 0:
        raise Unchecked("its dual variables do not sum to 0")
    x, rows = (
        n + family.points.index(leaf["point"]),
        [family.row(j, c).times(part.factor) for j, c in enumerate(part.classes)],
    )
    values, kappas = family.kernel_values(around(1), range(n))
    entries = values.tolist()
    gram = arb_mat([*([*entries[j], entries[x][j]] for j in range(n)), [*entries[x], kappas[x] ** 2]])
    u = [around(value + b) for value in (gram * arb_mat([[each] for each in (*a, m)])).entries()]
    shares = [dict(zip(receivers, row, strict=True)) for row in matrix(leaf["shares"], n)] if receivers else [{}] * n
    shares = [{j: s for j, s in own.items() if s and j != i and rows[j].cost.high} for i, own in enumerate(shares)]
    moving = [i for i in part.rows if a[i] or any(i in own for own in shares)]

    def steps(t: dict[int, Interval], j: int) -> dict[int, Interval]:
        return {i: t[i] * around(shares[i][j]) for i in moving if j in shares[i]}

    def passed(t: dict[int, Interval]) -> dict[int, Interval]:
        return {j: around(a[j]) + _sums([*steps(t, j).values()], k - 1) for j in moving}

    t = {j: around(a[j]) for j in moving}
    for _ in range(_PASSES):
        image = passed(t)
        if all(t[j].holds(image[j]) for j in moving):
            break
        t = {j: around(a[j]) + (image[j] - around(a[j])) * around(fmpq(102, 100)) for j in moving}
    else:
        raise Unchecked("no box holds what the dropped rows hand on")
    t = passed(image)  # What holds a fixed point hands it on to its image.

    def gap(j: int, step: fmpq) -> fmpq:
        own, excess = row_gap(rows[j], u[j], around(a[j] + step))
        if excess:
            raise Unchecked("a dual variable leaves its box")
        return own

    own = dict.fromkeys(moving, ZERO)
    for j in set(receivers):
        handed = steps(t, j)
        for side, reach in enumerate(_sums([*handed.values()], k)):
            rate = upper(arb(gap(j, reach) / abs(reach))) if reach else ZERO  # The gap is convex, so below its chord.
            for i, step in handed.items():
                own[i] += rate * max(step.high if side else -step.low, ZERO)
    lost = {i: (total(shares[i].values()) - 1) * free for i in moving}
    vectors = arb_mat([[*(shares[i].get(j, 0) - int(i == j) for j in range(n)), -lost[i]] for i in moving])
    products = (vectors * gram * vectors.transpose() / 4).tolist() if moving else []
    pairs = {}
    for i, row in zip(moving, products, strict=True):
        pairs[i] = {j: (t[i] * t[j] * around(product)).high for j, product in zip(moving, row, strict=True)}
        own[i] += pairs[i].pop(i)
    partners = {i: _worst(pairs[i].values(), k - 2) for i in moving}
    against = {i: (t[i] * around(lost[i] * m / abs(m))).high for i in moving}
    constant, least = total(gap(j, ZERO) for j in range(n)), abs(m) - _worst(against.values(), k)
    if least <= 0:
        raise Unchecked("the dropped rows may outweigh its multiplier")

    def excess(c: fmpq) -> fmpq:
        """The move is at most c wherever this is not positive. It falls by at least `least` for each unit of c."""
        alone = {i: own[i] + c * against[i] for i in moving}
        firsts = (
            alone[i] + _worst((alone[j] + 2 * p + partners[j] for j, p in pairs[i].items()), k - 1) for i in moving
        )
        return constant + max([ZERO, *firsts]) - c * abs(m)

    c = excess(ZERO) / least
    for _ in range(_PASSES):
        # Each step keeps the excess at or below 0, since it rises no faster than this as c falls.
        step = excess(c) / (abs(m) + _worst((-each for each in against.values()), k))
        c = upper(arb(c + step))
        if -step * 2**16 <= c:
            break
    end = u[n] + around(c * m / abs(m)) + family.offset
    bounds[x - n] = Interval(-FAR, end.high) if m > 0 else Interval(end.low, FAR)
    return bounds
