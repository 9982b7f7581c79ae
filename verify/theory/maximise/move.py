"""From statements to cases, and from those to one bound."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product

import sympy

from verify.theory.maximise.elimination import projected
from verify.theory.maximise.envelope import Unbounded, highest
from verify.theory.maximise.signs import Case, Constraint, extended, possible
from verify.trusted.logic.analytic import follows
from verify.trusted.logic.convert import as_formula, as_sympy
from verify.trusted.logic.formula import Formula, apply, conjuncts, number, symbol
from verify.trusted.logic.smt import Unproved

_MOST_CASES = 64


def maximum(unknown: sympy.Symbol, keep: frozenset[str], statements: Sequence[Formula | sympy.Basic]) -> sympy.Expr:
    """The largest value of `unknown` that the statements allow, as a formula in the symbols named in `keep`."""
    formulas, name = [part for each in statements for part in conjuncts(as_formula(each))], unknown.name
    stated = {**symbols_of(formulas), name: as_formula(unknown)}
    # SymPy would rewrite a logarithm into one that z3 cannot tell to be the same.
    parts = dict.fromkeys(part for each in formulas for part in _transcendental(each, keep))
    hidden = {part: symbol(f"_part{i}", _sign(part, formulas, keep)) for i, part in enumerate(parts)}
    formulas, keep = [_replaced(each, hidden) for each in formulas], keep | {s.name for s in hidden.values()}
    stated |= {each.name: each for each in hidden.values()}
    restored = {as_sympy(each): as_sympy(part) for part, each in hidden.items()}
    # First in general position, where nothing that is kept is zero. The bound then extends by continuity.
    for generic in (True, False):
        signed = with_signs(formulas, stated, keep if generic else frozenset())
        try:
            bound = _maximum([each.substitute(signed) for each in formulas], signed[name], keep)
        except Unbounded as where:
            raise Unproved(f"no bound on {name} was found{f' where {where}' if str(where) else ''}") from None
        if bound is not None:
            return as_sympy(as_formula(bound).substitute(stated), evaluate=True).xreplace(restored)
    raise Unproved(f"no bound on {name} was found")


def symbols_of(formulas: Iterable[Formula]) -> dict[str, Formula]:
    return {node.name: node for each in formulas for node in each.nodes() if node.op == "symbol"}


def with_signs(
    formulas: Sequence[Formula], stated: Mapping[str, Formula], generic: frozenset[str]
) -> dict[str, Formula]:
    """Each symbol with the sign that the plain statements give it, for SymPy to see."""

    def has(name: str, relation: str) -> bool:
        plain = [each for each in formulas if name in each.names and sum(1 for _ in each.nodes()) <= 3]
        plain += [each for each in formulas if len(each.names) == 1 and sum(1 for _ in each.nodes()) <= 3]
        # As in x·y > 0.
        strict = (each for each in formulas if name in each.names and each.op in ("<", ">") and relation == ">")
        plain += [each for each in strict if any(side.is_number for side in each.args)]
        return follows(apply(relation, stated[name], 0), plain)

    def signed(name: str) -> Formula:
        if stated[name].sign == "positive" or (stated[name].sign == "real" and not has(name, ">=")):
            return stated[name]
        if name in generic:
            return number(0) if has(name, "<=") else symbol(name, "positive")
        return symbol(name, "positive" if has(name, ">") else "nonnegative")

    return {name: signed(name) for name in stated}


def _transcendental(formula: Formula, keep: frozenset[str]) -> list[Formula]:
    """The outermost exponentials, logarithms and symbolic powers that hold no unknown."""
    if formula.names <= keep and (formula.op in ("exp", "log") or (formula.op == "**" and formula.args[1].names)):
        return [formula]
    return [part for each in formula.args for part in _transcendental(each, keep)]


def _sign(part: Formula, formulas: Sequence[Formula], keep: frozenset[str]) -> str:
    plain = [each for each in formulas if each.names <= keep]
    return "nonnegative" if follows(apply(">=", part, 0), plain) else "real"


def _replaced(formula: Formula, parts: Mapping[Formula, Formula]) -> Formula:
    if formula in parts or not formula.args:
        return parts.get(formula, formula)
    return apply(formula.op, *(_replaced(each, parts) for each in formula.args))


def alternatives(statement: Formula) -> Iterator[list[Formula]]:
    """The disjunctive normal form, as far as it is asked for."""
    if statement.op == "or":
        yield from (case for part in statement.args for case in alternatives(part))
    elif statement.op == "and":
        choices = product(*(islice(alternatives(part), _MOST_CASES + 1) for part in statement.args))
        yield from ([relation for case in choice for relation in case] for choice in choices)
    elif statement.op == "!=":
        yield from ([apply(op, *statement.args)] for op in "<>")
    else:
        yield [statement]


def cases_of(statement: Formula) -> list[Case]:
    cases = list(islice(alternatives(statement), _MOST_CASES + 1))
    if len(cases) > _MOST_CASES:
        raise Unproved(f"the premises fall into more than {_MOST_CASES} cases")
    return [tuple(map(_constraint, case)) for case in cases]


def _constraint(statement: Formula) -> Constraint:
    left, right = (as_sympy(side, evaluate=True) for side in statement.args)
    return Constraint(right - left if ">" in statement.op else left - right, statement.op.replace(">", "<"))


def _maximum(formulas: Sequence[Formula], target: Formula, keep: frozenset[str]) -> sympy.Expr | None:
    symbols = {as_sympy(each) for each in symbols_of([*formulas, target]).values()}
    # A symbol that equals a number, or an earlier one that is kept, need not be kept itself.
    equal = [each.names for each in formulas if each.op == "==" and not any(side.args for side in each.args)]
    keep -= {max(names) for names in equal if names and names <= keep}
    unknowns = {each for each in symbols if each.name not in keep}
    level = as_sympy(symbol("_level", "real" if target.sign == "real" else "nonnegative"))
    cases = [tuple(each for each in case if not each.evident) for case in cases_of(apply("and", *formulas))]
    common = (each for each in cases[0] if all(each in case for case in cases))
    known = extended((), (each for each in common if not each.excess.free_symbols & unknowns))
    starts = [(*case, Constraint(level - as_sympy(target))) for case in cases if possible(case)]
    return highest((end for start in starts for end in projected(start, level, unknowns)), level, known)
