"""Formulas as the files hold them. Python's parser reads the text, and nothing of it is run."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from verify.checker.numbers import Interval, Unchecked, exact, exp, largest, least, log

_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
Truth = bool | None  # None if the enclosures leave it open


def parse(text: str) -> ast.expr:
    """Each number keeps its text, so that 0.1 is a tenth."""
    text = " ".join(text.split())
    tree = ast.parse(text, mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.value = ast.get_source_segment(text, node)
    return tree


def describes(text: str, spec: Any) -> bool:
    """Whether a loss or kernel on one line, as a report shows it, is the one that was certified."""
    first, second = ([w for w in re.findall(r"[\w.+/-]+", str(each)) if w != "name"] for each in (text, spec))
    return first == second


def names_in(tree: ast.expr) -> set[str]:
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called}


def evaluate(tree: ast.expr, names: Mapping[str, Any]) -> Any:
    """`names` gives the symbols, the functions and `**`, and under `number` what becomes of a fraction."""
    match tree:
        case ast.Constant(value=str(text)):
            return names["number"](exact(text))
        case ast.Name(id=name) if name in names:
            return names[name]
        case ast.BinOp(ast.Name(id=name), ast.Pow(), ast.Constant(value="2")) if f"{name}²" in names:
            return names[f"{name}²"]  # It may be a fraction where its root is none.
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -evaluate(operand, names) if isinstance(sign, ast.USub) else evaluate(operand, names)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS or isinstance(op, ast.Pow):
            return _OPERATORS.get(type(op), names["**"])(evaluate(left, names), evaluate(right, names))
        case ast.Call(func=ast.Name(id=name), args=[term]) if name.endswith("_over_regions") and name in names:
            return names[name]([evaluate(term, link) for link in names["links"]])
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in names:
            return names[name](*(evaluate(argument, names) for argument in arguments))
        case ast.BoolOp(op=ast.And(), values=parts):
            return every([evaluate(part, names) for part in parts])
        case ast.BoolOp(values=parts):
            return _negated(every([_negated(evaluate(part, names)) for part in parts]))
        case ast.Compare(left=left, ops=relations, comparators=rest):
            sides = [evaluate(side, names) for side in (left, *rest)]
            return every(list(map(_compare, sides, relations, sides[1:])))
    raise Unchecked(f"{ast.unparse(tree)[:40]} has no value here")


def every(truths: list[Truth]) -> Truth:
    return False if False in truths else None if None in truths else True


def _negated(truth: Truth) -> Truth:
    return None if truth is None else not truth


def at_most(a: Interval, b: Interval) -> Truth:
    return True if a.high <= b.low else False if a.low > b.high else None


def _compare(a: Interval, relation: ast.cmpop, b: Interval) -> Truth:
    below, above, kind = at_most(a, b), at_most(b, a), type(relation)
    equal = every([below, above])
    strict = {ast.Gt: _negated(below), ast.Lt: _negated(above), ast.NotEq: _negated(equal)}
    return {ast.LtE: below, ast.GtE: above, ast.Eq: equal, **strict}[kind]


def _rising(function: Callable[[Any], Any]) -> Callable[[Interval], Interval]:
    return lambda x: Interval.around(function(x.low), function(x.high))


ON_INTERVALS = {
    "number": Interval.around,
    "**": operator.pow,
    "sqrt": Interval.root,
    "exp": _rising(exp),
    "log": _rising(log),
    "abs": abs,
    "max": lambda *values: largest(values),
    "min": lambda *values: least(values),
}
