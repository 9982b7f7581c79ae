"""The whole of results.json, from the records of its experiments."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from verify.check.evidence import Archive
from verify.check.faults import digest
from verify.check.migration import REVISION
from verify.check.results import summary_of
from verify.schema import FORMAT
from verify.suites.experiment import Suite
from verify.suites.record import heading
from verify.theory import in_coq
from verify.theory.inequalities import describe, describe_published, inequalities_with
from verify.trusted.logic.axioms import AXIOMS
from verify.trusted.verdicts.judge import bounds_on_sup
from verify.trusted.verdicts.record import Record

TRUSTED = (
    f"Coq, which proves {in_coq.SCOPE}",
    "Beyond that, the textbook facts named with each theorem, and the steps that turn them into scalar premises.",
    "z3, whose answer unsat makes each algebraic step a fact.",
    "Arb's ball arithmetic (python-flint), Python's integers and fractions, and IEEE arithmetic in NumPy and BLAS, "
    "within proved error bounds.",
    "The package verify.trusted, which alone makes certificates, enclosures of both sides and verdicts.",
    "The statement of each loss and kernel in verify.model, with the closed forms for κ, δ and η.",
    "The reading of the data. results.json holds the problems as they were read, and verify check decides every "
    "verdict again from it. All that SymPy, the solvers and the searches propose is checked.",
)


def results_document(
    suite: Suite, findings: Sequence[Record], audits: dict[str, Record] | None = None
) -> dict[str, Any]:
    archive, records = Archive(), []
    for experiment, found in zip(suite.experiments, findings, strict=True):
        records.append({**heading(experiment), **found})
        if "error" not in found:
            del records[-1]["fingerprint"]
            records[-1]["evidence"] = archive.filed(found["evidence"], experiment.pair)
    checked = {check["inequality"] for record in records for check in record["checks"]}
    localized = (each.pair for each in suite.experiments if each.regions)
    on_sup = {each.id for pair in localized for each in bounds_on_sup(inequalities_with((), pair))}
    document = {
        "format": FORMAT,
        "revision": REVISION,
        "title": suite.title,
        "digits": suite.digits,
        "version": version("total-stability"),
        "summary": summary_of(records),
        **({"within_regions": describe((), on_sup)} if on_sup else {}),
        "inequalities": describe(suite.claims, checked),
        "axioms": [{"name": axiom.name, "text": axiom.text} for axiom in sorted(AXIOMS, key=lambda each: each.name)],
        "trusted": list(TRUSTED),
        "published": describe_published(),
        "experiments": records,
        **({"audits": audits} if audits else {}),
        **archive.tables,
    }
    return {**document, "sha256": digest(document)}
