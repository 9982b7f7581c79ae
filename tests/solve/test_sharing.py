"""Sweeps share their work, and no result shows it."""

import json
from fractions import Fraction

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tests.support import random_problem, random_rows
from verify import minimize
from verify.solve import backends, sharing
from verify.solve.backends import GramCache
from verify.solve.cache import Cache
from verify.solve.floats import FloatProblem
from verify.solve.sharing import MinimizerCache
from verify.suites import read_suite
from verify.suites.runner import run_suite
from verify.trusted.certificates import gram
from verify.trusted.fast.products import LimbGram
from verify.trusted.numbers.balls import precision

LAMBDAS = ["0.006", "0.008", "0.012", "0.015"]


def fingerprint(found):
    certified = found.certified
    balls = [(value.mid().man_exp(), value.rad().man_exp()) for value in certified.coefficients + certified.values]
    return balls, certified.pins, certified.radius, found.bits


def spy(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or original(*given, **named))
    return calls


def run(folder, second):
    x, y = random_rows(0, 60, 4, labels=True)
    first = f'{{ data = {{ x = {json.dumps(x)}, y = {y} }}, lambda = 0.01, kernel = "gaussian:width=2" }}'
    suite = folder / "suite.toml"
    suite.write_text(f'[[experiment]]\nname = "e"\nloss = "logistic"\nfirst = {first}\nsecond = {second}\n')
    checks = [check for experiment in run_suite(read_suite(suite))["experiments"] for check in experiment["checks"]]
    assert {check["verdict"] for check in checks} - {"not-applicable"} == {"confirmed"}


def test_a_sweep_along_lambda_has_one_matrix_and_one_solve_for_each_problem(tmp_path, monkeypatch):
    matrices, solves = spy(monkeypatch, LimbGram, "__init__"), spy(monkeypatch, sharing, "minimize_unchecked")
    run(tmp_path, f"{{ lambda = {{ sweep = [{', '.join(LAMBDAS)}] }} }}")
    assert sum(matrix.keep for matrix, *_ in matrices) == 1
    assert sorted(problem.lam for problem, *_ in solves) == sorted(map(Fraction, ["0.01", *LAMBDAS]))


def test_run_takes_its_left_sides_from_the_limbs(tmp_path, monkeypatch):
    plain, means = spy(monkeypatch, gram, "matrix_between"), []
    monkeypatch.setattr("verify.trusted.enclosures.distances.mean_distance", lambda *given: means.append(given))
    run(tmp_path, '{ kernel = "gaussian:width=2.1", data = { drop = { rows = 20 } } }')
    # Arb is left with single points, such as the witness.
    assert {len(points) for _, points, _ in plain} == {1}
    assert not means


def test_a_result_does_not_depend_on_what_came_before_or_was_forgotten():
    base = random_problem("logistic", rows=33, lam="0.02")
    changes = [{}, {"lam": "0.008"}, {"lam": "1e-9"}, {"offset": 1}, {"loss": "hinge"}, {"weights": range(1, 34)}]
    asked = [(base.replace(**change), 20) for change in [*changes, {"kernel": "gaussian:width=2"}]] + [(base, 50)]
    alone = [fingerprint(MinimizerCache().minimizer(*request)) for request in asked]
    shared, forgetful = MinimizerCache(), MinimizerCache()
    forgetful.grams = GramCache(budget=0)
    assert [fingerprint(shared.minimizer(*request)) for request in asked] == alone
    assert [fingerprint(forgetful.minimizer(*request)) for request in asked[::-1]] == alone[::-1]
    assert shared.minimizer(base.replace(), 20) is shared.minimizer(base, 20)


def test_a_left_side_is_the_same_whether_or_not_a_solver_left_its_matrix(monkeypatch):
    monkeypatch.setattr(backends, "_WORTH_KEEPING", 0)
    monkeypatch.setattr("verify.trusted.fast.products._WORTH_KEEPING", 0)
    problem, grams = random_problem("logistic", rows=40), GramCache()
    vector, setting = minimize(problem, 20).certified.coefficients, (problem.kernel, problem.measure.support)
    with precision(192):
        streamed, held = grams.gram(*setting), grams.backend(*setting).rigorous
        assert grams.gram(*setting) is held is not streamed
        ours, theirs = ([(v.mid().man_exp(), v.rad().man_exp()) for v in g.enclose(vector)] for g in (streamed, held))
    assert ours == theirs


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_a_result_does_not_depend_on_the_threads_of_blas(loss, monkeypatch):
    problem, found, seen, factor = random_problem(loss, rows=260, features=5), [], set(), FloatProblem.factor

    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    monkeypatch.setattr(FloatProblem, "factor", lambda *given: (seen or seen.update(threads()), factor(*given))[1])
    for count in (2, 1):
        with threadpool_limits(count, "blas"):
            before = threads()
            found.append(fingerprint(minimize(problem, 20)))
            assert threads() == before
    assert found[0] == found[1]
    assert seen == {1}


def test_the_cache_forgets_what_was_used_longest_ago():
    cache = Cache(budget=10)
    assert [cache.get(key, key.upper, 4) for key in "abac"] == list("ABAC")
    assert [key in cache for key in "abc"] == [True, False, True]
    assert cache.get("d", lambda: cache.size, 99) == 0
    assert [key in cache for key in "acd"] == [False, False, True]
