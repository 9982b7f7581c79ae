"""Systems of premises whose sharp bounds were worked out on paper."""

import math
import random
from fractions import Fraction
from types import SimpleNamespace

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import InputError, Interval
from verify.own_theorems.results import _derivation
from verify.theory import library
from verify.theory.catalogue import theorem_named
from verify.theory.maximise import envelope, move, plan
from verify.theory.maximise.plan import bounded
from verify.theory.own import KNOWN, Outcome, Statement, derived, derived_in_time
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.evaluate import enclose, holds
from verify.trusted.logic.facts import assume, restrict
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.logic.symbols import SYMBOLS
from verify.trusted.logic.traits import Trait
from verify.trusted.numbers.balls import precision

slow = pytest.mark.slow


def system(keep, premises, unknowns="", when=None, real="", quantity="t", **others):
    """Own symbols are at least zero unless `real`."""
    own = [name for name in (quantity, *keep.split(), *unknowns.split()) if name not in KNOWN]
    symbols = {name: f"{name} >= 0" for name in own} | dict.fromkeys(real.split(), "")
    assume = tuple(premises.split("; ")) if premises else ()
    return Statement("mine", quantity, tuple(keep.split()), tuple(symbols.items()), when, assume, **others)


VALUES = "2*lam1*t <= kappa*w + delta*V"
ENERGY = "w**2 + 2*lam1*m <= delta*U*V"
RHO = "(kappa**2*smooth/(2*lam1))"
KERNEL = "lip kappa lam1 delta"
SYSTEMS = {
    "absorbing": (system("a b", "t**2 <= a*t + b"), "(a + sqrt(a**2 + 4*b))/2"),
    "through-a-norm": (system("kappa a", "e**2 <= a*e; sup <= kappa*e", "e", quantity="sup"), "kappa*a"),
    "own-root": (system("a b", "t <= a*sqrt(t) + b"), "((a + sqrt(a**2 + 4*b))/2)**2"),
    "contraction": (system("q b", "t <= q*t + b", when="q < 1"), "b/(1 - q)"),
    "disc": (system("a b r", "t <= a*x + b*y; x**2 + y**2 <= r**2", real="x y"), "r*sqrt(a**2 + b**2)"),
    "circle": (system("a b", "t == a*x + b*y; x**2 + y**2 == 1", real="x y t"), "sqrt(a**2 + b**2)"),
    "product": (system("s", "t <= x*y; x + y <= s", "x y"), "s**2/4"),
    "two-roots": (system("a", "t <= sqrt(x) + sqrt(y); x + y <= a", "x y"), "sqrt(2*a)"),
    "conjugate": (system("a b", "t <= a*x - b*x**2", real="x t", when="b > 0"), "a**2/(4*b)"),
    "vertex-or-end": (system("a b", "t <= x*(a - x); x <= b", "x"), "min(b, a/2)*(a - min(b, a/2))"),
    "least-of-two": (system("a b", "t <= x + 1; x <= a; x**2 <= b", "x"), "1 + min(a, sqrt(b))"),
    "either": (system("a b", "t <= a or t**2 <= b"), "max(a, sqrt(b))"),
    "signed": (system("a", "t <= a*x; -1 <= x <= 2", real="a x t"), "max(2*a, -a)"),
    "absolute": (system("a b", "t <= abs(x - y); abs(x) <= a; abs(y) <= b", real="x y"), "a + b"),
    "linear-programme": (system("a b", "t <= x + y; x + 2*y <= a; x <= b", "x y"), "min(a, (a + b)/2)"),
    "cube": (system("a", "t**3 <= a*t"), "sqrt(a)"),
    "quotient": (system("a", "t <= x/(1 + x); x <= a", "x"), "a/(1 + a)"),
    "share": (system("", "t <= x/(x + y)", "x y", when="x > 0"), "1"),
    "peak": (system("a", "t <= x/(a**2 + x**2)", "x", when="a > 0"), "1/(2*a)"),
    "logarithm": (
        system("b n u", "t <= b + x*sqrt(log(1/u)/n); x <= 2*b", "x", "0 < u < 1"),
        "b + 2*b*sqrt(log(1/u)/n)",
    ),
    "convex-objective": (system("a b", "t <= (x - b)**2; x <= a", "x"), "max(b**2, (a - b)**2)"),
    "area-in-a-disc": (system("r", "t <= x*y; x**2 + y**2 <= r**2", real="x y"), "r**2/2"),
    "biquadratic": (system("a b", "t**4 <= a*t**2 + b"), "sqrt((a + sqrt(a**2 + 4*b))/2)"),
    "ratio": (system("", "t*x*y <= w; 2*w <= x*y", "x y w", "x*y > 0"), "1/2"),
    "replace-one": (
        system(
            "lip kappa lam1 n",
            "",
            "",
            "tv <= 2/n and lam1 == lam2 and delta == 0",
            "",
            "sup",
            uses=("total-lipschitz",),
        ),
        "lip*kappa**2/(lam1*n)",
    ),
    "risk-of-one-row": (
        system(
            "lip kappa lam1 n",
            "",
            "",
            "tv <= 2/n and lam1 == lam2 and delta == 0",
            "",
            "risk",
            uses=("total-smooth", "risk"),
        ),
        "2*lip**2*kappa**2/(lam1*n)",
    ),
    "doubled-lambda": (
        system(
            "lip kappa lam1",
            "",
            "",
            "tv == 0 and delta == 0 and lam1 <= lam2 <= 2*lam1",
            "",
            "sup",
            uses=("rkhs", "reproducing"),
        ),
        "lip*kappa**2/(4*lam1)",
    ),
    "size": (system("lip kappa lam_min", "", quantity="lp", uses=("size", "jensen")), "lip*kappa**2/lam_min"),
    "kernel-by-contraction": (
        system(
            f"{KERNEL} smooth", f"{VALUES}; w <= kappa*U; U <= smooth*t; V <= lip", "w U V", "2*lam1 > kappa**2*smooth"
        ),
        "lip*delta/(2*lam1 - kappa**2*smooth)",
    ),
    "kernel-by-smoothness": (
        system(f"{KERNEL} smooth", f"{VALUES}; {ENERGY}; m >= U**2/smooth; w <= kappa*U; V <= lip", "w U V m"),
        f"lip*delta/(2*lam1)*(1 + min({RHO}, 1)/(1 + min({RHO}, 1))*sqrt(max({RHO}, 1)))",
    ),
    "kernel-by-convexity": (
        system(KERNEL, f"{VALUES}; {ENERGY}; U/2 + V <= lip", "w U V m"),
        "lip/(4*lam1)*(delta + sqrt(delta**2 + 2*kappa**2*delta))",
    ),
}
QUICK = ("absorbing", "through-a-norm", "disc", "vertex-or-end")
NAMES = [name if name in QUICK else pytest.param(name, marks=slow) for name in SYSTEMS]


def assert_equal(found, expected, names, conditions=()):
    """At seeded points that meet the conditions on the symbols that are kept."""
    draw, tried = random.Random(0), 0
    for _ in range(200):
        sizes = {name: Fraction(10 ** draw.uniform(-1.5, 1.5)) for name in names}
        values = {
            name: Interval.point(size * draw.choice([1, 1, -1] if names[name].sign == "real" else [1]))
            for name, size in sizes.items()
        }
        if all(holds(each, values) for each in conditions):
            with precision(128):
                ours, theirs = enclose(found, values), enclose(expected, values)
            assert math.isclose(ours.lower, theirs.lower, rel_tol=1e-12), (found, sizes)
            tried += 1
    assert tried >= 5


@pytest.mark.parametrize("name", NAMES)
def test_the_bound_is_the_one_worked_out_on_paper(name):
    statement, expected = SYSTEMS[name]
    outcome = derived(statement, {})
    assert outcome.bound is not None, outcome.reason
    kept = {name: statement.names[name] for name in sorted(statement.keep)}
    conditions = [each for each in statement.hypotheses.values() if each.names <= statement.keep]
    if {"delta", "kappa"} <= statement.keep:
        conditions.append(as_formula(SYMBOLS["delta"] <= 2 * SYMBOLS["kappa"] ** 2))
    conditions += [as_formula(SYMBOLS["n"] >= 1)] * ("n" in kept)
    assert_equal(parse_formula(outcome.bound, kept), parse_formula(expected, kept), kept, conditions)
    assert outcome.steps[-1].smtlib is not None


@pytest.mark.parametrize("name", NAMES)
def test_the_paper_bound_is_proved_and_one_percent_less_is_refuted(name):
    statement, expected = SYSTEMS[name]
    fields = {key: getattr(statement, key) for key in statement.__dataclass_fields__}
    exact, less = (derived(Statement(**fields | {"bound": b}), {}) for b in (expected, f"0.99*({expected})"))
    assert exact.bound == expected, exact.reason
    # z3 knows a logarithm only roughly, so its counterexample is not believed. Nor need a problem have its values.
    assert (less.bound, less.refuted) == (None, name != "logarithm" and not statement.uses), less.reason


@slow
@pytest.mark.parametrize("name", ["total-contraction", "regularization", "pairwise-risk"])
def test_a_shipped_bound_is_found_again_without_its_moves(name):
    theorem = theorem_named(name)
    steps, keep = list(map(assume, theorem.fact.premises)), frozenset([*SYMBOLS, "sup_bound"])
    found = bounded(steps, theorem.fact.statement.lhs, keep).statement.args[1]
    names = {each.name: as_formula(each) for each in sorted(theorem.bound.free_symbols, key=str)}
    conditions = [as_formula(SYMBOLS["tv"] <= 2)] * ("tv" in names)
    conditions += [
        as_formula(each.condition) for each in theorem.hypotheses if getattr(each.condition, "rel_op", "") == ">"
    ]
    assert_equal(found, as_formula(theorem.bound), names, conditions)


@settings(max_examples=3, deadline=None, derandomize=True)
@given(*[st.integers(1, 9)] * 4)
def test_a_linear_form_on_an_ellipse_has_its_dual_norm(a, b, c, d):
    statement = system("", f"t <= {a}*x - {b}*y; {c}*x**2 + {d}*y**2 <= 1", real="x y")
    with precision(64):
        found = enclose(parse_formula(derived(statement, {}).bound, {}), {})
    assert math.isclose(found.lower, math.sqrt(a * a / c + b * b / d))


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (system("a", "t >= a"), "no bound on t was found"),
        (system("a", "t <= a*x*y; y <= 1", "x y"), "x could not be eliminated from t <= a*x;"),
        (system("a", "t <= x + y", "x y"), "x and y could not be eliminated"),
        (system("q b", "t <= q*t + b"), "where 1 <= q"),
        (system("a b", "t <= a/b"), "denominator"),
        (system("a b", "b*t <= a"), "denominator"),
    ],
)
def test_without_a_bound_the_reason_is_given(statement, reason):
    outcome = derived(statement, {})
    assert (outcome.bound, outcome.refuted) == (None, False)
    assert reason in outcome.reason


def test_a_theorem_is_not_used_outside_its_hypotheses():
    outcome = derived(system("lip kappa lam1 lam2", "", quantity="rkhs", uses=("regularization",)), {})
    assert (outcome.bound, outcome.used) == (None, ())
    assert "tv == 0 and delta == 0" in outcome.notes[0]


def test_algebra_alone_refutes_no_bound_on_problems():
    def stated(bound):
        when = "delta == 0 and lam1 == lam2 and (tv == 0 or rkhs <= 1)"
        return derived(system("", "", when=when, quantity="rkhs", uses=("regularization",), bound=bound), {})

    for outcome in map(stated, ("1", "0.99")):
        assert (outcome.bound, outcome.refuted, "does not follow" in outcome.reason) == (None, False, True)


@pytest.mark.parametrize("name", ["regularization", pytest.param("pairwise-total-smooth", marks=slow)])
def test_every_trait_that_a_theorem_requires_is_handed_on(name, monkeypatch):
    theorem = theorem_named(name)
    fact = restrict(theorem.fact, [Trait("odd", "it needs an odd number of rows")])
    monkeypatch.setattr(
        library,
        "theorem_named",
        lambda _: SimpleNamespace(fact=fact, setting=theorem.setting),
    )
    used = library.cited.__wrapped__(name)
    needs = _derivation(Outcome(system("", ""), (used,)), None).needs
    assert ("an odd number of rows" in needs, "pairwise learning" in needs) == (
        True,
        theorem.setting.name == "pairwise",
    )


def test_the_theorem_on_a_dropped_row_says_once_that_it_needs_one():
    needs = _derivation(Outcome(system("", ""), (library.cited("uniform-drop"),)), None).needs
    assert sum("(1 − 1/n)" in need for need in needs) == 1


ONE_ROW = "lam1 == lam2 and delta == 0 and tv <= 2/n"
AS_WRITTEN = {
    # β + ℓ²κ²·tv/(2λ₂), with β = ℓ²κ²/(2λ₁n), tv = 2/n and λ₂ = λ₁n/(n − 1).
    "lip**2*kappa**2*(3*n - 2)/(2*lam1*n**2)": (
        "risk",
        "lip kappa lam1 n",
        "(n - 1)*lam2 == n*lam1 and delta == 0",
        "uniform-drop risk",
    ),
    "lip*kappa**2*(1 - q)/(2*lam1*q)": (
        "sup",
        "lip kappa lam1 q",
        "tv == 0 and delta == 0 and lam2 == q*lam1 and 0 < q < 1",
        "total-lipschitz",
    ),
    "2*lip**2*kappa**2*min(1, k/n)/lam1": (
        "risk",
        "lip kappa lam1 n k",
        ONE_ROW.replace("2/n", "2*k/n"),
        "total-lipschitz size risk",
    ),
}


@slow
@pytest.mark.parametrize("expected", AS_WRITTEN)
def test_a_bound_reads_as_a_person_would_write_it(expected):
    quantity, keep, when, uses = AS_WRITTEN[expected]
    assert derived(system(keep, "", when=when, quantity=quantity, uses=tuple(uses.split())), {}).bound == expected


@slow
def test_a_distance_that_may_vanish_is_no_divisor():
    when = "tv == 0 and delta <= e and lam1 == lam2 and smooth == 1"
    outcome = derived(system("lip kappa lam1 e", "", when=when, quantity="sup", uses=("total-smooth",)), {})
    assert "min(e/2, kappa**2)" in outcome.bound


def test_shared_terms_leave_a_minimum():
    k, n = sympy.symbols("k n", positive=True)
    inner = sympy.Min(1, k / n)
    assert envelope.shortest(sympy.Min(1 + inner, k / n + inner)) == 2 * inner


def test_a_wrong_proposal_gives_no_bound(monkeypatch):
    monkeypatch.setattr(move, "highest", lambda *_: sympy.Rational(99, 100))
    outcome = derived(system("", "t**2 <= t"), {})
    assert (outcome.bound, outcome.refuted, outcome.reason) == (None, False, "z3 did not confirm the bound")


@slow
def test_a_sum_too_hard_as_a_whole_is_bounded_term_by_term(monkeypatch):
    monkeypatch.setattr(plan, "_SHUFFLES", 0)
    when = "tv <= e and delta <= e and abs(lam1 - lam2) <= e"
    statement = system("lip kappa lam_min e", "", when=when, quantity="sup", uses=("total-lipschitz",))
    outcome, d = derived(statement, {}), "min(e, 2*kappa**2)"
    terms = f"kappa**2*min(e, 2)/2 + kappa**2*e/(2*(lam_min + e)) + ({d} + sqrt({d}**2 + 2*kappa**2*{d}))/4"
    kept = {name: statement.names[name] for name in sorted(statement.keep)}
    assert_equal(
        parse_formula(outcome.bound, kept),
        parse_formula(f"lip/lam_min*({terms})", kept),
        kept,
        [statement.hypotheses["e >= 0"]],
    )
    assert "term by term" in outcome.notes[0]


@slow
def test_so_is_one_whose_best_bound_has_a_root_without_a_value():
    statement = system("a", "t <= min(x, a) + a*y; x**2 + y**2 <= 1; x**2 <= 2*x + a", "x y", "a > 0")
    assert derived(statement, {}).bound == "a + min(1, a)"


@pytest.mark.parametrize(("when", "bound"), [("a == b", "a"), ("a == 2 and b == 3", "3")])
def test_a_symbol_that_an_equation_fixes_is_not_kept(when, bound):
    assert derived(system("a b", "t <= a + abs(a - b)", when=when), {}).bound == bound


def test_a_cubic_gets_a_bound_that_need_not_be_sharp():
    outcome = derived(system("a b", "t**3 <= a*t + b"), {})
    bound = outcome.bound
    assert bound, outcome.reason
    with precision(64):
        # The root of t³ = 7t + 6 is 3.
        value = enclose(parse_formula(bound, system("a b", "").names), {"a": Interval.point(7), "b": Interval.point(6)})
    assert 3 <= value.lower <= 6


def test_a_contradiction_is_narrowed_to_its_cause():
    with pytest.raises(InputError, match=r"contradictory: x >= 0; x < -1 cannot all hold"):
        derived(system("a", "t <= a; x < -1", "x"), {})


@pytest.mark.slow
def test_a_derivation_that_runs_out_of_time_is_open():
    outcome = derived_in_time(SYSTEMS["kernel-by-smoothness"][0], {}, 0.01)
    assert (outcome.bound, outcome.refuted, "0.01 s" in outcome.reason) == (None, False, True)
