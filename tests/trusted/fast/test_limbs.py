"""Against Python's own integers."""

import numpy as np
import pytest
from gmpy2 import mpz
from hypothesis import given
from hypothesis import strategies as st

from tests.trusted.fast.cases import whole
from verify.trusted.fast.limbs import LIMB_BITS, MOST_LIMBS, join, multiply, split


def shortfalls(left, right, count):
    """How far `multiply` falls short of the exact products, in units of the last place."""
    products = multiply(split(left, LIMB_BITS, count), split(right, LIMB_BITS, count))
    assert 0 <= products.min() <= products.max() < 2**LIMB_BITS
    one = 2 ** (LIMB_BITS * count)
    gaps = [a * b - one * c for a, b, c in zip(left, right, whole(products), strict=True)]
    return [gap // one for gap in gaps]


@given(st.lists(st.integers(-(2**400), 2**400), min_size=1, max_size=5), st.integers(1, 24), st.integers(1, 40))
def test_split_gives_the_digits_of_the_remainder(numbers, bits, count):
    digits = split(numbers, bits, count)
    assert 0 <= digits.min() <= digits.max() < 2**bits
    assert whole(digits, bits) == [number % 2 ** (bits * count) for number in numbers]


@pytest.mark.parametrize("kind", [int, mpz])
@pytest.mark.parametrize("number", [2**63 - 1, 2**63, 2**64 - 1, -(2**63), -(2**63) - 1])
def test_split_on_both_sides_of_a_machine_word(number, kind):
    for numbers in ([kind(number)], np.array([kind(number)], object)):
        assert whole(split(numbers, LIMB_BITS, 4)) == [number % 2**96]


@given(st.sampled_from([2, 3, 11, 30, 60, MOST_LIMBS]), st.randoms(use_true_random=False))
def test_a_product_is_short_by_less_than_one_unit_for_each_limb(count, draw):
    left, right = ([draw.getrandbits(LIMB_BITS * count) for _ in range(4)] + [0] for _ in range(2))
    assert all(0 <= gap < count for gap in shortfalls(left, right, count))


@pytest.mark.parametrize("count", [2, 3, 11, 30])
def test_full_limbs_come_within_two_units_of_that_bound(count):
    full = [2 ** (LIMB_BITS * count) - 1]
    assert count - 2 <= shortfalls(full, full, count)[0] < count


def test_the_longest_full_limbs_do_not_overflow():
    full = [2 ** (LIMB_BITS * MOST_LIMBS) - 1]
    assert 0 <= shortfalls(full, full, MOST_LIMBS)[0] < MOST_LIMBS


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(("limbs", "digits"), [(2, 1), (MOST_LIMBS, 3 * MOST_LIMBS + 1)])
def test_join_is_exact_for_the_largest_sums(bits, limbs, digits):
    largest = 2**53 - 1
    sums = np.full((limbs, 3, digits), float(largest))
    sums[:, 1] *= -1
    sums[:, 2, 1::2] *= -1
    down = largest * sum(2 ** (LIMB_BITS * i) for i in range(limbs))
    along, alternating = (sum(base**k for k in range(digits)) for base in (2**bits, -(2**bits)))
    assert join(sums, bits) == [down * along, -down * along, down * alternating]
