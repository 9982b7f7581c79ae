"""The kernels of docs/suites.md, each proved positive semidefinite as it is read."""

import ast
import base64
import json
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import isqrt, prod
from typing import Any, NamedTuple

from flint import arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly

from verify.checker.formulas import evaluate, names_in, parse
from verify.checker.numbers import (
    ONE,
    ZERO,
    Number,
    Point,
    Unchecked,
    exact,
    exp,
    log,
    point,
    polynomial,
    power,
    sqrt,
    total,
)

_LARGEST_MATRIX = 300
_ON_NUMBERS = {"number": fmpq, "**": power, "sqrt": sqrt, "exp": exp, "log": log}


class Inputs(NamedTuple):
    """Two inputs, their product and their squared distance. None stands for a coordinate or distance at infinity."""

    x: Point
    y: Point
    dot: Number
    squared: Number


class Kernel(NamedTuple):
    formula: Callable[[Inputs], Number]
    decreasing: bool = True  # it is not negative, depends on x − y alone, and falls as any |xₖ − yₖ| grows
    radial: bool = False  # it depends on ‖x − y‖ alone
    family: str = ""  # kernels of one family are exp(−Σ rateₖ·uₖ) with the same uₖ
    rates: Point = ()
    size: int = 0  # the number of inputs of a matrix

    def __call__(self, x: Point, y: Point) -> Number:
        squared = None if any(a is None for a in x) else total((a - b) * (a - b) for a, b in zip(x, y, strict=False))
        dot = None if self.decreasing else total(a * b for a, b in zip(x, y, strict=False))
        return self.formula(Inputs(x, y, dot, squared))

    def matrix(self, xs: Sequence[Point], ys: Sequence[Point]) -> arb_mat:
        return _matrix(self, tuple(xs), tuple(ys), ctx.prec)


@lru_cache(maxsize=4)
def _matrix(kernel: Kernel, xs: tuple[Point, ...], ys: tuple[Point, ...], bits: int) -> arb_mat:
    if kernel.size:
        return arb_mat([[kernel(x, y) for y in ys] for x in xs])
    dots, lengths = (fmpq_mat(xs) * fmpq_mat(ys).transpose()).tolist(), [total(a * a for a in y) for y in ys]
    rows = []
    for x, row in zip(xs, dots, strict=True):
        own = total(a * a for a in x)
        others = zip(ys, row, lengths, strict=True)
        rows.append([kernel.formula(Inputs(x, y, dot, own + length - 2 * dot)) for y, dot, length in others])
    return arb_mat(rows)


def read_kernel(spec: dict[str, Any], features: int) -> Kernel:
    """Equal descriptions give equal kernels."""
    return _read(json.dumps(spec, sort_keys=True), features)


@lru_cache(maxsize=64)
def _read(text: str, features: int) -> Kernel:
    spec = json.loads(text)
    name, children = spec["name"], [read_kernel(child, features) for child in spec.get("children", ())]
    weights = _not_negative(spec.get("weights", ["1"] * len(children)))
    if name in ("gaussian", "laplacian", "laplacian-l1"):
        given = spec.get("width") or spec["sklearn_gamma"]
        scales = _not_negative(given if isinstance(given, list) else [given] * features)
        rates = tuple(s ** (-2 if name == "gaussian" else -1) for s in scales) if "width" in spec else scales
        return exponential(name, rates)
    if name == "hierarchical" and not children:
        listed = list(zip(spec["features"], weights, strict=True))
        return exponential("gaussian", tuple(total(w * w for j, w in listed if j == k) for k in range(features)))
    if children:
        if any(child.size for child in children):
            raise Unchecked("a table inside another kernel")
        combine: Any = {
            "sum": lambda values: total(w * k for w, k in zip(weights, values, strict=True)),
            "product": prod,
            "hierarchical": lambda values: exp(
                -2 * total(w * w * (1 - k) for w, k in zip(weights, values, strict=True))
            ),
        }[name]
        decreasing, radial = all(child.decreasing for child in children), all(child.radial for child in children)
        return Kernel(lambda at: combine([child.formula(at) for child in children]), decreasing, radial)
    if name in ("linear", "polynomial"):
        scale, constant = _not_negative([spec.get("scale", 1), spec.get("constant", 0)])
        degree = fmpq(_not_negative([spec.get("degree", 1)])[0].p)
        return Kernel(lambda at: power(scale * at.dot + constant, degree), decreasing=False)
    if name == "constant":
        (value,) = _not_negative([spec["value"]])
        return Kernel(lambda at: value, radial=True)
    if name == "matern":
        nu, width = _not_negative([spec["nu"], spec["width"]])
        factor = {fmpq(3, 2): [1, 1], fmpq(5, 2): [1, 1, fmpq(1, 3)]}[nu]
        return _radial(lambda squared: polynomial(factor, s := sqrt(2 * nu * squared) / width) * exp(-s))
    if name == "wendland":
        return _wendland(spec["dimension"], spec["smoothness"], _not_negative([spec["width"]])[0], features)
    if name == "formula":
        return _formula(parse(spec["value"]))
    if name in ("table", "precomputed"):
        return _table(list(map(point, spec["matrix"])) if name == "table" else _unpacked(spec))
    raise Unchecked(f"the kernel {name!r} is unknown")


def _not_negative(texts: list[Any]) -> Point:
    if any(number < 0 for number in point(texts)):
        raise ValueError("a kernel has a negative parameter")
    return point(texts)


def _radial(of_square: Callable[[Number], Number]) -> Kernel:
    return Kernel(lambda at: ZERO if at.squared is None else of_square(at.squared), radial=True)


@lru_cache(maxsize=64)
def exponential(family: str, rates: Point) -> Kernel:
    def by_feature(at: Inputs) -> Number:
        used = [(rate, a, b) for rate, a, b in zip(rates, at.x, at.y, strict=True) if rate]
        if any(a is None for _, a, _ in used):
            return ZERO
        measure = sqrt if family == "laplacian-l1" else lambda square: square
        return exp(-total(rate * measure((a - b) * (a - b)) for rate, a, b in used))

    if family == "laplacian":
        (rate,) = set(rates)
        kernel = _radial(lambda squared: exp(-rate * sqrt(squared)))
    elif family == "gaussian" and len(set(rates)) == 1 and rates[0]:
        kernel = _radial(lambda squared: exp(-rates[0] * squared))
    else:
        kernel = Kernel(by_feature)
    return kernel._replace(family=family, rates=rates)


def _wendland(dimension: int, smoothness: int, width: fmpq, features: int) -> Kernel:
    if features > dimension or not 0 <= smoothness <= 100 or dimension > 2000:
        raise ValueError("this Wendland function is no kernel on these inputs")
    u = fmpq_poly([0, 1])  # 1 − r/width
    phi = u ** (dimension // 2 + smoothness + 1)
    for _ in range(smoothness):
        phi = ((1 - u) * phi).integral()
    coefficients = (phi / phi(1)).coeffs()

    def of_square(squared: Number) -> Number:
        inside = 1 - sqrt(squared) / width
        return polynomial(coefficients, (inside + sqrt(inside * inside)) / 2)

    return _radial(of_square)


def _formula(tree: ast.expr) -> Kernel:
    if not _definite(tree):
        raise Unchecked("the kernel's formula is not proved positive semidefinite")
    if "dot" in names_in(tree):
        return Kernel(lambda at: evaluate(tree, _ON_NUMBERS | {"dot": at.dot}), decreasing=False)
    return _radial(lambda squared: evaluate(tree, _ON_NUMBERS | {"r": sqrt(squared)}))


def _constant(tree: ast.expr) -> Number:
    """Its value, or NaN if it has a symbol."""
    return log(-ONE) if names_in(tree) else evaluate(tree, _ON_NUMBERS)


def _definite(tree: ast.expr) -> bool:
    """By Schur's product theorem, and Schoenberg's: exp(−B) and B⁻ᵖ are mixtures of Gaussians."""
    match tree:
        case ast.BinOp(left, ast.Add() | ast.Mult(), right) if _definite(left) and _definite(right):
            return True
        case ast.BinOp(left, ast.Div(), right):
            return _definite(left) and _bernstein(right, 1)
        case ast.BinOp(left, ast.Pow(), right) if isinstance(p := _constant(right), fmpq):
            return _bernstein(left, 1) if p < 0 else p.q == 1 and _definite(left)
        case ast.Call(ast.Name("exp"), [inner]):
            return _bernstein(inner, -1) or ("r" not in names_in(inner) and _definite(inner))
    return ast.unparse(tree) == "dot" or _constant(tree) >= 0


def _bernstein(tree: ast.expr, sign: int) -> bool:
    """Whether sign·tree is a Bernstein function of r²."""
    match tree:
        case ast.UnaryOp(ast.USub(), inner):
            return _bernstein(inner, -sign)
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            return _bernstein(left, sign) and _bernstein(right, sign if isinstance(op, ast.Add) else -sign)
        case ast.BinOp(inner, ast.Mult() | ast.Div(), factor) | ast.BinOp(factor, ast.Mult(), inner) if names_in(inner):
            return _bernstein(inner, sign if _constant(factor) > 0 else -sign) and not names_in(factor)
        case ast.BinOp(base, ast.Pow(), p) if sign > 0 and names_in(base):
            return _bernstein(base, 1) and 0 < _constant(p) <= (2 if ast.unparse(base) == "r" else 1)
        case ast.Call(ast.Name("sqrt"), [inner]) if sign > 0:
            return _bernstein(inner, 1)
        case ast.Call(ast.Name("log"), [ast.BinOp(one, ast.Add(), inner)]) if sign > 0:
            return _bernstein(inner, 1) and _constant(one) >= 1
    return (sign > 0 and ast.unparse(tree) == "r") or sign * _constant(tree) >= 0


def _unpacked(spec: dict[str, Any]) -> list[Point]:
    entries = [
        fmpq(*entry.as_integer_ratio()) for (entry,) in struct.iter_unpack("<d", base64.b64decode(spec["float64"]))
    ]
    inputs, shift = range(isqrt(2 * len(entries))), exact(spec["shift"])

    def entry(i: int, j: int) -> fmpq:
        return entries[i * (i + 1) // 2 + j] + shift * int(i == j)

    return [tuple(entry(max(i, j), min(i, j)) for j in inputs) for i in inputs]


def _table(rows: list[Point]) -> Kernel:
    if len(rows) > _LARGEST_MATRIX:
        raise Unchecked(f"a matrix of more than {_LARGEST_MATRIX} inputs is too large to prove definite in fractions")
    matrix = fmpq_mat(rows)
    # det(t + K) has no positive root if none of its coefficients is negative.
    if matrix != matrix.transpose() or any(c < 0 for c in (-matrix).charpoly().coeffs()):
        raise ValueError("the matrix is not positive semidefinite")
    row_of = {(fmpq(i),): row for i, row in enumerate(rows)}

    def entry(at: Inputs) -> Number:
        """A test row holds its own values at the inputs, and stands for the function of least norm with those."""
        row = row_of[at.x] if len(at.x) == 1 else at.x
        if len(at.y) == 1:
            return row[int(at.y[0]) if at.y in row_of else len(rows)]
        return (fmpq_mat([row]) * matrix.solve(fmpq_mat([at.y]).transpose()))[0, 0]

    return Kernel(entry, decreasing=False, size=len(rows))
