"""The rows of the table of loss constants."""

from dataclasses import dataclass
from typing import Any

import sympy

from verify.model.loss import loss_families, written_constants
from verify.notation.typeset import latex
from verify.theory.constants import formula
from verify.trusted.problem.loss import LossFamily

# In the appendix z is a point (x, y).
_NAMES = {"z": "r"}


@dataclass(frozen=True)
class LossRow:
    """Each field but `name` and `argument` is LaTeX for math mode. `smooth` is None for a loss with a kink."""

    name: str
    argument: str
    requires: str
    profile: str
    lip: str
    smooth: str | None


def loss_rows() -> list[LossRow]:
    rows = []
    for name, family in _families():
        constants = written_constants(family)
        smooth = None if constants.smooth is None else latex(constants.smooth)
        requires = r",\ ".join(map(latex, family.requires))
        rows.append(LossRow(name, family.argument, requires, _profile(family), latex(constants.lip), smooth))
    return rows


def loss_entries() -> list[dict[str, Any]]:
    entries = []
    for name, family in _families():
        constants = written_constants(family)
        smooth = None if constants.smooth is None else formula(constants.smooth)
        known = {"lip": formula(constants.lip), "smooth": smooth, "why_not_smooth": constants.why_not_smooth}
        if constants.growth:
            known |= {"c": formula(constants.growth.c), "R": formula(constants.growth.reach)}
        entries.append({"name": name, "parameters": list(map(str, family.parameters)), **known})
    return entries


def _families() -> list[tuple[str, LossFamily]]:
    return sorted(loss_families().items(), key=lambda pair: (written_constants(pair[1]).smooth is None, pair[0]))


def _profile(family: LossFamily) -> str:
    if len(family.pieces) == 1:
        return latex(family.pieces[0][1], _NAMES)
    rows, start = [], None
    for end, value in family.pieces:
        if end is sympy.oo:
            where = f"r > {start}"
        else:
            where = rf"r \leq {latex(end)}" if start is None else rf"{start} < r \leq {latex(end)}"
            start = latex(end)
        rows.append(f"{latex(value, _NAMES)}, & {where}")
    return r"\begin{cases} " + r" \\[0.3ex] ".join(rows) + r" \end{cases}"
