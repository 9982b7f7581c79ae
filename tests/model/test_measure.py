import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import GAUSSIAN, holds, mp, real
from verify import InputError, Interval, Problem, minimize
from verify.model.loss import read_loss
from verify.model.measure import read_measure, read_noise
from verify.trusted.enclosures.total_variation import total_variation
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.problem.noise import averaged

DENSITIES = {"cauchy": lambda u: 2 / (mp.pi * (4 + u * u)), "normal": lambda u: mp.npdf(u, 0, 2)}
ROWS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1), st.integers(1, 5)), min_size=1, max_size=6)


@given(ROWS, ROWS)
def test_tv_is_the_whole_mass_of_the_difference(first, second):
    def mass(rows, point):
        return Fraction(sum(w for *own, w in rows if own == point), sum(w for *_, w in rows))

    expected = sum(abs(mass(first, [x, y]) - mass(second, [x, y])) for x in range(3) for y in range(2))
    assert total_variation(*(read_measure(*zip(*rows, strict=True)) for rows in (first, second))) == Interval.point(
        expected
    )


def noisy_tv(first, second, noise, other_noise=None):
    measures = (
        read_measure([0] * len(y), y, None, read_noise(n)) for y, n in ((first, noise), (second, other_noise or noise))
    )
    with precision(400):
        return total_variation(*measures)


def test_tv_between_shifted_laws():
    with precision(30):  # nothing of a low precision may stay behind
        read_noise("normal:scale=2").below(ball(Fraction(1)))
    assert holds(noisy_tv([0], [3], "cauchy:scale=2"), 4 / mp.pi * mp.atan(real("3/4")))
    assert holds(noisy_tv([0], [3], "normal:scale=2"), 2 * mp.erf(3 / (4 * mp.sqrt(2))))
    assert noisy_tv([0], [3], "normal:scale=2").width < Fraction("1e-100")


def test_tv_between_mixtures_is_enclosed():
    f = DENSITIES["normal"]
    with mp.workdps(15):
        true = mp.quad(lambda u: abs(f(u) + f(u - 4) - f(u - 1) - f(u - 3)) / 2, mp.linspace(-20, 24, 45))
    assert holds(noisy_tv([0, 4], [1, 3], "normal:scale=2"), true)
    assert real(noisy_tv([0, 4], [1, 3], "normal:scale=2").lower) > true / 2


@pytest.mark.parametrize(
    ("other", "density"),
    [("cauchy:scale=2", DENSITIES["cauchy"]), ("normal:scale=2.01", lambda u: mp.npdf(u, 0, real("2.01")))],
)
def test_tv_between_two_laws_has_a_positive_lower_end(other, density):
    with mp.workdps(15):
        true = 2 * mp.quad(lambda u: abs(DENSITIES["normal"](u) - density(u)), [*range(12), mp.inf], maxdegree=4)
    found = noisy_tv([0], [0], "normal:scale=2", other)
    assert 0.7 * true < real(found.lower) <= 1.001 * true <= real(found.upper)


@given(*[st.lists(st.integers(-3, 3), min_size=7, max_size=7)] * 2, st.sampled_from(sorted(DENSITIES)))
def test_tv_with_noise_can_be_zero_only_for_one_measure(first, second, law):
    assert (noisy_tv(first, second, f"{law}:scale=2").lower > 0) == (sorted(first) != sorted(second))


@pytest.mark.parametrize("law", DENSITIES)
@pytest.mark.parametrize(
    ("loss", "phi"),
    [
        ("pinball:tau=0.25", lambda z: max(z / 4, -3 * z / 4)),
        ("epsilon-insensitive:epsilon=1", lambda z: max(0, abs(z) - 1)),
        ("huber:alpha=1", lambda z: z * z / 2 if abs(z) < 1 else abs(z) - 0.5),
    ],
)
def test_the_shifted_risk_under_noise_equals_its_integral(law, loss, phi):
    profile = averaged(read_loss(loss).profile, read_noise(f"{law}:scale=2"))
    with precision(200):
        value, slope, step = profile.value_enclosure(), profile.slope_enclosure(), Fraction("1e-25")
        shifted = Interval.around(value(ball(Fraction(3))) - value(ball(Fraction(0))))
        quotient = (value(ball(3 + step)) - value(ball(3 - step))) / ball(2 * step)
        assert abs(quotient - slope(ball(Fraction(3)))) < 1e-30
    with mp.workdps(25):
        integral = mp.quad(lambda u: (phi(3 + u) - phi(u)) * DENSITIES[law](u), [-mp.inf, *range(-4, 2), mp.inf])
    assert holds(shifted, integral, "1e-12")


def test_a_tiny_lambda_finds_the_quantile_of_a_cauchy_law():
    problem = Problem([0], [5], loss="pinball:tau=0.75", kernel=GAUSSIAN, lam="1e-40", noise="cauchy:scale=2")
    assert holds(minimize(problem).enclose()[0], 7, "1e-35")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lam": 0}, "lambda: must be positive, not 0; with no penalty.*1e-9"),
        ({"lam": "-1/3"}, "lambda: must be positive, not -1/3$"),
        ({"y": [1, float("nan")]}, r"y\[1\]: nan is not a finite number"),
        ({"y": [0, 1]}, r"y\[0\]: the loss hinge needs labels"),
        ({"y": [1]}, "1 values, but x has 2 rows"),
        ({"x": [[0], [1, 2]]}, r"x\[1\]: it has 2 features"),
        ({"x": []}, "empty"),
        ({"weights": [1, -1]}, "negative"),
        ({"weights": [0, 0]}, "all of them are zero"),
        ({"box": [0, "0.5"]}, r"x\[1\].*outside the box"),
        ({"kernel": "table:matrix=[[1]]"}, "outside the table"),
        ({"pairwise": "difference"}, "goes with 'ranking'"),
        ({"noise": "cauchy:scale=1"}, "regression loss"),
        ({"noise": "cauchy:scale=1", "loss": "logistic-regression"}, "straight and parabolic"),
    ],
)
def test_bad_problems_are_refused_with_place_and_cause(changes, message):
    with pytest.raises(InputError, match=message):
        Problem(**{"x": [0, 1], "y": [1, -1], "loss": "hinge", "kernel": GAUSSIAN, "lam": 1, **changes})


def test_a_problem_reads_back_from_its_spec():
    problem = Problem(
        [0.1, "1/3"], [2, 3], weights=[1, 2], loss="huber:alpha=1", kernel=GAUSSIAN, lam="0.1", box=[0, 1], offset=1
    )
    assert Problem.from_spec(problem.spec()) == problem
    assert problem.measure.x[0] == (Fraction(3602879701896397, 2**55),)


def test_equal_measures_arrive_in_a_worker_as_one():
    sent = [read_measure([0, 1], [1, y], None, None) for y in (2, 2, 3)]
    first, again, other = (pickle.loads(pickle.dumps(measure)) for measure in sent)
    assert [first, again, other] == sent
    assert first is again
