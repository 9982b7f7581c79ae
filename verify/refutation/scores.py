"""The ratio of a claim's two sides for many experiments, in float64 and less an allowance for rounding."""

import itertools
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import sympy

from verify.model.claim import Claim
from verify.model.loss import written_constants
from verify.refutation.batch import batch_loss, times
from verify.refutation.family import INPUTS, Family, Genes
from verify.refutation.layouts import Layout
from verify.refutation.scope import HeldKernel, distances
from verify.solve.numbers import Floats, float_constant
from verify.theory.catalogue import theorems
from verify.theory.maximise.samples import in_floats
from verify.theory.settings import POINTWISE
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.formula import Formula
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.problem.loss_constants import loss_constants

_ROUNDING = 2e-15
# A constant this many times larger than the kernel and the targets stands in for a free intercept.
_CONSTANT = 1e5
_BESIDE = np.linspace(-3, 3, 25)


def evaluated(given: Formula | sympy.Basic, values: dict[str, Any]) -> Any:
    """NaN where it is undefined, or where a symbol is."""
    formula = as_formula(given)
    if formula.op == "symbol":
        return values[formula.name]
    if formula.op in OVER_REGIONS:
        terms = np.broadcast_arrays(*(evaluated(formula.args[0], region) for region in values["regions"]))
        if formula.op == "norm_over_regions":
            return (np.maximum(terms, 0) ** values["p"]).sum(0) ** (1 / values["p"])
        return getattr(np, formula.op.removesuffix("_over_regions"))(terms, 0)
    result = in_floats(formula, [evaluated(part, values) for part in formula.args])
    return np.where(np.isinf(result), np.nan, result)


class Solved(NamedTuple):
    arguments: Floats  # of the loss, at each term
    coefficients: Floats  # at the inputs
    size: Floats  # of the coefficients before they cancel, for the allowance
    risk: Floats
    risk_size: Floats


def _solve(family: Family, parts: Any, side: int, gram: Floats) -> Solved:
    masses, y, lam = (parts[name][side] for name in ("weights", "y", "lam"))
    weights, at = masses, np.eye(INPUTS)[family.inputs[side]]
    if family.pairs:
        i, j = np.array([p for p in itertools.permutations(range(len(at)), 2) if (at[p[0]] != at[p[1]]).any()]).T
        at, weights, y = at[i] - at[j], masses[:, i] * masses[:, j], y[:, i] - y[:, j]
        weights, y = (2 * weights * (y > 0), np.ones_like(y)) if family.margin else (weights, y)
    incidence = at * (y if family.margin else -np.ones_like(y))[..., None]
    shifts, transposed, loss = y * (not family.margin), incidence.swapaxes(1, 2), batch_loss(family.loss)
    coupling = incidence @ gram @ transposed / (2 * lam[:, None, None])
    duals = loss.dual_variables(coupling, weights, shifts)
    arguments = shifts - times(coupling, duals)
    at_f, at_zero = (np.where(weights > 0, weights * loss.value(z), 0) for z in (arguments, shifts))
    coefficients, size = -times(transposed, duals) / (2 * lam[:, None]), 2 * abs(duals).sum(1) / lam
    return Solved(arguments, coefficients, size, (at_f - at_zero).sum(1), (abs(at_f) + abs(at_zero) + weights).sum(1))


def _gaussian(left: Floats, right: Floats, width: Floats) -> Floats:
    return np.exp(-(((left[:, :, None] - right[:, None, :]) / width[:, None, None]) ** 2))


def ratios(claim: Claim, family: Family, genes: Genes, caution: float = 1) -> Floats:
    """−∞ where the claim does not apply, is undefined, or could not be evaluated. `caution` scales the allowance.

    With a free constant, the ratio is the least value of it that serves.
    """
    parts, claim = family.parts(genes), family.instance(claim)
    places = parts["places"][0]
    if family.table:
        factor = family.table_factor(*(f @ f.swapaxes(1, 2) for f in parts["features"]))
        stretch = np.sqrt(np.where(np.isfinite(factor), factor, 1))[:, None, None]
        parts["features"] = parts["features"][0] * stretch, parts["features"][1] * stretch
    grams = [
        f @ f.swapaxes(1, 2) if family.table else _gaussian(places, places, w)
        for f, w in zip(parts["features"], parts["width"], strict=True)
    ]
    grams = [family.held.gram(places, places)] * 2 if family.held else grams
    values = _symbols(family, parts, grams)
    if family.layout:
        values = _in_regions(family, family.layout, genes, parts, grams, values, caution)
    elif claim.hypothesis.names - values.keys() or np.any(evaluated(claim.hypothesis, values) == 1):
        # Most families fail the condition, and solving them would take most of the search's time.
        values |= _measured(family, parts, grams, values, caution, "intercept_shift" in claim.names)
    if claim.quantity not in values or not claim.whole_names <= values.keys():
        return np.full(len(genes), -np.inf)
    left = np.maximum(values[claim.quantity], 0)
    if claim.terms:
        rest, right = (evaluated(term, values) for term in claim.terms)
        left, right = np.maximum(left - rest - _ROUNDING * abs(rest), 0), np.maximum(right, 0)
    else:
        right = evaluated(claim.formula, values)
    known = (each.get(name, 0) for each in (values, *values.get("regions", ())) for name in claim.hypothesis.names)
    usable = np.isfinite(sum(known, left + right)) & (evaluated(claim.hypothesis, values) == 1)
    ratio = np.where(right > 0, left / right, np.where(left > right, np.inf, 0))
    return np.where(usable, ratio, -np.inf)


def _measured(
    family: Family, parts: Any, grams: list[Floats], values: dict[str, Any], caution: float, shift: bool = False
) -> dict[str, Any]:
    """What needs the two minimizers."""
    p, square = float(family.p), values["kappa"] ** 2
    constant = family.intercept * _CONSTANT * (square + values["lam_max"] * (1 + values["ymax"]) / values["lip"])
    first, second = (_solve(family, parts, side, grams[side] + constant[:, None, None]) for side in (0, 1))
    a, b, marginal = first.coefficients, second.coefficients, parts["weights"][0] @ np.eye(INPUTS)[family.inputs[0]]
    gaps, imbalance = times(grams[0], a) - times(grams[1], b), family.intercept * (a - b).sum(1)
    # With a true intercept the coefficients would sum to 0.
    noise = caution * _ROUNDING * (first.size + second.size) * (square + constant) + 4 * square * abs(imbalance)
    measure = partial(_on_a_grid, family.held) if family.held else _on_a_table if family.table else _on_the_line
    (everywhere, eta, rkhs), offset = measure(parts, grams, a, b, gaps, noise), (constant * imbalance)[:, None]
    return {
        **({"spread": np.ptp(everywhere, axis=1) - 2 * noise} if family.intercept else {}),
        **({"intercept_shift": _intercept_shift(family, parts, first, values)} if family.intercept and shift else {}),
        **{"gaps": gaps, "noise": noise, "eta": eta, "rkhs": rkhs, "sup": abs(everywhere + offset).max(1) - noise},
        "delta_p": (marginal * times(abs(grams[0] - grams[1]) ** p, marginal)).sum(1) ** (1 / p),
        "lp": (marginal * abs(gaps + offset) ** p).sum(1) ** (1 / p) - noise,
        "risk": abs(first.risk - second.risk)
        - values["lip"] * noise
        - _ROUNDING * (first.risk_size + second.risk_size),
    }


def _intercept_shift(family: Family, parts: Any, first: Solved, values: dict[str, Any]) -> Floats:
    """How far the intercept can go, up or down, before the slope of the first risk exceeds lip·tv. By bisection."""
    signs = np.array([1, -1])[:, None, None] * (parts["y"][0] if family.margin else -1)
    exponents = np.zeros((2, len(first.arguments)))
    for step in 16 / 2 ** np.arange(24):
        z = np.nan_to_num(first.arguments + signs * 10 ** exponents[..., None])
        slopes = (parts["weights"][0] * signs * batch_loss(family.loss).subgradient(z.ravel()).reshape(z.shape)).sum(2)
        exponents += np.where(slopes <= values["lip"] * values["tv"] + _ROUNDING, step, -step)
    return np.where(exponents.max(0) < 16, 10 ** exponents.max(0), np.nan)


def _in_regions(
    family: Family, layout: Layout, genes: Genes, parts: Any, grams: list[Floats], whole: dict[str, Any], caution: float
) -> dict[str, Any]:
    """The values of two localized SVMs, with those of each link under "regions"."""
    p, factors, inputs = float(family.p), family.lambda_factors(genes), np.arange(INPUTS)
    marginal = parts["weights"][0] @ np.eye(INPUTS)[family.inputs[0]]
    count, numbers = len(layout.links), np.array(layout.links).T
    # For each side and link, the inputs of its region. All links are solved as one batch.
    inside = [
        np.array([(low <= inputs) & (inputs <= high) for low, high in spans])[own]
        for spans, own in zip((layout.first, layout.second), numbers, strict=True)
    ]
    batch = {name: [np.concatenate([side] * count) for side in sides] for name, sides in {**parts, "K": grams}.items()}
    for side in (0, 1):
        batch["weights"][side] *= inside[side][:, family.inputs[side]].repeat(len(genes), 0)
        batch["weights"][side] /= batch["weights"][side].sum(1, keepdims=True)
        batch["lam"][side] *= factors[:, numbers[side]].T.ravel()
    values = _symbols(family, batch, batch["K"])
    values |= _measured(family, batch, batch["K"], values, caution)
    held = inside[0] & inside[1]
    for name, masks in (("mass", held), ("mass1", inside[0]), ("mass2", inside[1])):
        values[name] = (masks[:, None] * marginal).sum(2).ravel()
    values |= {"mass_p": values["mass"] ** (1 / p), "sup_bound": _least_bound(values)}
    rows = (slice(i * len(genes), (i + 1) * len(genes)) for i in range(count))
    links = [{name: value[own] if np.ndim(value) else value for name, value in values.items()} for own in rows]
    sizes: Any = abs(sum(link["gaps"] * mask for link, mask in zip(links, held, strict=True)) / sum(held))
    noise = sum(link["noise"] for link in links)
    return {
        **{name: whole[name] for name in ("p", "n", "tv", "ymax", "smooth")},
        "lip": reduce(np.maximum, [link["lip"] for link in links]),
        "sup": sizes.max(1) - noise,
        "lp": (marginal * sizes**p).sum(1) ** (1 / p) - noise,
        "regions": links,
    }


def _least_bound(values: dict[str, Any]) -> Floats:
    bounds = []
    for theorem in theorems():
        if (theorem.setting, theorem.quantity) == (POINTWISE, "sup"):
            conditions = [evaluated(h.condition, values) == 1 for h in theorem.hypotheses if h.condition is not None]
            bounds.append(np.where(reduce(np.logical_and, conditions, True), evaluated(theorem.bound, values), np.nan))
    return reduce(np.fmin, bounds)


def _symbols(family: Family, parts: Any, grams: list[Floats]) -> dict[str, Any]:
    """Those that are known before anything is solved."""
    (lam1, lam2), constants, width = parts["lam"], loss_constants(family.loss), parts["width"][1]
    (first, second), (here, there) = parts["weights"], family.inputs
    in_x, in_y = np.maximum(*map(distances, grams))[:, here, there], abs(parts["y"][0] - parts["y"][1])
    paired = np.minimum(first, second)
    # Arranged not to cancel for nearly equal widths.
    shortfall = abs(width**2 - 1) / np.maximum(width**2, 1)
    of_gaussians = np.where(shortfall > 0, shortfall * np.exp((1 / shortfall - 1) * np.log1p(-shortfall)), 0)
    largest = np.maximum(*(gram.max((1, 2)) for gram in grams))
    values = {
        "smooth": np.nan if constants.smooth is None else float_constant(constants.smooth),
        "kappa": np.sqrt(np.maximum(largest, family.held.kappa_squared) if family.held else largest),
        "lam1": lam1,
        "lam2": lam2,
        "lam_min": np.minimum(lam1, lam2),
        "lam_max": np.maximum(lam1, lam2),
        "tv": (abs(first - second) + 2 * paired * (in_x + in_y > 0)).sum(1),
        "delta": abs(grams[0] - grams[1]).max((1, 2)) if family.table else of_gaussians,
        "p": float(family.p),
        "n": family.rows_of(first).astype(float),
        "ymax": np.maximum(abs(parts["y"][0]) * (first > 0), abs(parts["y"][1]) * (second > 0)).max(1),
    }
    if family.intercept:
        on_table = np.maximum(*map(distances, grams)).max((1, 2))
        values["diameter"] = family.held.diameter if family.held else on_table if family.table else np.sqrt(2)
    # Each atom is paired with itself.
    values["unpaired"] = abs(first - second).sum(1) * values.get("diameter", values["kappa"])
    for name, moves in (("move_x", in_x), ("move_y", in_y)):
        values |= {name: (paired * moves).sum(1), f"{name}_rms": np.sqrt((paired * moves**2).sum(1))}
    local = written_constants(family.loss).lip
    return {**values, "lip": evaluated(local, values) if constants.lip is None else float_constant(constants.lip)}


# Each of these gives f₁ − f₂ all over the input space, η and the norm in H₁.
Measured = tuple[Floats, Floats, Floats]


def _on_a_table(parts: Any, grams: list[Floats], a: Floats, b: Floats, gaps: Floats, noise: Floats) -> Measured:
    """A function in H₁ is the first features times a vector, whose least length is its norm."""
    features, change = parts["features"][0], grams[0] - grams[1]
    inverse, delta = np.linalg.pinv(features, 1e-9), abs(change).max((1, 2))
    inside = abs(features @ inverse @ change - change).max((1, 2)) <= 1e-9 * delta
    blur = np.linalg.norm(inverse, axis=(1, 2))
    eta = np.linalg.norm(inverse @ change, axis=1).max(1) + blur * _ROUNDING * grams[0].max((1, 2)) * (delta > 0)
    norm = np.linalg.norm(times(inverse, gaps), axis=1) - blur * noise
    finite = np.where(inside, 1, np.nan)
    return gaps, eta * finite, norm * finite


def _on_a_grid(held: HeldKernel, parts: Any, _: Any, a: Floats, b: Floats, gaps: Floats, noise: Floats) -> Measured:
    norm = np.sqrt(np.maximum(((a - b) * gaps).sum(1) - noise * abs(a - b).sum(1), 0))
    return times(held.gram(None, parts["places"][0]), a - b), 0 * noise, norm


def _on_the_line(parts: Any, grams: list[Floats], a: Floats, b: Floats, _: Floats, noise: Floats) -> Measured:
    """Two Gaussians, the first of width 1. The formulas are arranged not to cancel for nearly equal widths."""
    (one, width), places = parts["width"], parts["places"][0]
    grid = (places[:, :, None] + _BESIDE).reshape(len(places), -1)
    everywhere = times(_gaussian(grid, places, one), a) - times(_gaussian(grid, places, width), b)
    third = np.sqrt(2 * width**2 - 1)
    excess = np.expm1(np.log1p(((width**2 - 1) / third) ** 2) / 2)
    inner = (1 + excess) * (b * times(_gaussian(places, places, third), b)).sum(1)
    squared = (a * (times(grams[0], a) - 2 * times(grams[1], b))).sum(1) + inner
    norm = np.sqrt(np.maximum(squared - (1 + excess) * noise**2 / _ROUNDING, 0))
    return everywhere, np.sqrt(excess), norm
