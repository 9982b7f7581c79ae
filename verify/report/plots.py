"""Which figures the report has, their captions, and their numbers."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from functools import partial
from typing import Any

from verify.report import drawing
from verify.report.blocks import Block, Figure, Notated, Paragraph, prose
from verify.report.names import clipped, slugs
from verify.report.numbers import enclose, exact, log10, rounding, up
from verify.report.survey import Survey, trouble
from verify.schema import Experiment
from verify.work.processes import spread

# Each figure costs a fraction of a second.
MOST_SWEEPS = 8
MOST_CURVES = 2
_MOST_STRIPS = 30
_LARGEST = 1e100
# What a sweep may be drawn against: the column of its CSV file, and the label of its axis.
_DISTANCES = {"tv": "tv", "lambda_gap": "|λ₁ − λ₂|", "delta": "δ", "move_x": "mean move of a row"}
_AXES = {**_DISTANCES, "lam_max": "λ₊"}


def ratios(survey: Survey) -> Figure | None:
    rows: list[Any] = [("experiment", "inequality", "verdict", "ratio_lower", "ratio_upper")]
    strips: dict[str, list[tuple[float, bool]]] = {inequality.id: [] for inequality in survey.inequalities}
    chosen = set(map(id, survey.chosen.values()))
    for experiment in survey.results.experiments:
        for check in experiment.checks:
            if check.ratio is not None:
                rows.append((experiment.name, check.inequality, check.verdict, *check.ratio))
                if check.ratio.lower > 0 and check.inequality in strips and id(experiment) in chosen:
                    strips[check.inequality].append((log10(check.ratio.lower), check.verdict == "violated"))
    filled = [(name, points) for name, points in strips.items() if points]
    if not filled:
        return None
    caption = (
        "The ratio of left to right side in every experiment, at the lower end of its enclosure. A bound is reached on "
        "the line at 1, and a cross is a violation. A triangle lies beyond the axis; ratios of zero are left out."
    )
    if len(chosen) < len(survey.results.experiments):
        caption = caption.replace("every experiment", f"the {len(chosen):,} chosen experiments")
    if filled[_MOST_STRIPS:]:
        caption += f" Only the first {_MOST_STRIPS} inequalities are drawn; the CSV file has them all."
    return Figure("ratios", caption, drawing.strips(filled[:_MOST_STRIPS]), rows)


def _value(axis: str, experiment: Experiment) -> Decimal | None:
    if axis == "lambda_gap":
        least, most = sorted(enclose(problem.lam, 200).upper for problem in experiment.problems)
        return rounding(ROUND_CEILING, 12).subtract(most, least)
    return experiment.symbols[axis].upper if axis in experiment.symbols else None


def _axis_of(members: Sequence[Experiment]) -> str | None:
    """The distance that varies most. Where none does, the sweep may still be one of λ."""

    def decades(axis: str) -> float:
        logs = [log10(value) for each in members if (value := _value(axis, each)) and value > 0]
        return round(max(logs) - min(logs), 6) if logs else 0

    return next(filter(decades, (max(_DISTANCES, key=decades), "lam_max")), None)


def sweeps(survey: Survey, jobs: int = 1) -> list[Block]:
    series: dict[str, list[Experiment]] = {}
    for experiment in survey.chosen.values():
        if experiment.series is not None:
            series.setdefault(experiment.series.name, []).extend([experiment] if "sup" in experiment.quantities else [])
    axes = {name: axis for name, members in series.items() if (axis := _axis_of(members))}
    shown = sorted(axes, key=lambda name: min(map(trouble, series[name])))[:MOST_SWEEPS]
    named = zip(shown, slugs(shown), strict=True)
    figures = spread(jobs, [partial(_sweep, survey, name, key, axes[name], series[name]) for name, key in named])
    note = (
        f"{len(shown):,} of the {len(series):,} sweeps are drawn. The report draws at most {MOST_SWEEPS}, failures "
        "first, and only those along which tv, δ, λ or the rows' move takes two positive values."
    )
    return [Paragraph(note if len(shown) < len(series) else ""), *figures]


def _sweep(survey: Survey, name: str, key: str, axis: str, members: Sequence[Experiment]) -> Figure:
    points = sorted(((x, e) for e in members if (x := _value(axis, e)) is not None), key=lambda point: point[0])
    sides = [{check.inequality: check.rhs.upper for check in e.checks if check.rhs} for _, e in points]
    names = [i.id for i in survey.inequalities if i.quantity == "sup" and any(i.id in side for side in sides)]
    # With the most widely applicable first, a bound keeps its style of line from figure to figure.
    names.sort(key=lambda name: (not survey.counts[name]["violated"], survey.counts[name]["not-applicable"]))
    # Where no row moved, a transport theorem would hide the line of another.
    lines = {tuple(up(side[name]) for side in sides if name in side): name for name in reversed(names)}
    names = [name for name in names if name in lines.values() or not name.startswith("transport-")]
    rows = [(e.name, x, *e.quantities["sup"], *map(own.get, names)) for (x, e), own in zip(points, sides, strict=True)]
    xs, lower, upper, *bounds = (
        [log10(cell) if isinstance(cell, Decimal) and cell > 0 else math.nan for cell in column]
        for column in list(zip(*rows, strict=True))[1:]
    )
    label, guides = Notated(_AXES[axis]), axis in _DISTANCES
    caption = [
        f"{clipped(name)}: ",
        prose(r"the movement $\|f_1-f_2\|_\infty$ and its bounds against {}, on logarithmic axes. ", label),
        "The true movement lies in the grey band, between its certified ends.",
        " The thin guides have slopes 1 and 1/2." * guides,
        " Zeros cannot be drawn." * any(map(math.isnan, xs + lower)),
        f" Only the first {drawing.MOST_BOUNDS} bounds are drawn." * (len(names) > drawing.MOST_BOUNDS),
    ]
    picture = drawing.sweep(label, xs, lower, upper, list(zip(names, bounds, strict=True)), guides)
    return Figure(f"sweep-{key}", caption, picture, [("experiment", axis, "sup_lower", "sup_upper", *names), *rows])


def _visibility(experiment: Experiment) -> float | None:
    """How much of the figure the movement fills, with a bonus for more data. None where there is nothing to draw."""
    curve, best = experiment.curve, experiment.best
    if curve is None or best is None:
        return None
    if not all(abs(value) < _LARGEST for value in (*curve.x, *curve.first, *curve.second, float(best.rhs.upper))):
        return None
    height = max(curve.first) - min(curve.first) + 2 * float(best.rhs.upper)
    moved = max(abs(a - b) for a, b in zip(curve.first, curve.second, strict=True))
    return math.log(2 + experiment.problems[0].rows) ** 2 * moved / height if height > 0 else 0


def curves(survey: Survey) -> list[Block]:
    scored = [(score, e) for e in survey.chosen.values() if (score := _visibility(e)) is not None]
    best_of_series: dict[str, Experiment] = {}
    for _, experiment in sorted(scored, key=lambda pair: -pair[0]):
        best_of_series.setdefault((experiment.series or experiment).name, experiment)
    shown = list(best_of_series.values())[:MOST_CURVES]
    note = (
        f"Of the {len(scored):,} experiments with one feature, the report draws {len(shown)}: where the movement "
        "shows best, and at most one of a sweep."
    )
    return [Paragraph(note if len(shown) < len(scored) else ""), *map(_curve, shown, slugs(e.name for e in shown))]


def _curve(experiment: Experiment, key: str) -> Figure:
    curve, best = experiment.curve, experiment.best
    assert curve is not None
    assert best is not None
    bound, origin = float(best.rhs.upper), float(enclose(curve.origin).lower)
    # Far from zero, adding the origin would merge neighbouring points.
    near = abs(origin) <= 1000 * (max(curve.x) - min(curve.x))
    xs = [float(f"{x + origin:.10g}") for x in curve.x] if near else curve.x
    header = "x" if near else f"x minus {curve.origin}", "f1", "f2", "band_lower", "band_upper"
    rows = [(x, a, b, a - bound, a + bound) for x, a, b in zip(xs, curve.first, curve.second, strict=True)]
    text = r"{}: the two minimizers, and the band $f_1\pm{}${} within which {} keeps $f_2$. "
    caption = [
        prose(text, clipped(experiment.name), up(best.rhs.upper, f"curve-{key}/band"), clipped(best.inequality)),
        "The curves are drawn in floating point.",
        "" if near else prose(" The axis starts from $x_0={}${}.", exact(curve.origin)),
    ]
    picture = drawing.band("x" if near else "x − x₀", xs, curve.first, curve.second, bound)
    return Figure(f"curve-{key}", caption, picture, [header, *rows])
