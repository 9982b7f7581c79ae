"""Running a suite."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from verify.experiments.catalogue import check_claim_names
from verify.experiments.comparison import check_comparable, settle
from verify.experiments.record import Record, failure, findings, heading
from verify.experiments.results import results_document
from verify.experiments.suite import Experiment, Suite
from verify.model.claim import Claim
from verify.solve.workshop import Workshop
from verify.trusted.errors import located, quoted

BUILT_IN = Path(__file__).with_name("built_in.toml")


def check_suite(suite: Suite) -> None:
    """Every refusal comes before any work."""
    for experiment in suite.experiments:
        with located(f"experiment {quoted(experiment.name)}"):
            check_comparable(experiment.first, experiment.second, suite.digits, experiment.p)
    check_claim_names(suite.claims)


def run_suite(suite: Suite, advance: Callable[[], None] = lambda: None) -> dict[str, Any]:
    records = []
    for experiment in suite.experiments:
        records.append({**heading(experiment), **_run(experiment, suite.claims, suite.digits, Workshop())})
        advance()
    return results_document(suite.title, suite.digits, suite.claims, records)


def _run(experiment: Experiment, claims: Sequence[Claim], digits: int, workshop: Workshop) -> Record:
    try:
        return findings(*settle(experiment.first, experiment.second, claims, digits, experiment.p, workshop))
    except Exception as error:
        return failure(experiment, claims, f"{type(error).__name__}: {error}")
