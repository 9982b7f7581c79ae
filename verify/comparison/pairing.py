"""Proposing which row moved to which. A poor choice only loosens the theorems on rows that moved."""

from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np
import sympy

from verify.solve.numbers import to_float
from verify.theory.catalogue import parts, theorem_named
from verify.trusted.enclosures.distances import KernelWitnesses, distances_of
from verify.trusted.enclosures.pair import Pair
from verify.trusted.enclosures.transport import Pairing, feature_distance, left_over
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.points import common_denominator

# The partners that optimal transport may give a row.
_NEIGHBOURS = 8
# Masses are whole multiples of one unit, so that the linear program has a solution in whole numbers.
_FINEST_UNIT = 2**30


def pairing_for(pair: Pair, witnesses: KernelWitnesses, bits: int) -> Pairing:
    """The closest pairs, in order or by optimal transport, as far as pairing them lowers the bound."""
    first, second = (problem.measure for problem in pair.problems)
    symbols = {} if first == second else distances_of(pair, witnesses, bits).values
    if "unpaired" not in symbols:
        return ()
    proposals = _proposals(first, second, pair.first.loss.family.argument == "margin")
    with np.errstate(all="ignore"):
        values = {name: _floats([value.upper])[0] for name, value in symbols.items()}
        found = [_closest(pair, proposal, values, bits) for proposal in proposals if proposal]
    return min(found, key=lambda each: each[0])[1] if found else ()


def _floats(numbers: Any) -> np.ndarray:
    return np.clip(list(map(to_float, numbers)), -1e100, 1e100)


@lru_cache(maxsize=4)
def _proposals(first: Measure, second: Measure, labelled: bool) -> tuple[Pairing, ...]:
    ours, theirs = _surplus(first, second), _surplus(second, first)
    if not (ours and theirs):
        return ()
    in_order = tuple((i, i, min(ours[i], theirs[i])) for i in ours if i in theirs)
    return tuple(
        tuple((i, j, mass) for i, j, mass in proposal if not labelled or first.y[i] == second.y[j])
        for proposal in (in_order, _transported(first, second, ours, theirs, labelled))
    )


def _surplus(measure: Measure, other: Measure) -> dict[int, Fraction]:
    """The mass of each row that no equal row of the other measure cancels."""
    excess, rows = left_over(measure, other), {}
    for row, (x, y, weight) in enumerate(zip(measure.x, measure.y, measure.weights, strict=True)):
        if (mass := min(weight, excess[x, y])) > 0:
            rows[row], excess[x, y] = mass, excess[x, y] - mass
    return rows


def _transported(
    first: Measure, second: Measure, ours: dict[int, Fraction], theirs: dict[int, Fraction], labelled: bool
) -> Pairing:
    """The cost is the logarithm of the distance, so that a close pair is never broken up to serve a far one."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array
    from scipy.spatial import KDTree

    left, right = (
        np.array([_floats([*m.x[i], m.y[i]]) for i in rows]) for m, rows in ((first, ours), (second, theirs))
    )
    if labelled:
        apart = 1 + np.ptp(np.vstack([left, right]), axis=0).sum()
        left[:, -1], right[:, -1] = apart * left[:, -1], apart * right[:, -1]
    distances, targets = (
        each.ravel() for each in KDTree(right).query(left, range(1, 1 + min(_NEIGHBOURS, len(right))))
    )
    sources, edges = np.repeat(range(len(left)), len(targets) // len(left)), np.arange(len(targets))
    cost = np.log(np.clip(distances, 1e-150, None))
    masses = [*ours.values(), *theirs.values()]
    units = min(common_denominator(masses), _FINEST_UNIT)
    ends = coo_array(
        (np.ones(2 * len(edges)), (np.r_[sources, len(left) + targets], np.r_[edges, edges])), (len(masses), len(edges))
    )
    flows = linprog(cost - cost.max() - 1, ends, [int(mass * units) for mass in masses], method="highs-ds").x
    rows, others = list(ours), list(theirs)
    moved = zip(sources, targets, np.floor(flows + 1e-4), strict=True)
    return tuple((rows[i], others[j], Fraction(int(flow), units)) for i, j, flow in moved if flow > 0)


@cache
def _term_in_data(name: str) -> tuple[list[str], Any]:
    term = parts(theorem_named(name))["P"]
    symbols = sorted(term.free_symbols, key=str)
    return list(map(str, symbols)), sympy.lambdify(symbols, term, [{"sqrt": np.sqrt}, "math"])


def _closest(pair: Pair, proposal: Pairing, values: dict[str, Any], bits: int) -> tuple[float, Pairing]:
    """The bound of the loss's own theorem, and that number of the closest pairs which makes it least."""
    first, second = (problem.measure for problem in pair.problems)
    kernels = tuple(problem.canonical_kernel for problem in pair.problems)
    in_x = np.array([float(feature_distance(kernels, first.x[i], second.x[j], bits)) for i, j, _ in proposal])
    in_y, masses = _floats(abs(first.y[i] - second.y[j]) for i, j, _ in proposal), _floats(p[2] for p in proposal)
    order = np.argsort(values["lip"] * values["kappa"] / (2 * values["lam_max"]) * in_x + in_y, kind="stable")

    def running(costs: Any) -> np.ndarray:
        return np.cumsum(np.r_[0, (masses * costs)[order]])

    paired = running(2 * values.get("diameter", values["kappa"]))
    moves = {"unpaired": np.maximum(values["unpaired"] - paired, 0), "move_x": running(in_x), "move_y": running(in_y)}
    moves |= {"move_x_rms": np.sqrt(running(in_x**2)), "move_y_rms": np.sqrt(running(in_y**2))}
    names, term = _term_in_data("transport-smooth" if "smooth" in values else "transport-lipschitz")
    bounds = np.nan_to_num(term(*map((values | moves).get, names)), nan=np.inf)
    # Rounding must not pass for a gain.
    bounds[1:] *= 1 + 1e-9
    return bounds.min(), tuple(proposal[k] for k in sorted(order[: bounds.argmin()]))
