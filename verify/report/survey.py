"""The results, counted and indexed once for all the parts of the report."""

from collections import Counter
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from verify.model.keys import unknown
from verify.report.names import slugs
from verify.schema import Check, Experiment, Results

# TeX's time and a reader's patience set these. Whatever is cut is named in the report and stays in results.json.
MOST_EXPERIMENTS = 150
MOST_CHECKS = 3_000
MOST_INEQUALITIES = 100


def trouble(experiment: Experiment) -> int:
    """0 for the worst, 3 for none."""
    verdicts = {check.verdict for check in experiment.checks}
    return ("violated" in verdicts, "undecided" in verdicts, not experiment.reached, True).index(True)


def cut_note(shown: int, total: int, nouns: str) -> str:
    note = f" Only {shown:,} of the {total:,} {nouns} are shown here, failures first; results.json holds them all."
    return note if shown < total else ""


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
    """Names, or patterns with * and ?, choose what tables and figures show. The outcome always counts everything."""

    def __init__(self, results: Results, experiments: Sequence[str] = (), inequalities: Sequence[str] = ()) -> None:
        self.results = results
        self.stated = {inequality.id: inequality for inequality in results.inequalities}
        self.checks: dict[str, list[Check]] = {name: [] for name in self.stated}
        for experiment in results.experiments:
            for check in experiment.checks:
                self.checks[check.inequality].append(check)
        self.counts = {name: Counter(check.verdict for check in checks) for name, checks in self.checks.items()}

        # Each inequality and each experiment has a key, with which its entries in macros.tex start.
        self.keys = dict(zip(self.stated, slugs(self.stated), strict=True))
        wanted = _matching(inequalities, self.stated, "inequality")
        shown = sorted((name for name in self.stated if name in wanted), key=self._failures_first)
        self.inequalities = [self.stated[name] for name in shown[:MOST_INEQUALITIES]]
        self.cut_inequalities = cut_note(len(self.inequalities), len(self.stated), "inequalities")

        every = dict(zip(slugs(each.name for each in results.experiments), results.experiments, strict=True))
        wanted = _matching(experiments, {name: None for each in every.values() for name in _names(each)}, "experiment")
        self.chosen = {key: each for key, each in every.items() if wanted.intersection(_names(each))}
        most = min(MOST_EXPERIMENTS, MOST_CHECKS // max(1, len(self.inequalities)))
        self.listed = dict(sorted(self.chosen.items(), key=lambda item: trouble(item[1]))[:most])
        self.cut_experiments = cut_note(len(self.listed), len(every), "experiments")

    def _failures_first(self, name: str) -> tuple[bool, bool]:
        return not self.counts[name]["violated"], not self.counts[name]["undecided"]
