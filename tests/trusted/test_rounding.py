"""Every end is taken from the safe side. At a few bits, or on wide balls, the wrong end misses the truth."""

import itertools
import math
import operator
from fractions import Fraction

import pytest
from flint import arb

from tests.support import GAUSSIAN, holds, mp, real
from tests.trusted.certifying import certified, forged
from verify import Interval, Problem
from verify.model.kernel import read_kernel
from verify.model.measure import read_points
from verify.trusted.certificates.certificate import KinkSlope, radius_of
from verify.trusted.certificates.gram import ArbGram, expansion_at
from verify.trusted.enclosures.difference import Difference, size_of
from verify.trusted.enclosures.kernel_distance import (
    _as_a_ray,
    distance_at,
    known_distance,
    maximised_distance,
    mean_distance,
)
from verify.trusted.enclosures.supremum import Supremum
from verify.trusted.numbers.balls import Indeterminate, power_of_size, precision, upper
from verify.trusted.problem.points import Space
from verify.trusted.verdicts.judge import Check
from verify.trusted.verdicts.verdict import Verdict, decide

LINE = Space(1)
INTERVALS = [Interval(*map(Fraction, ends)) for ends in itertools.combinations(("-3", "-1/3", "0", "2/3", "2"), 2)]


def between(low, high):
    return Interval(Fraction(low), Fraction(high))


def span(values):
    values = list(values)
    return Interval(min(values), max(values))


def extremes(interval):
    return [x for x in (interval.lower, Fraction(0), interval.upper) if x in interval]


def test_each_operation_gives_exactly_the_range():
    for a in INTERVALS:
        assert -a == span(-x for x in extremes(a))
        assert abs(a) == span(map(abs, extremes(a)))
        for n in (2, 3):
            assert a ** Interval.point(n) == span(x**n for x in extremes(a))
        for b in INTERVALS:
            pairs = list(itertools.product(extremes(a), extremes(b)))
            assert a.maximum(b) == span(map(max, pairs))
            assert a.minimum(b) == span(map(min, pairs))
            for operation in (operator.add, operator.sub, operator.mul, *[operator.truediv] * (0 not in b)):
                assert operation(a, b) == span(itertools.starmap(operation, pairs))


def test_conversions_and_functions_keep_both_ends():
    third = between("1/3", "2/3")
    assert third.decimals(2) == ["0.33", "0.67"]
    assert all(end in Interval.around(third.ball()) for end in extremes(third))
    assert between(4, 9).sqrt() == between(2, 3)
    for x in map(real, extremes(third)):
        assert holds(third.exp(), mp.exp(x))
        assert holds(third.log(), mp.log(x))
    for exponent in (between("1/2", "3/2"), between(-1, "1/2"), between(1, 2)):
        assert all(holds(between(4, 4) ** exponent, 4 ** real(end)) for end in extremes(exponent))


def test_tight_needs_agreement_relative_to_the_lower_end():
    assert decide(between(1, "1.105"), between(1, "1.105"), 1) is Verdict.UNDECIDED
    assert decide(between(0, 0), between(0, 1), 0) is Verdict.CONFIRMED
    assert Check("i", "claim", "sup", Verdict.UNDECIDED, between(1, 1), between(0, 1)).ratio is None


def test_a_number_too_small_to_write_is_still_bounded():
    with precision(64):
        tiny = arb(2) ** -(2**14 + 300)
        assert Fraction(1, 2 ** (2**14 + 300)) <= upper(tiny) < Fraction("1e-4000")
        assert upper(arb(2**60 - 1) * tiny) >= Fraction(2**60 - 1, 2 ** (2**14 + 300))
        assert power_of_size(arb(0, 4), arb(0.5)).contains(2)


def test_the_gap_of_a_pin_counts_with_its_weight_at_its_upper_end():
    # The pinned slope −4/5, at weight 1/2, cancels 2λa = 2/5. The kink is missed by 4, so G = 1/2·1/5·4.
    rows = {"x": [0, 1], "y": [40, 0], "kernel": "table:matrix=[[9,0],[0,0]]"}
    problem, pin = Problem(**rows, loss="epsilon-insensitive:epsilon=0", lam="0.05"), KinkSlope(0, 0, Fraction(9, 10))
    with precision(200):
        assert 2 <= certified(problem, [4, 0], [pin, KinkSlope(1, 0, Fraction(1, 2))]).radius < 2 + Fraction("1e-20")


def test_a_wide_argument_makes_a_wide_gap():
    problem = Problem([0], [40], loss="epsilon-insensitive:epsilon=0", kernel="table:matrix=[[9]]", lam="0.1")
    with precision(200):
        # At f = 33 the kink is missed by 7, so 2λε² = 7/5.
        assert radius_of(problem.objective, [arb(4)], [arb(36, 3)], [KinkSlope(0, 0, Fraction(9, 10))])[1] ** 2 >= 7


def far_targets(kernel, y=(1000,), lam="0.5", x=(0,), **others):
    """In Huber's straight part each true coefficient is ± its weight over 2λ."""
    return Problem(x, y, loss="huber:alpha=1", kernel=kernel, lam=lam, **others)


@pytest.mark.parametrize("p", [1, 3])
def test_the_lp_norm_at_a_few_bits(p):
    first = far_targets("table:matrix=[[1,0],[0,3]]", (1000, -1000), x=(0, 1))
    with precision(200):
        pair = certified(first, [0.5, -0.5]), certified(first.replace(lam=1), [0.25, -0.25])
        difference = Difference(*pair, ArbGram)
        assert difference.values
    with precision(12):
        found = difference.lp([Fraction(1, 3), Fraction(2, 3)], Fraction(p))
    assert holds(found, ((mp.mpf(0.25) ** p + 2 * mp.mpf(0.75) ** p) / 3) ** (mp.one / p))
    assert found.width < Fraction(1, 10)
    vars(difference)["values"] = [[arb(1), arb.nan()], [arb(0)] * 2]
    with pytest.raises(Indeterminate):
        difference.lp([Fraction(1, 2)] * 2, Fraction(p))


def test_a_gap_of_one_counts_and_a_gap_of_nothing_has_no_lower_bound():
    first = far_targets("table:matrix=[[4]]")
    with precision(200):
        one, other = certified(first, [1]), certified(first.replace(lam="2/3"), [0.75])
        exact = Difference(*(forged(f, radius=Fraction(0)) for f in (one, other)), ArbGram)
        assert 1 in exact.lp([Fraction(1)], Fraction(2))
        same = Difference(one, one, ArbGram)
        assert 0 in same.widened(Interval.point(0))
        assert 0 in same.rkhs(None, one.radius)
        assert 4 in size_of(one)


def test_two_kernels_of_different_size_and_other_inputs():
    first = far_targets("table:matrix=[[1,0],[0,1]]")
    second = far_targets("table:matrix=[[1,0],[0,9]]", (-1000,), x=(1,))
    with precision(200):
        # f₁ = (1, 0) and f₂ = (0, −9) = −9·K₁(·, 1).
        difference = Difference(certified(first, [1]), certified(second, [-1]), ArbGram)
        assert [[float(a) for a in column] for column in difference.coefficients] == [[1, 0], [0, -1]]
        assert [(kernel, [float(a) for a in column]) for kernel, column in difference.expansions] == [
            (first.kernel, [1, 0]),
            (second.kernel, [0, 1]),
        ]
        assert difference.kappa == 3
        assert holds(difference.rkhs(first.kernel.embedding_of(second.kernel, first.space), Fraction(0)), mp.sqrt(82))
        assert difference.norm[0] == first.kernel
        vars(difference)["norm"] = None
        # δ·‖a₁ + a₂‖₁/2 + κ·(the mean of ‖a₁ − a₂‖² over both kernels)^½
        assert abs(real(difference.sup_upper(Fraction(8))) - (8 + 3 * mp.sqrt(6))) < 1e-50


def test_the_norm_is_taken_only_in_a_space_that_holds_both():
    def norm(first, second):
        pair = (certified(far_targets(f"gaussian:width={w}", x=[[0, 0]]), [1]) for w in (first, second))
        return Difference(*pair, ArbGram).norm

    assert norm(1, "1.1")[0] == norm("1.1", 1)[0] == read_kernel(GAUSSIAN)
    assert norm("[1,1.1]", "[1.1,1]") is None


def test_a_difference_refuses_the_wrong_gram_matrix():
    pair = [certified(far_targets(f"laplacian:width={width}"), [1]) for width in (1, 2)]
    for wrong in (lambda _, x: ArbGram(read_kernel(GAUSSIAN), x), lambda kernel, _: ArbGram(kernel, read_points([5]))):
        with pytest.raises(ValueError, match="another problem"):
            Difference(*pair, wrong).sup_upper(Fraction(1))


def test_the_shifted_risk():
    objective = far_targets(GAUSSIAN, (5, -5), x=(0, 1), weights=[1, 3]).objective
    assert Fraction(-2 + 3, 4) in Interval.around(objective.shifted_risk([arb(2), arb(1)]))


def test_the_supremum_of_wide_coefficients():
    box = Space(1, ((Fraction(0), Fraction(1)),))
    search = Supremum([(read_kernel(GAUSSIAN), [arb(2, 1)])], read_points([0]), box, Fraction(1), 20)
    search.refine(lambda _: False, 2_000)
    assert between(1, 3).hull(search.enclosure) == search.enclosure
    nothing = Supremum([(read_kernel(GAUSSIAN), [arb(0)])], read_points([0]), box, Fraction(1), 20)
    assert 0 in nothing.enclosure
    assert nothing.heap[0].ranges == ((0, 2**1024),)
    assert nothing.errors_anywhere(0, 1)[0] > 0
    nothing.tail = arb(1, 0.5)
    assert nothing.enclosure.upper == 0
    nothing.cap = arb(2)
    assert Fraction(3, 2) in nothing.enclosure


@pytest.mark.parametrize("width", ["100", "1e-5"])
def test_outside_the_searched_box_each_kernel_has_decayed(width):
    kernel, centres = read_kernel(f"laplacian:width={width}"), read_points([-5000, 7000])
    search = Supremum([(kernel, [arb(1), arb(-2)])], centres, LINE, Fraction(1), 10)
    ((low, high),) = search.box
    margin = real(min(-5000 - low, high - 7000))
    assert 3 * mp.exp(-margin / real(width)) <= real(upper(search.tail)) < 2**-10
    mixed = [(kernel, [arb(1)]), (read_kernel("linear"), [arb(1)])]
    with pytest.raises(ValueError, match="decaying"):
        Supremum(mixed, read_points([0]), Space(1, ((Fraction(0), Fraction(1)),)), Fraction(1), 4)._box(arb(1))


def test_the_gaps_between_a_cell_and_the_centres():
    box = Space(1, ((Fraction(0), Fraction(1)),))
    centres = read_points([0, "3/8", "5/8", 1])
    search = Supremum([(read_kernel(GAUSSIAN), [arb(1)] * 4)], centres, box, Fraction(1), 20)
    assert [float(gap) for gap in search.gaps(0, 2**1022, 2**1023)] == [1 / 16, 0, 1 / 64, 1 / 4]


def test_distances_of_kernels_at_a_few_bits():
    narrow, wide = read_kernel(GAUSSIAN), read_kernel("laplacian:width=9")
    square = Space(2, ((Fraction(0), Fraction(1)),) * 2)
    # The gap grows with the distance up to the diagonal, √2, which has no exact end.
    diagonal = mp.exp(-mp.sqrt(2) / 9) - mp.exp(-2)
    points = read_points([[0, 0], [1, 1]])
    for bits in range(8, 20):
        with precision(bits):
            for pair in ((narrow, wide), (wide, narrow)):
                assert holds(maximised_distance(*pair, square, known_distance(*pair, square)), diagonal)
                assert 0 < real(distance_at(*pair, square, points)) <= diagonal
                assert holds(mean_distance(*pair, square, points, [Fraction(1, 2)] * 2, Fraction(1)), diagonal / 2)


def test_the_end_of_a_ray_that_is_no_rational(monkeypatch):
    monkeypatch.setattr(Interval, "sqrt", lambda _: between(1, 2))
    square = Space(2, ((Fraction(0), Fraction(1)),) * 2)
    ray, slack = _as_a_ray(read_kernel("laplacian:width=1"), read_kernel(GAUSSIAN), square)
    assert ray.box == ((0, 1),)
    assert float(slack) == pytest.approx(float(2 * mp.exp(-1) - mp.exp(-2) - mp.exp(-4)))


def test_the_mean_distance_of_two_tables_is_rounded_outward():
    tables = read_kernel("table:matrix=[[1,0],[0,1]]"), read_kernel("table:matrix=[[2,0],[0,1]]")
    with precision(10):
        found = mean_distance(*tables, Space(1, size=2), read_points([0, 1]), [Fraction(1, 2)] * 2, Fraction(3))
    assert holds(found, mp.cbrt(0.25))


def test_what_is_known_of_kernels_of_different_height():
    heavy, light = (
        read_kernel({"name": "sum", "children": [GAUSSIAN], "weights": [3]}),
        read_kernel("laplacian:width=1"),
    )
    assert known_distance(heavy, light, LINE) == known_distance(light, heavy, LINE) == between(2, 3)
    box = Space(1, ((Fraction(-1), Fraction(1)),))
    known = known_distance(light, read_kernel("linear"), box)
    assert maximised_distance(light, read_kernel("linear"), box, known).upper == known.upper == 2
    assert known.lower <= 1 + math.exp(-2)  # at the opposite ends of the box


def test_a_point_must_lie_in_the_space_in_every_feature():
    square, half = Space(2, ((Fraction(0), Fraction(1)),) * 2), Fraction(1, 2)
    assert [point in square for point in ((half, half), (half, Fraction(2)), (half,))] == [True, False, False]
    assert read_points([0]).union(read_points([1])) == read_points([0, 1])


@pytest.mark.parametrize(("centre", "point"), [("1/2", "1/3"), ("1/3", "1/2")])
def test_inputs_of_different_denominators(centre, point):
    assert hash(read_points([point])[0]) == hash((Fraction(point),))
    value = expansion_at(read_kernel(GAUSSIAN), read_points([centre]), [arb(1)], read_points([point]))
    assert holds(Interval.around(*value), mp.exp(-real("1/36")))
