"""Kinked losses on enough rows for the working set, screened certificates and the Newton basis."""

import random
from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import Problem, minimize
from verify.solve import kinks, minimizer
from verify.solve.floats import FloatProblem
from verify.solve.kinks import working_set
from verify.solve.kinks.active_set import Dual
from verify.trusted.certificates import screening
from verify.trusted.certificates.certificate import Certificate, Proposal
from verify.trusted.certificates.gram import ArbGram
from verify.trusted.fast.products import LimbGram
from verify.trusted.numbers.balls import precision

KINKED = ["hinge", "pinball:tau=0.3", "epsilon-insensitive:epsilon=0.2"]


@pytest.fixture(autouse=True)
def screened_early(monkeypatch):
    monkeypatch.setattr(screening, "LEAST_POINTS", 100)


def problem_of(loss, seed=0, rows=130, tied=0.0, **others):
    draw = random.Random(seed)
    x = [Fraction(i, rows) * 4 for i in range(rows)]
    noisy = [0 if draw.random() < tied else round(float(v) - 2 + draw.gauss(0, 1), 2) for v in x]
    y = [1 if v > 0 else -1 for v in noisy] if loss in ("hinge", "logistic") else list(map(str, noisy))
    return Problem(x, y, loss=loss, **{"kernel": "gaussian:width=1", "lam": "0.01", **others})


def by_arb(problem, proposal, bits):
    with precision(bits + 64):
        return Certificate(problem, proposal, ArbGram(problem.objective.kernel, problem.objective.points))


def assert_borne_out(found):
    ours = found.certified
    plain = by_arb(found.problem, Proposal(ours.coefficients, ours.pins), found.bits)
    assert found.reached
    assert plain.radius <= ours.radius * Fraction("1.000001")
    assert all(value.contains(truth) for value, truth in zip(ours.values, plain.values, strict=True))
    assert max(enclosure.width for enclosure in found.enclose()) < Fraction(1, 10**found.digits)
    assert plain.enclose_intercept().ball().overlaps(ours.enclose_intercept().ball())


def spy(monkeypatch, owner, name):
    results, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: results.append(function(*given)) or results[-1])
    return results


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.sampled_from(KINKED), st.integers(0, 99), st.booleans(), st.sampled_from(["1e-4", "0.01", "10"]))
def test_arb_bears_out_a_screened_certificate(loss, seed, intercept, lam):
    assert_borne_out(minimize(problem_of(loss, seed, intercept=intercept, lam=lam), 20))


@pytest.mark.parametrize("intercept", [False, True])
def test_the_whole_matrix_is_never_made_at_full_precision(intercept, monkeypatch):
    sizes, blocks = [], LimbGram.blocks
    monkeypatch.setattr(LimbGram, "blocks", lambda self: sizes.append(len(self.points)) or blocks(self))
    found = minimize(problem_of("hinge", intercept=intercept), 15)
    found.predict([9])
    assert found.reached
    assert max(sizes) < 130 // 3


def test_both_ends_of_a_long_interval_of_intercepts_are_sharp():
    problem = Problem(range(130), [1, -1] * 65, loss="hinge", kernel="gaussian:width=3", lam=10, intercept=True)
    found = minimize(problem, 40)
    least, greatest = found.optimal_intercepts
    assert greatest.lower - least.upper > 1
    assert max(least.width, greatest.width) < Fraction(1, 10**40)
    assert_borne_out(found)


@pytest.mark.parametrize("intercept", [False, True])
def test_a_spoilt_proposal_is_not_screened_into_a_small_radius(intercept):
    found = minimize(problem_of("hinge", intercept=intercept), 20)
    problem, (first, *rest), pins = found.problem, found.certified.coefficients, found.certified.pins
    for proposal in (Proposal([first + arb(2) ** -80, *rest], pins), Proposal([first, *rest], pins[1:])):
        with precision(found.bits):
            ours = Certificate(problem, proposal, LimbGram(problem.objective.kernel, problem.objective.points))
        assert 1e-20 < by_arb(problem, proposal, found.bits).radius <= ours.radius * Fraction("1.000001")


def test_a_poor_choice_of_rows_costs_digits_but_not_the_truth(monkeypatch):
    found = minimize(problem_of("hinge", intercept=True), 30)
    problem, truth = found.problem, found.certified
    monkeypatch.setattr(screening, "unsettled_terms", lambda *_: [])
    with precision(found.bits):
        gram = LimbGram(problem.objective.kernel, problem.objective.points)
        rough = Certificate(problem, Proposal(truth.coefficients, truth.pins), gram)
    assert not rough.reaches(15)
    assert all(sharp.lower in wide for sharp, wide in zip(truth.ends(), rough.ends(), strict=True))


def test_any_kernel_has_a_working_set(monkeypatch):
    found = spy(monkeypatch, kinks, "solve_on_working_set")
    assert minimize(problem_of("pinball:tau=0.3", kernel="matern:nu=2.5,width=2", intercept=True), 20).reached
    assert found[0]


@pytest.mark.parametrize(("loss", "intercept"), [("pinball:tau=0.5", False), ("hinge", True)])
def test_tied_targets_need_few_pivots(loss, intercept, monkeypatch):
    guesses, steps = spy(monkeypatch, kinks, "graded_guess"), spy(monkeypatch, Dual, "_step")
    assert_borne_out(minimize(problem_of(loss, tied=0.85, intercept=intercept), 30))
    assert guesses or intercept
    assert len(steps) < 20


@pytest.mark.parametrize(("loss", "intercept"), [("hinge", True), ("pinball:tau=0.3", False), ("logistic", True)])
def test_the_large_mode_needs_no_pass_in_limbs(loss, intercept, monkeypatch):
    monkeypatch.setattr("verify.solve.size.DENSE_POINTS", 100)
    monkeypatch.setattr(minimizer, "dense_memory", lambda *_: 2**60)
    sizes, blocks = [0], LimbGram.blocks
    monkeypatch.setattr(LimbGram, "blocks", lambda self: sizes.append(len(self.points)) or blocks(self))
    assert_borne_out(minimize(problem_of(loss, intercept=intercept), 8))
    assert max(sizes) < 130 // 3


@pytest.mark.parametrize("intercept", [False, True])
def test_a_tiny_lambda_needs_few_factorisations(intercept, monkeypatch):
    factors = spy(monkeypatch, FloatProblem, "factor")
    assert minimize(problem_of("pinball:tau=0.3", rows=90, lam="1e-8", intercept=intercept), 20).reached
    assert len(factors) < 30


@pytest.mark.parametrize("intercept", [False, True])
def test_a_tiny_lambda_does_not_make_the_working_set_zigzag(intercept, monkeypatch):
    monkeypatch.setattr("verify.solve.size.DENSE_POINTS", 100)
    monkeypatch.setattr(minimizer, "dense_memory", lambda *_: 2**60)
    rounds = spy(monkeypatch, working_set._Part, "solve_in_floats")
    assert_borne_out(minimize(problem_of("hinge", rows=300, lam="1e-7", intercept=intercept), 8))
    assert len(rounds) <= 2


def test_a_kernel_of_low_rank_needs_no_guess_at_the_whole_problem(monkeypatch):
    guesses = spy(monkeypatch, kinks, "guess")
    assert minimize(problem_of("hinge", rows=300, kernel="linear", lam="1e-6", intercept=True), 8).reached
    assert not guesses


def test_the_large_mode_with_too_many_pins_to_screen(monkeypatch):
    monkeypatch.setattr("verify.solve.size.DENSE_POINTS", 100)
    monkeypatch.setattr(minimizer, "dense_memory", lambda *_: 2**60)
    found = minimize(problem_of("pinball:tau=0.3", kernel="gaussian:width=0.06", lam="1e-4"), 8)
    assert len(found.certified.pins) > 130 // 3
    assert_borne_out(found)
