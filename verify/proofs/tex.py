"""The LaTeX of the appendix. The templates hold its prose; every formula in a proof comes from a checked step."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment

from verify.notation import macros, typeset
from verify.notation.words import with_and
from verify.report.escape import escape
from verify.report.latex import tex_environment
from verify.theory import in_coq
from verify.trusted.logic.axioms import AXIOMS


def gathered(formulas: Sequence[str]) -> str:
    return r"\[ " + r", \qquad ".join(formulas) + r". \]"


@cache
def _templates() -> Environment:
    environment = tex_environment("verify.proofs")
    environment.filters.update(latex=typeset.latex, escape=escape, listed=lambda parts: with_and(list(parts)))
    environment.filters.update(mathematical="${}$".format)
    environment.globals.update(gathered=gathered, where_they_are=typeset.where)
    environment.globals.update(axioms=AXIOMS, quantities=typeset.QUANTITY_LATEX, in_coq=in_coq)
    return environment


def has_template(template: str) -> bool:
    return f"{template}.tex.j2" in _templates().list_templates()


def written(template: str, **context: object) -> str:
    """With every symbol as a macro."""
    return macros.in_text(_templates().get_template(f"{template}.tex.j2").render(**context))


def bibliography() -> str:
    return _templates().get_template("references.bib.j2").render()
