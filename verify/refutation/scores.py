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
from verify.refutation.scope import HeldKernel
from verify.solve.numbers import Floats, float_constant
from verify.theory.catalogue import theorems
from verify.theory.maximise.samples import in_floats
from verify.theory.settings import POINTWISE
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.formula import Formula
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.problem.loss_constants import loss_constants

_ROUNDING = 2e-15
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
    masses: Floats  # of the atoms
    coefficients: Floats  # at the inputs
    size: Floats  # of the coefficients before they cancel, for the allowance
    risk: Floats
    risk_size: Floats


def _solve(family: Family, gram: Floats, weights: Floats, y: Floats, lam: Floats) -> Solved:
    masses, at = weights / weights.sum(1, keepdims=True), np.eye(INPUTS)[family.inputs]
    if family.pairs:
        i, j = np.array([p for p in itertools.permutations(range(len(at)), 2) if (at[p[0]] != at[p[1]]).any()]).T
        at, weights, y = at[i] - at[j], masses[:, i] * masses[:, j], y[:, i] - y[:, j]
        weights, y = (2 * weights * (y > 0), np.ones_like(y)) if family.margin else (weights, y)
    else:
        weights = masses
    incidence = at * (y if family.margin else -np.ones_like(y))[..., None]
    shifts, transposed, loss = y * (not family.margin), incidence.swapaxes(1, 2), batch_loss(family.loss)
    coupling = incidence @ gram @ transposed / (2 * lam[:, None, None])
    duals = loss.dual_variables(coupling, weights, shifts)
    at_f, at_zero = (
        np.where(weights > 0, weights * loss.value(z), 0) for z in (shifts - times(coupling, duals), shifts)
    )
    coefficients, size = -times(transposed, duals) / (2 * lam[:, None]), 2 * abs(duals).sum(1) / lam
    return Solved(masses, coefficients, size, (at_f - at_zero).sum(1), (abs(at_f) + abs(at_zero) + weights).sum(1))


def _gaussian(left: Floats, right: Floats, width: Floats) -> Floats:
    return np.exp(-(((left[:, :, None] - right[:, None, :]) / width[:, None, None]) ** 2))


def ratios(claim: Claim, family: Family, genes: Genes, caution: float = 1) -> Floats:
    """−∞ where the claim does not apply, is undefined, or could not be evaluated. `caution` scales the allowance.

    With a free constant, the ratio is the least value of it that serves.
    """
    parts, places, claim = family.parts(genes), genes["places"], family.instance(claim)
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
        values |= _measured(family, parts, places, grams, values, caution)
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
    family: Family, parts: Any, places: Floats, grams: list[Floats], values: dict[str, Any], caution: float
) -> dict[str, Any]:
    """What needs the two minimizers."""
    p = float(family.p)
    first, second = (_solve(family, grams[k], parts["weights"][k], parts["y"][k], parts["lam"][k]) for k in (0, 1))
    marginal = first.masses @ np.eye(INPUTS)[family.inputs]
    gaps = times(grams[0], first.coefficients) - times(grams[1], second.coefficients)
    noise = caution * _ROUNDING * (first.size + second.size) * values["kappa"] ** 2
    measure = partial(_on_a_grid, family.held) if family.held else _on_a_table if family.table else _on_the_line
    return {
        **measure(parts, places, grams, first.coefficients, second.coefficients, gaps, noise),
        "gaps": gaps,
        "noise": noise,
        "delta_p": (marginal * times(abs(grams[0] - grams[1]) ** p, marginal)).sum(1) ** (1 / p),
        "lp": (marginal * abs(gaps) ** p).sum(1) ** (1 / p) - noise,
        "risk": abs(first.risk - second.risk)
        - values["lip"] * noise
        - _ROUNDING * (first.risk_size + second.risk_size),
    }


def _in_regions(
    family: Family, layout: Layout, genes: Genes, parts: Any, grams: list[Floats], whole: dict[str, Any], caution: float
) -> dict[str, Any]:
    """The values of two localized SVMs, with those of each link under "regions"."""
    p, factors, inputs = float(family.p), family.lambda_factors(genes), np.arange(INPUTS)
    marginal = parts["weights"][0] @ np.eye(INPUTS)[family.inputs] / parts["weights"][0].sum(1, keepdims=True)
    count, numbers = len(layout.links), np.array(layout.links).T
    # For each side and link, the inputs of its region. All links are solved as one batch.
    inside = [
        np.array([(low <= inputs) & (inputs <= high) for low, high in spans])[own]
        for spans, own in zip((layout.first, layout.second), numbers, strict=True)
    ]
    batch = {name: [np.concatenate([side] * count) for side in sides] for name, sides in {**parts, "K": grams}.items()}
    for side in (0, 1):
        batch["weights"][side] *= inside[side][:, family.inputs].repeat(len(genes), 0)
        batch["lam"][side] *= factors[:, numbers[side]].T.ravel()
    values = _symbols(family, batch, batch["K"])
    values |= _measured(family, batch, genes["places"], batch["K"], values, caution)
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
    first, second = (weights / weights.sum(1, keepdims=True) for weights in parts["weights"])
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
        "tv": abs(first - second).sum(1),
        "delta": abs(grams[0] - grams[1]).max((1, 2)) if family.table else of_gaussians,
        "p": float(family.p),
        "n": family.rows_of(first).astype(float),
        "ymax": (abs(parts["y"][0]) * (first + second > 0)).max(1),
    }
    local = written_constants(family.loss).lip
    return {**values, "lip": evaluated(local, values) if constants.lip is None else float_constant(constants.lip)}


def _on_a_table(
    parts: Any, _: Floats, grams: list[Floats], a: Floats, b: Floats, gaps: Floats, noise: Floats
) -> dict[str, Floats]:
    """A function in H₁ is the first features times a vector, whose least length is its norm."""
    features, change = parts["features"][0], grams[0] - grams[1]
    inverse, delta = np.linalg.pinv(features, 1e-9), abs(change).max((1, 2))
    inside = abs(features @ inverse @ change - change).max((1, 2)) <= 1e-9 * delta
    blur = np.linalg.norm(inverse, axis=(1, 2))
    eta = np.linalg.norm(inverse @ change, axis=1).max(1) + blur * _ROUNDING * grams[0].max((1, 2)) * (delta > 0)
    norm = np.linalg.norm(times(inverse, gaps), axis=1) - blur * noise
    finite = np.where(inside, 1, np.nan)
    return {"eta": eta * finite, "sup": abs(gaps).max(1) - noise, "rkhs": norm * finite}


def _on_a_grid(
    held: HeldKernel, _: Any, places: Floats, __: list[Floats], a: Floats, b: Floats, gaps: Floats, noise: Floats
) -> dict[str, Floats]:
    sup = abs(times(held.gram(None, places), a - b)).max(1)
    norm = np.sqrt(np.maximum(((a - b) * gaps).sum(1) - noise * abs(a - b).sum(1), 0))
    return {"eta": 0 * noise, "sup": sup - noise, "rkhs": norm}


def _on_the_line(
    parts: Any, places: Floats, grams: list[Floats], a: Floats, b: Floats, _: Floats, noise: Floats
) -> dict[str, Floats]:
    """Two Gaussians, the first of width 1. The formulas are arranged not to cancel for nearly equal widths."""
    one, width = parts["width"]
    grid = (places[:, :, None] + _BESIDE).reshape(len(places), -1)
    sup = abs(times(_gaussian(grid, places, one), a) - times(_gaussian(grid, places, width), b)).max(1)
    third = np.sqrt(2 * width**2 - 1)
    excess = np.expm1(np.log1p(((width**2 - 1) / third) ** 2) / 2)
    inner = (1 + excess) * (b * times(_gaussian(places, places, third), b)).sum(1)
    squared = (a * (times(grams[0], a) - 2 * times(grams[1], b))).sum(1) + inner
    norm = np.sqrt(np.maximum(squared - (1 + excess) * noise**2 / _ROUNDING, 0))
    return {"eta": np.sqrt(excess), "sup": sup - noise, "rkhs": norm}
