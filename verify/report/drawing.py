"""The figures, as PDF and SVG. Lines differ in dash and marker, so that they can be told apart in grey.

Logarithmic axes take logarithms as data: a certified number may lie outside the range of a float.
"""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import MaxNLocator

from verify.report.blocks import Picture
from verify.report.escape import code_point
from verify.report.lettering import lifted

_INK, _BLUE, _RED, _GREY = "#1a1a1a", "#1f4e79", "#b3261e", "#d9d9d9"
_BOUND_STYLES = (
    (_BLUE, "--", "s"),
    ("#b4560f", "-.", "^"),
    ("#1b6b45", ":", "D"),
    ("#6b4c9a", (0, (6, 1.5)), "v"),
    (_RED, (0, (4, 1, 1, 1, 1, 1)), "P"),
    ("#555555", (0, (2, 2)), "X"),
)
_STATUS_STYLES = {"stable": (_BLUE, "o"), "undecided": ("#9a5b00", "s"), "fragile": (_RED, "x")}
MOST_BOUNDS = len(_BOUND_STYLES)
_WIDTH = 3.7  # inches, a little over one column
_LABEL_LENGTH = 26
_RATIO_RANGE = (-8, 4)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_OMITTED = {"pdf": ("CreationDate", "Creator", "Producer"), "svg": ("Date", "Creator", "Format", "Type")}
_STYLE = {
    "font.family": "DejaVu Serif",
    "font.size": 7.5,
    "text.parse_math": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#ececec",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,
    "svg.hashsalt": "verify",
}


@contextmanager
def _canvas(
    height: float, left: float, below: float, above: float = 0.08, panels: int = 1
) -> Iterator[tuple[Figure, Axes]]:
    """Sizes are in inches. Fixed margins spare a layout pass, and the user's own matplotlibrc is set aside."""
    settings: Any = {**matplotlib.rcParamsDefault, **_STYLE}
    del settings["backend"]
    with matplotlib.rc_context(settings):
        whole = height + below + above
        margins = {"left": left / _WIDTH, "right": 1 - 0.14 / _WIDTH, "bottom": below / whole, "top": 1 - above / whole}
        figure = Figure((_WIDTH, whole), dpi=72)
        figure.subplots(1, panels, gridspec_kw={**margins, "wspace": 0.2 * panels})
        yield figure, figure.axes[0]


def _picture(figure: Figure, legend_columns: int = 0) -> Picture:
    def saved(kind: str) -> bytes:
        figure.savefig(stream := io.BytesIO(), format=kind, metadata=dict.fromkeys(_OMITTED[kind]))
        return stream.getvalue()

    if legend_columns:
        figure.legend(loc="lower center", ncols=legend_columns, handlelength=3, columnspacing=1, borderaxespad=0)
    return Picture(saved("pdf"), saved("svg"), lettering=lifted(figure), bare_pdf=saved("pdf"))


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(FT2Font(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSerif.ttf").get_charmap())


def _label(text: str) -> str:
    shown = "".join(c if c.isprintable() and ord(c) in _glyphs() else code_point(c) for c in text[: _LABEL_LENGTH + 1])
    return shown if len(shown) <= _LABEL_LENGTH else shown[: _LABEL_LENGTH - 1] + "…"


def _power(exponent: int) -> str:
    return {0: "1", 1: "10"}.get(exponent, "10" + str(exponent).translate(_SUPERSCRIPTS))


def _logarithmic(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    if high - low >= 2 or max(-low, high) > 300:
        ticks = {float(tick): _power(round(tick)) for tick in MaxNLocator(7, integer=True).tick_values(low, high)}
    elif high - low >= 0.9:
        values = [digit * 10.0**power for power in range(math.floor(low), math.ceil(high)) for digit in (1, 2, 5)]
        ticks = {math.log10(value): f"{value:g}" for value in values}
    else:
        ticks = {math.log10(v): f"{v:.9g}" for v in MaxNLocator(4).tick_values(10**low, 10**high) if v > 0}
    inside = {tick: label for tick, label in ticks.items() if low <= tick <= high}
    axis.set_ticks(list(inside), list(inside.values()))


def strips(rows: Sequence[tuple[str, Sequence[tuple[float, bool]]]]) -> Picture:
    """A row of marks for each name. A point is the logarithm of a ratio, and whether that check is violated."""
    labels = [_label(name) for name, _ in rows]
    least, most = _RATIO_RANGE
    marks: dict[str, set[tuple[float, float]]] = {"o": set(), "<": set(), "x": set(), ">": set()}
    for row, (_, points) in enumerate(rows):
        for i, (x, violated) in enumerate(points):
            marker = ">" if x > most else "x" if violated else "<" if x < least else "o"
            # Rounding merges marks that would cover each other, which keeps the files of a large suite small.
            marks[marker].add((round(min(max(x, least), most), 2), row + 0.1 * (0, 2, -1, 1, -2)[i % 5]))
    with _canvas(0.2 * len(rows) + 0.15, 0.22 + 0.057 * max(map(len, labels)), 0.42) as (figure, axes):
        axes.axvline(0, color=_INK, linewidth=0.8)
        for marker, places in marks.items():
            if places:
                colour, size = (_RED, 4.5) if marker in "x>" else (_BLUE, 2.8)
                axes.plot(*zip(*sorted(places), strict=True), marker, color=colour, markersize=size, fillstyle="none")
        xs = [x for places in marks.values() for x, _ in places]
        axes.set(xlim=(min(*xs, -1) - 0.15, max(*xs, 0) + 0.15), ylim=(len(rows) - 0.4, -0.6))
        axes.set_xlabel("left side / right side")
        axes.set_yticks(range(len(rows)), labels)
        axes.tick_params(axis="y", length=0)
        axes.grid(True)
        _logarithmic(axes.xaxis)
        return _picture(figure)


def sweep(
    label: str,
    xs: Sequence[float],
    lower: Sequence[float],
    upper: Sequence[float],
    bounds: Sequence[tuple[str, Sequence[float]]],
    guides: bool,
) -> Picture:
    """All numbers are logarithms, with NaN for what cannot be drawn. `xs` ascends."""
    bounds, every = bounds[:MOST_BOUNDS], 1 + len(xs) // 25
    with _canvas(1.95, 0.55, 0.48 + 0.135 * math.ceil((len(bounds) + 2) / 2)) as (figure, axes):
        axes.fill_between(xs, lower, upper, color=_GREY, linewidth=0)
        axes.plot(xs, upper, color="#777777", marker="_", markevery=every, label="movement, at most")
        axes.plot(xs, lower, color=_INK, marker="o", markevery=every, label="movement, at least")
        for (name, ys), (colour, dashes, marker) in zip(bounds, _BOUND_STYLES, strict=False):
            # A legend leaves out what starts with an underscore.
            name = " " * name.startswith("_") + _label(name)
            axes.plot(xs, ys, color=colour, ls=dashes, marker=marker, fillstyle="none", markevery=every, label=name)
        if guides:
            _slope_guides(axes)
        axes.set(xlabel=label, ylabel="sup |f₁ − f₂|")
        axes.grid(True)
        _logarithmic(axes.xaxis)
        _logarithmic(axes.yaxis)
        return _picture(figure, 2)


def _slope_guides(axes: Axes) -> None:
    """In the lower right corner, which rising lines leave free."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    run = min(0.25 * (right - left), 0.3 * (top - bottom))
    x, y = right - 0.07 * (right - left) - run, bottom + 0.05 * (top - bottom)
    for slope, name in ((1, "1"), (0.5, "½")):
        axes.plot([x, x + run], [y, y + slope * run], color="#555555", linewidth=0.6, scalex=False, scaley=False)
        axes.text(x + run, y + slope * run, f" {name}", color="#555555", verticalalignment="center")


def band(label: str, xs: Sequence[float], first: Sequence[float], second: Sequence[float], bound: float) -> Picture:
    with _canvas(1.8, 0.6, 0.62) as (figure, axes):
        axes.plot(xs, first, color=_INK, label="f₁")
        axes.plot(xs, second, color=_BLUE, linestyle="--", linewidth=1.3, label="f₂")
        edges = [y - bound for y in first], [y + bound for y in first]
        axes.fill_between(xs, *edges, color=_GREY, linewidth=0, label="guaranteed band")
        axes.set(xlabel=label, xmargin=0)
        axes.locator_params(nbins=6)
        return _picture(figure, 3)


def _window(values: Sequence[float], ends: Sequence[float], limits: Sequence[float]) -> tuple[float, float]:
    """It shows the values, the limits, and nine in ten of the ends."""
    centre = sum(limits) / len(limits)
    sizes = sorted(abs(end - centre) for end in ends if math.isfinite(end)) or [0]
    far = 1.1 * max(sizes[len(sizes) * 9 // 10], *(1.3 * abs(each - centre) for each in (*values, *limits))) or 1
    return max(centre - far, min(*limits, *ends) - 0.05 * far), min(centre + far, max(*limits, *ends) + 0.05 * far)


def reach(
    label: str, changed: str, panels: Sequence[tuple[str, Sequence[Sequence[float]], Sequence[float]]]
) -> Picture:
    """A panel is a title, its limits, and for each size that size, the proved ends and the reached ones."""
    with _canvas(1.53, 0.6, 0.62, above=0.25, panels=len(panels)) as (figure, first):
        for axes, (title, stages, limits) in zip(figure.axes, panels, strict=True):
            sizes, *ends = zip(*stages, strict=True)
            bottom, top = _window([*ends[2], *ends[3]], [end for each in ends for end in each], limits)
            low, high, least, most = ([min(max(end, bottom), top) for end in each] for each in ends)
            proved = axes.fill_between(sizes, low, high, color=_BLUE, alpha=0.2, linewidth=0)
            reached = axes.fill_between(sizes, least, most, color=_BLUE, alpha=0.55, linewidth=0)
            axes.hlines(limits, 0, sizes[-1], color=_INK, linewidth=0.8)
            axes.set(xlabel=changed, ylim=(bottom, top), xmargin=0)
            axes.set_title(title, fontsize="medium")
            axes.locator_params("x", nbins=4, integer=True)
        first.set_ylabel(label)
        proved.set_label("proved range")
        reached.set_label("reached by refits")
        return _picture(figure, 2)


def ranges(
    label: str, marks: Sequence[tuple[str, float, float, float]], limits: Sequence[float], names: Sequence[str]
) -> Picture:
    """A mark is a status, a value and the two ends of its range, which may be infinite."""
    bottom, top = _window([mark[1] for mark in marks], [end for mark in marks for end in mark[2:]], limits)
    with _canvas(2.0, 0.6, 0.62) as (figure, axes):
        thickness = min(1.5, 130 / len(marks))
        for level in limits:
            axes.axhline(level, color=_INK, linewidth=0.6)
        for status, (colour, marker) in _STATUS_STYLES.items():
            if own := [(i, *mark[1:]) for i, mark in enumerate(marks) if mark[0] == status]:
                xs, values, lows, highs = zip(*own, strict=True)
                ends = [max(low, bottom) for low in lows], [min(high, top) for high in highs]
                axes.vlines(xs, *ends, color=colour, alpha=0.55, linewidth=max(thickness, 0.7 * (status != "stable")))
                size = min(2.5, 1.4 * thickness) if status == "stable" else 3.2
                axes.plot(xs, values, marker, color=colour, markersize=size, label=f"{len(own):,} {status}")
                for arrow, edge, outer in (("v", bottom, lows), ("^", top, highs)):
                    beyond = [x for x, end in zip(xs, outer, strict=True) if not bottom <= end <= top]
                    axes.plot(beyond, [edge] * len(beyond), arrow, color=colour, markersize=2, clip_on=False)
        axes.set(xlabel="points, by their fitted value", ylabel=label, ylim=(bottom, top), xmargin=0.02)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        if len(names) <= 6:
            axes.set_xticks(range(len(names)), names)
            axes.set(xlabel="", xmargin=0.15)
        return _picture(figure, 3)


def shares(sizes: Sequence[int], percents: Mapping[str, Sequence[float]]) -> Picture:
    with _canvas(1.5, 0.6, 0.62) as (figure, axes):
        below = [0.0] * len(sizes)
        for status, hatch in (("stable", None), ("undecided", "////"), ("fragile", "xxxx")):
            colour = _STATUS_STYLES[status][0]
            style: Any = {"color": "white" if hatch else colour, "hatch": hatch, "edgecolor": colour, "linewidth": 0.5}
            axes.bar(range(len(sizes)), percents[status], 0.6, below, label=status, **style)
            below = [low + own for low, own in zip(below, percents[status], strict=True)]
        for x, share in enumerate(percents["stable"]):
            axes.text(x, 102, f"{math.floor(share)}%", horizontalalignment="center", color=_BLUE)
        axes.set(xlabel="rows changed, at most", ylabel="% of the predictions", ylim=(0, 112))
        axes.set_xticks(range(len(sizes)), list(map(str, sizes)))
        return _picture(figure, 3)
