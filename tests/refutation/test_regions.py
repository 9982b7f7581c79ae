import numpy as np
import pytest

from verify import Claim, InputError, bounds, refute
from verify.refutation.example import certified, replay_suite
from verify.refutation.family import localized_families
from verify.refutation.scope import Scope
from verify.refutation.scores import ratios
from verify.refutation.starts import fresh
from verify.report.counterexample import paragraphs
from verify.suites import parse_suite
from verify.suites.runner import run_suite

QUANTITIES = {"localized-sup": "sup", "localized-lp": "lp", "localized-moved": "lp"}


def claim_of(name, factor=1):
    same = "max_over_regions(mass1 - mass) == 0" if name == "localized-lp" else None
    return Claim("mine", QUANTITIES[name], factor * bounds()[name], same)


@pytest.mark.slow
@pytest.mark.parametrize("name", QUANTITIES)
def test_a_bound_one_percent_smaller_is_refuted_and_replayed(name):
    found = refute(claim_of(name, 0.99), seconds=300)
    assert found.refuted
    (record,) = run_suite(parse_suite(replay_suite([found.example]), None, "replay"))["experiments"]
    assert (record["checks"][-1]["verdict"], len(record["regions"][0]) > 1) == ("violated", True)
    assert "have the regions" in paragraphs([found])


@pytest.mark.slow
@pytest.mark.parametrize("name", QUANTITIES)
def test_the_bound_itself_is_tried_and_not_refuted(name):
    found = refute(claim_of(name), seconds=3)
    assert (found.refuted, found.example.regions is not None) == (False, True)


@pytest.mark.slow
def test_the_float_scores_are_the_certified_ratios_in_every_layout():
    claim = Claim("mine", "lp", "norm_over_regions(mass_p*sup_bound) + sum_over_regions(mass2*delta_p + mass1*lp)")
    chosen = [each for each in localized_families(Scope(), ()) if len(each.changes) == 3][:8]
    assert len({family.layout for family in chosen}) == 8
    for family in chosen:
        with np.errstate(all="ignore"):
            genes = fresh(family, np.random.default_rng(1), 30)
            scores = ratios(claim, family, genes)
        example = certified(claim, family, genes[[scores.argmax()]])
        assert float(example.least_ratio) == pytest.approx(scores.max(), rel=1e-4)


def test_regions_are_not_searched_on_pairs():
    with pytest.raises(InputError, match="regions are searched only"):
        refute(claim_of("localized-sup"), pairwise=True)
