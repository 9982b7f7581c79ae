"""Formulas as LaTeX, set as in the paper, and as text in the syntax of claims.

Nothing here simplifies, so a user's tv/tv stays as it was written. But for cases and regions, it suits mathtext.
"""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cmp_to_key

import sympy
from sympy.printing.latex import greek_letters_set

from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.formula import Formula
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.numbers.exact import exact, exact_text

QUANTITY_LATEX = {
    "sup": r"\|f_1-f_2\|_{\infty}",
    "spread": r"\operatorname{osc}(f_1-f_2)",
    "lp": r"\|f_1-f_2\|_{L_p(P_1^X)}",
    "rkhs": r"\|f_1-f_2\|_{H_1}",
    "risk": r"|\mathcal{R}_{L^{*},P_1}(f_1)-\mathcal{R}_{L^{*},P_2}(f_2)|",
}
# In the order in which they stand in a product.
SYMBOL_LATEX = {
    "lip": "|L|_1",
    "kappa": r"\kappa",
    "diameter": "D",
    "smooth": "|L'|_1",
    "lam1": r"\lambda_1",
    "lam2": r"\lambda_2",
    "lam_min": r"\lambda_{-}",
    "lam_max": r"\lambda_{+}",
    "p": "p",
    "n": "n",
    "ymax": r"y_{\max}",
    "sup_bound": "B",
    "spread_bound": "S",
    "intercept_shift": r"\omega",
    **{"unpaired": "d_0", "move_x": "d_1", "move_x_rms": "d_2", "move_y": "v_1", "move_y_rms": "v_2"},
    "tv": r"\|P_1-P_2\|_{\mathrm{tv}}",
    "delta": r"\delta",
    "delta_p": r"\delta_p",
    "eta": r"\eta",
}
# Inside a sum or an extreme over the regions b.
REGIONAL_LATEX = {
    "mass": r"P_1^X(\mathcal{X}_b)",
    "mass_p": r"P_1^X(\mathcal{X}_b)^{1/p}",
    **{f"mass{j}": rf"P_1^X(\mathcal{{X}}_{{{j},b}})" for j in (1, 2)},
    **{"kappa": r"\kappa_b", "n": "n_b", "sup_bound": "B_b", "tv": r"\|P_{1,b}-P_{2,b}\|_{\mathrm{tv}}"},
    **{"lam1": r"\lambda_{1,b}", "lam2": r"\lambda_{2,b}", "lam_min": r"\lambda_{-,b}", "lam_max": r"\lambda_{+,b}"},
    **{"delta": r"\delta_b", "delta_p": r"\delta_{p,b}", "eta": r"\eta_b", "ymax": r"y_{\max,b}"},
    **{name: re.sub(r"([fPH])_(\d)", r"\1_{\2,b}", written) for name, written in QUANTITY_LATEX.items()},
}
_RANKS = {name: rank for rank, name in enumerate(("mass", "mass_p", *SYMBOL_LATEX))}
_END_CASES = r" \end{cases}"
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def text(expression: Formula | sympy.Basic) -> str:
    """
    >>> from verify.trusted.logic.symbols import kappa, lam_max, lip, tv
    >>> text(lip * kappa**2 * tv / (2 * lam_max))
    'lip*kappa**2*tv/(2*lam_max)'
    """
    return _Text().statement(_tree(expression))


def latex(expression: Formula | sympy.Basic, names: Mapping[str, str] | None = None) -> str:
    """`names` gives the LaTeX of further symbols."""
    return _Latex(names or {}).statement(_tree(expression))


def latex_number(value: Fraction | str) -> str:
    """A decimal or a quotient, on one line."""
    mantissa, _, exponent = (value if isinstance(value, str) else exact_text(value)).partition("e")
    return rf"{mantissa} \cdot " * (mantissa != "1") + f"10^{{{exponent}}}" if exponent else mantissa


def _tree(expression: Formula | sympy.Basic) -> sympy.Basic:
    return as_sympy(expression) if isinstance(expression, Formula) else expression


def where(definitions: Mapping[sympy.Symbol, sympy.Expr]) -> str:
    """The end of a sentence, in LaTeX, that says what the names stand for."""
    line = r", \qquad ".join(f"{latex(name)} = {latex(value)}" for name, value in definitions.items())
    # After cases, the full stop belongs inside the brace.
    closed = line.removesuffix(_END_CASES) + "." + _END_CASES * line.endswith(_END_CASES)
    return f"where\n\\[ {closed} \\]"


class _Text:
    """`formula` gives a text with how tightly it binds, and `at` brackets it where that is too loose."""

    relations: Mapping[str, str] = {}

    def statement(self, node: sympy.Basic) -> str:
        if node.func in (sympy.And, sympy.Or):
            parts = sorted(self.bracket(self.statement(p)) if p.is_Boolean else self.statement(p) for p in node.args)
            return self.word(node.func.__name__.lower()).join(parts)
        if node.func is sympy.Implies:
            return self.word("implies").join(map(self.statement, node.args))
        if node.is_Relational:
            return f"{self.at(node.lhs)} {self.relations.get(node.rel_op, node.rel_op)} {self.at(node.rhs)}"
        return self.word(str(node).lower()).strip() if node in (sympy.true, sympy.false) else self.at(node)

    def at(self, node: sympy.Expr, needed: int = _SUM) -> str:
        written, binding = self.formula(node)
        return written if binding >= needed else self.bracket(written)

    def formula(self, node: sympy.Expr) -> tuple[str, int]:
        if node.is_Symbol:
            return self.variable(node), _ATOM
        if node.is_Rational and node >= 0 and (node.q == 1 or _is_decimal(node)):
            return self.number(exact_text(exact(node)))
        if node is sympy.E:
            return self.call("exp", ["1"]), _ATOM
        if node.is_Add:
            return "".join(self.terms(node)), _SUM
        if node.is_Mul or node.is_Rational or _is_reciprocal(node):
            negative, written, binding = self.signed(node)
            if not negative:
                return written, binding
            return "-" + (self.bracket(written) if binding == _SUM else written), _SUM
        if node.is_Pow:
            if node.exp is sympy.S.Half:
                return self.call("sqrt", [self.at(node.base)]), _ATOM
            return self.power(node.base, node.exp), _POWER
        if node.func in (sympy.exp, sympy.log, sympy.Abs, sympy.Min, sympy.Max):
            return self.call(node.func.__name__.lower(), [self.at(part) for part in node.args]), _ATOM
        if node.func.__name__ in OVER_REGIONS:
            return self.over_regions(node.func.__name__, node.args[0])
        if node.func is sympy.Piecewise and len(node.args) == 2 and node.args[1].cond is sympy.true:
            (first, condition), (second, _) = node.args
            return self.cases(self.at(first), self.statement(condition), self.at(second)), _SUM
        raise TypeError(f"cannot typeset {node}")

    def over_regions(self, op: str, term: sympy.Expr) -> tuple[str, int]:
        return self.call(op, [self.at(term)]), _ATOM

    def cases(self, first: str, condition: str, second: str) -> str:
        return f"{first} if {condition} else {second}"

    def terms(self, node: sympy.Expr) -> list[str]:
        """The terms of a sum, each with its sign."""
        terms = list(sympy.Add.make_args(node))
        if _in_sympy_order(terms):
            terms.sort(key=lambda term: (_split(term)[0], _term_rank(term)))
        written: list[str] = []
        for term in terms:
            negative, body, binding = self.signed(term)
            body = self.bracket(body) if binding == _SUM and (negative or written) else body
            written.append((" - " if negative else " + ") + body if written else "-" * negative + body)
        return written

    def signed(self, node: sympy.Expr) -> tuple[bool, str, int]:
        negative, above, below = _split(node)
        if len(above) == 1 and not below:
            return negative, *self.formula(above[0])
        return negative, self.quotient(above, below), _PRODUCT

    def quotient(self, above: Sequence[sympy.Expr], below: Sequence[sympy.Expr]) -> str:
        top, bottom = ("*".join(self.at(factor, _POWER) for factor in side) for side in (above, below))
        return top if not below else f"{top}/{bottom if len(below) == 1 else self.bracket(bottom)}"

    def power(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        return f"{self.at(base, _ATOM)}**{self.at(exponent, _ATOM)}"

    def call(self, function: str, arguments: Sequence[str]) -> str:
        return f"{function}({', '.join(arguments)})"

    def number(self, decimal: str) -> tuple[str, int]:
        return decimal, _ATOM

    def variable(self, symbol: sympy.Symbol) -> str:
        return str(symbol.name)

    def bracket(self, written: str) -> str:
        return f"({written})"

    def word(self, word: str) -> str:
        return f" {word} "


class _Latex(_Text):
    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = {**REGIONAL_LATEX, **SYMBOL_LATEX, **QUANTITY_LATEX, **names}
        self.relations = {"<=": r"\leq", ">=": r"\geq", "==": "=", "!=": r"\neq"}

    def quotient(self, above: Sequence[sympy.Expr], below: Sequence[sympy.Expr]) -> str:
        if not below:
            return self.product(above)
        # A long bracket reads better beside the fraction than on top of it.
        beside = [factor for factor in above if factor.is_Add and len(above) > 1]
        top = self.product([factor for factor in above if factor not in beside] or [sympy.S.One])
        return rf"\frac{{{top}}}{{{self.product(below)}}}" + "".join(self.at(factor, _POWER) for factor in beside)

    def cases(self, first: str, condition: str, second: str) -> str:
        rows = rf"\displaystyle {first} & \text{{if }} {condition}, \\[2ex] \displaystyle {second} & \text{{otherwise}}"
        return rf"\begin{{cases}} {rows}{_END_CASES}"

    def over_regions(self, op: str, term: sympy.Expr) -> tuple[str, int]:
        inside = _Latex({**self.names, **REGIONAL_LATEX})
        if op == "norm_over_regions":
            return rf"\biggl(\sum_b {inside.power(term, sympy.Symbol('p'))}\biggr)^{{1/p}}", _POWER
        negative, above, below = _split(term)
        if negative or not above[-1].is_Add:
            return rf"\{op[:3]}_b {inside.at(term, _PRODUCT)}", _SUM
        # Unlike \left and \right, these let a line break within the last bracket.
        factor = inside.quotient(above[:-1] or [sympy.S.One], below) if above[:-1] or below else ""
        return rf"\{op[:3]}_b {factor}\biggl({inside.at(above[-1])}\biggr)", _SUM

    def product(self, factors: Sequence[sympy.Expr]) -> str:
        if len(factors) == 1:
            return self.at(factors[0])
        first, *others = (self.at(factor, _POWER) for factor in factors)
        return first + "".join((r" \cdot " if other[0].isdigit() else r"\,") + other for other in others)

    def power(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        written = self.at(base, _ATOM)
        if base.is_Symbol and "^" in written:
            written = f"{{{written}}}"
        return f"{written}^{{{exponent if exponent.is_Rational else self.at(exponent)}}}"

    def call(self, function: str, arguments: Sequence[str]) -> str:
        if function == "sqrt":
            return rf"\sqrt{{{arguments[0]}}}"
        if function == "abs":
            return rf"\left|{arguments[0]}\right|"
        return "\\" + function + self.bracket(", ".join(arguments))

    def number(self, decimal: str) -> tuple[str, int]:
        return latex_number(decimal), _POWER if "e" in decimal else _ATOM

    def variable(self, symbol: sympy.Symbol) -> str:
        """The scalars of a proof have their own LaTeX."""
        name = symbol.name
        if known := self.names.get(name, getattr(symbol, "latex", "")):
            return known
        if name in greek_letters_set and name != "omicron":
            return r"\varepsilon" if name == "epsilon" else f"\\{name}"
        if indexed := re.fullmatch(r"([A-Za-z]+)_?(\d+)", name):
            return f"{{{self.variable(sympy.Symbol(indexed[1]))}}}_{{{indexed[2]}}}"
        plain = "".join(c if c.isascii() and c.isalnum() else r"\_" for c in name)
        return plain if len(plain) == 1 else rf"\mathrm{{{plain}}}"

    def bracket(self, written: str) -> str:
        return rf"\left({written}\right)"

    def word(self, word: str) -> str:
        return r" \;\Rightarrow\; " if word == "implies" else rf" \;\mathrm{{{word}}}\; "


def _is_decimal(number: sympy.Rational) -> bool:
    """1/4 stays a quotient, and 999/1000 becomes 0.999."""
    return bool(number.q >= 10) and "/" not in exact_text(exact(number))


def _is_reciprocal(node: sympy.Expr) -> bool:
    return bool(node.is_Pow and node.exp.is_Rational and node.exp < 0)


def _in_sympy_order(parts: Sequence[sympy.Expr]) -> bool:
    """Then the order is nobody's choice, and may be improved."""
    rest = list(parts[1:] if parts[0].is_Rational else parts)
    return rest == sorted(rest, key=cmp_to_key(sympy.Basic.compare))


def _split(node: sympy.Expr) -> tuple[bool, list[sympy.Expr], list[sympy.Expr]]:
    """The sign of a product, and its factors above and below the line."""
    negative = False
    above: list[sympy.Expr] = []
    below: list[sympy.Expr] = []
    if node.is_Rational:
        negative, size = bool(node < 0), abs(node)
        above, below = ([size], []) if _is_decimal(size) else ([sympy.Integer(size.p)], [sympy.Integer(size.q)])
    elif _is_reciprocal(node):
        divisor = node.base if node.exp == -1 else sympy.Pow(node.base, -node.exp, evaluate=False)
        inner_negative, inner_above, inner_below = _split(divisor)
        below = [divisor] if inner_negative or inner_below else inner_above
    elif node.is_Mul:
        for part in node.args:
            part_negative, part_above, part_below = _split(part)
            negative, above, below = negative != part_negative, above + part_above, below + part_below
        if _in_sympy_order(node.args):
            above, below = sorted(above, key=_factor_rank), sorted(below, key=_factor_rank)
    else:
        above = [node]
    above, below = ([factor for factor in side if factor is not sympy.S.One] for side in (above, below))
    return negative, above or [sympy.S.One], below


def _factor_rank(factor: sympy.Expr) -> tuple[int, int]:
    base = factor.base if factor.is_Pow and factor.exp.is_Integer else factor
    if base.is_Symbol:
        return 1, _RANKS.get(base.name, len(_RANKS))
    return (0 if base.is_number else 3 if base.is_Add else 2), 0


def _term_rank(term: sympy.Expr) -> tuple[int, int]:
    """Constants, then the changes of P, λ and K, as in the form (1.1)."""
    names = {symbol.name for symbol in term.free_symbols}
    change = 3 if names & {"delta", "delta_p", "eta"} else 1 if "tv" in names else 2 if term.has(sympy.Abs) else 0
    return change, len(names)
