"""The symbols of a pair: its constants, and how far apart its two problems are."""

from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from verify.trusted.certificates.optimal_intercepts import best_constant
from verify.trusted.enclosures.intercept import diameter
from verify.trusted.enclosures.kernel_distance import distance_at, known_distance, maximised_distance, mean_distance
from verify.trusted.enclosures.pair import Pair
from verify.trusted.enclosures.total_variation import total_variation
from verify.trusted.enclosures.transport import Pairing, moves_of
from verify.trusted.fast.mean_square import root_mean_square
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.symbols import MOVES
from verify.trusted.logic.traits import INTERCEPT, POINTWISE
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Embedding, Kernel
from verify.trusted.problem.local_lipschitz import local_lipschitz
from verify.trusted.problem.loss_constants import loss_constants
from verify.trusted.problem.points import Point, Points, Space

# Pairs of inputs at which the two kernels are thought to differ most.
KernelWitnesses = tuple[tuple[Point, Point], ...]
_NEED_AN_INTERCEPT = ("diameter", "intercept_shift", "spread")
_NEED_KAPPA = ("kappa", "kappa**2", "delta", "lip", "sup", "sup_bound", *_NEED_AN_INTERCEPT, *map(str, MOVES))


class Distances(NamedTuple):
    """`lacking` says why a symbol has no value. `embedding` is None for one kernel, and where η is infinite."""

    values: dict[str, Interval]
    lacking: dict[str, str]
    embedding: Embedding | None


def data_symbols(pair: Pair) -> tuple[dict[str, Interval], dict[str, str]]:
    """Those that depend on no λ and no kernel, and why any has no value."""
    first, second = (problem.measure for problem in pair.problems)
    values = {"p": Interval.point(pair.p), "n": Interval.point(first.rows), "tv": total_variation(first, second)}
    if first.noise is not None or second.noise is not None:
        return values, {"ymax": "it needs the largest |y|, but the targets have noise"}
    return {**values, "ymax": Interval.point(max(map(abs, first.targets | second.targets)))}, {}


def distances_of(pair: Pair, witnesses: KernelWitnesses, bits: int, pairing: Pairing = ()) -> Distances:
    first, second = pair.problems
    space, kernels, lams = first.space, (first.objective.kernel, second.objective.kernel), (first.lam, second.lam)
    constants, one_kernel = loss_constants(first.loss), kernels[0] == kernels[1]
    exact = {"lam1": lams[0], "lam2": lams[1], "lam_min": min(lams), "lam_max": max(lams)}
    with precision(bits):
        values, reasons = data_symbols(pair)
        values |= {name: Interval.point(value) for name, value in exact.items()}
        given = {"lip": constants.lip, "smooth": constants.smooth}
        values |= {name: enclose(formula, {}) for name, formula in given.items() if formula is not None}
        reasons["smooth"] = f"it needs a Lipschitz constant of the loss's slope, but {constants.why_not_smooth}"
        if unbounded := kernels[0].why_unbounded(space) or kernels[1].why_unbounded(space):
            values |= {"delta": Interval.point(0)} if one_kernel else {}
            reasons |= dict.fromkeys(_NEED_KAPPA, unbounded)
        else:
            values["kappa**2"] = Interval.point(max(kernel.kappa_squared(space) for kernel in kernels))
            values |= {"kappa": values["kappa**2"].sqrt(), "delta": kernel_distance(*kernels, space, witnesses, bits)}
            if constants.lip is None:
                centres = [best_constant(problem.objective) for problem in pair.problems if INTERCEPT in pair.traits]
                values["lip"] = local_lipschitz(pair.problems, values["kappa**2"].upper, centres)
            if INTERCEPT in pair.traits:
                values["diameter"] = reduce(Interval.maximum, (diameter(each, space, bits) for each in set(kernels)))
            else:
                reasons |= dict.fromkeys(_NEED_AN_INTERCEPT, str(INTERCEPT.lacking))
            if first.measure.noise != second.measure.noise:
                reasons |= dict.fromkeys(map(str, MOVES), "it needs the same law of noise in both problems")
            elif POINTWISE not in pair.traits:
                reasons |= dict.fromkeys(map(str, MOVES), "it needs pointwise learning")
            else:
                values |= moves_of(pair, pairing, values.get("diameter", values["kappa"]), bits)
        same, marginal = (
            values.get("delta") == Interval.point(0),
            (first.measure.support, tuple(first.measure.marginal)),
        )
        values["delta_p"] = values["delta"] if same else _mean_distance(*kernels, space, *marginal, pair.p, bits)
        embedding = None if one_kernel else kernels[0].embedding_of(kernels[1], space)
    lacking = {name: reason for name, reason in reasons.items() if name not in values}
    if embedding is not None and "lip" in lacking:
        embedding = lacking["lip"]
    if isinstance(embedding, str):
        return Distances(values, {**lacking, "eta": embedding, "rkhs": embedding}, None)
    values["eta"] = Interval.point(0) if embedding is None else embedding.eta
    return Distances(values, lacking, embedding)


@lru_cache(maxsize=8)
def _mean_distance(
    first: Kernel, second: Kernel, space: Space, points: Points, masses: tuple[Fraction, ...], p: Fraction, bits: int
) -> Interval:
    with precision(bits):
        quick = root_mean_square(first, second, points, masses) if p == 2 else None
        return mean_distance(first, second, space, points, masses, p) if quick is None else quick


def closed_distance(first: Kernel, second: Kernel, space: Space, bits: int) -> Interval | None:
    """δ, where a closed form gives it and no witness is needed."""
    with precision(bits):
        known = known_distance(first, second, space)
    return known if known.width * 2 ** (bits // 2) <= known.lower else None


@lru_cache(maxsize=64)
def kernel_distance(first: Kernel, second: Kernel, space: Space, witnesses: KernelWitnesses, bits: int) -> Interval:
    """δ: by a closed form, else by rigorous maximisation, else between an upper bound and the best witness."""
    if closed := closed_distance(first, second, space, bits):
        return closed
    with precision(bits):
        known = known_distance(first, second, space)
        found = max((distance_at(first, second, space, witness) for witness in witnesses), default=Fraction(0))
        return maximised_distance(first, second, space, known.meet(Interval(found, known.upper)))
