"""From premises to a checked bound: which lemmas come first, and how z3 is asked."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product

import sympy

from verify.notation.typeset import text
from verify.theory.derivation import Step, moved_step, premise_step
from verify.theory.maximise.move import Maximise, cases_of, symbols_of, with_signs
from verify.theory.maximise.polynomials import coefficients
from verify.theory.maximise.signs import with_roots_merged
from verify.theory.moves import State
from verify.trusted.errors import InputError
from verify.trusted.logic.convert import as_formula, as_sympy
from verify.trusted.logic.facts import Premise
from verify.trusted.logic.formula import Formula, apply, symbol
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.logic.smt import Undecided, Unproved, patience

TERM_BY_TERM = "term-by-term"
_SHUFFLES = 6
_SECONDS = 4
_INEQUALITIES = ("<", "<=", ">", ">=")

# The steps that say b + a·x ≤ 0, then b and a.
_Line = tuple[list[Step], sympy.Expr, sympy.Expr]


def bounded(steps: Sequence[Step], unknown: sympy.Symbol, keep: frozenset[str]) -> Step:
    """The step that bounds `unknown`. A scalar that alone ties some premises to the rest is bounded first.

    Small steps are what z3 can check, and they keep the cases of one part from multiplying those of another.
    """
    formulas = [as_formula(step.statement) for step in steps]
    stated = symbols_of(formulas)
    signed, left = with_signs(formulas, stated, keep), list(steps)
    standing = [step for step, each in zip(steps, formulas, strict=True) if each.names <= keep]
    while cuts := list(_cuts({s: as_formula(s.statement).substitute(signed) for s in left}, unknown.name, keep)):
        scalar, behind = min(cuts, key=lambda cut: len(cut[1]))
        try:
            lemma = _maximised(f"largest-{scalar}", [*behind, *standing], as_sympy(stated[scalar]), keep)
        except Unproved:
            break
        left = [*(step for step in left if step not in behind or _is_sign(as_formula(step.statement))), lemma]
    return _maximised("largest", left, unknown, keep)


def _maximised(name: str, steps: Sequence[Step], unknown: sympy.Symbol, keep: frozenset[str]) -> Step:
    move = Maximise(unknown, keep)
    try:
        return _as_printed(name, as_formula(move.propose(*(step.statement for step in steps))), steps)
    except Undecided:
        for step in steps:
            with suppress(Unproved):
                if found := _term_by_term(step, steps, as_formula(unknown), keep):
                    return found
        raise


def _as_printed(name: str, proposal: Formula, steps: Sequence[Step]) -> Step:
    """What z3 checks is what the user will read. The second printing settles the order of the terms."""
    unknown, bound = proposal.args[0], with_roots_merged(proposal.args[1])
    try:
        for _ in range(2):
            bound = parse_formula(text(bound), symbols_of([proposal]))
    except InputError:
        raise Undecided(f"the bound on {unknown} is too long to be written as a claim") from None
    return concluded(name, apply("<=", unknown, bound), steps)


def _term_by_term(step: Step, steps: Sequence[Step], unknown: Formula, keep: frozenset[str]) -> Step | None:
    """If `step` bounds the unknown by a sum. The terms need not all be largest at once, so this may give too much."""
    whole = as_formula(step.statement)
    if whole.op != "<=" or whole.args[0] != unknown or whole.args[1].op != "+" or unknown.name in whole.args[1].names:
        return None
    others = [each for each in steps if unknown.name not in as_formula(each.statement).names]
    # No name of the user's begins with an underscore, so these equations are definitions.
    terms = {symbol(f"_{unknown.name}_{i}"): term for i, term in enumerate((whole.args[1] + 0).args, 1)}
    named = {name: premise_step(Premise("definition", apply("==", name, term), (), "")) for name, term in terms.items()}
    standing = [each for each in others if as_formula(each.statement).names <= keep]
    lemmas = [
        bounded([*_tied(terms[name].names - keep, others, keep), *standing, each], as_sympy(name), keep)
        for name, each in named.items()
    ]
    split = concluded("terms", apply("<=", unknown, apply("+", *terms)), [step, *named.values(), *others])
    total = sympy.Add(*(as_sympy(lemma.statement.args[1], evaluate=True) for lemma in lemmas))
    return _as_printed(TERM_BY_TERM, apply("<=", unknown, as_formula(total)), [split, *lemmas, *standing])


def _tied(unknowns: frozenset[str], steps: Sequence[Step], keep: frozenset[str]) -> list[Step]:
    """Those that are tied to these unknowns by a chain of unknowns."""
    held = {step: as_formula(step.statement).names - keep for step in steps}
    for _ in steps:
        unknowns = unknowns.union(*(names for names in held.values() if names & unknowns))
    return [step for step in steps if held[step] & unknowns]


def concluded(name: str, statement: sympy.Basic, steps: Sequence[Step], persist: bool = True) -> Step:
    """Where z3 cannot decide it at once, it is asked again with fewer unknowns, and in another order."""

    def attempts() -> Iterator[Sequence[Step]]:
        yield steps
        if not persist:
            return
        fewer = _with_fewer_unknowns(steps, as_formula(statement).names)
        yield from (fewer, fewer[::-1])
        yield from (random.Random(seed).sample(fewer, len(fewer)) for seed in range(_SHUFFLES))

    for uses in attempts():
        with suppress(Undecided), patience(_SECONDS):
            return _stated(name, statement, uses)
    raise Undecided(f"z3 could not decide whether {text(statement)}")


def _stated(name: str, statement: sympy.Basic, uses: Sequence[Step]) -> Step:
    return moved_step(State(name, tuple(step.name for step in uses), statement), tuple(uses))


def _with_fewer_unknowns(steps: Sequence[Step], staying: frozenset[str]) -> list[Step]:
    """Fourier–Motzkin as checked steps, for each scalar that has a single bound on one side."""
    formulas = {step: as_formula(step.statement) for step in steps}
    stated = symbols_of(formulas.values())
    signed = with_signs(list(formulas.values()), stated, frozenset())
    for name in sorted(stated.keys() - staying):
        x, sides = as_sympy(signed[name]), {1: list[_Line](), -1: list[_Line]()}
        holding = [step for step, each in formulas.items() if name in each.names]
        for step in (step for step in holding if formulas[step].op in _INEQUALITIES):
            terms = coefficients(cases_of(formulas[step].substitute(signed))[0][0].excess, x) or []
            if len(terms) == 2 and (terms[1].is_nonnegative or terms[1].is_nonpositive):
                sides[1 if terms[1].is_nonnegative else -1].append(([step], terms[0], terms[1]))
        if len(sides[1]) + len(sides[-1]) < len(holding):
            continue
        sides[-1] += [([], sympy.S.Zero, sympy.S.NegativeOne)] * (stated[name].sign != "real")
        if min(map(len, sides.values())) > 1:
            continue
        rest = [step for step in steps if step not in holding]
        signs = [step for step in rest if _is_sign(formulas[step]) or formulas[step].names <= staying]
        with suppress(Unproved):
            for i, ((high, b, a), (low, d, c)) in enumerate(product(sides[1], sides[-1])):
                statement = apply("<=", as_formula(a * d - c * b).substitute(stated), 0)
                rest.append(_stated(f"without-{name}-{i + 1}", statement, [*high, *low, *signs]))
            return _with_fewer_unknowns(rest, staying)
    return list(steps)


def _cuts(statements: Mapping[Step, Formula], target: str, keep: frozenset[str]) -> Iterator[tuple[str, list[Step]]]:
    """Each scalar of which the target needs only an upper bound, and the statements that give one."""
    unknowns = {step: each.names - keep for step, each in statements.items()}

    for scalar in sorted(frozenset().union(*unknowns.values()) - {target}):
        near = _tied(frozenset({target}), list(statements), keep | {scalar})
        behind = _tied(frozenset({scalar}), [step for step in statements if step not in near], keep)
        using = [statements[step] for step in near if scalar in unknowns[step]]
        if any(unknowns[step] - {scalar} for step in behind) and using and all(_eased_by(s, scalar) for s in using):
            yield scalar, behind


def _is_sign(statement: Formula) -> bool:
    return statement.op in _INEQUALITIES and {part.op for part in statement.args} == {"symbol", "number"}


def _eased_by(statement: Formula, name: str) -> bool:
    if statement.op not in _INEQUALITIES:
        return False
    (((excess, _),),) = cases_of(statement)
    return bool(sympy.diff(excess, as_sympy(symbols_of([statement])[name])).is_nonpositive)
