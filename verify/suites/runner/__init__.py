"""Running a suite. The results are the same bytes however the work is split, stopped or taken up again."""

from collections.abc import Callable
from typing import Any

from verify.auditing.result import audited
from verify.suites import Suite
from verify.suites.results import results_document
from verify.suites.runner.tasks import Task, sharing_order
from verify.theory.inequalities import inequalities_with
from verify.work.workers import Workers


def run_suite(
    suite: Suite, workers: Workers | None = None, advance: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    workers = workers or Workers()
    for experiment in suite.experiments:
        inequalities_with((), experiment.pair)  # Derived once, for all the workers that are forked from here.
    tasks = [Task(experiment, suite.claims, suite.digits) for experiment in suite.experiments]
    order = sharing_order(suite.experiments)
    found = dict(zip(order, workers.run([tasks[place] for place in order], lambda _: advance()), strict=True))
    audits = {each.name: audited(each.audit, workers) for each in suite.experiments if each.audit}
    return results_document(suite, [found[place] for place in range(len(tasks))], audits)
