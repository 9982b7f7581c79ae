"""Propose, certify, and raise the precision until the digits are there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import mpmath
import numpy as np
from flint import arb
from threadpoolctl import ThreadpoolController

from verify.model.keys import unknown
from verify.model.problem import Problem
from verify.solve.backends import BACKENDS, ArbBackend, Backend, GramStore, LimbBackend, MatrixFreeBackend, bytes_needed
from verify.solve.kinks import solve_kinked
from verify.solve.numbers import Floats, Mpf, from_ball, log2_ceiling
from verify.solve.rows import coefficients_by_row
from verify.solve.smooth import smooth_proposals
from verify.trusted import limits
from verify.trusted.balls import Indeterminate, ball, bits_for, precision
from verify.trusted.certificate import Certified, Pin, certify
from verify.trusted.errors import InputError, quoted
from verify.trusted.fast.products import gram_plan
from verify.trusted.interval import Interval
from verify.trusted.objective import Objective

# Beyond the digits asked for, so that rounding outward to decimals still leaves them.
GUARD_DIGITS = 3
_ATTEMPTS = 3
# The range of the large mode, whose time grows with the square of the rows although its memory does not.
DENSE_POINTS, LARGE_ROWS, LARGE_BITS = 6_000, 50_000, 192

Start = Callable[[Problem, Backend], Floats]


@dataclass(frozen=True, eq=False, repr=False)
class Minimizer:
    """A certified approximation of a problem's minimizer f*. Values are mpmath numbers, to `digits` if `reached`."""

    problem: Problem
    digits: int
    certified: Certified
    bits: int

    def __repr__(self) -> str:
        return f"Minimizer({self.problem!r}, radius={mpmath.nstr(self.radius, 3)})"

    @property
    def radius(self) -> Mpf:
        """A certified bound on the distance from f* in the kernel's Hilbert space."""
        with precision(self.bits):
            return from_ball(mpmath.mp, ball(self.certified.radius).upper())

    @property
    def reached(self) -> bool:
        """Whether every value of f* is certified to within 10^−digits."""
        return self.certified.radius <= _target_radius(self.problem.objective, self.digits)

    @cached_property
    def coefficients(self) -> list[Mpf]:
        """One for each row: f = Σ coefficients[i]·K(·, x[i]). They need not be unique, so compare predictions."""
        with precision(self.bits):
            return [from_ball(mpmath.mp, a) for a in coefficients_by_row(self.problem, self.certified)]

    @cached_property
    def fitted(self) -> list[Mpf]:
        """f at each row."""
        return self.predict(self.problem.measure.x)

    def predict(self, points: Any) -> list[Mpf]:
        with precision(self.bits):
            values = self.certified.proposal_at(self.problem.read_inputs(points, "points"))
            return [from_ball(mpmath.mp, value) for value in values]

    def enclose(self, points: Any = None) -> list[Interval]:
        """Intervals that hold f* at these points, or at each row."""
        inputs = self.problem.measure.x if points is None else self.problem.read_inputs(points, "points")
        with precision(self.bits):
            return [Interval.around(value) for value in self.certified.minimizer_at(inputs)]


def minimize(problem: Problem, digits: int = 50, *, backend: str = "auto") -> Minimizer:
    """Solve `problem` to `digits` certified digits. `backend` picks the Gram products: "auto", "arb" or "mpmath"."""
    check_size(problem, digits)
    if backend != "auto" and backend not in BACKENDS:
        raise unknown("back end", backend, ["auto", *BACKENDS])
    return minimize_unchecked(problem, digits, GramStore(backend))


def minimize_unchecked(problem: Problem, digits: int, grams: GramStore, start: Start | None = None) -> Minimizer:
    """For callers that raise the digits themselves, past what a user may ask for."""
    objective = problem.objective
    bits, radius = working_bits(objective, digits), _target_radius(objective, digits)
    best: Minimizer | None = None
    for large, tried in _attempts(problem, bits, grams.kind is None):
        with precision(tried), reproducible_floats():
            backend = grams.backend(objective.kernel, objective.points, large)
            found = Minimizer(problem, digits, _attempt(problem, backend, radius, None if best else start), tried)
        if best is None or found.certified.radius < best.certified.radius:
            best = found
        if best.reached:
            break
    assert best is not None
    return best


def _attempts(problem: Problem, bits: int, automatic: bool) -> Iterator[tuple[bool, int]]:
    """Whether in the large mode, and at what precision. Nothing after the first may pass the limit on memory."""
    large = automatic and _is_large(problem, bits)
    yield large, bits
    for doubling in range(0 if large else 1, _ATTEMPTS):
        if _dense_memory(problem, bits << doubling) <= limits.MEMORY_BYTES:
            yield False, bits << doubling


def _attempt(problem: Problem, backend: Backend, radius: Fraction, start: Start | None) -> Certified:
    objective = problem.objective
    try:
        for proposal in _proposals(problem, backend, radius, start):
            certified = certify(objective, backend.rigorous, *proposal)
            if certified.radius <= radius:
                break
        return certified
    except Indeterminate:
        return certify(objective, backend.rigorous, [arb(0)] * len(objective.points))


def _proposals(
    problem: Problem, backend: Backend, radius: Fraction, start: Start | None
) -> Iterator[tuple[list[arb], list[Pin]]]:
    objective = problem.objective
    if not objective.terms:
        yield [arb(0)] * len(objective.points), []
    elif objective.profile.has_kinks:
        yield solve_kinked(objective, backend, radius)
    else:
        for coefficients in smooth_proposals(objective, backend, radius, start(problem, backend) if start else None):
            yield coefficients, []


def _target_radius(objective: Objective, digits: int) -> Fraction:
    return Fraction(1, 10 ** (digits + GUARD_DIGITS) * 2 ** ((log2_ceiling(objective.kappa_squared) + 1) // 2))


def working_bits(objective: Objective, digits: int) -> int:
    """Rounding is magnified by κ²/λ twice, in Ka and in the radius. At a kink the radius is a square root."""
    needed = bits_for(digits + GUARD_DIGITS) * (2 if objective.profile.has_kinks else 1)
    magnified = 2 * log2_ceiling(max(objective.kappa_squared, Fraction(1)) / objective.lam)
    targets = max((log2_ceiling(term.shift) for term in objective.terms), default=0)
    # Whole machine words cost no more, and let neighbouring problems share a Gram matrix.
    return -(-(needed + magnified + targets + len(objective.points).bit_length() + 16) // 64) * 64


def check_size(problem: Problem, digits: int) -> None:
    """Refuse, before any work, what is past the limits on digits or memory."""
    if isinstance(digits, bool) or not isinstance(digits, int) or not 1 <= digits <= limits.DIGITS:
        raise InputError(f"digits: give a whole number from 1 to the limit of {limits.DIGITS:,}, not {quoted(digits)}")
    needed = memory_needed(problem, digits)
    if needed > limits.MEMORY_BYTES:
        raise InputError(
            f"{len(problem.measure.x):,} rows at {digits:,} digits would need about {needed / 2**30:,.0f} GiB, "
            f"past the memory limit of {limits.MEMORY_BYTES / 2**30:g} GiB; use fewer rows or digits"
        )


def memory_needed(problem: Problem, digits: int) -> int:
    """Bytes, roughly, in the mode that `minimize` would choose."""
    size = len(problem.measure.x)
    # Setting up all pairs, or very many rows, would hold up a refusal.
    if problem.pairwise or size > LARGE_ROWS:
        return _memory(problem, ArbBackend, bits_for(digits) * (1 + _kinked(problem)))
    bits = working_bits(problem.objective, digits)
    if _is_large(problem, bits):
        return bytes_needed(MatrixFreeBackend, size, bits)
    return _dense_memory(problem, bits)


def _kinked(problem: Problem) -> bool:
    return problem.loss.profile.has_kinks and problem.measure.noise is None


def _has_limbs(problem: Problem, bits: int) -> bool:
    with precision(bits):
        return gram_plan(problem.kernel, problem.measure.support) is not None


def _is_large(problem: Problem, bits: int) -> bool:
    fitting = DENSE_POINTS < len(problem.measure.support) <= LARGE_ROWS and bits <= LARGE_BITS
    return fitting and not problem.pairwise and not _kinked(problem) and _has_limbs(problem, bits)


def _dense_memory(problem: Problem, bits: int) -> int:
    return _memory(problem, LimbBackend if _has_limbs(problem, bits) else ArbBackend, bits)


def _memory(problem: Problem, kind: type[Backend], bits: int) -> int:
    """The back end, a float64 factor and the sums of a product, and matrices of balls for kinks and for pairs."""
    size = len(problem.measure.x) if problem.pairwise else len(set(problem.measure.x))
    balls = (2 * _kinked(problem) + 8 * bool(problem.pairwise)) * (80 + bits // 8)
    sums = bits**2 // 24 if kind is LimbBackend else 0
    return bytes_needed(kind, size, bits) + size**2 * (balls + 8) + size * sums


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def reproducible_floats() -> Iterator[None]:
    """One BLAS thread, since the order of a sum shows in the last digits. Overflow only spoils a proposal."""
    with _thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield
