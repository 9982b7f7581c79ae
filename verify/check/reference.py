"""Certifying a reference again, with the trusted code and, unless it is huge, plain Arb. No solver is imported."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import ctx

from verify.check.faults import require_borne_out
from verify.check.stated import finest_digits, read_stated
from verify.trusted import limits
from verify.trusted.certificates.certificate import Certificate
from verify.trusted.certificates.gram import ArbGram, Gram
from verify.trusted.certificates.reference import Stated
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import Indeterminate, bits_for, precision
from verify.trusted.numbers.exact import exact

_GUARD_BITS = 96
_STREAMED_POINTS, _STREAMED_BITS = 50_000, 640


@dataclass(frozen=True)
class Checked:
    """A reference whose every statement holds."""

    stated: Stated
    certified: Certificate


def check_document(document: Any) -> Checked:
    """Raises InputError if it is malformed or past a limit, and NotBorneOut if it is false or was edited."""
    stated = read_stated(document)
    # These cost nothing, and keep a small file that claims thousands of digits from starting a long computation.
    faults = list(stated.plain_faults())
    if not faults:
        try:
            with precision(_bits(stated)):
                certified, faults = _certified(stated)
        except Indeterminate:
            faults = ["radius: the coefficients certify no finite radius"]
    require_borne_out("the reference is", faults, document)
    return Checked(stated, certified)


def _certified(stated: Stated) -> tuple[Certificate, list[str]]:
    kernel, points = stated.problem.objective.kernel, stated.problem.objective.points
    large = _STREAMED_POINTS < len(points) <= limits.LARGE_ROWS and ctx.prec <= _STREAMED_BITS
    if large:
        # Only here, where plain Arb would take hours.
        from verify.trusted.fast.products import LimbGram, limbs_serve
        from verify.trusted.problem.kernel import gaussian_rates

        if gaussian_rates(kernel, len(points[0])) and limbs_serve(kernel, points):
            gram = LimbGram(kernel, points, keep=False)
            certified, faults = stated.certified(gram, Fraction(1, 10**stated.digits))
            # The rough product may be too wide, so only limbs can find a fault.
            return stated.certified(gram) if faults else (certified, faults)
    return stated.certified(_gram_kind(stated, ctx.prec)(kernel, points))


def _bits(stated: Stated) -> int:
    """Enough that rounding is lost in the radius. It is magnified by κ²/λ twice, and a kink takes its square root."""
    objective = stated.problem.objective
    kappa_squared, finest = objective.kappa_squared, bits_for(finest_digits(stated.digits))
    depth = _log2(1 / (kappa_squared * stated.radius**2)) // 2 if stated.radius else finest
    depth = min(max(depth, bits_for(stated.digits)), finest) * (2 if objective.profile.has_kinks else 1)
    magnified = 2 * _log2(max(kappa_squared, Fraction(1)) / objective.lam)
    targets = max((_log2(exact(term.shift)) for term in objective.terms), default=0)
    steepness = min(_log2(max(map(abs, stated.coefficients)) * objective.lam), bits_for(limits.DECIMAL_EXPONENT))
    return depth + magnified + targets + 2 * steepness + 2 * len(objective.points).bit_length() + _GUARD_BITS


def _log2(value: Fraction) -> int:
    """At least 0 and at least log₂|value|."""
    return max(0, value.numerator.bit_length() - value.denominator.bit_length() + 1)


def _gram_kind(stated: Stated, bits: int) -> type[Gram]:
    """Streaming computes each entry twice, but lets the files of the solver's large mode be checked at all."""
    objective = stated.problem.objective
    size = len(objective.points)
    needed = (size**2 // 2 + 4 * len(objective.terms)) * (80 + bits // 8)
    if needed > limits.MEMORY_BYTES // 4 and size <= _STREAMED_POINTS and bits <= _STREAMED_BITS:
        return Gram
    if needed > limits.MEMORY_BYTES:
        raise InputError(
            f"checking {size:,} inputs at {stated.digits:,} digits would need about "
            f"{needed / 2**30:,.0f} GiB, past the memory limit of {limits.MEMORY_BYTES / 2**30:g} GiB"
        )
    return ArbGram
