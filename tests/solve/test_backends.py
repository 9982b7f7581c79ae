"""Which back end serves, and that plain Arb bears out what the others certify."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import random_problem
from tests.trusted.certifying import certified
from tests.trusted.fast.cases import COORDINATES, settings_of
from verify import Problem, minimize
from verify.solve import backends, matrix_free, minimizer, smooth
from verify.solve.backends import Backend, GramCache, LimbBackend, MatrixFreeBackend
from verify.solve.size import memory_needed
from verify.trusted.certificates import certificate
from verify.trusted.certificates.certificate import radius_of
from verify.trusted.fast.products import LimbGram
from verify.trusted.numbers.balls import precision

SMOOTH = ["logistic", "logistic-regression", "huber:alpha=0.7"]


@pytest.fixture
def built(monkeypatch):
    """The kinds of the back ends that are made, in order."""
    kinds, make = [], backends.Backend.__init__
    monkeypatch.setattr(backends.Backend, "__init__", lambda self, *rest: kinds.append(type(self)) or make(self, *rest))
    return kinds


@pytest.fixture
def large_from_forty(monkeypatch):
    monkeypatch.setattr("verify.solve.size.DENSE_POINTS", 39)
    monkeypatch.setattr("verify.trusted.fast.passes.SHARE_ROWS", 16)


def borne_out(found):
    """Whether plain Arb, at a higher precision, finds values inside ours and a radius that is no larger."""
    ours = found.certified
    with precision(found.bits + 128):
        plain = certified(found.problem, ours.coefficients, ours.pins)
    inside = all(value.contains(truth) for value, truth in zip(ours.values, plain.values, strict=True))
    # Radii are rounded upward to 30 bits.
    return inside and plain.radius <= ours.radius * Fraction("1.000001")


@st.composite
def problems(draw, losses):
    kernel, points = draw(st.sampled_from(list(COORDINATES)).flatmap(lambda kind: settings_of(kind, st.just(44))))
    y = draw(st.lists(st.sampled_from([-1, 1]), min_size=44, max_size=44))
    lam = draw(st.sampled_from(["1e-6", "1e-3", "100"]))
    return Problem(points, y, loss=draw(st.sampled_from(losses)), kernel=kernel, lam=lam)


@settings(max_examples=10)
@given(problems(SMOOTH), st.sampled_from([5, 50, 120]))
def test_arb_bears_out_the_limbs(problem, digits):
    found = minimize(problem, digits)
    assert found.reached
    assert borne_out(found)


@settings(max_examples=10)
@given(problem=problems(SMOOTH), digits=st.sampled_from([8, 25]))
def test_arb_bears_out_the_large_mode(large_from_forty, problem, digits):
    found = minimize(problem, digits)
    assert found.reached
    assert borne_out(found)


@pytest.mark.parametrize(
    ("loss", "digits", "others"),
    [("logistic", 400, {}), ("hinge", 50, {}), ("logistic", 20, {"pairwise": "ranking"})],
)
def test_limbs_and_arb_find_the_same_minimizer(loss, digits, others, built):
    problem = random_problem(loss, rows=32, **others)
    limbs, plain = (minimize(problem, digits, backend=name) for name in ("auto", "arb"))
    assert built == [LimbBackend, Backend]
    assert limbs.reached
    assert borne_out(limbs)
    assert all(a.lower <= b.upper and b.lower <= a.upper for a, b in zip(limbs.enclose(), plain.enclose(), strict=True))


@pytest.mark.parametrize(
    ("loss", "kernel", "rows", "digits", "kind"),
    [
        ("logistic", "gaussian:width=1", 31, 8, Backend),
        ("logistic", "gaussian:width=1", 39, 8, LimbBackend),
        ("logistic", "gaussian:width=1", 40, 8, MatrixFreeBackend),
        ("logistic", "gaussian:width=[1,2]", 40, 30, MatrixFreeBackend),
        ("logistic", "gaussian:width=1", 40, 50, LimbBackend),
        ("hinge", "gaussian:width=1", 40, 50, LimbBackend),
        ("logistic", "laplacian:width=1", 40, 8, LimbBackend),
        ("logistic", "wendland:dimension=3,smoothness=1,width=3", 40, 8, Backend),
        ("huber:alpha=0.7", "gaussian:width=1", 32, 1500, Backend),
    ],
)
def test_the_first_choice_reaches_the_digits(loss, kernel, rows, digits, kind, built, large_from_forty):
    assert minimize(random_problem(loss, kernel, rows=rows), digits).reached
    assert built == [kind]


@pytest.mark.parametrize(("digits", "passes"), [(8, 0), (16, 2)])
def test_the_large_mode_makes_few_passes_in_limbs(digits, passes, large_from_forty, monkeypatch):
    calls, times = [], LimbGram.times
    monkeypatch.setattr(LimbGram, "times", lambda *arguments: calls.append(1) or times(*arguments))
    assert minimize(random_problem("logistic", rows=40, lam="1e-3"), digits).reached
    assert len(calls) == passes


def test_the_large_mode_converges_with_a_preconditioner_of_low_rank(built, large_from_forty, monkeypatch):
    monkeypatch.setattr("verify.solve.matrix_free.RANK", 10)
    assert minimize(random_problem("logistic", rows=80, features=5, lam="1e-4"), 8).reached
    assert built == [MatrixFreeBackend]


def test_wrong_floats_cost_the_large_mode_digits_but_not_the_truth(built, large_from_forty, monkeypatch):
    problem, block = random_problem("logistic", rows=40, lam="1e-3"), matrix_free._block
    truth = minimize(problem, 30, backend="arb").enclose()
    monkeypatch.setattr(matrix_free, "_block", lambda *arguments: block(*arguments) ** 3)
    assert minimize(problem, 8).reached
    assert built[1:] == [MatrixFreeBackend, LimbBackend]

    monkeypatch.setattr(minimizer, "dense_memory", lambda *_: 2**60)
    short = minimize(problem, 8)
    assert not short.reached
    assert all(value.lower in enclosure for value, enclosure in zip(truth, short.enclose(), strict=True))


def test_twenty_thousand_rows_fit_at_few_digits_only():
    problem = Problem(range(20_000), [1] * 20_000, loss="logistic", kernel="gaussian:width=3", lam="1e-3")
    assert memory_needed(problem, 8) <= memory_needed(problem, 39) < 2**29 < 2**33 < memory_needed(problem, 40)


def test_refinement_goes_on_if_the_certificate_rejects_what_should_be_the_last_step(monkeypatch):
    radii, refine = [], smooth.refine

    def hasty(balls, floats, backend, start, *rest):
        yield start
        yield from refine(balls, floats, backend, start, *rest)

    monkeypatch.setattr(smooth, "refine", hasty)
    monkeypatch.setattr(certificate, "radius_of", lambda *given: radii.append(radius_of(*given)) or radii[-1])
    found = minimize(random_problem("logistic"))
    assert radii[0][1] > Fraction("1e-20")
    assert (found.reached, found.bits) == (True, 256)


def test_a_shared_float_matrix_cannot_be_written_to():
    problem = random_problem("logistic")
    with precision(128), pytest.raises(ValueError, match="read-only"):
        GramCache().backend(problem.kernel, problem.measure.support).floats[0, 0] = 0
