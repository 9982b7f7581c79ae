import copy
import pickle

import pytest
import sympy
from sympy import Max, Rational, Symbol

import verify
from verify.symbols import delta, kappa, lam1, lam2, lam_max, lip, smooth, tv
from verify.theory.catalogue import theorem_named


def contraction(**values):
    return verify.bounds("total-contraction", values=values)["total-contraction"]


def by_hand(first, second, larger):
    moved = lip * kappa**2 * (tv / (2 * larger) + abs(first - second) / (2 * first * second))
    return moved + lip * delta / (2 * larger - kappa**2 * smooth)


def same(left, right):
    return sympy.simplify(left - right) == 0


@pytest.mark.parametrize("name", ["total-smooth", "regularization"])
def test_a_bound_is_still_the_plain_expression(name):
    bound, plain = verify.bounds(name)[name], theorem_named(name).bound
    plain = plain.xreplace({each: getattr(verify.symbols, each.name) for each in plain.free_symbols})
    assert (bound == plain, plain == bound, bound != plain, hash(bound)) == (True, True, False, hash(plain))
    assert (str(bound), sympy.srepr(bound), bound.func, bound - plain) == (
        str(plain),
        sympy.srepr(plain),
        plain.func,
        0,
    )
    assert pickle.loads(pickle.dumps(bound)).subs("lip", 2) == copy.deepcopy(bound).subs(lip, 2) == plain.subs(lip, 2)
    a, b = sympy.symbols("a b")
    for changes in ({lam1: a, lam2: b}, [(lam1, 1), (lam_max, 3)], {lip: Symbol("lip")}, {kappa: 0.5}):
        assert bound.subs(changes) == plain.subs(changes)
    assert bound.diff(lam1) == plain.xreplace({lam_max: Max(lam1, lam2)}).diff(lam1)
    assert bound.diff(kappa, 2) == plain.diff(kappa, 2)


@pytest.mark.parametrize("build", [lambda b: 2 * b, lambda b: lip - b / 3, sympy.sqrt, sympy.together, sympy.log])
def test_whatever_is_built_from_a_bound_substitutes_by_name(build):
    found = build(contraction()).subs("tv", 0).subs("lam1", 1).subs({"lam2": 3, "smooth": 2})
    assert same(found, build(by_hand(Rational(1), 3, 3).xreplace({tv: 0, smooth: 2})))
    assert build(verify.bounds("regularization", "huber")["regularization"]).subs("alpha", 1).free_symbols <= {
        *(lip, kappa, lam1, lam2)
    }


def test_arithmetic_keeps_differentiation_by_name():
    assert (-(Rational(2) * contraction()) + 1).diff("tv") == -lip * kappa**2 / lam_max
    assert same((contraction() ** 2).diff("tv"), contraction() * lip * kappa**2 / lam_max)


@pytest.mark.parametrize("rewrite", [sympy.simplify, sympy.expand, lambda bound: bound.simplify()])
def test_rewriting_keeps_differentiation_by_name(rewrite):
    assert same(rewrite(contraction()).diff("tv"), lip * kappa**2 / (2 * lam_max))


def test_substitution_goes_by_name_and_the_larger_lambda_follows():
    assert same(contraction().subs("lam1", 1), by_hand(1, lam2, Max(1, lam2)))
    assert same(contraction().subs({Symbol("lam2"): "2*lam1"}), by_hand(lam1, 2 * lam1, 2 * lam1))
    expected = by_hand(Rational(1, 10), 3, 3)
    assert same(contraction().subs("lam1", "0.1").subs("lam2", 3), expected)
    assert same(contraction().subs(lam1, Rational(1, 10)).subs(lam2, 3), expected)
    assert same(contraction(lam1="0.1").subs("lam2", 3), expected)


def test_a_wrong_name_is_not_passed_over_and_text_is_never_run():
    for call in (lambda b: b.subs("lamda1", 1), lambda b: (2 * b).diff("lamda1")):
        with pytest.raises(verify.InputError, match="did you mean 'lam1'"):
            call(contraction())
    with pytest.raises(verify.InputError, match="tv: "):
        contraction().subs("tv", "print(lam1)")


def test_differentiation_goes_by_name():
    assert sympy.diff(contraction(), Symbol("tv")) == contraction().diff("tv") == lip * kappa**2 / (2 * lam_max)
    point = {lip: 1, kappa: 1, smooth: 1, tv: 1, delta: 0, lam1: 2, lam2: 1}
    # The derivative of 1/(2λ₁) + (λ₁ − 1)/(2λ₁) is 0.
    assert contraction().diff("lam1").subs(point) == 0


def test_values_may_be_formulas():
    m = Symbol("m", positive=True)
    assert same(contraction(lam2="2*lam1", tv=2 / m), by_hand(lam1, 2 * lam1, 2 * lam1).subs(tv, 2 / m))
    assert same(contraction(lam2="2*lam1", lam1=3), by_hand(3, 6, 6))
    assert verify.bounds("risk", values={tv: 0, "sup_bound": m}) == {"risk": lip * m}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"lam1": "lam2", "lam2": "2*lam1"}, "depends on itself"),
        ({"lam1": "-lam2"}, "not negative"),
        ({"tv": "3*lam1", "lam1": 1}, "tv is at most 2"),
        ({"tv": "2 + lam1"}, "tv is at most 2"),
        ({"tv": 0, "lam1": "1/tv"}, "lam1: "),
    ],
)
def test_impossible_formulas_are_refused(values, message):
    with pytest.raises(verify.InputError, match=message):
        contraction(**values)


def test_the_symbols_print_in_their_notation_and_nobody_elses_do():
    assert sympy.latex(lip * tv) == r"|L|_1 \|P_1-P_2\|_{\mathrm{tv}}"
    assert r"\lambda_{+}" in sympy.factor(2 * contraction())._repr_latex_()
    assert sympy.latex(Symbol("lip")) == "lip"


def test_a_bound_is_accepted_as_a_claim():
    problem = verify.Problem(
        [[0], [0]], [100, -100], weights=[3, 1], loss="huber:alpha=1", kernel="gaussian:width=1", lam=1
    )
    bound = verify.bounds("total-smooth")["total-smooth"]
    claims = [verify.Claim("whole", "sup", bound, when=tv <= 1), verify.Claim("less", "sup", 0.99 * bound)]
    checks = verify.compare(problem, problem.replace(weights=[1, 1]), claims=claims, digits=15).checks
    assert (checks["whole"].verdict.value, checks["less"].verdict.value) == ("tight", "violated")
    with pytest.raises(verify.InputError, match="bound: this cannot be written"):
        verify.Claim("c", "sup", sympy.sin(tv))
