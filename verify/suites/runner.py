"""From a suite to its results.json: the same bytes however the work is split, stopped or taken up again."""

from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version

from verify.auditing.result import audited
from verify.check.evidence import Archive
from verify.check.faults import digest
from verify.check.migration import REVISION
from verify.check.results import description_of, summary_of
from verify.schema import FORMAT
from verify.suites.experiment import Experiment, Suite
from verify.suites.tasks import Task
from verify.theory import in_coq
from verify.theory.inequalities import describe, describe_published, inequalities_with
from verify.trusted.logic.axioms import AXIOMS
from verify.trusted.verdicts.judge import bounds_on_sup
from verify.trusted.verdicts.record import Record
from verify.work.workers import Workers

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


def run_suite(suite: Suite, workers: Workers | None = None, advance: Callable[[], None] = lambda: None) -> Record:
    workers = workers or Workers()
    # Experiments on the same Gram matrices follow each other, whichever way round the sweeps were written.
    groups: dict[object, list[Experiment]] = {}
    for experiment in suite.experiments:
        first, second = experiment.first, experiment.second
        groups.setdefault((first.measure.x, first.kernel, second.measure.x, second.kernel), []).append(experiment)
        inequalities_with((), experiment.pair)  # Derived once, for all the workers that are forked from here.
    tasks = [Task(experiment, suite.claims, suite.digits) for group in groups.values() for experiment in group]
    found = dict(zip((task.experiment.name for task in tasks), workers.run(tasks, lambda _: advance()), strict=True))
    audits = {each.name: audited(each.audit, workers) for each in suite.experiments if each.audit}
    return _document(suite, found, audits)


def _record(experiment: Experiment, findings: Record, archive: Archive) -> Record:
    description = description_of(experiment.pair)
    problems = zip(experiment.sources, description["problems"], strict=True)
    record = {
        "name": experiment.name,
        "series": experiment.series and asdict(experiment.series),
        **description,
        "problems": [{"data": source, **problem} for source, problem in problems],
        "changes": experiment.changes,
        "notes": list(experiment.notes),
        **findings,
    }
    if "error" not in record:
        del record["fingerprint"]
        record["evidence"] = archive.filed(record["evidence"], experiment.pair)
    return record


def _document(suite: Suite, found: dict[str, Record], audits: dict[str, Record]) -> Record:
    """`found` and `audits` go by the names of the experiments."""
    archive = Archive()
    records = [_record(experiment, found[experiment.name], archive) for experiment in suite.experiments]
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
