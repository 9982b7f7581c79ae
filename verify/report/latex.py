"""report.tex, the bare fragments and macros.tex."""

import re
import textwrap
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.notation import macros
from verify.report import latex_tables
from verify.report.blocks import Document, Figure, Line, Math, Notated, Number, Span, Statement, Table, spans
from verify.report.escape import TYPED_MACRO, escape
from verify.report.formulas import is_harmless, terms

_COLOURED = ("violated", "undecided", "tight")
_SHORT_TERM = 40
_NUMBER_LENGTH = 30
_SOURCE_WIDTH = 1000
_SYMBOL = re.compile(r"(\|L′?\|₁|[λκδηρ][₁₂₊₋]?²?|(?<![\w-])(?:tv|[KHP][₁₂]?|[fx][₀₁₂]?)(?![\w-])|[<>]|10[⁻⁰¹²³⁴-⁹]+)")
_TYPED = {"λ": r"\lambda", "κ": r"\kappa", "δ": r"\delta", "η": r"\eta", "ρ": r"\rho", "′": "'", "²": "^2"}
_LETTERS = str.maketrans(_TYPED | {index: f"_{plain}" for index, plain in zip("₀₁₂₊₋", "012+-", strict=True)})
_EXPONENTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def number(text: str) -> str:
    """For math mode."""
    mantissa, _, exponent = text.replace(",", "{,}").partition("e")
    if len(mantissa) > _NUMBER_LENGTH:
        mantissa = r"\allowbreak ".join(textwrap.wrap(mantissa, 5))
    power = f"10^{{{int(exponent or 0)}}}"
    return mantissa if not exponent else power if mantissa == "1" else rf"{mantissa}{{\cdot}}{power}"


def _symbol(typed: str) -> str:
    if typed.startswith("10"):
        return number("1e" + typed[2:].translate(_EXPONENTS))
    return r"\mathrm{tv}" if typed == "tv" else typed.translate(_LETTERS)


@dataclass(frozen=True)
class Setter:
    """Sets lines as LaTeX. A bare fragment cannot count on the report's colours, and its symbols are macros."""

    bare: bool
    quoted: list[Number] = field(default_factory=list)  # those with a key, as they are set

    def line(self, line: Line) -> str:
        return "".join(map(self._span, spans(line)))

    def _formula(self, latex: str) -> str:
        return f"${macros.in_formula(latex) if self.bare else latex}$"

    def _span(self, span: Span) -> str:
        if isinstance(span, Notated) and self.bare:
            parts = enumerate(_SYMBOL.split(span))
            return "".join(self._formula(_symbol(part)) if i % 2 else escape(part) for i, part in parts)
        if isinstance(span, str):
            return escape(span, not self.bare)
        if isinstance(span, Number):
            self.quoted.extend([span] if span.key else [])
            return f"${number(span.text)}$"
        if isinstance(span, Math):
            return self.math(span, "")
        text = self._span(span.text)
        if span.style == "label":
            return rf"\emph{{{text}}}"
        if span.style in _COLOURED and not self.bare:
            text = rf"\textcolor{{{span.style}}}{{{text}}}"
        return text if span.style == "confirmed" else rf"\textbf{{{text}}}"

    def math(self, formula: Math, style: str = r"\displaystyle ") -> str:
        """A line may break between terms, and a term that is wider than the line is shrunk."""
        if not is_harmless(formula.latex):
            return self._span(formula.text)
        first, *others = terms(formula.latex)
        pieces = [(self._formula(style + t.strip()), len(t)) for t in (first, *("{}" + term for term in others))]
        fit = r"\resizebox{\ifdim\width>.85\linewidth.85\linewidth\else\width\fi}{!}"
        return "\\allowbreak%\n".join(piece if size <= _SHORT_TERM else f"{fit}{{{piece}}}" for piece, size in pieces)


def tex_environment(package: str) -> Environment:
    """For the templates of `package`, with delimiters that LaTeX does not use."""
    return Environment(
        loader=PackageLoader(package),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )


_TEMPLATES = tex_environment("verify.report")
_TEMPLATES.globals.update(tables=latex_tables, number=number, typed_macro=TYPED_MACRO)


def _source(template: str, tex: Setter, **context: object) -> str:
    text = _TEMPLATES.get_template(f"{template}.tex.j2").render(tex=tex, **context)
    text = macros.with_defaults(text) if tex.bare else text
    # TeX reads a line into a buffer of fixed size.
    return "\n".join(map(_folded, text.split("\n")))


def _folded(line: str) -> str:
    if len(line) <= _SOURCE_WIDTH or line[0] == "%":
        return line
    return re.sub(rf"(.{{{_SOURCE_WIDTH // 2},}}?\}})(?=[^ ])", "\\1%\n", line)


def fragment(line: Line) -> str:
    return macros.with_defaults(Setter(bare=True).line(line) + "\n")


def files(document: Document) -> dict[str, str]:
    report, bare = Setter(bare=False), Setter(bare=True)
    sources = {"report.tex": _source("report", report, document=document), f"{macros.PACKAGE}.sty": macros.package()}
    sources["macros.tex"] = _source("macros", bare, numbers=report.quoted)
    for block in document.blocks:
        if isinstance(block, Statement):
            sources[f"fragments/{block.name}.tex"] = _source("statement", bare, block=block)
        elif isinstance(block, Table | Figure):
            kind = type(block).__name__.lower()
            sources[f"fragments/{kind}-{block.name}.tex"] = _source(kind, bare, block=block)
    return sources
