"""Statements about real numbers, written as SMT-LIB and decided by z3. z3 reads the very text that is kept."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache, reduce
from typing import Any

import sympy

from verify.trusted.logic.convert import NotAFormula, as_formula
from verify.trusted.logic.formula import Formula

# A count of z3's own operations, so that the answer does not depend on the machine or its load.
EFFORT = 500_000
LARGEST_POWER = 200

_PATIENCE: ContextVar[float | None] = ContextVar("patience", default=None)
_CONNECTIVES = ("and", "or", "=>", "not")
_RELATIONS = {"<": "<", "<=": "<=", "==": "=", "!=": "distinct", ">=": ">=", ">": ">"}


class Unproved(Exception):
    """z3 gave no proof. `point` is near its counterexample, if it has one."""

    def __init__(self, reason: str, point: Mapping[str, Fraction] | None = None) -> None:
        super().__init__(reason)
        self.point = point or {}


class Undecided(Unproved):
    """z3 gave up."""


class Counterexample(Unproved):
    """At `point` the premises hold, and the goal has a value and is false."""


class Contradiction(Unproved):
    """The premises cannot all hold."""


class Script:
    """That `goal` follows from `premises`, and that every quotient and root in them has a value.

    A symbol is real, and has the sign that it was declared with.
    """

    def __init__(self, premises: Sequence[Formula | sympy.Basic], goal: Formula | sympy.Basic) -> None:
        self.variables: dict[object, str] = {}
        self.definitions: list[str] = []
        self.defined: list[str] = []
        *self.premises, self.goal = map(self.formula, as_formulas([*premises, goal]))

    def asking(self, question: str) -> str:
        lines = ["(set-logic QF_NRA)", *(f"(declare-const {name} Real)" for name in self.variables.values())]
        lines += [f"(assert {line})" for line in dict.fromkeys([*self.definitions, *self.premises, question])]
        return "\n".join([*lines, "(check-sat)", ""])

    def prove(self) -> str:
        """The text that z3 found unsatisfiable. Raises Unproved on any other answer."""
        defined = list(dict.fromkeys(self.defined))
        text = self.asking(f"(not {_applied('and', [*defined, self.goal])})")
        answer, point = _decide(text)
        if answer == "unsat":
            return text
        if answer != "sat":
            raise Undecided("z3 could not decide it")
        if defined and _decide(self.asking(f"(not {_applied('and', defined)})"))[0] == "sat":
            raise Unproved("a denominator may be zero, or a root or logarithm may have no value", point)
        raise Counterexample("z3 found a counterexample", point)

    def require_satisfiable(self) -> None:
        """Contradictory premises would prove anything."""
        answer, _ = _decide(self.asking(_applied("and", ["true", *self.defined])))
        if answer == "unsat":
            raise Contradiction("the premises contradict each other")
        if answer != "sat":
            raise Undecided("z3 could not decide it")

    def formula(self, statement: Formula) -> str:
        if statement.op in ("true", "false"):
            return statement.op
        if statement.op in _CONNECTIVES:
            return f"({statement.op} {' '.join(map(self.formula, statement.args))})"
        if statement.op in _RELATIONS:
            return f"({_RELATIONS[statement.op]} {' '.join(map(self.term, statement.args))})"
        raise Unproved(f"{statement} is not a statement about real numbers")

    def term(self, formula: Formula) -> str:
        if formula.op == "symbol":
            return self.symbol(formula)
        if formula.is_number:
            return numeral(formula.value)
        if formula.op == "**" and formula.args[1].is_number:
            base, (power, degree) = self.term(formula.args[0]), formula.args[1].value.as_integer_ratio()
            return self.power(base if degree == 1 else self.root(base, degree), power)
        if formula.op not in ("+", "*", "abs", "min", "max"):
            raise Unproved(f"{formula} is not algebraic")
        parts = [self.term(part) for part in formula.args]
        if formula.op in ("+", "*"):
            return _applied(formula.op, parts)
        if formula.op == "abs":
            parts.append(f"(- {parts[0]})")
        better = "<=" if formula.op == "min" else ">="
        return reduce(lambda first, second: f"(ite ({better} {first} {second}) {first} {second})", parts)

    def symbol(self, symbol: Formula) -> str:
        name = symbol.name
        if symbol not in self.variables:
            if not (name.isascii() and name.isidentifier()) or name in self.variables.values():
                raise Unproved(f"the name {name!r} is not plain, or stands for two symbols")
            self.variables[symbol] = name
            if symbol.sign != "real":
                self.definitions.append(f"({'>' if symbol.sign == 'positive' else '>='} {name} 0.0)")
        return name

    def fresh(self, kind: str, *key: object) -> str:
        return self.variables.setdefault((kind, *key), f"{kind}.{len(self.variables)}")

    def root(self, radicand: str, degree: int) -> str:
        # Were the definition unconditional, it would assume the sign of the radicand that has to be proved.
        root, has_value = self.fresh("root", radicand, degree), f"(>= {radicand} 0.0)"
        self.definitions.append(f"(=> {has_value} (and (>= {root} 0.0) (= {self.power(root, degree)} {radicand})))")
        self.defined.append(has_value)
        return root

    def power(self, base: str, exponent: int) -> str:
        if abs(exponent) > LARGEST_POWER:
            raise Unproved(f"a power is past the limit of {LARGEST_POWER}")
        if exponent < 0:
            # SMT-LIB lets 1/0 be any number.
            self.defined.append(f"(distinct {base} 0.0)")
            return f"(/ 1.0 {self.power(base, -exponent)})"
        return _applied("*", [base] * exponent or ["1.0"])


def as_formulas(statements: Sequence[Formula | sympy.Basic]) -> list[Formula]:
    try:
        return list(map(as_formula, statements))
    except NotAFormula as error:
        raise Unproved(str(error)) from None


def numeral(value: Fraction) -> str:
    if value < 0:
        return f"(- {numeral(-value)})"
    # `str` of an int refuses long numbers; that of a Decimal does not.
    top, bottom = (f"{Decimal(part)}.0" for part in value.as_integer_ratio())
    return top if value.denominator == 1 else f"(/ {top} {bottom})"


def _applied(operator: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """Ask z3 to give up after this long, for a search that has other things to try. It does not always obey."""
    token = _PATIENCE.set(seconds)
    try:
        yield
    finally:
        _PATIENCE.reset(token)


def _decide(text: str) -> tuple[str, Mapping[str, Fraction]]:
    return _decided(text, _PATIENCE.get())


@cache
def _z3() -> Any:
    """Solving with a built-in loss asks z3 nothing, and should not wait for it to load."""
    import z3

    # A context takes 17 MB, and getting them anew from the system costs more than most questions do.
    # glibc holds on to twice the largest block that was ever freed, so we free a large one.
    bytes(24 << 20)
    return z3


@lru_cache(maxsize=1024)
def _decided(text: str, seconds: float | None) -> tuple[str, Mapping[str, Fraction]]:
    # A context of its own, so that no earlier question can change the answer.
    context = _z3().Context()
    # Left to itself, z3 takes Ctrl-C for a reason to answer `unknown`. This thread stays free to receive it.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_ask, text, context, seconds).result()
        except BaseException:
            context.interrupt()
            raise


def _ask(text: str, context: Any, seconds: float | None) -> tuple[str, Mapping[str, Fraction]]:
    z3 = _z3()
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=EFFORT, ctrl_c=False)
    if seconds is not None:
        solver.set(timeout=round(1000 * seconds))
    solver.from_string(text)
    answer = str(solver.check())
    if answer != "sat":
        return answer, {}
    model = solver.model()
    values = {name.name(): model[name] for name in model if name.arity() == 0}
    near = {name: value.approx(20) if z3.is_algebraic_value(value) else value for name, value in values.items()}
    return answer, {name: value.as_fraction() for name, value in near.items() if z3.is_rational_value(value)}
