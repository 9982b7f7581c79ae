"""The tables that go through the experiments one by one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from verify.notation.words import counted
from verify.report.blocks import Line, Math, Notated, Number, Row, Styled, Table, joined, prose
from verify.report.names import clipped
from verify.report.numbers import exact, outward, up
from verify.report.survey import Survey
from verify.schema import VERDICTS, Check, Ends, Experiment, Region

MISSING = "–"
_ASIDE_LENGTH = 1_500
_SYMBOLS: dict[str, Line] = {
    "lip": Math("|L|_1", "|L|₁"),
    "smooth": Math("|L'|_1", "|L′|₁"),
    "kappa": Notated("κ"),
    "tv": Notated("tv"),
    "delta": Notated("δ"),
    "eta": Notated("η"),
}
_OF_A_LINK: dict[str, Line] = {
    "mass": "mass",
    **{name: _SYMBOLS[name] for name in ("kappa", "tv", "delta")},
    "sup": "sup",
    "sup_bound": Math("B", "B"),
}
_MOST_LINKS = 16
_PARTS = {"P": "P", "lambda": "λ", "K": "K"}


def tables(survey: Survey) -> list[Table]:
    return [table(survey) for table in (_movement, _symbols, _links, _checks)]


def _upper_ends(known: Mapping[str, Ends], names: Iterable[str], key: str) -> list[Line]:
    return [up(known[name].upper, key + name.replace("_", "-")) if name in known else MISSING for name in names]


def _movement(survey: Survey) -> Table:
    rows = []
    for key, experiment in survey.listed.items():
        best, moved = experiment.best, experiment.quantities.get("sup")
        if best is not None and moved is not None:
            name = clipped(experiment.name) + " †" * best.vacuous
            bounds = up(best.rhs.upper, f"{key}/best"), *_upper_ends(best.parts, _PARTS, f"{key}/best-")
            rows.append(Row([name, *outward(moved, f"{key}/sup"), *bounds]))
    caption = (
        r"How far the minimizer moved, as an enclosure of $\|f_1-f_2\|_\infty$ over all inputs, and how far it "
        r"could have: the least of the theorems' bounds, with its parts for the changes of $P$, $\lambda$ and $K$, "
        "each rounded up."
    )
    if any(experiment.best and experiment.best.vacuous for experiment in survey.listed.values()):
        caption += " † marks a vacuous bound, larger than $\\|f_1\\|_\\infty+\\|f_2\\|_\\infty$."
    header = ["Experiment", "moved ≥", "moved ≤", "bound", *(Notated(f"for {part}") for part in _PARTS.values())]
    return Table("movement", prose(caption + survey.cut_experiments), header, rows)


def _symbols(survey: Survey) -> Table:
    rows = []
    for key, experiment in survey.listed.items():
        if experiment.symbols and not experiment.regions:
            radius = up(max(map(Decimal, experiment.radii)), f"{key}/radius") if experiment.radii else MISSING
            rows.append(Row([clipped(experiment.name), *_upper_ends(experiment.symbols, _SYMBOLS, f"{key}/"), radius]))
    caption = (
        "The constants and distances of each experiment, rounded up. Each computed function lies within the radius "
        "of its true minimizer, in the norm of its kernel. A dash marks a symbol that has no value there."
    )
    return Table("symbols", prose(caption + survey.cut_experiments), ["Experiment", *_SYMBOLS.values(), "radius"], rows)


def _links(survey: Survey) -> Table:
    rows = []
    for key, experiment in survey.listed.items():
        links = experiment.links
        rows += [Row([clipped(experiment.name)], "heading")] * bool(links)
        for (first, second), known in ((link.regions, link.symbols) for link in links[:_MOST_LINKS]):
            cells = _upper_ends(known, _OF_A_LINK, f"{key}/regions-{first}-{second}/")
            rows.append(Row([f"{first} → {second}", *cells]))
        rows += [Row([f"and {len(links) - _MOST_LINKS:,} more, in results.json"], "aside")] * (len(links) > _MOST_LINKS)
    caption = (
        "Localized SVMs: each region of the first predictor with its counterpart in the second, counted from 0. The "
        "mass is that of their intersection under $P_1$. Their two SVMs are at most sup apart on all inputs, and "
        "$B$ is the least of the theorems' bounds on that. All are rounded up."
    )
    return Table("regions", prose(caption + survey.cut_experiments), ["Regions", *_OF_A_LINK.values()], rows)


def _checks(survey: Survey) -> Table:
    caption = (
        "Every check. The left side lies between the two numbers given. The right side, and the ratio of "
        "left to right, are rounded up. Verdicts were reached on the full enclosures in results.json, not on these "
        "digits."
    )
    rows = [row for key, experiment in survey.listed.items() for row in _rows(survey, experiment, key)]
    header = ["Inequality", "left ≥", "left ≤", "right", "ratio", "verdict"]
    return Table("checks", caption + survey.cut_experiments, header, rows)


def _rows(survey: Survey, experiment: Experiment, key: str) -> Iterator[Row]:
    shown = {inequality.id for inequality in survey.inequalities}
    yield Row([clipped(experiment.name)], "heading")
    yield Row([_setting(experiment, key)], "aside")
    reasons: dict[str, list[str]] = {}
    for check in sorted(experiment.checks, key=lambda check: min(2, VERDICTS.index(check.verdict))):
        if check.inequality in shown and check.verdict == "not-applicable":
            reasons.setdefault(check.reason or "a hypothesis fails", []).append(check.inequality)
        elif check.inequality in shown:
            cells = _sides(check, f"{key}/{survey.keys[check.inequality]}")
            yield Row([clipped(check.inequality), *cells, Styled(check.verdict, check.verdict)])
    asides = {
        "Failed": [] if experiment.error is None else [experiment.error],
        "Not applicable": [f"{', '.join(names)} ({reason})." for reason, names in reasons.items()],
        "Kernel": experiment.caveats,
        "Remarks": experiment.remarks,
        "Notes": experiment.notes,
    }
    for label, sentences in asides.items():
        if sentences:
            text = clipped(" ".join(sentences), _ASIDE_LENGTH)
            yield Row([[Styled(f"{label}:", "label"), " ", text if label == "Notes" else Notated(text)]], "aside")


def _sides(check: Check, key: str) -> Sequence[Line]:
    if check.lhs is None or check.rhs is None:
        return [MISSING] * 4
    ratio: Line = MISSING if check.ratio is None else up(check.ratio.upper, f"{key}/ratio")
    ratio = ["≈", Number("1", f"{key}/ratio")] if check.verdict == "tight" else ratio
    return [*outward(check.lhs, f"{key}/left"), up(check.rhs.upper, f"{key}/right"), ratio]


def _regions(regions: Sequence[Region]) -> str:
    each = (f"[{r.where or 'all inputs'}: {counted(r.rows, 'row')}, λ = {r.lam}, {r.kernel}]" for r in regions)
    return clipped(", ".join(each), 600)


def _setting(experiment: Experiment, key: str) -> Line:
    def changing(texts: Iterable[str]) -> str:
        return " → ".join(clipped(text, 200) for text in dict.fromkeys(texts))

    problems = experiment.problems
    lambdas = [exact(lam, f"{key}/lam{j}") for j, lam in enumerate(dict.fromkeys(p.lam for p in problems), 1)]
    data = [f"{p.data}, {counted(p.rows, 'row')}" + (f", noise {p.noise}" if p.noise else "") for p in problems]
    parts: list[Line] = [
        f"Loss {clipped(experiment.loss)}"
        + (f", pairwise {clipped(experiment.pairwise)}" if experiment.pairwise else "")
        + ", with a free intercept" * experiment.intercept,
        f"data {changing(data)}",
        counted(experiment.features, "feature"),
    ]
    if experiment.regions:
        parts.append(Notated(f"regions {' → '.join(dict.fromkeys(map(_regions, experiment.regions)))}"))
    else:
        parts += [[Notated("λ = "), joined(lambdas, " → ")], f"kernel {changing(p.kernel for p in problems)}"]
    if experiment.method:
        parts.append(f"upper end of sup: {clipped(experiment.method)}")
    return [joined(parts, "; "), "."]
