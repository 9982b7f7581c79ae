"""The two bounds on sup that work in float64 hold, against closed forms and against values in Arb."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import KERNELS
from tests.trusted.fast.cases import gaussian, points_of
from verify.comparison.witness import FloatFunction, highest_point
from verify.model.kernel import read_kernel
from verify.model.measure import read_points
from verify.trusted.certificates.gram import expansion_at
from verify.trusted.enclosures.difference import inner_product
from verify.trusted.enclosures.float_supremum import FloatSupremum
from verify.trusted.enclosures.spectral import _factor, spectral_range
from verify.trusted.numbers.balls import Indeterminate, ball, lower, precision, total, upper
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Points, Space


@pytest.fixture(autouse=True)
def _precise():
    with precision(200), np.errstate(invalid="ignore"):
        yield


def value_at(expansions, centres, point):
    return total(expansion_at(kernel, centres, column, Points([point]))[0] for kernel, column in expansions)


def norm_of(expansions, centres, space):
    (host, own), *guest = expansions
    squared = inner_product(own, expansion_at(host, centres, own, centres))
    for kernel, column in guest:
        embedding = host.embedding_of(kernel, space)
        squared += 2 * inner_product(own, expansion_at(kernel, centres, column, centres))
        squared += embedding.scale.ball() * inner_product(
            column, expansion_at(embedding.inner, centres, column, centres)
        )
    return host, squared.sqrt()


@st.composite
def functions(draw, dimensions):
    dimension, seed = draw(dimensions), draw(st.integers(0, 999))
    centres = points_of("short decimals", draw(st.integers(1, 9)), dimension, seed, draw(st.sampled_from([0, 10**30])))
    size, rng = arb(10) ** draw(st.sampled_from([0, -400, 400])), random.Random(seed)
    column = [size * rng.uniform(-1, 1) for _ in centres]
    widths = [draw(st.sampled_from([Fraction(1, 2), 2, 7])) for _ in range(dimension)]
    expansions = [(gaussian(*widths), column)]
    if stretch := draw(st.sampled_from([0, 0, Fraction(1001, 1000), Fraction(3, 2)])):
        expansions.append((gaussian(*(stretch * width for width in widths)), [-a for a in column]))
    box = tuple((min(x), max(x) + Fraction(1, 10)) for x in zip(*centres, strict=True)) if draw(st.booleans()) else None
    space = Space(dimension, box)
    peak = highest_point(
        FloatFunction([(k, [a / size for a in c]) for k, c in expansions], centres, space), range(len(centres))
    )
    return expansions, centres, space, size, peak


@settings(max_examples=30)
@given(functions(st.integers(1, 3)), st.sampled_from([0, 0, 0.25, -3]))
def test_a_cover_holds_at_every_stage_and_closes_in(function, constant):
    expansions, centres, space, size, peak = function
    cover = FloatSupremum(expansions, centres, space, norm_of(expansions, centres, space), constant * size)
    for budget in (0, 10**4, 10**5, 10**7):
        found = cover.search(Fraction(0), 1.002, budget)
        heights = [abs(value_at(expansions, centres, x) + constant * size) for x in (peak, cover.witness)]
        assert cover.witness in space
        assert found >= max(map(upper, heights))
    assert found <= Fraction(1003, 1000) * max(map(lower, heights))


def test_each_cell_around_a_peak_bounds_it_with_little_to_spare():
    """A second difference of the kernel nearly meets the bound by the norm."""
    centres, kernel, space = read_points([[0], ["0.01"], ["-0.01"]]), gaussian(1), Space(1)
    expansions = [(kernel, [arb(1 + 20_000), arb(-10_000), arb(-10_000)])]
    cover = FloatSupremum(expansions, centres, space, norm_of(expansions, centres, space), arb(0))
    peak = float(value_at(expansions, centres, (Fraction(0),)) / cover.unit)
    halves = np.array([[0.05], [0.2], [0.6], [3]]) / np.sqrt(cover.weights)
    bounds = cover._bounds(halves, halves)
    assert (bounds >= peak).all()
    assert bounds[0] - peak < 2e-3 * peak


def test_a_supremum_on_a_face_of_the_box_is_found():
    """The gradient does not vanish there: exp(−(x − 1)² − y²) − exp(−x² − y²) rises up to x = 1."""
    centres, space = read_points([[1, 0], [0, 0]]), Space(2, ((Fraction(0), Fraction(1)), (Fraction(-1), Fraction(2))))
    expansions = [(gaussian(1), [arb(1), arb(-1)])]
    cover = FloatSupremum(expansions, centres, space, norm_of(expansions, centres, space), arb(0))
    assert 0 < ball(cover.search(Fraction(0), 1.001, 10**7)) - (1 - arb(-1).exp()) < 1e-3


@settings(max_examples=30)
@given(functions(st.integers(1, 10)))
def test_the_eigenvalues_hold_every_value_and_do_no_worse_than_the_norm_of_one_kernel(function):
    expansions, centres, space, _, peak = function
    for order in (expansions, expansions[::-1]):
        found = spectral_range(order, centres, space)
        assert all(found.contains(value_at(expansions, centres, x)) for x in (peak, *centres))
    if len(expansions) == 1:
        assert abs(found).upper() < 1.001 * norm_of(expansions, centres, space)[1]


def test_the_eigenvalues_of_centres_far_apart_are_their_coefficients():
    found = spectral_range([(gaussian(1), [arb(3), arb(-2), arb(1)])], read_points([0, 20, 40]), Space(1))
    assert (-2.001 < lower(found) < -2, 3 < upper(found) < 3.001) == (True, True)


def test_two_centres_have_the_eigenvalues_of_the_closed_form():
    found = spectral_range([(gaussian(1), [arb(1), arb(-1)])], read_points([0, 1]), Space(1))
    assert 0 < ball(upper(found)) - (1 - arb(-1).exp()).sqrt() < 1e-4


def test_wrong_eigenvalues_and_factors_are_caught(monkeypatch):
    arguments = [(gaussian(1), [arb(1), arb(-1)])], read_points([0, 1]), Space(1)
    eigenvalues, cholesky = np.linalg.eigvalsh, np.linalg.cholesky
    monkeypatch.setattr(np.linalg, "eigvalsh", lambda matrix: eigenvalues(matrix) * 0.999)
    with pytest.raises(Indeterminate, match="not positive definite"):
        spectral_range(*arguments)
    monkeypatch.setattr(np.linalg, "cholesky", lambda matrix: cholesky(matrix) * (1 - 1e-12))
    with pytest.raises(Indeterminate, match="not accurate"):
        _factor(np.eye(2), 0, 1)


def test_a_factor_allows_for_the_error_of_the_entries():
    factor = _factor(np.eye(3), 0.01, 1)
    assert np.linalg.eigvalsh(factor @ factor.T - np.eye(3) - 0.01).min() >= 0
    with pytest.raises(Indeterminate):
        _factor(np.diag([1, 1, 0.009]), 0.01, -1)


@pytest.mark.parametrize("spec", KERNELS, ids=str)
def test_other_kernels_serve_just_where_they_have_a_root(spec):
    kernel, space = read_kernel(spec), Space(2)
    centres, column = points_of("short decimals", 20, scale=Fraction(1, 3)), [arb(k % 5 - 2) for k in range(20)]
    if not kernel.has_root:
        with pytest.raises(Indeterminate):
            spectral_range([(kernel, column)], centres, space)
        return
    roots = np.sqrt(list(map(float, values_between(kernel, centres, centres)))).reshape(20, 20)
    assert np.linalg.eigvalsh(roots).min() > -1e-14
    assert np.allclose(roots.diagonal(), 1)
    eigenvalues = np.linalg.eigvals(roots * np.array(list(map(float, column)))).real
    found = spectral_range([(kernel, column)], centres, space)
    assert 0 < upper(found) - eigenvalues.max() < 1e-3
    assert 0 < eigenvalues.min() - lower(found) < 1e-3
    assert all(map(found.contains, expansion_at(kernel, centres, column, centres)))
