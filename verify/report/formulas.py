"""The LaTeX formulas of a results.json are data. Only plain, well-formed mathematics is ever set."""

import re
from collections.abc import Iterator

_COMMANDS = r"""
    alpha beta gamma delta epsilon varepsilon eta kappa lambda mu nu pi rho sigma tau xi zeta omega Delta Phi ell infty
    frac tfrac dfrac sqrt
    left right bigl bigr biggl biggr Bigl Bigr big Big lvert rvert lVert rVert vert Vert mid langle rangle
    cdot times otimes ast pm le leq ge geq ne neq in to Rightarrow wedge vee land lor neg prime bar tilde hat top bot
    cap sum min max sup inf exp log ln mathrm mathbb mathcal mathsf mathit mathbf text operatorname
    displaystyle textstyle quad qquad , ; : ! | { } _ \
"""
_ALLOWED = frozenset("\\" + name for name in (*_COMMANDS.split(), " "))
_TOKEN = re.compile(r"\\(?:begin|end)\{cases\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_PLAIN = re.compile(r"[A-Za-z0-9 +\-*/=<>()\[\]|.,:;!'_^{}&]")
_CLOSING = {"{": "}", r"\left": r"\right", r"\begin{cases}": r"\end{cases}"}
_DEPTH = 30
# A term that cannot be broken is shrunk to the line. Past this length it could no longer be read.
_TERM_LENGTH = 900


def _depths(latex: str) -> Iterator[tuple[str, int]]:
    """Each token with the depth after it. Raises ValueError at anything that is not allowed."""
    expected: list[str] = []
    for token in _TOKEN.findall(latex):
        if token in _CLOSING:
            expected.append(_CLOSING[token])
        elif token in _CLOSING.values():
            if not expected or expected.pop() != token:
                raise ValueError(token)
        elif token in ("&", "\\\\"):
            if expected[-1:] != [r"\end{cases}"]:
                raise ValueError(token)
        elif token not in _ALLOWED and not _PLAIN.fullmatch(token):
            raise ValueError(token)
        yield token, len(expected)
    if expected:
        raise ValueError(latex)


def is_harmless(latex: str) -> bool:
    try:
        deepest = max(depth for _, depth in _depths(latex))
    except ValueError:
        return False
    # TeX reads ^^5c as a backslash.
    return "^^" not in latex and deepest <= _DEPTH and max(map(len, terms(latex))) <= _TERM_LENGTH


def terms(latex: str) -> list[str]:
    """A harmless formula, cut before each plus, minus or wide space that stands outside all ordinary brackets."""
    pieces, brackets = [""], 0
    for token, depth in _depths(latex):
        if depth == 0 and not pieces[-1].endswith((r"\right", r"\biggl", r"\biggr")):
            brackets += (token in ("(", "[", r"\{")) - (token in (")", "]", r"\}"))
            if token in ("+", "-", r"\;") and brackets <= 0 and pieces[-1].endswith(" "):
                pieces.append("")
        pieces[-1] += token
    return pieces
