"""report.html: one file, with MathML and the figures inside it, and no script."""

import re
from base64 import b64encode
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import tostring

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from verify.report.blocks import Document, Line, Math, Number, Span, spans
from verify.report.escape import code_point
from verify.report.formulas import is_harmless, terms

_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Browsers would space these as they do a plus sign.
_UNSPACED = ("|", "‖", "∞", "min", "max")


def _visible(text: str) -> str:
    return _INVISIBLE.sub(lambda match: code_point(match[0]), text)


def _line(line: Line) -> Markup:
    return Markup().join(map(_span, spans(line)))


def _span(span: Span) -> Markup:
    if isinstance(span, str):
        return escape(_visible(span))
    if isinstance(span, Number):
        mantissa, _, exponent = span.text.replace("-", "−").partition("e")
        power = Markup("10<sup>{}</sup>").format(exponent)
        return escape(mantissa) if not exponent else power if mantissa == "1" else escape(f"{mantissa}·") + power
    if isinstance(span, Math):
        return _math(span, display=False)
    return Markup('<span class="{}">{}</span>').format(span.style, _visible(span.text))


@lru_cache(maxsize=1024)
def _math(formula: Math, display: bool = True) -> Markup:
    """One element for each term, so that a line can break between them."""
    if is_harmless(formula.latex):
        first, *others = terms(formula.latex)
        try:
            return Markup("<wbr>").join(_mathml(term, display) for term in (first, *("{}" + term for term in others)))
        except Exception:  # The converter's errors share no base class.
            pass
    return _span(formula.text)


def _mathml(latex: str, display: bool) -> Markup:
    root = convert_to_element(latex)
    root.attrib = {"displaystyle": "true"} if display else {}
    for element in root.iter():
        # The converter leaves character references in the text. Serializing escapes whatever else is there.
        element.text = element.text and unescape(element.text)
        if element.tag == "mo" and element.text in _UNSPACED:
            element.attrib |= {"lspace": "0", "rspace": "0"}
    return Markup(tostring(root, encoding="unicode"))


def page(document: Document) -> str:
    environment = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    environment.filters.update(line=_line, math=_math, base64=lambda content: b64encode(content).decode())
    return environment.get_template("report.html.j2").render(document=document)
