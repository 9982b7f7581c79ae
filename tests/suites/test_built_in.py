import json
from collections import Counter
from pathlib import Path

import pytest

from verify.model.kernel import kernel_types
from verify.model.loss import loss_families
from verify.suites import BUILT_IN, read_suite
from verify.suites.runner import run_suite
from verify.theory.catalogue import theorems


@pytest.fixture(scope="module")
def results():
    return run_suite(read_suite(BUILT_IN))


@pytest.mark.slow
def test_the_built_in_suite_respects_every_bound_and_covers_everything(results):
    records = results["experiments"]
    verdicts = Counter(check["verdict"] for record in records for check in record["checks"])
    assert set(verdicts) == {"confirmed", "tight", "not-applicable"}
    assert len(records) >= 30
    assert all(record["reached"] for record in records)
    applied = {c["inequality"] for record in records for c in record["checks"] if c["verdict"] != "not-applicable"}
    assert applied >= {theorem.id for theorem in theorems()}
    assert {record["loss"].split(":")[0] for record in records} == {*loss_families(), "pieces"}
    problems = [problem for record in records for problem in record["problems"]]
    assert {problem["kernel"].split(":")[0] for problem in problems} == set(kernel_types())
    assert {569, 442, 178} <= {problem["rows"] for problem in problems}
    assert {"1", "0.0001"} <= {problem["lambda"] for problem in problems}
    assert any(str(problem["noise"]).startswith("cauchy") for problem in problems)
    assert {("P",), ("lambda",), ("K",), ("P", "lambda", "K")} <= {tuple(record["changes"]) for record in records}


@pytest.mark.slow
def test_the_committed_report_is_of_this_suite(results):
    """Its digits may differ between machines. `verify run --out reports` renews it."""

    def verdicts(document):
        return {record["name"]: [check["verdict"] for check in record["checks"]] for record in document["experiments"]}

    committed = json.loads((Path(__file__).parents[2] / "reports/results.json").read_bytes())
    assert verdicts(committed) == verdicts(results)
    assert committed["inequalities"] == results["inequalities"]
