"""The results, counted and indexed once for all the parts of the report."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from verify.model.keys import unknown
from verify.report.blocks import Line
from verify.report.names import slugs
from verify.schema import Check, Experiment, Inequality, Results

# TeX's time and a reader's patience set these. Whatever is cut is named in the report and stays in results.json.
MOST_EXPERIMENTS = 150
MOST_CHECKS = 3_000
MOST_INEQUALITIES = 100


def trouble(experiment: Experiment) -> int:
    """0 for the worst, 3 for none."""
    verdicts = {check.verdict for check in experiment.checks}
    return ("violated" in verdicts, "undecided" in verdicts, not experiment.reached, True).index(True)


def cut_note(shown: int, total: int, nouns: str) -> list[Line]:
    if shown == total:
        return []
    return [f"Only {shown:,} of the {total:,} {nouns} are shown here, failures first; results.json holds them all."]


@dataclass(frozen=True)
class Listed:
    """An experiment that the tables show, and the start of its keys in macros.tex."""

    experiment: Experiment
    key: str


@dataclass(frozen=True)
class Choice:
    """Names, or patterns with * and ?, of what tables and figures show. The outcome always counts everything."""

    experiments: Sequence[str] = ()
    inequalities: Sequence[str] = ()


EVERYTHING = Choice()


def _matching(patterns: Sequence[str], names: Collection[str], noun: str) -> set[str]:
    found: set[str] = set()
    for pattern in patterns:
        matches = {pattern} if pattern in names else {name for name in names if fnmatchcase(name, pattern)}
        if not matches:
            raise unknown(noun, pattern, names)
        found |= matches
    return found or set(names)


def _names(experiment: Experiment) -> list[str]:
    return [experiment.name, *([experiment.series.name] if experiment.series else [])]


class Survey:
    def __init__(self, results: Results, choice: Choice = EVERYTHING) -> None:
        self.results = results
        names = dict.fromkeys(name for experiment in results.experiments for name in _names(experiment))
        wanted = _matching(choice.experiments, names, "experiment")
        self.chosen = [experiment for experiment in results.experiments if wanted.intersection(_names(experiment))]
        self.stated = {inequality.id: inequality for inequality in results.inequalities}
        self.keys = dict(zip(self.stated, slugs(self.stated), strict=True))
        self.checks: dict[str, list[Check]] = {name: [] for name in self.stated}
        for experiment in results.experiments:
            for check in experiment.checks:
                self.checks[check.inequality].append(check)
        self.counts = {name: Counter(check.verdict for check in checks) for name, checks in self.checks.items()}
        self.totals = sum(self.counts.values(), Counter())
        wanted = _matching(choice.inequalities, self.stated, "inequality")
        inequalities = (inequality for inequality in self.stated.values() if inequality.id in wanted)
        self.inequalities = sorted(inequalities, key=self._failures_first)[:MOST_INEQUALITIES]
        self.listed = self._listed()

    def _failures_first(self, inequality: Inequality) -> tuple[bool, bool]:
        counts = self.counts[inequality.id]
        return not counts["violated"], not counts["undecided"]

    def _listed(self) -> list[Listed]:
        experiments = self.results.experiments
        every = map(Listed, experiments, slugs(experiment.name for experiment in experiments))
        most = min(MOST_EXPERIMENTS, MOST_CHECKS // max(1, len(self.inequalities)))
        chosen = set(map(id, self.chosen))
        shown = (listed for listed in every if id(listed.experiment) in chosen)
        return sorted(shown, key=lambda listed: trouble(listed.experiment))[:most]

    def cut_experiments(self) -> list[Line]:
        return cut_note(len(self.listed), len(self.results.experiments), "experiments")

    def cut_inequalities(self) -> list[Line]:
        return cut_note(len(self.inequalities), len(self.stated), "inequalities")
