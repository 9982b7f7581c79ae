"""Any kernel in fixed point stays within its error of Arb's values, and so does each operation alone."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trusted.fast.cases import COORDINATES, gaussian, points_of, vector_of, whole
from verify import Problem, minimize
from verify.model.kernel import read_kernel
from verify.trusted.certificates import gram
from verify.trusted.fast import fixed
from verify.trusted.fast.exponential import decay
from verify.trusted.fast.fixed import BASE, combination, product, unit
from verify.trusted.fast.formulas import entries_of
from verify.trusted.fast.products import LimbGram, expansion_at, limbs_serve
from verify.trusted.fast.root import root
from verify.trusted.numbers.balls import Indeterminate, ball, precision
from verify.trusted.problem.pairs import values_between

LEAVES = [{"name": "hierarchical", "features": [k], "weights": ["0.7"]} for k in (0, 1)]
KERNELS = [
    "gaussian:width=0.7",
    "laplacian:width=0.3",
    "laplacian:width=1e9",
    "laplacian-l1:width=3",
    "matern:nu=1.5,width=2",
    "matern:nu=2.5,width=0.01",
    "linear",
    "polynomial:degree=5,scale=0.3,constant=2",
    {"name": "hierarchical", "children": LEAVES, "weights": ["1.5", "0.1"]},
    {"name": "sum", "children": ["laplacian:width=1", "linear", "constant:value=3"], "weights": ["1e-9", "1/3", 1]},
    {"name": "product", "children": ["matern:nu=2.5,width=1", "gaussian:width=2", "linear"]},
]


def numbers(integers, low, cut):
    """Exact ones, with their balls."""
    balls = [arb(integer) * unit(low) for integer in integers]
    return fixed.whole(integers, low, cut, max(map(abs, balls)), arb(0)), balls


def worst(found, expected):
    """The largest error, as a share of its bound."""
    assert all(abs(value).lower() <= found.size for value in expected)
    assert np.abs(found.limbs).max() <= BASE + 1
    assert found.limbs[:-1].min(initial=0) >= 0
    errors = (
        abs(integer * unit(found.low) - value) for integer, value in zip(whole(found.limbs), expected, strict=True)
    )
    return max(float(error.upper() / found.error) for error in errors)


def awkward(bits, seed):
    draw = random.Random(seed)
    near_powers = [2**k + step for k in range(0, bits, 6) for step in (-1, 0, 1)]
    return [0, 2**bits - 1, *near_powers, *(draw.getrandbits(draw.randint(1, bits)) for _ in range(40))]


@pytest.fixture(autouse=True)
def _precise():
    with precision(2000):
        yield


@settings(max_examples=15)
@given(st.integers(3, 20), st.integers(-60, 60), st.integers(0, 99))
def test_products_and_combinations(limbs, excess, seed):
    sizes = awkward(24 * limbs + excess, seed)
    signed = [size * (-1) ** (i // 3) for i, size in enumerate(sizes)]
    (a, x), (b, y) = numbers(signed, -limbs, -limbs), numbers(sizes[:2] + signed[:1:-1], -limbs, -limbs)
    assert worst(squared := product(a, a, -limbs), [u * u for u in x]) <= 1
    assert worst(squared * b - 1, [u * u * v - 1 for u, v in zip(x, y, strict=True)]) <= 1
    p, q = Fraction(seed - 50, 7), Fraction(10) ** excess
    expected = [ball(p) * u * u + ball(q) * v for u, v in zip(x, y, strict=True)]
    assert worst(combination([(p, squared), (q, b)], -limbs), expected) <= 1


def test_the_bounds_have_little_to_spare():
    a, (x,) = numbers([BASE**9 - 1], -9, -9)
    assert 0.7 < worst(a * a, [x * x]) <= 1
    n, squares = numbers(awkward(50, 0), 0, -9)
    assert 0.2 < worst(root(n, Fraction(1, 3), -9), [(square / 3).sqrt() for square in squares]) <= 0.5


@pytest.mark.parametrize("limbs", [3, 10, pytest.param(32, marks=pytest.mark.slow)])
@settings(max_examples=12)
@given(st.sampled_from([-70, -30, 0, 3, 60]), st.integers(0, 99), st.sampled_from([1, 1, Fraction(1, 3), 10**9]))
def test_decay(limbs, excess, seed, scale):
    t, balls = numbers([-1, *awkward(24 * limbs + excess, seed)], -limbs, -limbs)
    assert (
        worst(
            decay(t.widened(unit(-limbs)), Fraction(scale)),
            [(-value.max(arb(0)) * ball(Fraction(scale))).exp() for value in balls],
        )
        <= 1
    )


@settings(max_examples=25)
@given(st.integers(3, 32), st.integers(1, 800), st.integers(-200, 90), st.integers(0, 99))
def test_roots_of_every_size(limbs, bits, exponent, seed):
    integers = awkward(bits, seed)
    n, balls = numbers(integers + [k * k for k in awkward(bits // 2 + 1, seed)], 0, -limbs)
    scale = Fraction(2) ** (exponent - bits) / (seed % 3 + 1)
    found = root(n, scale, -limbs)
    # Half of the bound is there for the grid.
    assert worst(found, [(ball(scale) * value).sqrt() for value in balls]) <= 0.5
    assert worst(found * found, [ball(scale) * value for value in balls]) <= 1


def test_a_size_that_is_claimed_wrongly_is_caught():
    with pytest.raises(Indeterminate):
        numbers([2 * BASE**3], -3, -3)[0].within(arb(1))


@pytest.mark.parametrize("kind", COORDINATES)
@settings(max_examples=11)
@given(st.sampled_from(KERNELS), st.sampled_from([40, 232]), st.sampled_from([0, 0, 10**8]), st.integers(0, 99))
def test_entries_are_within_their_error(kind, spec, bits, offset, seed):
    kernel, points = read_kernel(spec), points_of(kind, 6, seed=seed, offset=offset)
    if (plan := entries_of(kernel, points, bits)) is None:
        assert kind not in ("short decimals", "float64", "small whole numbers")
        return
    assert Fraction(plan.error - 1, 2**plan.places) <= plan.peak * Fraction(2) ** (12 - bits)
    limbs = plan.block(slice(0, 6), slice(0, 6))
    assert np.array_equal(limbs, limbs.astype(np.float32).transpose(0, 2, 1))
    assert np.array_equal(limbs[:, [4, 1], 2:], plan.block(np.array([4, 1]), slice(2, 6)))
    for true, found in zip(values_between(kernel, points, points), whole(limbs.reshape(plan.limbs, -1)), strict=True):
        assert abs(true * 2**plan.places - found) < plan.error
        assert abs(true).lower() <= ball(plan.peak).upper()


@pytest.mark.parametrize("spec", KERNELS[1:], ids=str)
def test_products_hold_those_of_arb(spec):
    kernel, points, further = read_kernel(spec), points_of("short decimals", 33), points_of("float64", 16)
    vector = [entry + arb(0, 2.0**-90) for entry in vector_of(33, 100)]
    corner = [entry.upper() for entry in vector]
    with precision(128):
        found = LimbGram(kernel, points).enclose(vector) + expansion_at(kernel, points, vector, further)
    with precision(300):
        expected = [value for at in (points, further) for value in gram.expansion_at(kernel, points, corner, at)]
    assert all(ours.contains(true) and ours.rad() < 1e-18 for ours, true in zip(found, expected, strict=True))


@pytest.mark.parametrize(("loss", "spec"), [("logistic", KERNELS[7]), ("hinge", KERNELS[9]), ("hinge", KERNELS[4])])
def test_minimizers_agree_with_those_of_arb(loss, spec):
    problem = Problem(points_of("short decimals", 36), [1, -1, 1] * 12, loss=loss, kernel=spec, lam="0.01")
    ours, plain = minimize(problem, 30), minimize(problem, 30, backend="arb")
    assert (ours.reached, ours.bits) == (True, plain.bits)
    assert all(a.lower <= b.upper and b.lower <= a.upper for a, b in zip(ours.enclose(), plain.enclose(), strict=True))


def test_which_way_serves():
    short = points_of("short decimals", 150)
    with precision(256):
        assert limbs_serve(read_kernel("laplacian:width=1"), short)
        assert not limbs_serve(read_kernel("wendland:dimension=3,smoothness=1,width=1"), short)
    assert entries_of(gaussian(1), short, 800)
    assert entries_of(read_kernel("laplacian:width=1"), short, 800) is None
