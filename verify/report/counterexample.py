"""A counterexample as a LaTeX paragraph, bare for \\input. It needs amsmath and amssymb."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from verify.model.shorthand import write_shorthand
from verify.notation import macros
from verify.notation.typeset import QUANTITY_LATEX, latex, latex_number
from verify.notation.words import with_and
from verify.refutation.family import INPUTS
from verify.refutation.hunt import Refutation
from verify.report.escape import escape
from verify.report.numbers import apart
from verify.trusted.enclosures.localized import Regions
from verify.trusted.logic.formula import Z
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.regions import Region

Spec = dict[str, Any]

_WIDEST_MATRIX = 60


def paragraphs(refutations: Sequence[Refutation]) -> str:
    return macros.with_defaults("\n".join(map(_paragraph, refutations)))


def _paragraph(found: Refutation) -> str:
    assert found.example
    example, first, second = found.example, found.example.first.spec(), found.example.second.spec()
    lhs, rhs = example.sides
    left, right = apart(Decimal(lhs[0]), Decimal(rhs[1]))
    # The sides are those at the least constant, and the condition on its factor only carries them to the others.
    least = latex_number(found.constant.lower or "0") if found.constant else None
    claim = found.claim
    values = [f"${latex(sympy.Symbol(name))} = {latex_number(value)}$" for name, value in example.values.items()]
    values += [f"$p = {example.p}$"] * claim.uses_p + [f"$n = {example.first.measure.rows}$"] * ("n" in claim.names)
    constants = f" for $0 \\le c \\le {least}$" if least else ""
    if least and found.refuted:
        constants = r" for every $c \ge 0$, since the factor of $c$ is not positive on these problems"
    lines = [
        "The inequality" + ("" if claim.condition is None else f", for ${latex(claim.condition)}$,"),
        rf"\[ {QUANTITY_LATEX[claim.quantity]} \le {latex(claim.expression)} \]",
        f"is false{constants}. Take {with_and([_loss(first), *values])}.",
        (None if "box" in first else _kernels(first["kernel"], second["kernel"])) or _one_kernel(first),
        _measures(example.first.measure, example.second.measure),
        _regions(example.regions)
        if example.regions
        else f"Let {_pair(r'lambda', latex_number(first['lambda']), latex_number(second['lambda']))}.",
        f"Then{f', at $c = {least}$,' if least else ''} the left side is at least ${latex_number(left.text)}$,",
        f"and the right side is at most ${latex_number(right.text)}$.",
        "Both values are certified in ball arithmetic.",
    ]
    heading = rf"\paragraph{{A counterexample to {escape(claim.name)}.}}"
    return "\n".join([heading, macros.in_text("\n".join(lines)), ""])


def _regions(sides: Regions) -> str:
    def one(region: Region) -> str:
        inputs = ", ".join(str(x) for x in range(INPUTS) if (Fraction(x),) in region.box)
        return rf"$\{{{inputs}\}}$ with $\lambda = {latex_number(region.lam)}$"

    listed = (f"Let $f_{j}$ have the regions {'; '.join(map(one, own))}." for j, own in enumerate(sides, 1))
    return " ".join([*listed, "Where regions overlap, their SVMs are averaged."])


def _pair(letter: str, first: str, second: str) -> str:
    one, two = f"\\{letter}_1", f"\\{letter}_2"
    return f"${one} = {two} = {first}$" if first == second else f"${one} = {first}$ and ${two} = {second}$"


def _loss(problem: Spec) -> str:
    loss = problem["loss"]
    pairs = f", on pairs ({problem['pairwise']})" if "pairwise" in problem else ""
    pairs += ", a free intercept" * bool(problem.get("intercept"))
    if "pieces" in loss:
        pieces = [(each.get("until"), latex(parse_formula(each["value"], {"z": Z}))) for each in loss["pieces"]]
        *others, last = (f"${value}$" + (f" up to $z = {latex_number(end)}$" if end else "") for end, value in pieces)
        formula = f"{', then '.join(others)}, and then {last}" if others else last
        return f"the loss of the {loss['argument']} $z$ that is {formula}{pairs}"
    values = "".join(f" with $\\{key} = {latex_number(value)}$" for key, value in loss.items() if key != "name")
    name = loss["name"].replace("huber", "Huber").replace("epsilon", r"$\epsilon$")
    return f"the {name} loss{values}{pairs}"


def _one_kernel(problem: Spec) -> str:
    """As the command line writes it."""
    features = len(problem["data"]["x"][0])
    sides = [f"[{latex_number(low)}, {latex_number(high)}]" for low, high in problem.get("box") or ()]
    space = r" \times ".join(sides) or r"\mathbb{R}" + f"^{{{features}}}" * (features > 1)
    where = "On its own inputs" if "matrix" in problem["kernel"] else rf"On $\mathcal{{X}} = {space}$"
    return rf"{where} let $K_1 = K_2$ be the kernel \texttt{{{escape(write_shorthand(problem['kernel']))}}}."


def _kernels(first: Spec, second: Spec) -> str | None:
    """Of the two kinds that the search varies."""
    if first["name"] == "gaussian" and isinstance(first.get("width"), str):
        widths = _pair("gamma", latex_number(first["width"]), latex_number(second["width"]))
        return rf"On $\mathcal{{X}} = \mathbb{{R}}$ let $K_j(x, x') = \exp(-(x - x')^2/\gamma_j^2)$ with {widths}."
    if first["name"] != "table":
        return None
    inputs = ", ".join(map(str, range(len(first["matrix"]))))
    named = {"K_1 = K_2": first} if first == second else {"K_1": first, "K_2": second}
    rows = ", \\\\\n".join(f"{name} = {_matrix(kernel['matrix'])}" for name, kernel in named.items())
    opening = rf"On $\mathcal{{X}} = \{{{inputs}\}}$ let the kernels be the matrices"
    return "\n".join([opening, r"\begin{gather*}", f"{rows}.", r"\end{gather*}"])


def _matrix(rows: Sequence[Sequence[str]]) -> str:
    body = r" \\ ".join(" & ".join(map(latex_number, row)) for row in rows)
    if max(len("".join(row)) for row in rows) > _WIDEST_MATRIX:
        return rf"\left(\begin{{smallmatrix}} {body} \end{{smallmatrix}}\right)"
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def _measures(first: Measure, second: Measure) -> str:
    if first.by_input == second.by_input:
        return f"Let $P_1 = P_2$ put {_masses(first)}."
    return f"Let $P_1$ put {_masses(first)}, and let $P_2$ put {_masses(second)}."


def _masses(measure: Measure) -> str:
    def written(*values: Fraction) -> str:
        return ("({})" if values[1:] else "{}").format(", ".join(latex_number(each) for each in values))

    by_input = measure.by_input.items()
    atoms = {f"$(x, y) = ({written(*x)}, {written(y)})$": mass for x, masses in by_input for y, mass in masses.items()}
    if len(atoms) == 1:
        return f"all its mass at {next(iter(atoms))}"
    return "mass " + with_and([f"${written(mass)}$ at {place}" for place, mass in atoms.items()])
