"""Spoil each thing outside the trusted code in turn. A verdict may be lost, but none may become a wrong one."""

import json
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from flint import arb

from tests.support import mp, newton_coefficients, real
from verify import Interval
from verify.comparison import narrowing, settle
from verify.solve import kinks, minimizer
from verify.solve.backends import Backend, GramCache
from verify.solve.cache import Cache
from verify.solve.kinks.active_set import Dual
from verify.solve.sharing import MinimizerCache
from verify.suites import parse_suite
from verify.suites.runner import run_suite
from verify.trusted.certificates import optimal_intercepts
from verify.trusted.certificates.gram import ArbGram
from verify.trusted.problem.points import Points
from verify.work.store import Store
from verify.work.task import in_this_process
from verify.work.workers import Workers

X, Y = [["0"], ["0.8"], ["2"]], [1, -1, 1]
FIRST = (Y, "0.2", "1")
# The targets, λ and width of each second problem.
SECONDS = {"labels": ([1, 1, -1], "0.2", "1"), "lambda": (Y, "0.3", "1"), "all": ([-1, 1, 1], "0.25", "1.3")}
FACTORS = ("0.001", "0.9", "0.999", "1.001", "1.1", "1000")


@cache
def truth(name):
    """sup and lp, from mpmath's own Newton method."""

    def function(y, lam, width):
        kernel = {"name": "gaussian", "width": width}
        a = newton_coefficients("logistic", kernel, X, y, lam)
        return lambda u: mp.fsum(a[i] * mp.exp(-(((u - real(c)) / real(width)) ** 2)) for i, (c,) in enumerate(X))

    first, second = function(*FIRST), function(*SECONDS[name])

    def gap(u):
        return first(u) - second(u)

    peak = mp.findroot(lambda u: mp.diff(gap, u), max(mp.linspace(-3, 5, 81), key=lambda u: abs(gap(u))))
    return {"sup": abs(gap(peak)), "lp": mp.sqrt(mp.fsum(gap(real(c)) ** 2 for (c,) in X) / 3)}


@cache
def bounds():
    """Constants on either side of the truth for the last experiment, and one far below all three."""
    return {
        f"{quantity} {factor}": (quantity, mp.nstr(truth("all")[quantity] * real(factor), 12))
        for quantity in ("sup", "lp")
        for factor in FACTORS
    }


def suite():
    def side(y, lam, width):
        return f'{{ data = {{ x = {json.dumps(X)}, y = {y} }}, lambda = {lam}, kernel = "gaussian:width={width}" }}'

    text = "digits = 20\n"
    for name, second in SECONDS.items():
        text += (
            f'[[experiment]]\nname = "{name}"\nloss = "logistic"\nfirst = {side(*FIRST)}\nsecond = {side(*second)}\n'
        )
    for name, (quantity, bound) in bounds().items():
        text += f'[[claim]]\nname = "{name}"\nquantity = "{quantity}"\nbound = "{bound}"\n'
    return parse_suite(text, None, "faults.toml")


def definite_verdicts(results):
    """How many there are. Each is held against the truth."""
    count = 0
    for record in results["experiments"]:
        true = truth(record["name"])
        for check in record["checks"]:
            if "lhs" in check and check["quantity"] in true:
                lhs = Interval.read(check["lhs"])
                assert real(lhs.lower) <= true[check["quantity"]] <= real(lhs.upper)
            if check["verdict"] in ("confirmed", "tight", "violated"):
                quantity, bound = bounds().get(check["inequality"], (None, None))
                holds = quantity is None or true[quantity] <= real(bound)
                assert check["verdict"] == ("confirmed" if holds else "violated")
                count += 1
    return count


@cache
def undisturbed():
    return definite_verdicts(run_suite(suite()))


def wrap(patch, owner, name, spoil):
    """`spoil` gets the true answer and the arguments."""
    original, calls = getattr(owner, name), []
    patch.setattr(owner, name, lambda *given: calls.append(given) or spoil(original(*given), *given))
    return calls


def key_without(part):
    def spoil(patch):
        get, calls = Cache.get, []

        def forgetful(self, key, *rest):
            if hasattr(key[0], "measure"):
                parts = {**key[0].parts, "measure": key[0].measure.x} if part == "y" else {**key[0].parts, part: None}
                key = (tuple(parts.values()), *key[1:])
                calls.append(key)
            return get(self, key, *rest)

        patch.setattr(Cache, "get", forgetful)
        return calls

    return spoil


def swapped_solutions(patch):
    problems = suite().experiments[2].pair.problems
    solve = MinimizerCache.minimizer
    return wrap(
        patch, MinimizerCache, "minimizer", lambda _, self, p, digits: solve(self, problems[p == problems[0]], digits)
    )


def coefficients(change):
    def spoil(patch):
        return wrap(
            patch,
            minimizer,
            "_proposals",
            lambda found, *_: (each._replace(coefficients=change(each.coefficients)) for each in found),
        )

    return spoil


def gram_of_other_points(kernel, points):
    return ArbGram(kernel, Points((x + Fraction(i, 7),) for i, (x,) in enumerate(points)))


def solvers_gram(patch):
    calls = []
    wrong = property(lambda self: calls.append(self) or gram_of_other_points(self.kernel, self.points))
    patch.setattr(Backend, "rigorous", wrong)
    return calls


def gram_that_lies(patch):
    class Liar:
        def __init__(self, kernel, points):
            self.kernel, self.points = kernel, points

        def enclose(self, vector):
            return [arb(0)] * len(vector)

    return wrap(patch, GramCache, "gram", lambda _, __, kernel, points: Liar(kernel, points))


def middle(change):
    return lambda patch: wrap(patch, settle, "_middle", lambda _, pair: pair.first.replace(**change))


FAULTS = {
    **{f"a cache key without {part}": key_without(part) for part in ("y", "lam", "kernel")},
    "the two solutions swapped": swapped_solutions,
    "coefficients a little off": coefficients(lambda a: [c + arb("1e-3") for c in a]),
    "coefficients in another order": coefficients(lambda a: a[::-1]),
    "coefficients that are NaN": coefficients(lambda a: [arb.nan()] * len(a)),
    "one coefficient too few": coefficients(lambda a: a[1:]),
    "the solver's Gram matrix of other points": solvers_gram,
    "a left side's Gram matrix of other points": lambda patch: wrap(
        patch, GramCache, "gram", lambda _, __, *setting: gram_of_other_points(*setting)
    ),
    "a Gram matrix that lies": gram_that_lies,
    "the solver's products doubled": lambda patch: wrap(patch, Backend, "times", lambda v, *_: 2 * v),
    "a witness far away": lambda patch: wrap(patch, narrowing, "highest_point", lambda *_: (Fraction(99),)),
    "a witness of another dimension": lambda patch: wrap(patch, narrowing, "highest_point", lambda x, *_: (*x, *x)),
    "a search that stops at once": lambda patch: wrap(patch, settle, "_settles", lambda *_: True),
    "an intermediate problem far away": middle({"lam": 100}),
    "an intermediate problem with a third kernel": middle({"kernel": "gaussian:width=9"}),
}


def test_undisturbed_every_claim_is_decided():
    assert undisturbed() > 3 * len(bounds())


@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_gives_a_wrong_verdict(fault, monkeypatch):
    most = undisturbed()
    monkeypatch.setattr("verify.solve.smooth._NEWTON_STEPS", 3)
    monkeypatch.setattr(settle, "_ROUNDS", 1)
    calls = FAULTS[fault](monkeypatch)
    assert definite_verdicts(run_suite(suite())) <= most
    assert calls


INTERCEPT_SUITE = """
digits = 20
[[experiment]]
name = "far targets"
loss = "pinball:tau=0.5"
intercept = true
first = { data = { x = [0, 1], y = [10, 20] }, lambda = 1, kernel = { name = "table", matrix = [[1, 0], [0, 1]] } }
second = { data = { weights = [1, 3] } }
""" + "".join(f'[[claim]]\nname = "{b}"\nquantity = "sup"\nbound = "{b}"\n' for b in ("0.1", "4.99", "5.01", "99"))


def intercept_verdicts():
    """f = (−1/8, 1/8) and (−1/16, 1/16), with b = 15 and 20 − 1/16. So sup is 5, at the first input."""
    (record,) = run_suite(parse_suite(INTERCEPT_SUITE, None, "faults.toml"))["experiments"]
    decided = [check for check in record["checks"] if check["verdict"] in ("confirmed", "tight", "violated")]
    theorems, decided = ([check for check in decided if check["kind"] == kind] for kind in ("theorem", "claim"))
    assert "violated" not in [check["verdict"] for check in theorems]
    for check in decided:
        assert 5 in Interval.read(check["lhs"])
        assert check["verdict"] == ("confirmed" if Fraction(check["inequality"]) > 5 else "violated")
    for stated, true in zip(record.get("intercepts", ()), (15, Fraction(319, 16)), strict=False):
        assert true in Interval.read(stated)
    return len(decided)


def intercept_left_out(patch):
    return wrap(patch, minimizer, "centred", lambda _, objective: replace(objective, intercepts=0))


INTERCEPT_FAULTS = {
    "a solver that leaves it out": intercept_left_out,
    "coefficients that do not sum to 0": coefficients(lambda a: [c + arb("0.03") for c in a]),
    "no coefficients": coefficients(lambda a: [arb(0)] * len(a)),
    "a start far off": lambda patch: wrap(patch, kinks, "guess", lambda found, *_: found._replace(intercept=1e6)),
    "a dual that thinks it is optimal": lambda patch: wrap(patch, Dual, "gradient", lambda found, *_: 0 * found),
    "a search that guesses wrong": lambda patch: wrap(patch, optimal_intercepts, "_zero_between", lambda b, *_: b + 1),
}


def test_undisturbed_every_claim_on_an_intercept_is_decided():
    assert intercept_verdicts() == 4


@pytest.mark.parametrize("fault", INTERCEPT_FAULTS)
def test_no_spoiled_intercept_gives_a_wrong_verdict(fault, monkeypatch):
    monkeypatch.setattr(settle, "_ROUNDS", 1)
    monkeypatch.setattr(optimal_intercepts, "_MOST_BITS", 0)
    calls = INTERCEPT_FAULTS[fault](monkeypatch)
    assert intercept_verdicts() <= 4
    assert calls


def test_findings_that_come_back_under_another_number_are_not_believed():
    def muddled(tasks):
        return (((index + 1) % 3, record) for index, record in in_this_process(tasks))

    results = run_suite(suite(), Workers(muddled))
    assert (definite_verdicts(results), results["summary"]["failed"]) == (0, 3)


def test_a_stored_record_is_checked_by_what_it_carries(tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "_name", lambda *_: f"{'0' * 64}.entry")
    run_suite(suite(), Workers(store=Store(tmp_path)))
    store = Store(tmp_path)
    assert definite_verdicts(run_suite(suite(), Workers(store=store))) == undisturbed()
    assert store.reused == 1


def test_an_edited_stored_record_is_computed_again(tmp_path):
    run_suite(suite(), Workers(store=(store := Store(tmp_path))))
    for entry in store.folder.iterdir():
        entry.write_text(entry.read_text().replace('"violated"', '"confirmed"'))
    assert definite_verdicts(run_suite(suite(), Workers(store=store))) == undisturbed()
    assert store.reused == 0
