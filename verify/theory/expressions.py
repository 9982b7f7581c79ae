"""Bounds as SymPy expressions that know their symbols by name.

To SymPy, Symbol("tv") and our tv ≥ 0 are two symbols, so it would substitute for one, or differentiate by it, in vain.
"""

from collections.abc import Callable, Mapping, Set
from typing import Any

import sympy

from verify.model.keys import unknown
from verify.notation.typeset import latex
from verify.trusted.errors import InputError, located
from verify.trusted.logic.convert import as_sympy
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.logic.symbols import BEST_BOUNDS, SYMBOLS
from verify.trusted.numbers.exact import exact

KNOWN = SYMBOLS | {each.name: each for each in BEST_BOUNDS.values()}


class Symbol(sympy.Symbol):
    """It answers to its name in whatever is built from it. SymPy orders and prints by the name of the class."""

    def _eval_subs(self, old: sympy.Basic, new: sympy.Expr) -> sympy.Expr | None:
        if str(old) == self.name:
            return _renamed(new, NAMED)
        return _EXTREMES[self].subs(old, new) if self in _EXTREMES and str(old) in ("lam1", "lam2") else None

    def _latex(self, _: object, **__: object) -> str:
        return latex(self)


def _named(symbol: sympy.Symbol) -> Symbol:
    return Symbol(symbol.name, **symbol._assumptions_orig)


NAMED = {name: _named(symbol) for name, symbol in KNOWN.items()}
_LAMBDAS = NAMED["lam1"], NAMED["lam2"]
_EXTREMES = {NAMED["lam_min"]: sympy.Min(*_LAMBDAS), NAMED["lam_max"]: sympy.Max(*_LAMBDAS)}


def _renamed(value: sympy.Expr, names: Mapping[str, sympy.Symbol]) -> sympy.Expr:
    """A symbol of the user's with assumptions of its own stays theirs."""
    ours = (each for each in value.free_symbols if isinstance(each, Symbol) or each == sympy.Symbol(each.name))
    return value.xreplace({each: names[each.name] for each in ours if each.name in names})


def read_value(value: Any, names: Mapping[str, sympy.Symbol] = KNOWN) -> sympy.Expr:
    """An exact number, a formula in the syntax of claims, or a SymPy expression, whose bare symbols go by name."""
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return _renamed(value, names).xreplace({each: sympy.Rational(each) for each in value.atoms(sympy.Float)})
    try:
        return sympy.Rational(exact(value))
    except InputError:
        if not isinstance(value, str) or not any(name in value for name in names):
            raise
    parsed = as_sympy(parse_formula(value, names), evaluate=True)
    return parsed.xreplace({each: names[each.name] for each in parsed.free_symbols})


def by_name(expression: sympy.Expr, theirs: Set[sympy.Symbol] = frozenset()) -> sympy.Expr:
    """As the user gets it. The symbols that they brought themselves stay as they are."""
    return bound(expression.xreplace({each: _named(each) for each in expression.free_symbols - theirs}))


def bound(expression: Any) -> Any:
    """An equal expression, whose `diff` takes names too, and whose `subs` reads text as a claim does."""
    kind = _KINDS.get(getattr(expression, "func", None))
    return expression if kind is None else _built(kind, expression.args)


def _built(kind: Any, args: tuple[sympy.Expr, ...]) -> Any:
    """With nothing rewritten."""
    return kind._from_args(args) if hasattr(kind, "_from_args") else kind(*args)


class _ByName:
    """It passes for the plain sum or product in all else: equality, hash, class name and what is rebuilt from it."""

    args: tuple[sympy.Expr, ...]
    _op_priority = sympy.Expr._op_priority + 1

    @property
    def func(self) -> Any:
        return type(self).__bases__[1]

    @property
    def _plain(self) -> sympy.Expr:
        return _built(self.func, self.args)

    def __eq__(self, other: object) -> bool:
        return bool(self._plain == (other._plain if isinstance(other, _ByName) else other))

    def __hash__(self) -> int:
        return hash(self._plain)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return bound, (self._plain,)

    def _names(self) -> dict[str, sympy.Symbol]:
        return NAMED | {each.name: each for each in self._plain.free_symbols}

    def _symbol(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self._names():
            raise unknown("symbol", key, self._names())
        return self._names().get(str(key), key)

    def subs(self, *arguments: Any, **options: Any) -> sympy.Expr:
        given = [arguments] if len(arguments) == 2 else arguments[0]
        pairs = []
        for key, value in given.items() if hasattr(given, "items") else given:
            with located(str(key)):
                is_text = isinstance(key, str) or isinstance(value, str)
                pairs.append((self._symbol(key), read_value(value, self._names()) if is_text else value))
        return bound(self._plain.subs(dict(pairs) if hasattr(given, "items") else pairs, **options))

    def diff(self, *variables: Any, **options: Any) -> sympy.Expr:
        """The smaller and the larger λ move along with λ₁ and λ₂."""
        found = [(self._symbol(v[0]), *v[1:]) if isinstance(v, tuple | list) else self._symbol(v) for v in variables]
        expression = self._plain.xreplace(_EXTREMES if sympy.Tuple(*found).has(*_LAMBDAS) else {})
        return bound(expression.diff(*found, **options))

    def _eval_simplify(self, **options: Any) -> sympy.Expr:
        return bound(sympy.simplify(self._plain, **options))

    def expand(self, *arguments: Any, **options: Any) -> sympy.Expr:
        return bound(self._plain.expand(*arguments, **options))


def _operator(name: str) -> Callable[..., Any]:
    return lambda *parts: bound(getattr(sympy.Expr, name)(*(getattr(part, "_plain", part) for part in parts)))


for _name in ("neg", *(side + name for side in ("", "r") for name in ("add", "sub", "mul", "truediv", "pow"))):
    setattr(_ByName, f"__{_name}__", _operator(f"__{_name}__"))
for _kind in OVER_REGIONS.values():
    _kind._latex = lambda self, _, exp=None: rf"\left({latex(self)}\right)" + ("" if exp is None else f"^{{{exp}}}")
_KINDS = {k: type(k.__name__, (_ByName, k), {}) for k in (sympy.Add, sympy.Mul, sympy.Pow, *OVER_REGIONS.values())}
