"""The ratio of a claim's two sides for many experiments, in float64 and less an allowance for rounding."""

from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
import sympy

from verify.model.claim import Claim
from verify.model.loss import written_constants
from verify.refutation.conditions import Fixed
from verify.refutation.family import INPUTS, Family, Genes, Side
from verify.refutation.scope import HeldKernel
from verify.solve.numbers import Floats, float_constant
from verify.solve.tiny import batch_loss, times
from verify.theory.catalogue import theorems
from verify.theory.maximise.samples import in_floats
from verify.theory.settings import POINTWISE
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.formula import Formula
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE
from verify.trusted.problem.loss_constants import loss_constants

Values = dict[str, Any]
_ROUNDING = 2e-15
# A constant this many times larger than the kernel and the targets stands in for a free intercept.
_CONSTANT = 1e5
_BESIDE = np.linspace(-3, 3, 25)


def evaluated(given: Formula | sympy.Basic, values: Values) -> Any:
    """NaN where it is undefined, or where a symbol is."""
    formula = as_formula(given)
    if formula.op == "symbol":
        return values[formula.name]
    if formula.op in OVER_REGIONS:
        terms = np.broadcast_to(evaluated(formula.args[0], values["regions"]), values["regions"]["mass"].shape)
        if formula.op == "norm_over_regions":
            return (np.maximum(terms, 0) ** values["p"]).sum(0) ** (1 / values["p"])
        return getattr(np, formula.op.removesuffix("_over_regions"))(terms, 0)
    result = in_floats(formula, [evaluated(part, values) for part in formula.args])
    return np.where(np.isinf(result), np.nan, result)


def ratios(claim: Claim, family: Family, genes: Genes, caution: float = 1) -> Floats:
    """−∞ where the claim does not apply, is undefined, or could not be evaluated. `caution` scales the allowance.

    With a free constant, the ratio is the least value of it that serves.
    """
    claim, sides = _instance(claim, family.fixed), [_tabulated(family, side) for side in family.sides(genes)]
    values = _symbols(family, *sides)
    if family.layout:
        values = _in_regions(family, sides, family.lambda_factors(genes), values, caution)
    elif claim.hypothesis.names - values.keys() or np.any(evaluated(claim.hypothesis, values) == 1):
        # Most families fail the condition, and solving them would take most of the search's time.
        values |= _measured(family, sides, values, caution, "intercept_shift" in claim.names)
    if claim.quantity not in values or not claim.whole_names <= values.keys():
        return np.full(len(genes), -np.inf)
    left = np.maximum(values[claim.quantity], 0)
    if claim.terms:
        rest, right = (evaluated(term, values) for term in claim.terms)
        left, right = np.maximum(left - rest - _ROUNDING * abs(rest), 0), np.maximum(right, 0)
    else:
        right = evaluated(claim.formula, values)
    named = (each.get(name, 0) for each in (values, values.get("regions", {})) for name in claim.hypothesis.names)
    known = np.isfinite(np.atleast_2d(sum(named, left + right))).all(0)
    ratio = np.where(right > 0, left / right, np.where(left > right, np.inf, 0))
    return np.where(known & (evaluated(claim.hypothesis, values) == 1), ratio, -np.inf)


@lru_cache(maxsize=256)
def _instance(claim: Claim, fixed: Fixed) -> Claim:
    return claim.given(dict(fixed))


def _gaussian(left: Floats, right: Floats, width: Floats) -> Floats:
    return np.exp(-(((left[:, :, None] - right[:, None, :]) / width[:, None, None]) ** 2))


def _tabulated(family: Family, side: Side) -> Side:
    """With the table of its kernel at the three inputs."""
    if isinstance(held := family.kernel, HeldKernel):
        numbers = held.numbers(side.places)
        return side._replace(table=held.table[numbers[..., None], numbers[:, None]])
    return side if family.kernel == "table" else side._replace(table=_gaussian(side.places, side.places, side.width))


def _everywhere(family: Family, side: Side, coefficients: Floats) -> Floats:
    """A function all over the input space."""
    if isinstance(held := family.kernel, HeldKernel):
        return times(held.table[held.numbers(side.places)].swapaxes(1, 2), coefficients)
    grid = (side.places[:, :, None] + _BESIDE).reshape(len(coefficients), -1)
    return times(side.table if family.kernel == "table" else _gaussian(grid, side.places, side.width), coefficients)


def _distances(tables: Floats) -> Floats:
    """Between the feature vectors."""
    squares = np.diagonal(tables, 0, -2, -1)
    return np.sqrt(np.maximum(squares[..., None] + squares[..., None, :] - 2 * tables, 0))


def _marginal(side: Side) -> Floats:
    return side.weights @ np.eye(INPUTS)[side.inputs]


def _symbols(family: Family, first: Side, second: Side) -> Values:
    """Those that are known before anything is solved."""
    constants, paired = loss_constants(family.loss), np.minimum(first.weights, second.weights)
    distances = np.maximum(_distances(first.table), _distances(second.table))
    moves = {"move_x": distances[:, first.inputs, second.inputs], "move_y": abs(first.y - second.y)}
    square, diameter = np.maximum(first.table, second.table).max((1, 2)), distances.max((1, 2))
    delta, unpaired = abs(first.table - second.table).max((1, 2)), abs(first.weights - second.weights)
    if isinstance(held := family.kernel, HeldKernel):
        square, diameter = np.maximum(square, held.kappa_squared), _distances(held.table).max()
    elif family.kernel == "gaussian":
        # Arranged not to cancel for nearly equal widths.
        gap, diameter = abs(second.width**2 - 1) / np.maximum(second.width**2, 1), np.sqrt(2)
        delta = np.where(gap > 0, gap * np.exp((1 / gap - 1) * np.log1p(-gap)), 0)
    values = {
        "smooth": np.nan if constants.smooth is None else float_constant(constants.smooth),
        "kappa": np.sqrt(square),
        "lam1": first.lam,
        "lam2": second.lam,
        "lam_min": np.minimum(first.lam, second.lam),
        "lam_max": np.maximum(first.lam, second.lam),
        "tv": (unpaired + 2 * paired * (sum(moves.values()) > 0)).sum(1),
        "delta": delta,
        "p": float(family.p),
        "n": np.maximum((first.weights > 0).sum(1), float(family.rows)),
        "ymax": np.maximum(*(abs(side.y) * (side.weights > 0) for side in (first, second))).max(1),
        **({"diameter": diameter} if INTERCEPT in family.traits else {}),
    }
    # Each atom is paired with itself.
    values["unpaired"] = unpaired.sum(1) * values.get("diameter", values["kappa"])
    for name, move in moves.items():
        values |= {name: (paired * move).sum(1), f"{name}_rms": np.sqrt((paired * move**2).sum(1))}
    local = written_constants(family.loss).lip
    return {**values, "lip": evaluated(local, values) if constants.lip is None else float_constant(constants.lip)}


class Solved(NamedTuple):
    arguments: Floats  # of the loss, at each term
    coefficients: Floats  # at the inputs
    size: Floats  # of the coefficients before they cancel, for the allowance
    risk: Floats
    risk_size: Floats


def _solve(family: Family, side: Side, constant: Floats) -> Solved:
    """`constant` is added to the kernel."""
    weights, y, lam, at = side.weights, side.y, side.lam, np.eye(INPUTS)[side.inputs]
    if PAIRWISE in family.traits:
        i, j = np.nonzero(np.not_equal.outer(side.inputs, side.inputs))
        at, weights, y = at[i] - at[j], weights[:, i] * weights[:, j], y[:, i] - y[:, j]
        weights, y = (2 * weights * (y > 0), np.ones_like(y)) if family.margin else (weights, y)
    incidence = at * (y if family.margin else -np.ones_like(y))[..., None]
    shifts, transposed, loss = y * (not family.margin), incidence.swapaxes(1, 2), batch_loss(family.loss)
    coupling = incidence @ (side.table + constant[:, None, None]) @ transposed / (2 * lam[:, None, None])
    duals = loss.dual_variables(coupling, weights, shifts)
    arguments = shifts - times(coupling, duals)
    at_f, at_zero = (np.where(weights > 0, weights * loss.value(z), 0) for z in (arguments, shifts))
    coefficients, size = -times(transposed, duals) / (2 * lam[:, None]), 2 * abs(duals).sum(1) / lam
    return Solved(arguments, coefficients, size, (at_f - at_zero).sum(1), (abs(at_f) + abs(at_zero) + weights).sum(1))


def _measured(family: Family, sides: list[Side], values: Values, caution: float, shift: bool = False) -> Values:
    """What needs the two minimizers."""
    (first, second), p, square, intercept = sides, values["p"], values["kappa"] ** 2, INTERCEPT in family.traits
    constant = intercept * _CONSTANT * (square + values["lam_max"] * (1 + values["ymax"]) / values["lip"])
    one, two = (_solve(family, side, constant) for side in sides)
    a, b, marginal = one.coefficients, two.coefficients, _marginal(first)
    gaps, imbalance = times(first.table, a) - times(second.table, b), intercept * (a - b).sum(1)
    everywhere, offset = _everywhere(family, first, a) - _everywhere(family, second, b), (constant * imbalance)[:, None]
    # With a true intercept the coefficients would sum to 0.
    noise = caution * _ROUNDING * (one.size + two.size) * (square + constant) + 4 * square * abs(imbalance)
    if "K" not in family.changes:
        eta, rkhs = 0 * noise, np.sqrt(np.maximum(((a - b) * gaps).sum(1) - noise * abs(a - b).sum(1), 0))
    elif family.kernel == "table":
        eta, rkhs = _in_a_table(first, second, gaps, noise)
    else:
        eta, rkhs = _in_a_gaussian(first, second, a, b, noise)
    return {
        **({"spread": np.ptp(everywhere, axis=1) - 2 * noise} if intercept else {}),
        **({"intercept_shift": _intercept_shift(family, first, one, values)} if intercept and shift else {}),
        **{"gaps": gaps, "noise": noise, "eta": eta, "rkhs": rkhs, "sup": abs(everywhere + offset).max(1) - noise},
        "delta_p": (marginal * times(abs(first.table - second.table) ** p, marginal)).sum(1) ** (1 / p),
        "lp": (marginal * abs(gaps + offset) ** p).sum(1) ** (1 / p) - noise,
        "risk": abs(one.risk - two.risk) - values["lip"] * noise - _ROUNDING * (one.risk_size + two.risk_size),
    }


def _in_a_table(first: Side, second: Side, gaps: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """η and the norm in H₁. A function there is a root of the table times a vector, whose least length is its norm."""
    (sizes, basis), change = np.linalg.eigh(np.nan_to_num(first.table)), first.table - second.table
    present, delta = sizes > 1e-14 * sizes[:, -1:], abs(change).max((1, 2))
    inverse = np.where(present, sizes**-0.5, 0)[..., None] * basis.swapaxes(1, 2)
    outside = abs((basis * ~present[:, None]).swapaxes(1, 2) @ change).max((1, 2)) > 1e-9 * delta
    blur = np.where(outside, np.nan, np.linalg.norm(inverse, axis=(1, 2)))
    eta = np.linalg.norm(inverse @ change, axis=1).max(1) + blur * _ROUNDING * first.table.max((1, 2)) * (delta > 0)
    return eta, np.linalg.norm(times(inverse, gaps), axis=1) - blur * noise


def _in_a_gaussian(first: Side, second: Side, a: Floats, b: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The same, for the first of width 1. The formulas are arranged not to cancel for nearly equal widths."""
    third = np.sqrt(2 * second.width**2 - 1)
    excess = np.expm1(np.log1p(((second.width**2 - 1) / third) ** 2) / 2)
    inner = (1 + excess) * (b * times(_gaussian(first.places, first.places, third), b)).sum(1)
    squared = (a * (times(first.table, a) - 2 * times(second.table, b))).sum(1) + inner
    return np.sqrt(excess), np.sqrt(np.maximum(squared - (1 + excess) * noise**2 / _ROUNDING, 0))


def _intercept_shift(family: Family, first: Side, solved: Solved, values: Values) -> Floats:
    """How far the intercept can go, up or down, before the slope of the first risk exceeds lip·tv. By bisection."""
    signs = np.array([1, -1])[:, None, None] * (first.y if family.margin else -1)
    exponents, subgradient = np.zeros((2, len(first.y))), batch_loss(family.loss).subgradient
    for step in 16 / 2 ** np.arange(24):
        slopes = (first.weights * signs * subgradient(solved.arguments + signs * 10 ** exponents[..., None])).sum(2)
        exponents += np.where(slopes <= values["lip"] * values["tv"] + _ROUNDING, step, -step)
    return np.where(exponents.max(0) < 16, 10 ** exponents.max(0), np.nan)


def _in_regions(family: Family, sides: list[Side], factors: Floats, whole: Values, caution: float) -> Values:
    """The values of two localized SVMs. Those under "regions" have a row for each link."""
    ours, theirs = (np.array([[a <= x <= b for x in range(INPUTS)] for a, b in spans]) for spans in family.layout)
    links = np.nonzero(np.eye(len(ours)) if family.layout[0] == family.layout[1] else ours @ theirs.T)
    inside, shape, batch = (ours[links[0], None], theirs[links[1], None]), (len(links[0]), len(factors)), []
    # All links are solved as one batch.
    for side, mask, numbers in zip(sides, inside, links, strict=True):
        weights, lam = np.vstack(side.weights * mask[..., side.inputs]), np.hstack(side.lam * factors.T[numbers])
        repeated = Side(side.inputs, *(np.concatenate([part] * shape[0]) for part in side[1:]))
        batch.append(repeated._replace(weights=weights / weights.sum(1, keepdims=True), lam=lam))
    values = _symbols(family, *batch)
    values |= _measured(family, batch, values, caution)
    values = {name: each.reshape(shape + each.shape[1:]) if np.ndim(each) else each for name, each in values.items()}
    p, marginal, both = whole["p"], _marginal(sides[0]), inside[0] & inside[1]
    for name, mask in (("mass", both), ("mass1", inside[0]), ("mass2", inside[1])):
        values[name] = (mask * marginal).sum(2)
    sizes, noise = abs((values["gaps"] * both).sum(0) / both.sum(0)), values["noise"].sum(0)
    return {
        **{name: whole[name] for name in ("p", "n", "tv", "ymax", "smooth")},
        "lip": np.broadcast_to(values["lip"], shape).max(0),
        "sup": sizes.max(1) - noise,
        "lp": (marginal * sizes**p).sum(1) ** (1 / p) - noise,
        "regions": values | {"mass_p": values["mass"] ** (1 / p), "sup_bound": _least_bound(values)},
    }


def _least_bound(values: Values) -> Floats:
    bounds = []
    for theorem in theorems():
        if (theorem.setting, theorem.quantity) == (POINTWISE, "sup"):
            conditions = [evaluated(h.condition, values) == 1 for h in theorem.hypotheses if h.condition is not None]
            bounds.append(np.where(reduce(np.logical_and, conditions, True), evaluated(theorem.bound, values), np.nan))
    return reduce(np.fmin, bounds)
