"""A bound on e = Σ d_i K_i(·, x_i) everywhere, in any dimension, by the eigenvalues of an operator.

Let each root g_i = √K_i(·, x_i) lie in the space of a kernel with k(x, x) = 1. Then e(x) = ⟨k_x, A k_x⟩ for
A = Σ d_i g_i ⊗ g_i, so e lies between the least and the greatest eigenvalue of A. The norm of e is their 2-norm.

If the Gram matrix of the g_i is at most RRᵀ, then A = C(RᵀDR)Cᵀ with ‖C‖ ≤ 1. So A ≤ t if RᵀDR ≤ t and t ≥ 0.
LAPACK proposes factors and eigenvalues. Only products of matrices check them, as docs/error-bounds.md proves.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import arb

from verify.trusted.enclosures.cells import Expansion
from verify.trusted.fast.formulas import entries_of
from verify.trusted.fast.products import LimbGram
from verify.trusted.fast.rounded import float_above, normalised
from verify.trusted.numbers.balls import Indeterminate, precision
from verify.trusted.numbers.float_bounds import UNIT, Floats
from verify.trusted.problem.definite import residual_eigenvalues
from verify.trusted.problem.kernel import Embedding, Kernel, gaussian_rates
from verify.trusted.problem.points import Points, Space

# The work grows with the cube of this.
MOST_ROOTS = 4_000
_BITS = 112
_MARGIN = 2.0**-16


def spectral_range(expansions: Sequence[Expansion], centres: Points, space: Space) -> arb:
    """A ball that holds e(x) for every x. Raises Indeterminate where the bound does not serve."""
    if len(expansions) * len(centres) > MOST_ROOTS:
        raise Indeterminate("there are too many centres")
    columns, unit, lost = normalised([column for _, column in expansions])
    gram, error = _gram_of_roots([kernel for kernel, _ in expansions], centres, space)
    size, largest = len(gram), float(gram.diagonal().max()) + error
    root = _factor(gram, error, 1)
    operator = np.tril((root.T * np.concatenate(columns)) @ root)
    operator += np.tril(operator, -1).T
    rounding = 2 * (size + 2) * UNIT * float((root**2).sum(axis=1).max())
    eigenvalues = np.linalg.eigvalsh(operator)
    spare = _MARGIN * float(np.abs(eigenvalues).max())
    ends = []
    for sign in (1, -1):
        end = max(float((sign * eigenvalues).max()), 0) + spare
        shifted = end * np.eye(size) - sign * operator
        _factor(shifted, UNIT * np.abs(shifted).max(), -1)
        ends.append(sign * (arb(end) + rounding + 2 * arb(lost) * largest))
    return ends[0].union(ends[1]) * unit


def _factor(matrix: Floats, error: float, sign: int) -> Floats:
    """R with sign·(RRᵀ − M) positive semidefinite, for each symmetric M whose entries are within `error` of these."""
    size, largest = len(matrix), float(np.abs(matrix).max())
    if not 2.0**-200 < largest < 2.0**200:
        raise Indeterminate("a matrix is out of the range of float64")
    shift = size * (2 * error + 4 * (size + 8) * UNIT * largest)
    try:
        factor = np.asarray(np.linalg.cholesky(matrix + sign * shift * np.eye(size)), np.float64)
    except np.linalg.LinAlgError:
        raise Indeterminate("a matrix is not positive definite in float64") from None
    if not (residual_eigenvalues(matrix, factor, sharp=False) * sign).upper <= -size * Fraction(error):
        raise Indeterminate("a factor is not accurate enough")
    return factor


def _gram_of_roots(kernels: Sequence[Kernel], centres: Points, space: Space) -> tuple[Floats, float]:
    """With the error of an entry. The roots of two Gaussians lie in each other's spaces as the Gaussians do."""
    if len(kernels) == 1:
        return _roots(kernels[0], centres)
    if not all(gaussian_rates(kernel, space.dimension) for kernel in kernels):
        raise Indeterminate("of two kernels, only Gaussians serve")
    found = [(kernels[host].embedding_of(kernels[1 - host], space), host) for host in (0, 1)]
    usable = [(embedding, host) for embedding, host in found if isinstance(embedding, Embedding)]
    if not usable:
        raise Indeterminate("neither kernel's root lies in the space of the other's")
    embedding, host = max(usable, key=lambda pair: pair[0].power)
    parts = (_roots(kernel, centres) for kernel in (kernels[host], kernels[1 - host], embedding.inner))
    (own, cross, inner), errors = zip(*parts, strict=True)
    scale = float_above(embedding.scale.ball())
    # A larger scale adds a positive semidefinite matrix.
    blocks = [[own, cross], [cross, scale * inner]] if host == 0 else [[scale * inner, cross], [cross, own]]
    return np.block(blocks), 2 * max(scale, 1) * max(errors)


def _roots(kernel: Kernel, centres: Points) -> tuple[Floats, float]:
    """Roots of non-negative numbers differ by no more than the root of their difference."""
    if not kernel.has_root or (entries := entries_of(kernel, centres, _BITS)) is None:
        raise Indeterminate("the kernel has no known root")
    with precision(_BITS):
        values = np.maximum(LimbGram(kernel, centres, keep=False).floats(entries.limbs), 0)
    return np.sqrt(values), 2 * (entries.error / 2**entries.places) ** 0.5 + 2 * (entries.limbs + 1) * UNIT
