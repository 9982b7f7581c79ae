"""The precision, mode and memory that a problem needs. It loads no solver, so that a refusal is quick."""

from fractions import Fraction

from verify.solve.backends import Backend, LimbBackend, MatrixFreeBackend, bytes_needed
from verify.solve.numbers import log2_ceiling
from verify.trusted import limits
from verify.trusted.certificates.certificate import GUARD_DIGITS
from verify.trusted.errors import InputError, quoted
from verify.trusted.fast.limbs import LIMB_BITS
from verify.trusted.fast.products import limbs_serve
from verify.trusted.numbers.balls import bits_for, precision
from verify.trusted.problem.kernel import gaussian_rates
from verify.trusted.problem.objective import Objective
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import FrozenProblem

# The range of the large mode, whose time grows with the square of the rows although its memory does not.
DENSE_POINTS, LARGE_ROWS, LARGE_BITS = 6_000, limits.LARGE_ROWS, 192
_FEW_ROWS, _MANY_POINTS = 200, 800


def spare_digits(objective: Objective) -> int:
    """What a prediction at a test row loses, since its K(x, x) is bounded through the training rows."""
    if not objective.space.test_rows:
        return 0
    (largest,) = objective.kernel.diagonal(Points([(objective.kappa_squared,) * (objective.space.size or 0)]))
    return log2_ceiling(largest / objective.kappa_squared) // 6


def working_bits(objective: Objective, digits: int) -> int:
    """Rounding is magnified by κ²/λ twice, in Ka and in the radius. At a kink the radius is a square root."""
    needed = bits_for(digits + spare_digits(objective) + GUARD_DIGITS) * (2 if objective.profile.has_kinks else 1)
    magnified = 2 * log2_ceiling(max(objective.kappa_squared, Fraction(1)) / objective.lam)
    targets = log2_ceiling(max((abs(term.shift) for term in objective.terms), default=Fraction(0)))
    least, guard = needed + magnified + targets, len(objective.points).bit_length() + 16
    # Whole machine words cost no more, and let neighbouring problems share a Gram matrix. A large one pays by the limb.
    words = -(-(least + guard) // 64) * 64
    limbs = -(-(least + (guard if objective.profile.has_kinks else 8) + 8) // LIMB_BITS) * LIMB_BITS - 8
    return min(words, limbs) if _MANY_POINTS <= len(objective.points) <= DENSE_POINTS else words


def check_size(problem: FrozenProblem, digits: int) -> None:
    """Refuse, before any work, what is past the limits on digits or memory."""
    if isinstance(digits, bool) or not isinstance(digits, int) or not 1 <= digits <= limits.DIGITS:
        raise InputError(f"digits: give a whole number from 1 to the limit of {limits.DIGITS:,}, not {quoted(digits)}")
    needed = memory_needed(problem, digits)
    if needed > limits.MEMORY_BYTES:
        raise InputError(
            f"{len(problem.measure.x):,} rows at {digits:,} digits would need about {needed / 2**30:,.0f} GiB, "
            f"past the memory limit of {limits.MEMORY_BYTES / 2**30:g} GiB; use fewer rows or digits"
        )


def memory_needed(problem: FrozenProblem, digits: int) -> int:
    """Bytes, roughly, in the mode that `minimize` would choose."""
    size = len(problem.measure.x)
    # Setting up all pairs or very many rows would hold up a refusal, and setting up each small problem a long sweep.
    if not _diagonal_hessian(problem) or not _FEW_ROWS < size <= LARGE_ROWS:
        return _memory(problem, Backend, bits_for(digits) * (1 + _kinked(problem)))
    if bits_for(digits) > LARGE_BITS:
        least = min(_memory(problem, kind, bits_for(digits)) for kind in (LimbBackend, Backend))
        if least > limits.MEMORY_BYTES:
            return least
    bits = working_bits(problem.objective, digits)
    if is_large(problem, bits):
        return bytes_needed(MatrixFreeBackend, size, bits)
    return dense_memory(problem, bits)


def _diagonal_hessian(problem: FrozenProblem) -> bool:
    return problem.risk.inputs == 1


def _kinked(problem: FrozenProblem) -> bool:
    return problem.loss.profile.has_kinks and problem.measure.noise is None


def _has_limbs(problem: FrozenProblem, bits: int) -> bool:
    with precision(bits):
        return limbs_serve(problem.canonical_kernel, problem.measure.support)


def is_large(problem: FrozenProblem, bits: int) -> bool:
    fitting = DENSE_POINTS < len(problem.measure.support) <= LARGE_ROWS and bits <= LARGE_BITS
    curved_kinks = _kinked(problem) and any(slope.names for slope in problem.loss.profile.slopes)
    gaussian = gaussian_rates(problem.canonical_kernel, problem.space.dimension) is not None
    return fitting and gaussian and _diagonal_hessian(problem) and not curved_kinks and _has_limbs(problem, bits)


def dense_memory(problem: FrozenProblem, bits: int) -> int:
    return _memory(problem, LimbBackend if _has_limbs(problem, bits) else Backend, bits)


def _memory(problem: FrozenProblem, kind: type[Backend], bits: int) -> int:
    """The back end, a float64 factor and the sums of a product, and matrices of balls for kinks and for pairs."""
    size = len(set(problem.measure.x)) if _diagonal_hessian(problem) else len(problem.measure.x)
    balls = (2 * _kinked(problem) + 8 * (not _diagonal_hessian(problem))) * (80 + bits // 8)
    sums = bits**2 // 24 if kind is LimbBackend else 0
    return bytes_needed(kind, size, bits) + size**2 * (balls + 8) + size * sums
