"""From [[theorem]] tables to statements."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from verify.model.keys import Spec, as_spec, check_keys, unknown
from verify.model.loss import read_loss_or_family, written_constants
from verify.model.own_symbols import read_symbols
from verify.model.shorthand import write_shorthand
from verify.notation.typeset import text
from verify.suites.read import named_tables, place_of, text_of
from verify.theory.library import GROWTH, Cited, citable
from verify.theory.own import HeldLoss, Statement
from verify.trusted import limits
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.facts import Hypothesis
from verify.trusted.logic.formula import apply
from verify.trusted.logic.symbols import lip
from verify.trusted.logic.traits import NO_INTERCEPT, POINTWISE
from verify.trusted.problem.loss import LossFamily

_OPTIONAL = ("in_terms_of", "symbols", "when", "assume", "uses", "bound", "loss")


def read_statements(document: Spec) -> list[Statement]:
    check_keys(document, (), ("theorem", "title"), named=False)
    tables = dict(named_tables(document, "theorem"))
    if not tables:
        raise InputError("there is no [[theorem]] table")
    if len(tables) > limits.THEOREMS:
        raise InputError(f"{len(tables):,} theorems are past the limit of {limits.THEOREMS}")
    uses = {}
    for name, table in tables.items():
        with located(place_of("theorem", name)):
            check_keys(table, ("quantity",), _OPTIONAL)
            if name in citable():
                raise InputError("a shipped result has this name")
            uses[name] = _texts(table, "uses")
    _check_no_circle(uses)
    statements: dict[str, Statement] = {}
    for name, table in tables.items():
        with located(place_of("theorem", name)):
            for used in (used for used in uses[name] if used not in (*statements, *citable())):
                if used in tables:
                    raise InputError(f"uses: {quoted(used)} comes later in the file; move it up")
                raise InputError(f"uses: {unknown('theorem', used, [*statements, *citable()])}")
            statements[name] = _statement(table, [statements[used] for used in uses[name] if used in statements])
    return list(statements.values())


def _check_no_circle(uses: Mapping[str, Sequence[str]]) -> None:
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        chain = " uses ".join(map(quoted, circle))
        raise InputError(f"{place_of('theorem', circle[0])}: uses: they form a circle: {chain}") from None


def _statement(table: Spec, earlier: Sequence[Statement]) -> Statement:
    """It inherits the symbols and the loss of the theorems that it uses."""
    with located("symbols"):
        own = read_symbols(table.get("symbols", {}))
    symbols = {name: condition for each in earlier for name, condition in each.symbols}
    symbols |= own
    loss = next((each.loss for each in earlier if each.loss), None)
    if "loss" in table:
        with located("loss"):
            loss, parameters = _held_loss(table["loss"])
        for name in parameters.keys() & own.keys():
            raise InputError(f"symbols: {name} is a parameter of the loss; to restrict it, use `when`")
        symbols |= parameters
    if type(table.get("bound")) is int:
        table = {**table, "bound": str(table["bound"])}
    typed: dict[str, Any] = {key: text_of(table, key) for key in ("quantity", "when", "bound") if key in table}
    typed |= {key: _texts(table, key) for key in ("in_terms_of", "assume", "uses") if key in table}
    return Statement(table["name"], symbols=tuple(symbols.items()), loss=loss, **typed)


def _held_loss(description: object) -> tuple[HeldLoss, dict[str, str]]:
    """Also the parameters that have no value, each with the conditions that name it."""
    loss = read_loss_or_family(description)
    family, known = loss if isinstance(loss, LossFamily) else None, written_constants(loss)
    conditions = list(map(as_formula, family.requires if family else ()))
    parameters = {
        name: text(apply("and", *own)) if (own := [c for c in conditions if name in c.names]) else ""
        for name in map(str, family.parameters if family else ())
    }
    values = {"lip": None if known.local else known.lip, "smooth": known.smooth}
    constants = tuple(f"{name} == {text(value)}" for name, value in values.items() if value is not None)
    growth = None
    if known.growth:
        no_offset, traits = Hypothesis(None, "no offset", ""), frozenset({POINTWISE, NO_INTERCEPT})
        growth = Cited(GROWTH, as_formula(lip <= known.growth.lip), (), (no_offset,), traits)
    written = write_shorthand(as_spec(description))
    return HeldLoss(written, tuple(parameters), constants, known.why_not_smooth, growth), parameters


def _texts(table: Spec, key: str) -> tuple[str, ...]:
    listed: Any = table.get(key, ())
    if not isinstance(listed, list | tuple) or not all(isinstance(each, str) for each in listed):
        raise InputError(f'{key}: expected a list of texts, as in ["…", "…"], not {quoted(listed)}')
    return tuple(dict.fromkeys(listed))
