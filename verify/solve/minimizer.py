"""Propose, certify, and raise the precision until the digits are there."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import mpmath
from flint import arb

from verify.floats import reproducible_floats
from verify.model.keys import plain_count, unknown
from verify.model.problem import Problem
from verify.notation.notebook import html_table
from verify.solve.backends import BACKENDS, Backend, GramCache
from verify.solve.kinks import solve_kinked
from verify.solve.newton import centred
from verify.solve.numbers import Mpf, from_ball, log2_ceiling
from verify.solve.rows import coefficients_by_row
from verify.solve.size import check_size, dense_memory, is_large, spare_digits, working_bits
from verify.solve.smooth import folded, smooth_proposals
from verify.trusted import limits
from verify.trusted.certificates.certificate import GUARD_DIGITS, Certificate, KinkSlope, Proposal
from verify.trusted.enclosures.difference import norm_of, risk_of
from verify.trusted.fast.products import lean_gram
from verify.trusted.numbers.balls import Indeterminate, ball, lower, precision
from verify.trusted.numbers.exact import round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.objective import Objective
from verify.trusted.problem.risk import Differences
from verify.trusted.sealed import require
from verify.work.progress import report
from verify.work.workers import Workers

_ATTEMPTS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Minimizer:
    """A certified approximation of a problem's minimizer f*. Values are mpmath numbers, to `digits` if `reached`.

    With a free intercept, values are those of f* + b, where b is the midpoint of the optimal intercepts.
    """

    problem: Problem
    digits: int
    certified: Certificate
    bits: int

    def __post_init__(self) -> None:
        require(Certificate, self.certified)
        if self.certified.problem != self.problem:
            raise ValueError("the certificate belongs to another problem")

    @property
    def norm(self) -> Interval:
        """Of the true minimizer f, in the kernel's Hilbert space."""
        with precision(self.bits):
            return norm_of(self.certified)

    @property
    def risk(self) -> Interval:
        """Of the shifted loss: the mean loss of the true minimizer, less that of the predictor 0."""
        with precision(self.bits):
            return Interval.around(risk_of(self.certified))

    @property
    def objective(self) -> Interval:
        """`risk` + λ·`norm`²."""
        with precision(self.bits):
            return self.risk + self.norm * self.norm * self.problem.lam

    def _repr_html_(self) -> str:
        found = {name: f"{getattr(self, name):.6g}" for name in ("norm", "risk", "objective")}
        certified = {"radius": round_up(self.certified.radius, 2), "digits reached": self.reached}
        return html_table("Minimizer", {**self.problem.summary(), **found, **certified}.items())

    def __repr__(self) -> str:
        return f"Minimizer({self.problem!r}, radius={mpmath.nstr(self.radius, 3)})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the proposal travels, and it is certified again where it arrives."""
        certified = self.certified
        binary = [tuple(map(int, a.mid().man_exp())) for a in certified.coefficients]
        return _certified_again, (self.problem, self.digits, self.bits, binary, certified.pins, certified.tolerance)

    @property
    def radius(self) -> Mpf:
        """A certified bound on the distance from f* in the kernel's Hilbert space."""
        with precision(self.bits):
            return from_ball(mpmath.mp, ball(self.certified.radius).upper())

    @property
    def reached(self) -> bool:
        """Whether f* is certified to within 10^−digits at the rows, and everywhere if the kernel is bounded."""
        return self.certified.reaches(self.digits)

    @property
    def intercept(self) -> Mpf:
        """b, which the values include. It is 0 if the problem has no free intercept."""
        return from_ball(mpmath.mp, self.certified.intercept)

    @property
    def optimal_intercepts(self) -> tuple[Interval, Interval] | None:
        """Enclosures of the least and the greatest optimal b, or None if the problem has no free intercept."""
        return self.certified.ends()

    @cached_property
    def coefficients(self) -> list[Mpf]:
        """One for each row: f = Σ coefficients[i]·K(·, x[i]). They need not be unique, so compare predictions."""
        with precision(self.bits):
            return [from_ball(mpmath.mp, a) for a in coefficients_by_row(self.problem, self.certified)]

    @cached_property
    def fitted(self) -> list[Mpf]:
        """The value at each row."""
        return self.predict(self.problem.measure.x)

    def predict(self, points: Any) -> list[Mpf]:
        with precision(self.bits):
            values = self.certified.proposal_at(self.problem.read_inputs(points, "points"))
            return [from_ball(mpmath.mp, value) for value in values]

    def enclose(self, points: Any = None) -> list[Interval]:
        """Intervals that hold f* at these points, or at each row."""
        inputs = self.problem.measure.x if points is None else self.problem.read_inputs(points, "points")
        return self.certified.enclose(inputs)


def _certified_again(problem: Problem, digits: int, bits: int, binary: list[tuple[int, int]], *rest: Any) -> Minimizer:
    with precision(bits), reproducible_floats():
        gram = lean_gram(problem.objective.kernel, problem.objective.points)
        return Minimizer(problem, digits, Certificate(problem, Proposal(list(map(arb, binary)), *rest), gram), bits)


def minimize(
    problem: Problem, digits: int = 50, *, backend: str = "auto", jobs: int = 1, scheduler: str | None = None
) -> Minimizer:
    """Solve `problem` to `digits` certified digits. `backend` picks the Gram products: "auto", "arb" or "mpmath".

    The passes over a large matrix go to `jobs` processes, or to the Dask cluster at the address `scheduler`.
    """
    digits = plain_count(digits)
    check_size(problem, digits)
    if backend != "auto" and backend not in BACKENDS:
        raise unknown("back end", backend, ["auto", *BACKENDS])
    with Workers.of(jobs, scheduler).sharing_passes():
        return minimize_unchecked(problem, digits, GramCache(backend))


def minimize_unchecked(problem: Problem, digits: int, grams: GramCache) -> Minimizer:
    """For callers that raise the digits themselves, past what a user may ask for."""
    objective = problem.objective
    bits, radius = working_bits(objective, digits), _target_radius(objective, digits + spare_digits(objective))
    best: Minimizer | None = None
    for large, tried in _attempts(problem, bits, grams.kind is None):
        with precision(tried), reproducible_floats():
            report(f"solving at {tried} bits")
            backend = grams.backend(objective.kernel, objective.points, large)
            found = Minimizer(problem, digits, _attempt(problem, backend, radius), tried)
        if best is None or found.reached or found.certified.radius < best.certified.radius:
            best = found
        if best.reached:
            break
    assert best is not None
    return best


def _attempts(problem: Problem, bits: int, automatic: bool) -> Iterator[tuple[bool, int]]:
    """Whether in the large mode, and at what precision. Nothing after the first may pass the limit on memory."""
    large = automatic and is_large(problem, bits)
    yield large, bits
    for doubling in range(0 if large else 1, _ATTEMPTS):
        if dense_memory(problem, bits << doubling) <= limits.MEMORY_BYTES:
            yield False, bits << doubling


def _attempt(problem: Problem, backend: Backend, radius: Fraction) -> Certificate:
    objective = problem.objective
    try:
        for proposal in _proposals(problem, backend, radius):
            report("the certificate")
            certified = Certificate(problem, _rounded(proposal), backend.rigorous)
            if certified.radius <= radius:
                break
        return certified
    except Indeterminate:
        return Certificate(problem, Proposal([arb(0)] * len(objective.points)), backend.rigorous)


def _rounded(proposal: Proposal) -> Proposal:
    """Exact numbers of the working precision, which a file can hold to the last bit."""
    shares = [KinkSlope(term, kink, lower(ball(share).mid())) for term, kink, share in proposal.pins]
    return Proposal([(+a.mid()).mid() for a in proposal.coefficients], shares, proposal.tolerance)


def _proposals(problem: Problem, backend: Backend, radius: Fraction) -> Iterator[Proposal]:
    objective = centred(problem.objective)
    if not objective.terms:
        yield Proposal([arb(0)] * len(objective.points))
    elif objective.profile.has_kinks:
        yield solve_kinked(objective, backend, radius)
    else:
        objective = folded(objective) if isinstance(problem.risk, Differences) else objective
        yield from smooth_proposals(objective, backend, radius)


def _target_radius(objective: Objective, digits: int) -> Fraction:
    # An intercept can be off by as much as f is, and by a little more.
    halvings = (log2_ceiling(objective.kappa_squared) + 1) // 2 + 2 * objective.intercepts
    return Fraction(1, 10 ** (digits + GUARD_DIGITS) << halvings)
