"""Free constants whose best values are known in closed form, and searches held to one loss or kernel."""

import math
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest

import verify
from tests.tiers import slow_except
from verify import Claim, InputError, Verdict
from verify.model.loss import read_loss
from verify.refutation.constant import BestConstant
from verify.refutation.family import families
from verify.refutation.matching import least_proved
from verify.refutation.scope import Scope, read_scope
from verify.refutation.scores import ratios
from verify.refutation.starts import fresh
from verify.report.counterexample import paragraphs

slow = pytest.mark.slow
ONLY_P, ONLY_LAMBDA, ONLY_K = "delta == 0 and lam1 == lam2", "tv == 0 and delta == 0", "tv == 0 and lam1 == lam2"
BY_TV = Claim("mine", "sup", "c*lip*kappa**2*tv/lam_max", ONLY_P)
BAND = {
    "name": "pieces",
    "argument": "residual",
    "parameters": {"a": "a > 0"},
    "pieces": [{"until": "-a", "value": "-2*a*z - a**2"}, {"until": "a", "value": "z**2"}, {"value": "2*a*z - a**2"}],
}
KINK_AND_CURVE = {"name": "pieces", "argument": "residual", "pieces": [{"value": "abs(z) + sqrt(1 + z**2)"}]}
# With the slope ℓ at both of two far targets, f = ℓ·K(·, x)·(mass above − mass below)/(2λ).
SHARP = {
    "tv": (BY_TV, {}, Fraction(1, 2)),
    "lambda": (Claim("mine", "rkhs", "lip*kappa*abs(1/lam1 - 1/lam2)*c", ONLY_LAMBDA), {}, Fraction(1, 2)),
    "with-a-rest": (Claim("mine", "lp", "(1/8 + c)*lip*kappa**2*tv/lam1", ONLY_P), {}, Fraction(3, 8)),
    "huber": (
        Claim("mine", "sup", "c*tv/lam1", ONLY_P),
        {"loss": "huber:alpha=3", "kernel": "gaussian"},
        Fraction(3, 2),
    ),
    "own-on-a-box": (
        Claim("mine", "sup", "c*lip*tv/lam1", "lam1 == lam2"),
        {"loss": BAND, "kernel": "linear", "box": [[-1, 2], [0, 1]]},
        Fraction(5, 2),
    ),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=slow) for name in SHARP if name != "tv"])
def test_the_constant_comes_out_from_both_sides(name):
    claim, held, best = SHARP[name]
    found = verify.refute(claim, seconds=200, **held)
    assert (found.constant.upper, found.constant.matched, found.refuted) == (best, True, False)
    assert best * Fraction("0.99999") <= found.constant.lower < best
    again = verify.compare(found.example.first, found.example.second, claims=[claim.at(found.constant.lower)])
    assert again.checks["mine"].verdict is Verdict.VIOLATED


@slow
@pytest.mark.parametrize(
    ("claim", "scope", "least"),
    [
        # (δ + √(δ² + 2κ²δ))/(4κ√δ) is largest at δ = 2κ².
        (Claim("mine", "sup", "c*lip*kappa*sqrt(delta)/lam1", ONLY_K), {}, (2 + math.sqrt(2)) / 4),
        (Claim("mine", "sup", "c*lip*delta/lam1", f"{ONLY_K} and kappa**2*smooth <= 2*lam1"), {}, 3 / 4),
        (BY_TV, {"pairwise": True}, 2),
        (Claim("mine", "sup", "lip*kappa**2*tv/lam1 + c", ONLY_P), {}, 0),
    ],
)
def test_the_least_proved_constant(claim, scope, least):
    assert least <= least_proved(claim, read_scope(**scope))[0] <= least * (1 + 1e-6)


@slow
def test_a_theorem_on_smooth_losses_matches_only_where_the_loss_is_smooth():
    claim = Claim("mine", "sup", "c*lip*delta/lam1", f"{ONLY_K} and kappa**2 <= 2*lam1")
    assert least_proved(claim, Scope()) == least_proved(claim, read_scope(loss="hinge")) == (None, ())
    assert least_proved(claim, read_scope(loss="huber")) == (Fraction(3, 4), ("total-smooth",))


def test_ends_that_cross_are_a_fault():
    assert not BestConstant(Fraction("0.49"), Fraction(1, 2)).matched
    with pytest.raises(RuntimeError):
        BestConstant(Fraction(1, 2), Fraction(1, 2))


@pytest.mark.parametrize("bound", ["c*c*tv", "tv/c", "sqrt(c*tv)", "min(c, 1)", "tv**c"])
def test_the_constant_must_be_a_factor(bound):
    with pytest.raises(InputError, match="must be a factor"):
        Claim("mine", "sup", bound)


HELD = {
    "kink-and-curve": {"loss": KINK_AND_CURVE, "kernel": "laplacian:width=100"},
    "table": {"loss": "hinge", "kernel": "table:matrix=[[1,1],[1,4]]"},
    "two-widths": {"loss": "logistic", "kernel": "gaussian:width=[1,2]", "pairwise": True},
}


@pytest.mark.parametrize("name", slow_except(HELD, "table"))
@pytest.mark.parametrize("quantity", ["rkhs", "lp"])
def test_float_ratios_agree_with_certified_ones_on_a_held_kernel(name, quantity):
    claim, scope = Claim("mine", quantity, "lip*kappa/lam_min"), read_scope(**HELD[name])
    family = families(scope)[-1]
    genes = fresh(family, np.random.default_rng(1), 30)
    with np.errstate(all="ignore"):
        scores = ratios(claim, family, genes)
    assert np.isfinite(scores).sum() >= 20
    for i in np.argsort(-scores)[[0, 5, 10]]:
        first, second = family.problems(genes[[i]])
        assert (first.loss, first.kernel, second.kernel) == (read_loss(HELD[name]["loss"]), *[scope.kernel.kernel] * 2)
        check = verify.compare(first, second, claims=[claim], digits=15).checks["mine"]
        assert scores[i] == pytest.approx(float(check.ratio.lower), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    ("held", "cause"),
    [
        ({"kernel": "linear"}, "only on a `box`"),
        ({"kernel": "laplacian"}, "'width' is missing"),
        ({"box": [0, 1]}, "needs one kernel"),
        ({"loss": "hubr"}, "did you mean 'huber'"),
        ({"loss": "squared", "pairwise": True}, "not Lipschitz"),
    ],
)
def test_what_cannot_be_searched_is_refused(held, cause):
    with pytest.raises(InputError, match=cause):
        verify.refute(BY_TV, **held)


@slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_the_paragraph_of_a_witness_compiles(tmp_path):
    claim, held, _ = SHARP["own-on-a-box"]
    paragraph = paragraphs([verify.refute(claim, seconds=200, **held)])
    assert "2.4999" in paragraph
    start = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + paragraph + r"\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout
