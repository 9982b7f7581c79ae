"""The first page: what was checked, how it came out, what failed and what is trusted."""

from collections import Counter
from collections.abc import Iterator

from verify.notation.words import counted
from verify.report.blocks import Block, Bullets, Line, Paragraph, Row, Styled, Table, joined, prose
from verify.report.names import clipped
from verify.report.numbers import apart, count, exact
from verify.report.survey import Survey, cut_note
from verify.schema import VERDICTS, Check, Experiment, Kind, Verdict

MOST_FAILURES = 100
_ON_FIRST_PAGE = 5
_WITNESS_COORDINATES = 12
_KINDS: dict[Kind, str] = {"theorem": "derived theorem", "quoted": "quoted bound", "claim": "claim"}


def outcome(survey: Survey) -> list[Block]:
    experiments, totals = survey.results.experiments, sum(survey.counts.values(), Counter())
    kinds = Counter(inequality.kind for inequality in survey.stated.values())
    against = ", ".join(counted(kinds[kind], noun) for kind, noun in _KINDS.items() if kind in kinds)
    checked = prose(
        "Each experiment solves two kernel problems and measures how far the minimizer moved between them. "
        "This report covers {}, with {} certified digits asked for, and checks {}. The verdicts: {}.",
        [count(len(experiments), "experiments"), " experiment" + "s" * (len(experiments) != 1)],
        count(survey.results.digits, "digits"),
        against or "no inequality",
        joined(([count(totals[verdict], verdict), f" {verdict.replace('-', ' ')}"] for verdict in VERDICTS), ", "),
    )
    qualified = sum(bool(experiment.caveats) for experiment in experiments)
    caveat = (
        f" The kernel of {counted(qualified, 'experiment')} has a shifted diagonal, or is only assumed to be "
        "positive semidefinite; its setting says which."
    )
    return [Paragraph(_headline(experiments, totals)), Paragraph([checked, caveat] if qualified else checked)]


def _headline(experiments: list[Experiment], totals: Counter[Verdict]) -> Styled:
    failed = sum(experiment.error is not None for experiment in experiments)
    short = sum(not experiment.reached and experiment.error is None for experiment in experiments)
    troubles = {
        f"{counted(totals['violated'], 'check')} violated": totals["violated"],
        f"{counted(totals['undecided'], 'check')} undecided": totals["undecided"],
        f"{counted(failed, 'experiment')} failed": failed,
        f"{counted(short, 'experiment')} short of digits": short,
    }
    if any(troubles.values()):
        text = "; ".join(text for text, number in troubles.items() if number)
        return Styled(f"{text}.", "violated" if totals["violated"] else "undecided")
    if not totals["confirmed"] + totals["tight"]:
        return Styled("No inequality applies to any experiment.", "undecided")
    return Styled("Every inequality holds in every experiment to which it applies.", "strong")


def failures(survey: Survey) -> tuple[list[Block], list[Block]]:
    """A few for the first page, which must also say what is trusted, and the others."""
    experiments = survey.results.experiments
    violated = [(e, check) for e in experiments for check in e.checks if check.verdict == "violated"]
    lines: list[Line] = [_violation(survey, *pair) for pair in violated[:MOST_FAILURES]]
    others = [line for experiment in experiments for line in _shortfalls(experiment)]
    lines += others[: MOST_FAILURES - len(lines)]
    first, rest = lines[:_ON_FIRST_PAGE], lines[_ON_FIRST_PAGE:]
    onward = "The list goes on under More failures." if rest else ""
    note = cut_note(len(lines), len(violated) + len(others), "entries").strip()
    return [Bullets(first), Paragraph(onward)], [Bullets(rest), Paragraph(note)]


def _violation(survey: Survey, experiment: Experiment, check: Check) -> Line:
    assert check.lhs is not None
    assert check.rhs is not None
    sides = apart(check.lhs.lower, check.rhs.upper)
    text = "{} on {}. The left side, {}, is at least {} and the right side at most {}."
    names = clipped(check.inequality), clipped(experiment.name), survey.stated[check.inequality].quantity
    line: list[Line] = [Styled("Violated:", "violated"), " ", prose(text, *names, *sides)]
    if check.witness:
        end = ", …); results.json has all of it." if check.witness[_WITNESS_COORDINATES:] else ")."
        line += [" The witness is x = (", joined(map(exact, check.witness[:_WITNESS_COORDINATES]), ", "), end]
    return line


def _shortfalls(experiment: Experiment) -> Iterator[Line]:
    name = clipped(experiment.name)
    if experiment.error is not None:
        error = clipped(experiment.error, 600)
        yield Styled("Failed:", "undecided"), f" {name}, so its checks are undecided: {error}"
        return
    for check in experiment.checks:
        if check.verdict == "undecided":
            reason = clipped(check.reason or "the two enclosures overlap", 600)
            yield Styled("Undecided:", "undecided"), f" {clipped(check.inequality)} on {name}: {reason}."
    if not experiment.reached:
        radii = joined(map(exact, experiment.radii or ()), " and ") or "unknown"
        yield Styled("Short of digits:", "undecided"), prose(" {}. The certified radii are {}.", name, radii)


def verdicts(survey: Survey) -> Table:
    rows = [
        Row([clipped(i.id), *(count(survey.counts[i.id][v], f"{survey.keys[i.id]}/{v}") for v in VERDICTS)])
        for i in survey.inequalities
    ]
    caption = (
        "Verdicts by inequality. Confirmed: the left side's enclosure lies at or below the right side's. "
        "Violated: it lies above. Tight: the two sides agree to the digits asked for, so the bound is reached. "
        "Undecided: none of these could be shown. Not applicable (n/a): a hypothesis fails."
    )
    return Table("verdicts", caption + survey.cut_inequalities, ["Inequality", *VERDICTS[:-1], "n/a"], rows)


def trust(survey: Survey) -> list[Block]:
    opening = "A verdict is about one experiment; it proves nothing about others. It rests on:"
    return [Paragraph(opening), Bullets([clipped(text, 600) for text in survey.results.trusted[:20]])]
