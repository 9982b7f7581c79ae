from fractions import Fraction

import numpy as np
import pytest

import verify
from tests.tiers import slow_except
from verify import Claim, InputError, Verdict
from verify.refutation.family import families
from verify.refutation.scope import read_scope
from verify.refutation.scores import ratios
from verify.refutation.starts import fresh

S = "(tv / (2 * lam_max) + abs(lam1 - lam2) / (2 * lam1 * lam2))"
S_PAIRS = "((2 * tv - tv**2 / 2) / lam_max + abs(lam1 - lam2) / (2 * lam1 * lam2))"
T = "lip / (4 * lam_max) * (delta + sqrt(delta**2 + 2 * kappa**2 * delta))"


def smooth_term(rho):
    # ρ/(1 + ρ) never exceeds √ρ/2 and meets it at ρ = 1, so this is the first up to there and the second beyond.
    return f"lip * delta / (2 * lam_max) * (1 + min({rho}, 1) / (1 + min({rho}, 1)) * sqrt(max({rho}, 1)))"


ONE_P_AND_K = "tv == 0 and delta == 0"
THEOREMS = {
    "regularization": ("rkhs", "lip * kappa * abs(lam1 - lam2) / (2 * lam1 * lam2)", ONE_P_AND_K),
    "total-contraction": (
        "sup",
        f"lip * kappa**2 * {S} + lip * delta / (2 * lam_max - kappa**2 * smooth)",
        "2 * lam_max > kappa**2 * smooth",
    ),
    "total-smooth": ("sup", f"lip * kappa**2 * {S} + {smooth_term('kappa**2 * smooth / (2 * lam_max)')}", None),
    "total-lipschitz": ("sup", f"lip * kappa**2 * {S} + {T}", None),
    "total-lp": ("lp", f"lip * kappa**2 * {S} + lip / (2 * lam_max) * (delta_p + kappa * sqrt(delta_p))", None),
    "risk": ("risk", f"lip * (lip * kappa**2 * {S} + {T}) + lip**2 * kappa**2 * tv / (2 * lam_max)", None),
    "rkhs": ("rkhs", f"lip * kappa * {S} + lip * eta / (2 * lam2)", None),
}
PAIRWISE_THEOREMS = {
    "pairwise-regularization": THEOREMS["regularization"],
    "pairwise-total-contraction": (
        "sup",
        f"lip * kappa**2 * {S_PAIRS} + lip * delta / (2 * lam_max - 2 * kappa**2 * smooth)",
        "lam_max > kappa**2 * smooth",
    ),
    "pairwise-total-smooth": (
        "sup",
        f"lip * kappa**2 * {S_PAIRS} + {smooth_term('kappa**2 * smooth / lam_max')}",
        None,
    ),
    "pairwise-total-lipschitz": ("sup", f"lip * kappa**2 * {S_PAIRS} + 3 / 2 * {T}", None),
    "pairwise-risk": (
        "risk",
        f"lip * (lip * kappa**2 * {S_PAIRS} + 3 / 2 * {T}) + lip**2 * kappa**2 * (2 * tv - tv**2 / 2) / lam_max",
        None,
    ),
    "pairwise-rkhs": ("rkhs", f"lip * kappa * {S_PAIRS} + lip * eta / (2 * lam2)", None),
}
ONE_P_AND_LAMBDA = "tv == 0 and lam1 == lam2"
FALSE = {
    "halved tv": ("sup", "lip * kappa**2 * tv / (4 * lam_max)", "delta == 0 and lam1 == lam2"),
    "kappa for its square": ("sup", f"lip * kappa * {S}", "delta == 0"),
    "the larger lambda squared": ("rkhs", "lip * kappa * abs(lam1 - lam2) / (2 * lam_max**2)", ONE_P_AND_K),
    "linear in delta": ("sup", "100 * lip * delta / lam_min * (1 + kappa**2 / lam_min)", ONE_P_AND_LAMBDA),
    "smooth without 1 + g": ("sup", f"lip * kappa**2 * {S} + lip * delta / (2 * lam_max)", "smooth > 0"),
    "rkhs at the larger lambda": ("rkhs", f"lip * kappa * {S} + lip * eta / (2 * lam_max)", None),
    "no lip": ("sup", f"kappa**2 * {S}", "delta == 0"),
    "the kernel term alone times 0.9": ("sup", f"0.9 * {T}", ONE_P_AND_LAMBDA),
    "the kernel term of total-lp times 0.9": (
        "lp",
        "0.9 * lip / (2 * lam_max) * (delta_p + kappa * sqrt(delta_p))",
        ONE_P_AND_LAMBDA,
    ),
    **{f"0.9 {name}": (quantity, f"0.9 * ({bound})", when) for name, (quantity, bound, when) in THEOREMS.items()},
}


def claim(quantity, bound, when=None):
    return Claim("mine", quantity, bound, when)


def longest_number(problem):
    return max(map(len, str(problem.spec()).split("'")))


@pytest.mark.parametrize("name", slow_except(FALSE, "halved tv", "no lip"))
def test_a_false_bound_is_refuted_by_a_small_problem(name):
    found = verify.refute(claim(*FALSE[name]), seconds=600)
    assert found.refuted
    first, second = found.example.first, found.example.second
    again = verify.compare(first, second, claims=[found.claim], digits=60, p=found.example.p).checks["mine"]
    assert again.verdict is Verdict.VIOLATED
    assert max(len(first.measure.x), len(second.measure.x)) <= 4
    assert max(longest_number(first), longest_number(second)) <= 24


@pytest.mark.slow
def test_a_false_pairwise_bound_is_refuted():
    found = verify.refute(claim("sup", f"lip * kappa**2 * {S}", "delta == 0"), seconds=600, pairwise=True)
    assert found.refuted
    assert found.example.first.pairwise


@pytest.mark.parametrize("name", slow_except([*THEOREMS, *PAIRWISE_THEOREMS], "total-smooth"))
def test_no_theorem_is_refuted(name):
    pairwise = name in PAIRWISE_THEOREMS
    found = verify.refute(
        claim(*{**THEOREMS, **PAIRWISE_THEOREMS}[name]), seconds=3 if pairwise else 1.5, pairwise=pairwise
    )
    assert not found.refuted
    assert found.tried > 4_000
    assert 0.999 < found.example.least_ratio <= 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("when", "symbol", "value"),
    [
        ("p == 3", "p", "3"),
        ("2 * p == 5", "p", "5/2"),
        ("p > 10 and p < 11", "p", "21/2"),
        ("p == 0.5 or 1 / p == 0.25", "p", "4"),
        ("lam1 == 0.37 and lam2 == 1 / 3", "lam2", "1/3"),
        ("lam1 == 7 * lam2", "lam2", "1/7"),
        ("lam_max == 0.37 and lam_min < lam_max", "lam_max", "0.37"),
        ("kappa**2 == 2 and kappa > 1", "p", "2"),
        ("kappa >= 2e6", "kappa", "2e6"),
        ("tv == 0.3", "tv", "0.3"),
        ("delta == 0.123", "delta", "0.123"),
        ("lip == 7", "lip", "7"),
    ],
)
def test_the_values_that_a_condition_asks_for_are_tried(when, symbol, value):
    absurd = claim("lp", "lip * kappa**2 * tv / (1000000 * lam_max)", when)
    found = verify.refute(absurd, seconds=20)
    assert found.refuted
    again = verify.compare(found.example.first, found.example.second, claims=[absurd], digits=20, p=found.example.p)
    assert again.checks["mine"].verdict is Verdict.VIOLATED
    assert Fraction(value) in again.symbols[symbol]


@pytest.mark.slow
def test_the_seed_fixes_the_counterexample():
    false = claim(*FALSE["0.9 total-smooth"])
    one, two, other = (verify.refute(false, seed=seed, seconds=600) for seed in (3, 3, 4))
    assert (one.tried, one.example.first.spec()) == (two.tried, two.example.first.spec())
    assert other.refuted


def test_a_mistaken_float_search_refutes_nothing(monkeypatch):
    monkeypatch.setattr("verify.refutation.climb.ratios", lambda _, __, genes: np.full(len(genes), 5.0))
    assert not verify.refute(claim(*THEOREMS["total-lipschitz"]), seconds=0.5).refuted


def test_a_claim_that_is_undefined_everywhere_has_no_example():
    assert verify.refute(claim("sup", "1 / (kappa - sqrt(kappa**2))", "tv > 5"), seconds=0.2).example is None


@pytest.mark.parametrize("pairs", [False, True])
def test_float_ratios_agree_with_certified_ones(pairs):
    mine, draw = claim("lp", "lip * kappa**2 / lam_min"), np.random.default_rng(1)
    every_change = [family for family in families(read_scope(pairs)) if len(family.changes) == 3][::3]
    for family in every_change:
        genes = fresh(family, draw, 20)
        with np.errstate(all="ignore"):
            scores = ratios(mine, family, genes)
        check = verify.compare(*family.problems(genes[[scores.argmax()]]), claims=[mine], digits=15).checks["mine"]
        assert scores.max() == pytest.approx(float(check.ratio.lower), rel=1e-6)


@pytest.mark.parametrize("kernel", ["table", "gaussian"])
def test_float_norms_in_the_first_space_agree_with_certified_ones(kernel):
    mine, family = claim("rkhs", "lip * (kappa + eta) / lam2"), families(read_scope(loss="huber", kernel=kernel))[-1]
    genes = fresh(family, np.random.default_rng(1), 30)
    with np.errstate(all="ignore"):
        scores = ratios(mine, family, genes)
    for i in np.argsort(-scores)[:3]:
        check = verify.compare(*family.problems(genes[[i]]), claims=[mine], digits=15).checks["mine"]
        assert scores[i] == pytest.approx(float(check.ratio.lower), rel=1e-5)


@pytest.mark.parametrize("options", [{"seed": -1}, {"seconds": 0}, {"seconds": float("nan")}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        verify.refute(claim("sup", "1"), **options)


@pytest.mark.slow
def test_a_table_has_no_more_inputs_than_it_takes():
    """At one input with a far target f = ℓK/(2λ), which reaches the term in η."""
    found = verify.refute(claim("rkhs", "0.999 * lip * eta / (2 * lam2)", ONE_P_AND_LAMBDA), kernel="table")
    assert (found.refuted, found.example.first.space.size) == (True, 1)
