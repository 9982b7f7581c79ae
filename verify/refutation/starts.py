"""Where a search starts and how it moves. Random problems alone would miss the cases that reach the bounds."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from verify.refutation.family import GENES, Family, Genes
from verify.solve.numbers import Floats, float_constant
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE
from verify.trusted.problem.loss_constants import loss_constants

_SMALLEST_STEP = 1e-12
_PLAIN = (0, 1, -1, 2, 0.5, 10, -10, 0.1, -0.1, 100, -100, 0.01, 0.001, 0.0001)
_PASSES = 3


def fresh(family: Family, draw: Generator, count: int) -> Genes:
    """A third at random, and a sixth near each of the four cases."""
    genes = _random(draw, count)
    lip = loss_constants(family.loss).lip
    square = genes["scale"] ** 2 if family.kernel == "table" else getattr(family.kernel, "kappa_squared", 1)
    reach = (1 if lip is None else float_constant(lip)) * square / (2 * genes["lam"])
    genes["y"] *= np.where(draw.random(count) < 0.5, reach, 1)[:, None]
    for i, case in enumerate((_far_targets, _edge_of_the_bend, _nearly_orthogonal, _rare_kink)):
        part = slice(i * count // 6, (i + 1) * count // 6)
        case(genes[part], family, reach[part], draw)
    if family.layout:
        # The cases leave inputs empty, and a region with no mass has no SVM.
        genes["weights"][:, 2::2] += _spread(draw, 1e-3, 1, count)[:, None] * (genes["weights"][:, 2::2] == 0)
    return genes


def _spread(draw: Generator, low: float, high: float, count: int) -> np.ndarray:
    """Evenly on a log scale, and often round, since a claim may ask for κ = 1 or λ₁ = 2λ₂."""
    exponents = draw.uniform(np.log10(low), np.log10(high), count)
    return 10 ** np.where(draw.random(count) < 0.3, np.round(exponents), exponents)


def _random(draw: Generator, count: int) -> Genes:
    genes = np.zeros(count, GENES)
    for name in ("weights", "push", "drift", "base", "places", "y"):
        shape = genes[name].shape
        genes[name] = draw.normal(size=shape) * (draw.random(shape) < (1 if name in ("y", "places") else 0.7))
    genes["weights"], genes["mirror"] = abs(genes["weights"]), draw.integers(0, 2, count)
    genes["y"] *= _spread(draw, 0.1, 10, count)[:, None]
    genes["scale"] = _spread(draw, 0.03, 30, count)
    genes["lam"] = _spread(draw, 1e-4, 100, count) * np.where(draw.random(count) < 0.7, genes["scale"] ** 2, 1)
    for name in ("mass_step", "lam_step", "kernel_step"):
        sizes = np.where(
            draw.random(count) < 0.5, _spread(draw, _SMALLEST_STEP, 1, count), _spread(draw, 0.01, 100, count)
        )
        genes[name] = sizes * draw.choice([-1, 1], count)
    return genes


def _far_targets(genes: Genes, family: Family, reach: np.ndarray, draw: Generator) -> None:
    """Every slope at its limit, and mass moved to the opposite target: this reaches the terms in tv and λ."""
    far = 10 * (1 + reach * (1 + abs(genes["lam_step"])))
    genes["y"] = far[:, None] * [1, -1, -1, 1, 1]
    genes["weights"], genes["push"] = [1, 0, 0, 0, 0], [-1, 1, 0, 0, 0]
    if family.traits & {PAIRWISE, INTERCEPT}:
        # Only a difference of predictions counts, so a second input goes the other way.
        genes["weights"], genes["push"] = [1, 0, 1, 0, 0], [-1, 1, -1, 1, 0]
        if family.margin and INTERCEPT in family.traits:
            genes["weights"], genes["push"] = [1, 0, 0, 1, 0], [-1, 1, 1, -1, 0]
    genes["mass_step"] = np.minimum(abs(genes["mass_step"]), 1)
    genes["base"], genes["places"], genes["mirror"] = [[0, 0, 0], [1, 0, 0], [-1, 0, 0]], [0, 0, 3], 0
    genes["drift"] = genes["base"]


def _edge_of_the_bend(genes: Genes, family: Family, reach: np.ndarray, draw: Generator) -> None:
    """One residual just where a smooth loss turns straight, and a kernel that moves against it."""
    c = np.sqrt(np.minimum(1, 2 * genes["lam"] / genes["scale"] ** 2))
    edge = float(max(family.loss.profile.breaks, default=2))
    genes["base"], genes["drift"], genes["mirror"] = 0, [[0, 1, 0], [0, -1, 0], [0, 0, 0]], 0
    genes["base"][:, 0, 0], genes["base"][:, 1, 0] = 1, c
    genes["kernel_step"] = c * _spread(draw, _SMALLEST_STEP**0.5, 0.1, len(c))
    genes["weights"] = [1, 0, int(PAIRWISE in family.traits), 0, 0]
    genes["y"][:, 0], genes["y"][:, 2] = edge + reach * c * c, 0


def _nearly_orthogonal(genes: Genes, family: Family, reach: np.ndarray, draw: Generator) -> None:
    """A short input at a kink, turned either way against a long one. The predictor moves like √δ."""
    angle = _spread(draw, _SMALLEST_STEP, 0.1, len(genes))
    genes["base"], genes["drift"], genes["mirror"] = [[1, 0, 0], [0, 0, 0], [0, 1, 0]], np.diag([0, 1, 0]), 1
    genes["base"][:, 1, 0], genes["kernel_step"] = np.sqrt(angle), angle
    genes["weights"] = [1, 0, 1, 0, 0]
    genes["y"][:, 0], genes["y"][:, 2] = float(max(family.loss.profile.breaks, default=0)), 10 * (1 + reach)


def _rare_kink(genes: Genes, family: Family, reach: np.ndarray, draw: Generator) -> None:
    """The same, with most of the mass where f moves most, at targets whose slopes cancel. This tests the L_p norms."""
    _nearly_orthogonal(genes, family, reach, draw)
    if PAIRWISE in family.traits:
        return
    genes["base"], genes["drift"] = genes["base"][:, [1, 0, 2]], genes["drift"][:, [1, 0, 2]]
    genes["y"][:, 4] = genes["y"][:, 0]
    genes["y"][:, :2] = genes["y"][:, [2]] * [1, -1]
    genes["weights"] = [1, 1, 0, 0, 0] + _spread(draw, 1e-4, 0.1, len(genes))[:, None] * [0, 0, 1, 0, 1]


def _flat(genes: Genes) -> Floats:
    """The same memory, with one row of numbers for each experiment."""
    return genes.view(float).reshape(len(genes), -1)


def mutated(parents: Genes, draw: Generator, count: int) -> Genes:
    """Children that differ from a parent in a few genes, by steps of every size."""
    genes = parents[draw.integers(0, len(parents), count)]
    numbers = _flat(genes)
    size = 10 ** draw.uniform(-3, 0.3, (count, 1))
    touched = draw.random(numbers.shape) < 10 ** draw.uniform(-1.4, -0.2, (count, 1))
    kind, noise = draw.random(numbers.shape), size * draw.normal(size=numbers.shape)
    changed = np.select(
        [kind < 0.75, kind < 0.95, kind < 0.98], [numbers * np.exp(noise), numbers + noise, 0], -numbers
    )
    numbers[touched] = np.clip(changed, -1e9, 1e9)[touched]
    for name in ("mass_step", "lam_step", "kernel_step", "lam", "scale"):
        genes[name] = np.where(abs(genes[name]) < _SMALLEST_STEP, _SMALLEST_STEP, genes[name])
    return genes


def simplified(genes: Genes, ratios: Callable[[Genes], Floats], needed: float) -> Genes:
    """Each gene in turn takes the plainest value that keeps the ratio. Weights come first, so points vanish."""
    for _ in range(_PASSES):
        before = genes
        for index in range(_flat(genes).shape[1]):
            value = _flat(genes)[0, index]
            if value == 0:
                continue
            power = np.sign(value) * float(f"1e{round(np.log10(abs(value)))}")
            candidates = [*_PLAIN, power, *(float(f"{value:.{digits}g}") for digits in range(1, 16))]
            trials = genes.repeat(len(candidates))
            _flat(trials)[:, index] = candidates
            keeping = np.flatnonzero(ratios(trials) >= needed)
            genes = trials[keeping[:1]] if len(keeping) else genes
        if (genes == before).all():
            break
    return genes
