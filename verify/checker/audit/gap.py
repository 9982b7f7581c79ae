"""The leaves `gap`, `stretched` and `reference`: a refit, or a cell of them, bounded by its duality gap."""

from collections.abc import Sequence
from typing import Any

from flint import arb_mat, ctx, fmpq

from verify.checker.audit.family import MIXTURES, Family, Row
from verify.checker.audit.part import DROPPED, numbers
from verify.checker.audit.scaling import UNCHANGED
from verify.checker.kernels import read_kernel
from verify.checker.maximum import ends_of_zeros, middle_of_zeros
from verify.checker.numbers import ZERO, Interval, Point, Unchecked, hull, point, sqrt, total, upper
from verify.checker.reference import stored_minimizer

around = Interval.around
# A parabola through three evenly spaced values errs by √3/216 of the third derivative, and u³·exp(−u) ≤ (3/e)³.
_PARABOLA = fmpq(11, 1000)


def by_reference(family: Family, reference: dict[str, Any]) -> list[Interval]:
    part, model = family.part, family.model
    with ctx.workprec(2 * max(a.height_bits() for a in point(reference["coefficients"])) + ctx.prec):
        problem = (minimizer := stored_minimizer(reference)).problem
        rows = [(family.x[j], family.row(j, label).times(part.factor)) for j, label in enumerate(part.classes)]
        ours = [(x, row.cost, row.sign.low, row.shift.low) for x, row in rows if row.cost.high]
        forms = [(y, y * problem.offset) if model.loss.of_margin else (-1, y - problem.offset) for y in problem.y]
        theirs = [
            (x, around(w / (2 * problem.lam)), *form)
            for x, w, form in zip(problem.x, problem.weights, forms, strict=True)
        ]
        kernel = model.spec["kernel"]
        if part.width:
            kernel = {key: kernel[key] for key in kernel.keys() & {"name", "nu"}} | {
                model.width_key: str(part.width.low)
            }
        same = read_kernel(kernel, problem.features) == problem.kernel and problem.spec["loss"] == model.spec["loss"]
        plain = (
            not any(model.spec[key] for key in ("scaling", "gamma_scale", "functionals")) and model.spec["penalised"]
        )
        alone = not (part.drops or part.flips or family.squeezes[1:] or problem.noise or problem.pairwise)
        if not (ours == theirs and same and plain and alone and problem.intercept == model.intercept):
            raise Unchecked("it is of another problem")
        minimizer, others = minimizer.sharpened(), around(0)
        if model.any_intercept:
            optimal = hull(ends_of_zeros(minimizer.risk_slope, fmpq(1, 2**ctx.prec)))
            others = Interval(optimal.low - optimal.high, optimal.high - optimal.low) / around(2)
            others += Interval(-minimizer.radius, minimizer.radius) * around(minimizer.kappa)
        return [around(value) + others + family.offset for value in minimizer.at(family.at)]


def by_stretched(family: Family, leaf: dict[str, Any]) -> list[Interval]:
    """A common factor on all inputs is a width like any other."""
    ends = Interval(*numbers(leaf["ends"]))
    if family.model.spec["scaling"] or family.part.width or family.model.spec["kernel"]["name"] not in MIXTURES:
        raise Unchecked("it needs unscaled inputs and one mixture of Gaussians")
    if not (ends.low > 0 and ends.holds(family.maps[0][1])):
        raise Unchecked("its ends do not hold the factor on the inputs")
    family.maps, family.squeezes = [UNCHANGED] * len(family.maps), [around(end * end) for end in ends]
    return by_gap(family, leaf["gap"])


def by_gap(family: Family, stored: Any) -> list[Interval]:
    part, n, intercept, entries = family.part, family.size, family.model.intercept, numbers(stored)
    corners = [entries[start : start + n + 1] for start in range(0, len(entries), n + 1)]
    if not family.model.spec["penalised"] or any(total(c[:n]) if intercept else c[n] for c in corners):
        raise Unchecked("it needs a penalty, and dual variables that sum to 0 or no intercept")
    step, factor = len(family.squeezes), part.factor
    edges = [corners[start : start + step] for start in range(0, len(corners), step)]
    if len(edges) not in (1, 2) or len(edges[-1]) != step:
        raise Unchecked("it does not have a vector for each corner")
    u, kappas = _values(family, edges)
    kappa = max(kappas[j] for j in part.rows) * int(intercept)

    gap, sizes, excesses = ZERO, [max(abs(c[j]) for c in corners) for j in range(n)], []
    for j, label in enumerate(part.classes):
        shares = hull(
            around(c[j] / end) for edge, end in ((edges[0], factor.low), (edges[-1], factor.high)) for c in edge
        )
        own, excess = row_gap(family.row(j, label), u[j], shares)
        gap += factor.high * own
        excesses.append(factor.high * excess)

    def change(j: int, label: int) -> fmpq:
        """|v|: how far the row's dual variable is from one that its loss allows."""
        if label == part.classes[j]:
            return excesses[j]
        return sizes[j] + (0 if label == DROPPED else factor.high * abs(family.row(j, label).slope(u[j])).high)

    def slope(move: fmpq) -> Interval:
        shift = around(move)
        return part.total(lambda j, label: family.row(j, label).slope(u[j] + shift))

    linear = part.total(lambda j, label: around(change(j, label) * (kappas[j] + kappa))).high
    tolerance = upper((sqrt(gap) + linear) * kappa / 2**16 + fmpq(1, 2 ** (ctx.prec // 2)))
    move = around(0)
    if intercept:
        move = (
            hull(ends_of_zeros(slope, tolerance)) if family.model.any_intercept else middle_of_zeros(slope, tolerance)
        )
    constant = gap + part.total(lambda j, label: around(change(j, label))).high * abs(move).high
    radius = upper((linear + sqrt(linear**2 + 4 * constant)) / 2)
    if family.functionals:
        move, kappa = around(0), ZERO
    errors = (Interval(-radius, radius) * around(own + kappa) for own in kappas[n:])
    return [value + move + error + family.offset for value, error in zip(u[n:], errors, strict=True)]


def _values(family: Family, edges: Sequence[Sequence[Point]]) -> tuple[list[Interval], list[fmpq]]:
    """Ka + b over the cell, at the rows and the points. A polynomial lies among its Bernstein coefficients."""
    n, squeezes, rows = family.size, family.squeezes, list(range(family.size))
    if family.part.width or any(map(family.model.spec.get, ("scaling", "gamma_scale", "refitted"))):
        # This kernel serves no other leaf, so only the support vectors are worth their time.
        rows = [j for j in rows if any(c[j] for edge in edges for c in edge)] or [0]
    first, kappas = family.kernel_values(squeezes[0], rows)
    counts = [1] * n + [int(not family.functionals)] * len(family.at)
    controls, error = [], ZERO
    for edge in edges:
        a, b = (
            [arb_mat([[c[j]] for j in rows]) for c in edge],
            [arb_mat([[c[n] * k] for k in counts]) for c in edge],
        )
        if len(edge) == 1:
            controls.append(first * a[0] + b[0])
            continue
        middle, last = (
            family.kernel_values(q, rows)[0] for q in ((squeezes[0] + squeezes[1]) / around(2), squeezes[1])
        )
        inner = 2 * middle - (first + last) / 2
        controls += [first * a[0] + b[0], (first * a[1] + 2 * inner * a[0] + 2 * b[0] + b[1]) / 3]
        controls += [(last * a[0] + 2 * inner * a[1] + b[0] + 2 * b[1]) / 3, last * a[1] + b[1]]
        q = hull(squeezes)
        error = max(error, *(_PARABOLA * (q.high / q.low - 1) ** 3 * total(map(abs, c[:n])) for c in edge))
    columns = zip(*(control.entries() for control in controls), strict=True)
    return [hull(map(around, column)) + Interval(-error, error) for column in columns], kappas


def row_gap(row: Row, u: Interval, a: Interval) -> tuple[fmpq, fmpq]:
    """The row's gap at the nearest dual variable that its loss allows, and the distance to that.

    φ(z) + φ*(h) − hz is convex in z and in h, so it is largest at a corner.
    """
    if not row.cost.low:
        if row.cost.high:
            raise Unchecked("a cost may be 0")
        return ZERO, abs(a).high
    loss, z, slopes = row.loss, row.argument(u), -a * row.sign / row.cost
    allowed = {h: loss.nearest_slope(h) for h in (slopes.low, slopes.high)}
    gap = max(upper(loss.value(at) + loss.conjugate(h) - h * at) for at in {z.low, z.high} for h in allowed.values())
    return row.cost.high * gap, row.cost.high * max(abs(h - nearest) for h, nearest in allowed.items())
