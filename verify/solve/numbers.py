"""The solver's two uncertified arithmetics, float64 and the midpoints of Arb's balls, and the way to mpmath."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, arb_mat
from mpmath.ctx_mp import MPContext
from mpmath.libmp import from_man_exp
from numpy.typing import NDArray

from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.formula import Formula
from verify.trusted.logic.translate import Arithmetic, translate
from verify.trusted.numbers.balls import Indeterminate, precision

Floats = NDArray[np.float64]
Mpf = Any
Balls = Any  # a NumPy array of arb

# Leaves room to square a number and stay finite.
LARGE = 10**150


def to_float(value: Any) -> float:
    """A Fraction or fmpq as a float, clipped to a range in which float64 can still work."""
    numerator, denominator = int(value.numerator), int(value.denominator)
    return max(-LARGE * denominator, min(LARGE * denominator, numerator)) / denominator


def _erf(value: Any) -> Any:
    from scipy.special import erf

    return erf(value)


FLOATS = Arithmetic(
    lambda value: np.float64(to_float(value)),
    {"exp": np.exp, "log": np.log, "sqrt": np.sqrt, "atan": np.arctan, "erf": _erf},
)


@lru_cache(maxsize=256)
def float_constant(formula: Formula) -> float:
    """Through Arb, since its parts may cancel."""
    with precision(4096):
        return to_float(enclose(formula, {}).upper)


def float_function(breaks: Sequence[Fraction], pieces: Sequence[Formula]) -> Callable[[Floats], Floats]:
    """A slope or curvature on arrays. Where the formula overflows it has levelled off, so z is shrunk."""
    ends = np.array([to_float(at) for at in breaks])
    branches = [translate(piece, FLOATS) for piece in pieces]

    def function(z: Floats) -> Floats:
        which, values = np.searchsorted(ends, z), np.zeros_like(z)
        for index, branch in enumerate(branches):
            pending, shrunk = np.flatnonzero(which == index), z
            for _ in range(160):
                values[pending] = branch(shrunk[pending])
                pending = pending[~np.isfinite(values[pending])]
                if not len(pending):
                    break
                shrunk = shrunk / 8
        return values

    return function


# Radii would make comparisons fail, and Arb shortens a product to what they warrant. So solvers drop them.
midpoints = np.frompyfunc(arb.mid, 1, 1)
_each_arb = np.frompyfunc(arb, 1, 1)


def to_balls(values: Any) -> Balls:
    """Of floats, whole numbers, balls or fmpq."""
    return midpoints(_each_arb(np.asarray(values, object)))


def solved(matrix: Balls, right: Balls) -> Balls:
    """By Gaussian elimination at the precision in force, for each column of `right`."""
    try:
        found = arb_mat(matrix.tolist()).mid().solve(arb_mat(right.tolist()).mid(), algorithm="approx")
    except ZeroDivisionError:
        raise Indeterminate("a matrix is singular at this precision") from None
    return np.array(found.mid().tolist(), object)


def from_ball(mp: MPContext, value: arb) -> Mpf:
    """The midpoint, unrounded."""
    mantissa, exponent = value.mid().man_exp()
    return mp.make_mpf(from_man_exp(int(mantissa), int(exponent)))


def log2_ceiling(value: Any) -> int:
    """About log₂|value| for a Fraction or fmpq, and never negative."""
    return max(0, int(value.numerator.bit_length()) - int(value.denominator.bit_length()) + 1)
