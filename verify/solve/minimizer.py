"""Propose, certify, and raise the precision until the digits are there."""

from collections.abc import Iterator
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
from verify.solve.backends import BACKENDS, Backend, GramStore
from verify.solve.kinks import solve_kinked
from verify.solve.numbers import Mpf, from_ball, log2_ceiling
from verify.solve.rows import coefficients_by_row
from verify.solve.smooth import solve_smooth
from verify.trusted import limits
from verify.trusted.balls import Indeterminate, ball, bits_for, precision
from verify.trusted.certificate import Certified, Pin, certify
from verify.trusted.errors import InputError, quoted
from verify.trusted.interval import Interval
from verify.trusted.objective import Objective

# Beyond the digits asked for, so that rounding outward to decimals still leaves them.
GUARD_DIGITS = 3
_ATTEMPTS = 3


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


def minimize_unchecked(problem: Problem, digits: int, grams: GramStore) -> Minimizer:
    """For callers that raise the digits themselves, past what a user may ask for."""
    objective = problem.objective
    bits, radius = working_bits(objective, digits), _target_radius(objective, digits)
    best: Minimizer | None = None
    for _ in range(_ATTEMPTS):
        with precision(bits), reproducible_floats():
            found = Minimizer(problem, digits, _attempt(objective, grams, radius), bits)
        if best is None or found.certified.radius < best.certified.radius:
            best = found
        if best.reached:
            break
        bits *= 2
    assert best is not None
    return best


def _attempt(objective: Objective, grams: GramStore, radius: Fraction) -> Certified:
    backend = grams.backend(objective.kernel, objective.points)
    try:
        return certify(objective, backend.rigorous, *_propose(objective, backend, radius))
    except Indeterminate:
        return certify(objective, backend.rigorous, [arb(0)] * len(objective.points))


def _propose(objective: Objective, backend: Backend, radius: Fraction) -> tuple[list[arb], list[Pin]]:
    if not objective.terms:
        return [arb(0)] * len(objective.points), []
    if objective.profile.has_kinks:
        return solve_kinked(objective, backend, radius)
    return solve_smooth(objective, backend, radius), []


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
    """Bytes, roughly: half a Gram matrix of balls and two of floats, and more for kinks and for pairs."""
    kinked = problem.loss.profile.has_kinks and problem.measure.noise is None
    ball_bytes = 80 + bits_for(digits) * (2 if kinked else 1) // 8
    balls_per_entry = 0.5 + 2 * kinked + 8 * bool(problem.pairwise)
    inputs = len(problem.measure.x) if problem.pairwise else len(set(problem.measure.x))
    return int(inputs**2 * (balls_per_entry * ball_bytes + 16))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def reproducible_floats() -> Iterator[None]:
    """One BLAS thread, since the order of a sum shows in the last digits. Overflow only spoils a proposal."""
    with _thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield
