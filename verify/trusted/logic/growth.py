"""The proof that a bound grows with one of its symbols."""

from functools import cache

from verify.trusted.logic.formula import Formula, apply, symbol
from verify.trusted.logic.regions import OVER_REGIONS
from verify.trusted.logic.smt import Script, Unproved

_LATER, _TV = symbol("later", "nonnegative"), symbol("tv", "nonnegative")


@cache
def grows(bound: Formula, name: str, given: tuple[Formula, ...]) -> bool:
    """Whether z3 proves it, for all values of the other symbols that `given` allows. False does not refute it."""
    if bound.op in OVER_REGIONS:
        return grows(bound.args[0], name, ())
    # Term by term is far easier for z3.
    if bound.op == "+" and all(grows(term, name, given) for term in bound.args if name in term.names):
        return True
    now = next(node for node in bound.nodes() if node.name == name)
    premises = [
        *given,
        apply("<=", now, _LATER),
        apply("<=", _LATER if name == "tv" else _TV, 2),
    ]
    try:
        return bool(Script(premises, apply("<=", bound, bound.substitute({name: _LATER}))).prove())
    except Unproved:
        return False
