"""Numbers, formulas, kernels and losses of the second checker, against fractions, mpmath and closed forms."""

import operator
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st

from tests.support import GAUSSIAN, KERNELS, SLOPES, fraction, kernel_function, mp, real
from verify.checker.formulas import ON_INTERVALS, evaluate, parse
from verify.checker.kernels import read_kernel
from verify.checker.losses import read_loss
from verify.checker.maximum import maximum
from verify.checker.numbers import Interval, Unchecked, exact, point

fractions = st.fractions(-4, 4, max_denominator=64).map(exact)


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(200):
        yield


def near(number, value, slack="1e-40"):
    ends = Interval.around(number)
    return abs(real(str(ends.low)) - value) + abs(real(str(ends.high)) - value) < real(slack)


@pytest.mark.parametrize("text", ["0.1", "-1/3", "2e-5", "-1.5E+3", ".5", "7"])
def test_numbers_are_exact(text):
    assert Fraction(str(exact(text))) == Fraction(text)


@pytest.mark.parametrize("text", ["", "nan", "1e999999999", "1/0", "--1", "1 2", None, True])
def test_what_is_no_number_is_refused(text):
    with pytest.raises((ValueError, ZeroDivisionError)):
        exact(text)


@given(st.lists(fractions, min_size=3, max_size=3), st.lists(fractions, min_size=3, max_size=3))
def test_intervals_hold_every_result(first, second):
    (a, x, b), (c, y, d) = sorted(first), sorted(second)
    for op in (operator.add, operator.sub, operator.mul, *[operator.truediv] * (c * d > 0)):
        assert op(Interval(a, b), Interval(c, d)).holds(Interval.around(op(x, y)))
    for k in (0, 2, 3):
        assert (Interval(a, b) ** Interval.around(k)).holds(Interval.around(x**k))
    assert abs(Interval(a, b)).holds(Interval.around(abs(x)))


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("1 <= a <= 2", True),
        ("a < 2", None),
        ("a > 2", False),
        ("a != 3", True),
        ("a < 1.5 or a > 0", True),
        ("a < 1.5 and a > 0", None),
        ("a < 1.5 and a < 0", False),
        ("min(a, 1) == sqrt(max(a - 2, 1))", True),
        ("exp(1) < 2.7183 and log(a) >= 0", True),
    ],
)
def test_a_condition_is_true_false_or_open(text, truth):
    assert evaluate(parse(text), ON_INTERVALS | {"a": Interval(fmpq(1), fmpq(2))}) is truth


@pytest.mark.parametrize("text", ["1/0", "sqrt(-1)", "log(0)", "9**9**9**9", "open(1)", "a.b", "0**-1"])
def test_a_formula_without_a_value_is_named(text):
    with pytest.raises(Unchecked):
        evaluate(parse(text), ON_INTERVALS)


@pytest.mark.parametrize("spec", KERNELS, ids=lambda spec: spec["name"])
def test_kernels(spec):
    def named(part):
        children = {"children": list(map(named, part["children"]))} if "children" in part else {}
        return {"name": "hierarchical", **part, **children}

    kernel, inputs = read_kernel(named(spec), 2), [["0.3", "-1"], ["1.25", "0.5"], ["4", "4"]]
    matrix = kernel.matrix(list(map(point, inputs)), list(map(point, inputs)))
    for i, x in enumerate(inputs):
        for j, y in enumerate(inputs):
            assert near(matrix[i, j], kernel_function(spec)(x, y))
            assert near(kernel(point(x), point(y)), kernel_function(spec)(x, y))


@pytest.mark.parametrize("value", ["exp(-r**1.5/2)", "2/(1 + log(1 + r))", "exp(dot)*(1 + dot)**2", "(2 + r)**-0.3"])
def test_definite_formulas_are_taken(value):
    assert read_kernel({"name": "formula", "value": value}, 1)(point(["1"]), point(["2"])) > 0


@pytest.mark.parametrize(
    "value",
    ["exp(-r**3)", "exp(r)", "1 - r", "1/(1 - r)", "-dot", "dot**0.5", "exp(-r*r*r)", "exp(-dot)", "exp(-(1 + r)**2)"],
)
def test_other_formulas_are_named(value):
    with pytest.raises(Unchecked, match="not proved positive"):
        read_kernel({"name": "formula", "value": value}, 1)


@pytest.mark.parametrize(
    "spec",
    [
        {"name": "table", "matrix": [["1", "2"], ["2", "1"]]},
        {"name": "table", "matrix": [["1", "0"], ["0.5", "1"]]},
        {"name": "sum", "children": [GAUSSIAN], "weights": ["-1"]},
        {"name": "wendland", "dimension": 1, "smoothness": 0, "width": "1"},
    ],
)
def test_what_is_no_kernel_is_refused(spec):
    with pytest.raises(ValueError, match=r"semidefinite|negative|no kernel"):
        read_kernel(spec, 2)


@given(fractions)
def test_slopes(z):
    assert near(read_loss({"name": "logistic"}, {}).slope(z), SLOPES["logistic"](1, real(str(z))))
    assert near(read_loss({"name": "logistic-regression"}, {}).slope(z), SLOPES["logistic-regression"](0, real(str(z))))
    assert near(read_loss({"name": "huber", "alpha": "1"}, {}).slope(z), SLOPES["huber:alpha=1"](0, real(str(z))))


def test_a_ball_over_a_kink_holds_both_slopes():
    assert Interval.around(read_loss({"name": "hinge"}, {}).slope(arb(1, 1e-9))).holds(Interval(fmpq(-1), fmpq(0)))


@pytest.mark.parametrize("values", [("z", "-z"), ("0", "1"), ("-z**2", "0")])
def test_a_loss_that_is_not_convex_is_refused(values):
    pieces = [{"until": "0", "value": values[0]}, {"value": values[1]}]
    with pytest.raises(ValueError, match="not convex"):
        read_loss({"name": "pieces", "argument": "residual", "pieces": pieces}, {})


@pytest.mark.parametrize("law", ["cauchy", "normal"])
def test_the_mean_over_noise_is_that_of_quadrature(law):
    loss = read_loss({"name": "huber", "alpha": "1"}, {"name": law, "scale": "2"})
    density = {"cauchy": lambda e: 2 / mp.pi / (4 + e * e), "normal": lambda e: mp.npdf(e, 0, 2)}[law]

    def huber(z):
        return z * z / 2 if abs(z) <= 1 else abs(z) - 0.5

    with mp.workdps(20):
        mean = mp.quad(lambda e: (huber(3 + e) - huber(e)) * density(e), [-mp.inf, -4, -2, -1, 1, mp.inf])
    assert near(loss.value(fmpq(3)) - loss.value(fmpq(0)), mean, "1e-12")


@pytest.mark.parametrize("centre", ["0", "-37.3"])
def test_branch_and_bound_finds_the_gap_of_two_gaussians(centre):
    wide, narrow = (read_kernel({"name": "gaussian", "width": width}, 1) for width in ("2", "1"))
    terms = [(fmpq(1), wide, point([centre])), (fmpq(-1), narrow, point([centre]))]
    found = maximum(terms, fmpq(0), [(None, None)], lambda found: found.high - found.low < exact("1e-20"))
    assert found.low <= exact(fraction(mp.mpf(3) / 4 / mp.cbrt(4))) <= found.high < found.low + exact("1e-20")
