import numpy as np
import pytest

from tests.auditing.brute_force import KINDS, case, check_against_brute_force
from tests.tiers import slow_except

GROUPS = 8


def audited(seed, budget):
    """How many points were undecided although brute force leaves them clearly on one side."""
    problem = case(seed)
    audit = problem.audit(budget=budget)
    margins, fitted = check_against_brute_force(problem, audit, seed)
    clear = (abs(margins) > 0.05) & (abs(fitted) > 0.05)
    return audit.status, int((clear & (np.array(audit.status) == "undecided")).sum())


@pytest.mark.parametrize("seed", slow_except([0, 13, 3, 5, 33], 0))
def test_a_few_small_audits_agree_with_every_refit(seed):
    assert audited(seed, 3000)[1] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", range(len(KINDS)), ids=["+".join(f"{k}{v}" for k, v in kind.items()) for kind in KINDS]
)
def test_each_kind_of_neighbourhood_agrees_with_every_refit(kind):
    """A cell of widths is dear even on nine rows, so those audits are cut short. Their ranges must still hold."""
    budget = 400 if "width" in KINDS[kind] else 1500
    statuses, missed = zip(*(audited(kind + len(KINDS) * k, budget) for k in (2, *range(14, 13 + GROUPS))), strict=True)
    assert {"stable", "fragile"} <= {status for each in statuses for status in each}
    assert sum(missed) <= (3 * GROUPS if "width" in KINDS[kind] else GROUPS // 4)


@pytest.mark.parametrize("seed", slow_except([2, 4, 7, 14, 26], 4))
def test_with_no_budget_to_refit_the_range_still_holds_everything(seed):
    problem = case(seed)
    audit = problem.audit(budget=0)
    check_against_brute_force(problem, audit)
    assert audit.document["refits"]["spent"] == 0
