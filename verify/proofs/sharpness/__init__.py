"""For each term of each bound: reached, reached in a limit, or the best ratio found so far."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

from verify.model.problem import Problem
from verify.proofs.sharpness.cases import CASES
from verify.proofs.sharpness.findings import DIGITS, Study, compared, study
from verify.suites import Experiment, read_suite, write_suite
from verify.theory.derivation import Theorem
from verify.theory.settings import LOCALIZED, ONE_ROW
from verify.theory.shape import by_change
from verify.trusted.numbers.exact import round_down
from verify.trusted.verdicts.verdict import Verdict

TERMS = ("P", "lambda", "K", "sup")
REACHED, IN_THE_LIMIT, BEST_FOUND = "reached", "reached in the limit", "best ratio found so far"


@dataclass(frozen=True)
class Sharpness:
    """`experiments` name the evidence in `replay_suite`. `ratio` is a certified lower bound, for BEST_FOUND alone."""

    status: str
    experiments: tuple[str, ...]
    ratio: str | None = None
    p: int | None = None  # the only p for which it is shown, in a bound that has one


@cache
def studies() -> tuple[Study, ...]:
    return tuple(map(study, CASES))


@cache
def experiments() -> tuple[Experiment, ...]:
    """The cases, the pointwise ones again with a free intercept, and those that have no closed form."""
    samples = [each.experiment for each in studies()]
    mirrored = [with_intercept(each) for each in samples if each.first.risk.inputs == 1 and "P" not in each.changes]
    return *samples, *mirrored, *read_suite(Path(__file__).with_name("closest.toml")).experiments


def with_intercept(experiment: Experiment) -> Experiment:
    """Each row gains a mirror image, with its features and target negated. Then b = 0 is best, and D = 2κ."""

    def mirrored(problem: Problem) -> Problem:
        rows, gram = problem.measure, np.array(problem.kernel.spec()["matrix"], dtype=object)
        kernel = {"name": "table", "matrix": np.kron([[1, -1], [-1, 1]], np.vectorize(Fraction)(gram)).tolist()}
        x, y = [*rows.x, *([i + len(gram)] for (i,) in rows.x)], [*rows.y, *(-y for y in rows.y)]
        return Problem(
            x, y, weights=rows.weights * 2, loss=problem.loss, kernel=kernel, lam=problem.lam, intercept=True
        )

    return Experiment(f"intercept-{experiment.name}", mirrored(experiment.first), mirrored(experiment.second))


def sharpness(theorem: Theorem) -> dict[str, Sharpness]:
    """By the name of each term that the bound has. The cases are of two SVMs, with any changes."""
    if theorem.setting in (ONE_ROW, LOCALIZED):
        return {}
    return {term: _of_term(theorem, term) for term in TERMS if term in by_change(theorem.bound)}


@cache
def _of_term(theorem: Theorem, term: str) -> Sharpness:
    shown = [
        (each.case, finding)
        for each in studies()
        for finding in each.findings
        if finding.theorem.id == theorem.id and term in finding.terms
    ]
    if not shown:
        return _best_found(theorem, term)
    status = REACHED if all(finding.reached for _, finding in shown) else IN_THE_LIMIT
    # With a single input, p makes no difference.
    p = next((case.p for case, _ in shown if theorem.quantity == "lp" and case.grams[0].rows > 1), None)
    return Sharpness(status, tuple(case.name for case, _ in shown), p=p)


def _best_found(theorem: Theorem, term: str) -> Sharpness:
    """Among the experiments in which nothing else changes."""
    checks = {each.name: compared(each).checks.get(theorem.id) for each in experiments() if each.changes == [term]}
    ratios = {name: check.ratio.lower for name, check in checks.items() if check and check.ratio}
    # The margin keeps the digits the same on every machine, should the ratio be a short decimal.
    shown = {name: round_down(ratio - Fraction(1, 10**20), 3) for name, ratio in ratios.items()}
    tight = tuple(name for name, check in checks.items() if check and check.verdict is Verdict.TIGHT)
    best = max(shown, key=lambda name: Fraction(shown[name]))
    return Sharpness(REACHED, tight[:1]) if tight else Sharpness(BEST_FOUND, (best,), shown[best])


def replay_suite() -> str:
    return write_suite("How sharp the bounds are", DIGITS, experiments())
