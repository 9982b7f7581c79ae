"""Products in limbs hold those of plain Arb at a higher precision."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from tests.trusted.fast.cases import COORDINATES, gaussian, points_of, settings_of, vector_of
from verify import Problem
from verify.model.kernel import read_kernel
from verify.trusted.certificates import gram
from verify.trusted.enclosures.kernel_distance import mean_distance
from verify.trusted.fast import formulas, products
from verify.trusted.fast.formulas import entries_of
from verify.trusted.fast.limbs import join, signed_digits
from verify.trusted.fast.mean_square import root_mean_square
from verify.trusted.fast.products import LimbGram, expansion_at, limbs_serve
from verify.trusted.numbers.balls import precision, total
from verify.trusted.problem.points import Points, Space

VECTORS = {
    "bits": st.sampled_from([1, 53, 700]),
    "exponent": st.sampled_from([0, 0, -5000, 5000, 10**30]),
    "spread": st.sampled_from([0, 60, 3000]),
    "seed": st.integers(0, 99),
}


def holds(enclosures, kernel, centres, vector, points, bits):
    with precision(bits + 200):
        truths = gram.expansion_at(kernel, centres, vector, points)
    return all(ours.contains(truth) for ours, truth in zip(enclosures, truths, strict=True))


def limb_product(kernel, points, vector, bits, keep=True):
    """The last step rounds to the precision in force, which is raised so that its slack hides nothing."""
    with precision(bits):
        matrix = LimbGram(kernel, points, keep)
    with precision(bits + 100):
        return matrix.enclose(vector)


def bit_patterns(balls):
    return [(value.mid().man_exp(), value.rad().man_exp()) for value in balls]


@pytest.mark.parametrize("kind", COORDINATES)
@settings(max_examples=15)
@given(st.data(), st.sampled_from([30, 128, 256, 1000]), st.booleans(), st.fixed_dictionaries(VECTORS))
def test_products_hold_the_truth_and_keep_their_precision(kind, data, bits, keep, shape):
    kernel, points = data.draw(settings_of(kind, st.integers(1, 14)))
    assume(entries_of(kernel, points, bits))
    vector = vector_of(len(points), **shape)
    enclosures = limb_product(kernel, points, vector, bits, keep)
    assert holds(enclosures, kernel, points, vector, points, bits)
    assert all(value.rad() * 2 ** (bits - 5) <= total(map(abs, vector)).upper() for value in enclosures)


@pytest.mark.parametrize("kind", COORDINATES)
@settings(max_examples=6)
@given(st.data(), st.sampled_from([64, 256]), st.fixed_dictionaries(VECTORS))
def test_values_at_other_points_hold_the_truth(kind, data, bits, shape):
    kernel, both = data.draw(settings_of(kind, st.integers(50, 60)))
    centres, points, vector = Points(both[:33]), Points(both[33:]), vector_of(33, **shape)
    with precision(bits):
        enclosures = expansion_at(kernel, centres, vector, points)
    assert holds(enclosures, kernel, centres, vector, points, bits)


def test_many_blocks_give_the_same_bits_kept_or_not_and_on_any_number_of_threads(monkeypatch):
    kernel, points, vector = gaussian(2), points_of("float64", 200, 6), vector_of(200, 256)
    found = []
    for keep, threads, block in ((True, 1, 10**5), (False, 2, 10**7), (True, 3, 1), (False, 1, 1)):
        monkeypatch.setattr(products, "_BLOCK_LIMBS", block)
        with threadpool_limits(threads):
            found.append(limb_product(kernel, points, vector, 256, keep))
    assert all(bit_patterns(other) == bit_patterns(found[0]) for other in found)
    assert holds(found[0], kernel, points, vector, points, 256)
    others = points_of("short decimals", 70, 6)
    with precision(256):
        assert holds(expansion_at(kernel, points, vector, others), kernel, points, vector, others, 256)


@pytest.mark.parametrize(("size", "bits"), [(2**13, 16), (2**13 + 1, 8)])
def test_full_limbs_times_full_digits_are_exact_in_blas(size, bits):
    digits, chosen = signed_digits([2**48 - 1] * size)
    limbs = np.full((2, 3, size), 2.0**24 - 1)
    limbs[:, :, 0] -= 1  # odd sums need every bit
    expected = (2**48 - 1) * (size * (2**48 - 1) - 2**24 - 1)
    assert chosen == bits
    assert join(limbs @ digits, bits) == [expected] * 3


def test_a_vector_too_long_for_exact_sums_is_refused():
    with pytest.raises(ValueError, match="exact"):
        signed_digits([1] * (2**21 + 1))


def test_an_understated_bound_on_the_entries_is_caught(monkeypatch):
    kernel, points, vector = gaussian("1e3"), points_of("short decimals", 20), [arb(1)] * 20
    assert holds(limb_product(kernel, points, vector, 256), kernel, points, vector, points, 256)
    entries = entries_of(kernel, points, 256)
    monkeypatch.setattr(entries, "error", entries.error // 8)
    assert not holds(limb_product(kernel, points, vector, 256), kernel, points, vector, points, 256)


def test_what_is_cut_from_a_vector_counts_almost_in_full():
    # Beside the 1, each of the others is just below the last place that is kept.
    kernel, points = gaussian("1e3"), points_of("small whole numbers", 200)
    vector = [arb(1), *[arb((1023, -71 - 10))] * 199]
    enclosures = limb_product(kernel, points, vector, 64)
    assert holds(enclosures, kernel, points, vector, points, 64)
    with precision(200):
        narrowed = [arb(value.mid(), value.rad() * 0.9) for value in enclosures]
    assert not holds(narrowed, kernel, points, vector, points, 64)


def test_the_radii_of_a_vector_are_carried():
    kernel, points = gaussian("1e3"), points_of("short decimals", 5)
    enclosures = limb_product(kernel, points, [arb(1, 2**-10)] * 5, 128)
    for corner in (1 + 2**-10, 1 - 2**-10):
        assert holds(enclosures, kernel, points, [arb(corner)] * 5, points, 128)


@pytest.mark.parametrize("bad", [arb.nan(), arb.pos_inf(), arb(0, arb.pos_inf())])
def test_a_vector_that_is_not_finite_gives_nothing_finite(bad):
    enclosures = limb_product(gaussian(1), points_of("short decimals", 3), [arb(1), bad, arb(0)], 128)
    assert not any(value.is_finite() for value in enclosures)


def test_one_matrix_serves_every_vector_that_fits():
    kernel, points = gaussian(1), points_of("short decimals", 4)
    with precision(128):
        matrix = LimbGram(kernel, points)
        assert all(value.is_zero() for value in matrix.enclose([arb(0)] * 4))
        for vector in (vector_of(4, 50), vector_of(4, 50, exponent=9), vector_of(4, 50, seed=1)):
            assert holds(matrix.enclose(vector), kernel, points, vector, points, 128)
        with pytest.raises(ValueError, match="does not fit"):
            matrix.enclose([arb(1)] * 3)


def test_fractions_of_numpy_integers_do_not_wrap_around():
    pairs = [(2**61 + 1, 2**60 - 1), (2**40, 2**41 + 1), (5, 7)]
    x = [Fraction(np.int64(a), np.int64(b)) for a, b in pairs]
    points = Problem(x, [1, 1, 1], loss="logistic", kernel="gaussian:width=1", lam=1).measure.x
    plain, vector = Points((Fraction(a, b),) for a, b in pairs), vector_of(3, 50)
    assert holds(limb_product(gaussian(1), points, vector, 128), gaussian(1), plain, vector, plain, 128)


OUTSIDE = {
    "another kernel": (read_kernel("wendland:dimension=3,smoothness=1,width=1"), "short decimals", 256, {}),
    "too many limbs": (gaussian(1), "small whole numbers", 4793, {}),
    "too long an exponent": (gaussian(1), "float64 of any size", 1000, {}),
    "too many points": (gaussian(1), "short decimals", 256, {"MOST_POINTS": 39}),
    "too many features": (gaussian(1), "short decimals", 256, {"_MOST_FEATURES": 1}),
}


@pytest.mark.parametrize(("kernel", "kind", "bits", "limits"), OUTSIDE.values(), ids=OUTSIDE)
def test_arb_takes_over_outside_the_range(kernel, kind, bits, limits, monkeypatch):
    points, vector = points_of(kind, 40), vector_of(40, 50)
    for name, value in limits.items():
        monkeypatch.setattr(formulas, name, value)
    with precision(bits):
        assert not limbs_serve(kernel, points)
        with pytest.raises(ValueError, match="outside the range"):
            LimbGram(kernel, points)
        ours, plain = (expand(kernel, points, vector, points) for expand in (expansion_at, gram.expansion_at))
    assert bit_patterns(ours) == bit_patterns(plain)


def test_the_range_ends_where_the_manual_says():
    with precision(4792):
        assert limbs_serve(gaussian(1), points_of("small whole numbers", 32))
        assert not limbs_serve(gaussian(1), points_of("small whole numbers", 31))


@settings(max_examples=12)
@given(
    st.sampled_from(["short decimals", "float64"]), st.sampled_from(["1.5", "0.01", "1.000000000001"]), st.booleans()
)
def test_the_mean_square_distance_of_two_gaussians(kind, width, one_feature):
    kernels, points = (gaussian(1), gaussian(width, *["1"] * one_feature)), points_of(kind, 33)
    masses = [Fraction(i, 33 * 16) for i in range(33)]
    with precision(128):
        ours = root_mean_square(*kernels, points, masses)
    with precision(400):
        truth = mean_distance(*kernels, Space(2), points, masses, Fraction(2))
    assert ours.lower <= truth.lower <= truth.upper <= ours.upper < ours.lower * (1 + Fraction(1, 2**100))


def test_a_mean_square_that_cancels_is_left_to_arb():
    with precision(128):
        points, masses = points_of("short decimals", 33), [Fraction(1, 33)] * 33
        assert root_mean_square(gaussian("1e20"), gaussian("2e20"), points, masses) is None
        assert root_mean_square(gaussian(1), read_kernel("laplacian:width=1"), points, masses) is None
