"""One contract for every kernel, and δ and η between two."""

import itertools
import random
from fractions import Fraction

import pytest

from tests.support import GAUSSIAN, KERNELS, LEAVES, gram, holds, kernel_function, mp, random_rows, real
from verify import InputError, Interval, Problem
from verify.comparison.narrowing import kernel_witnesses
from verify.floats import reproducible_floats
from verify.model.kernel import kernel_types, read_kernel
from verify.model.measure import read_points
from verify.model.shorthand import write_shorthand
from verify.trusted.enclosures.distances import kernel_distance
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Space

PLANE, BOX = Space(2), Space(2, ((Fraction(-4), Fraction(4)),) * 2)
TABLE = {"name": "table", "matrix": [["2", "1"], ["1", "3"]]}


def delta(first, second, space=PLANE):
    with reproducible_floats():
        kernels = read_kernel(first), read_kernel(second)
        return kernel_distance(*kernels, space, kernel_witnesses(*kernels, space, 256), 256)


def test_the_contract_covers_every_kernel():
    assert {kernel["name"] for kernel in [*KERNELS, TABLE]} | {"precomputed"} == set(kernel_types())


@pytest.mark.parametrize("spec", [*KERNELS, TABLE], ids=lambda spec: spec["name"])
def test_values_kappa_and_spec(spec):
    kernel, table = read_kernel(spec), spec is TABLE
    points = read_points([[0], [1]] if table else [*random_rows(1, 4, 2, False)[0], [4, -4]])
    with precision(400):
        values = [Interval.around(value) for value in values_between(kernel, points, points)]
    expected = gram(spec, points, points)
    assert all(holds(v, e) and v.width < Fraction("1e-100") for v, e in zip(values, expected, strict=True))
    assert min(mp.eigsy(expected, eigvals_only=True)) > -1e-100
    assert abs(real(kernel.kappa_squared(Space(1, size=2) if table else BOX)) - max(expected)) < 1e-100
    assert all(abs(real(d) - expected[i, i]) < 1e-100 for i, d in enumerate(kernel.diagonal(points)))
    assert read_kernel(kernel.spec()) == kernel == read_kernel(write_shorthand(kernel.spec()))


def test_kappa_is_taken_at_the_farthest_corner_and_has_no_value_without_a_box():
    kernel = read_kernel("polynomial:degree=2,constant=1")
    box = (Fraction(-3), Fraction(1)), (Fraction(1), Fraction(2))
    assert kernel.kappa_squared(Space(2, box)) == (9 + 4 + 1) ** 2
    with pytest.raises(ValueError, match="only on a `box`"):
        kernel.kappa_squared(PLANE)


@pytest.mark.parametrize(("name", "q"), [("gaussian", Fraction(4, 9)), ("laplacian", Fraction(2, 3))])
def test_delta_in_closed_form(name, q):
    found = delta(f"{name}:width=3", f"{name}:width=2")
    assert holds(found, (1 - real(q)) * real(q) ** real(q / (1 - q)))
    assert found.width < Fraction("1e-70")


def test_delta_between_families_is_the_maximum_over_the_distance():
    other = {"name": "matern", "nu": "5/2", "width": "0.6"}

    def gap(r):
        s = mp.sqrt(5) * r / real("0.6")
        return mp.exp(-r * r) - (1 + s + s * s / 3) * mp.exp(-s)

    found = delta(GAUSSIAN, other)
    peaks = [abs(gap(mp.findroot(lambda r: mp.diff(gap, r), start))) for start in (0.5, 2)]
    assert holds(found, max(peaks))
    assert found.width < Fraction("1e-50")


def test_delta_on_a_box_is_not_that_of_the_whole_space():
    found = delta("gaussian:width=1", "gaussian:width=2", Space(1, ((Fraction(0), Fraction(1, 2)),)))
    assert holds(found, mp.exp(-real("1/16")) - mp.exp(-real("1/4")))
    assert found.width < Fraction("1e-40")


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), list(itertools.combinations(KERNELS, 2))[::7])
def test_delta_bounds_every_pair_from_above_and_search_finds_most_of_it(first, second):
    found, draw = delta(first, second, BOX), random.Random(2)
    ours, theirs = kernel_function(first), kernel_function(second)
    pairs = [[[f"{draw.uniform(-4, 4) / scale:.2f}" for _ in "xy"] for _ in "ab"] for scale in (1, 4) * 15]
    seen = max(abs(ours(*pair) - theirs(*pair)) for pair in pairs)
    assert seen <= real(found.upper)
    assert real(found.lower) > seen * 0.7


def test_hierarchical_kernels_on_one_tree_get_a_bound_from_their_weights():
    first = {"name": "hierarchical", "weights": ["0.8", "1.1", "0"], "children": [*LEAVES, LEAVES[0]]}
    found = delta(first, {**first, "weights": ["1", "1.1", "0"]}, Space(5))
    q = real("0.64")
    assert holds(Interval.point(found.upper), (1 - q) * q ** (q / (1 - q)), "1e-60")
    assert 0 < found.lower < found.upper
    dropped = delta(first, {**first, "weights": ["0", "1.1", "0"]}, Space(5))
    assert holds(Interval.point(dropped.upper), 1 - mp.exp(-2 * q), "1e-60")


def test_eta_of_two_gaussians_by_a_fourier_integral():
    # ‖K₁(·, x) − K₂(·, x)‖² in H₁ is ∫ (k̂₁ − k̂₂)²/k̂₁ / 2π.
    def spectrum(width, omega):
        return mp.sqrt(mp.pi) * width * mp.exp(-((width * omega) ** 2) / 4)

    with mp.workdps(30):
        squared = (
            mp.quad(lambda w: (spectrum(2, w) - spectrum(real("1.8"), w)) ** 2 / spectrum(2, w), [0, 5, 20]) / mp.pi
        )
    with precision(256):
        embedding = read_kernel("gaussian:width=2").embedding_of(read_kernel("gaussian:width=1.8"), Space(1))
        assert "infinite" in read_kernel("gaussian:width=2").embedding_of(read_kernel("gaussian:width=1.4"), Space(1))
    assert holds(embedding.eta, mp.sqrt(squared), "1e-20")


def test_eta_of_two_tables():
    first, second = read_kernel("table:matrix=[[4,0],[0,0]]"), read_kernel("table:matrix=[[1,0],[0,0]]")
    assert first.embedding_of(second, Space(1, size=2)).eta == Interval.point(Fraction(3, 2))
    assert "infinite" in first.embedding_of(read_kernel(TABLE), Space(1, size=2))


def test_tables_combine_into_a_table():
    assert read_kernel({"name": "product", "children": [TABLE, TABLE]}) == read_kernel("table:matrix=[[4,1],[1,9]]")


def nested(depth):
    kernel = {"name": "hierarchical", "features": [0], "weights": [1]}
    for _ in range(depth):
        kernel = {"name": "hierarchical", "children": [kernel], "weights": [1]}
    return kernel


def doubling(depth):
    return GAUSSIAN if depth == 0 else {"name": "sum", "children": [doubling(depth - 1)] * 2}


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("gaussian:gamma=1", "`width`.*`sklearn_gamma`"),
        ("gaussian:width=0", "positive"),
        ("gaussian:width=[1,2,3]", "3 widths"),
        ("matern:nu=2,width=1", "3/2 or 5/2"),
        ("sigmoid", "no kernel"),
        ("polynomial:degree=2,constant=-1", "no kernel"),
        ("polynomial:degree=2.5", "whole number"),
        ("polynomial:degree=1e9", "limit of 100"),
        ("constant:value=-1", "positive"),
        ("laplacian-l1", "either `width` or"),
        ("wendland:dimension=1,smoothness=1,width=1", "up to dimension 1"),
        ("table:matrix=[[1,2],[2,1]]", "not positive semidefinite"),
        ("table:matrix=[[1,1],[1,0.99999999999999999999]]", "not positive semidefinite"),
        ("table:matrix=[[1,0],[0.1,1]]", "not symmetric"),
        ("hierarchical:features=[2],weights=[1]", "no feature 2"),
        ({"name": "sum", "children": [GAUSSIAN] * 2, "weights": [1, -1]}, "negative"),
        ({"name": "sum", "children": [GAUSSIAN, TABLE]}, "only with tables"),
        (nested(40), "32 levels"),
        (doubling(30), "parts are past the limit"),
        ({"name": "sum", "children": [write_shorthand(nested(31))]}, "32 levels"),
        # Counting stops at the limit, before all the texts are parsed.
        ({"name": "sum", "children": ["a:[", *["linear"] * 2000]}, "parts are past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_kernels_are_refused(kernel, message):
    with pytest.raises(InputError, match=message):
        Problem([[0, 0]], [1], loss="hinge", kernel=kernel, lam=1)
