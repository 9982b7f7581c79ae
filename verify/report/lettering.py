"""The text of a figure, lifted off it so that TeX can set it in the document's own font and notation."""

from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.text import Text

from verify.report.blocks import Notated
from verify.report.latex import Setter

_ANCHORS = {"left": "l", "right": "r", "top": "t", "bottom": "b", "baseline": "b"}


def lifted(figure: Figure) -> str:
    """A LaTeX picture, for a figure of 72 dots an inch that has just been drawn. That is left without its text."""
    drawn = [text for text in _texts(figure) if text.get_visible() and text.get_text()]
    lines = [rf"\begin{{picture}}({figure.bbox.width:.1f},{figure.bbox.height:.1f})", *map(_put, drawn)]
    for text in drawn:
        text.set_visible(False)
    return "\n".join([*lines, r"\end{picture}"])


def _texts(figure: Figure) -> Iterator[Text]:
    for axes in figure.axes:
        yield from (*axes.texts, axes.title)
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            slack = 1e-9 * (high - low)
            # An axis keeps ticks beyond its ends, and does not draw them.
            yield from (t.label1 for t in axis.get_major_ticks() if low - slack <= t.get_loc() <= high + slack)
            yield from (axis.label, axis.get_offset_text())
    for legend in figure.legends:
        yield from legend.get_texts()


def _put(text: Text) -> str:
    x, y = text.get_transform().transform(text.get_unitless_position())
    horizontal, vertical = text.get_horizontalalignment(), text.get_verticalalignment()
    # With a strut, labels in a row share their baseline.
    font = rf"\fontsize{{{text.get_fontsize():.0f}}}{{8}}\selectfont" + r"\strut" * (vertical != "baseline")
    anchor, words = _ANCHORS.get(horizontal, "") + _ANCHORS.get(vertical, ""), Notated(text.get_text())
    box = rf"\makebox(0,0)[{anchor}]{{{font}\smash{{{Setter(bare=True).line(words)}}}}}"
    # TeX's powers of ten are wider than those that the axis made room for.
    box = rf"\kern-3pt\rotatebox{{90}}{{{box}}}" if text.get_rotation() else box
    return rf"\put({x:.1f},{y:.1f}){{{box}}}"
