"""The search on problems with a free intercept, and on rows that moved."""

import numpy as np
import pytest

import verify
from verify import Claim, InputError
from verify.refutation.family import families
from verify.refutation.scope import read_scope
from verify.refutation.scores import ratios
from verify.refutation.starts import fresh
from verify.theory.catalogue import theorems

QUANTITIES = {each.id: each.quantity for each in theorems() if each.id.startswith(("intercept", "transport"))}


def theorem(name, factor=1, when=None):
    return Claim("mine", QUANTITIES[name], factor * verify.bounds(name)[name], when)


@pytest.mark.slow
@pytest.mark.parametrize("name", QUANTITIES)
def test_the_theorem_stands_and_a_fifth_less_does_not(name):
    found = verify.refute(theorem(name), seconds=0.42)
    assert (found.refuted, found.example.least_ratio > 0) == (False, True)
    assert verify.refute(theorem(name, 0.8), seconds=100).refuted


@pytest.mark.slow
def test_the_terms_for_moved_rows_are_attacked_by_moving_rows():
    found = verify.refute(
        theorem("transport-smooth", 0.9, "unpaired == 0 and lam1 == lam2 and delta == 0"), seconds=300
    )
    assert (found.refuted, found.example.first.measure.weights) == (True, found.example.second.measure.weights)


@pytest.mark.slow
def test_a_bound_that_holds_without_an_intercept_fails_with_one():
    claim = Claim("mine", "rkhs", "lip*kappa*tv/(2*lam1)", "lam1 == lam2 and delta == 0")
    assert verify.refute(claim, seconds=300, intercept=True).example.first.intercept
    assert not verify.refute(claim, seconds=0.3).refuted


@pytest.mark.slow
@pytest.mark.parametrize(
    ("quantity", "bound"), [("spread", "diameter**2/lam1"), ("sup", "1 + intercept_shift"), ("lp", "kappa + tv")]
)
def test_float_ratios_agree_with_certified_ones(quantity, bound):
    claim, scope = Claim("mine", quantity, bound), read_scope(loss="huber:alpha=1000", kernel="table", intercept=True)
    family = families(scope, moving=True)[-1]
    genes = fresh(family, np.random.default_rng(1), 60)[40:]
    genes["lam"], genes["scale"], genes["mass_step"], genes["y"] = 1, 1, 0.01, [1, -2, 3, 0.5, 4]
    genes["kernel_step"] = 0.3
    with np.errstate(all="ignore"):
        scores = ratios(claim, family, genes)
    check = verify.compare(*family.problems(genes[[scores.argmax()]]), claims=[claim], digits=15).checks["mine"]
    assert scores.max() == pytest.approx(float(check.ratio.lower), rel=1e-2)


def test_pairs_take_no_intercept():
    with pytest.raises(InputError, match="takes no intercept"):
        verify.refute(Claim("mine", "spread", "1"), pairwise=True)
