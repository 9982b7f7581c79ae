"""The constants of the built-in losses, for their table and for constants.json."""

from typing import Any

import sympy

from verify.model.loss import loss_families, written_constants
from verify.notation.typeset import latex
from verify.theory.constants import formula
from verify.trusted.problem.loss import LossFamily

# In the appendix z is a point (x, y).
_NAMES = {"z": "r"}


def loss_entries() -> list[dict[str, Any]]:
    entries = []
    for family in families():
        constants = written_constants(family)
        smooth = None if constants.smooth is None else formula(constants.smooth)
        known = {"lip": formula(constants.lip), "smooth": smooth, "why_not_smooth": constants.why_not_smooth}
        if constants.growth:
            known |= {"c": formula(constants.growth.c), "R": formula(constants.growth.reach)}
        entries.append({"name": family.name, "parameters": list(map(str, family.parameters)), **known})
    return entries


def families() -> list[LossFamily]:
    return sorted(loss_families().values(), key=lambda each: (written_constants(each).smooth is None, each.name))


def profile(family: LossFamily) -> str:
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
