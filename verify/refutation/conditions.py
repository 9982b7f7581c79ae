"""The values that a claim's condition asks for. A random search would never meet `p == 3` or `lam1 == 1/sqrt(n)`."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice, product

from verify.model.claim import Claim
from verify.model.loss import loss_of, written_constants
from verify.theory.maximise.move import alternatives
from verify.theory.maximise.signs import with_domains
from verify.theory.relations import relations_among
from verify.trusted import limits
from verify.trusted.logic.analytic import AnalyticScript
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.evaluate import settled
from verify.trusted.logic.formula import Formula, apply, number, symbol
from verify.trusted.logic.regions import names_inside
from verify.trusted.logic.smt import Unproved, patience
from verify.trusted.problem.loss import Loss, LossFamily

MOST_ROWS = 10_000
_FIXABLE = {"lip", "smooth", "p", "kappa", "tv", "delta", "lam_max", "lam_min", "lam1", "lam2", "n"}
_LAMBDAS = {name for name in _FIXABLE if name.startswith("lam")}
# A problem holds κ², so that is what must be rational.
_KAPPA = {"kappa": symbol("kappa_squared", "positive") ** Fraction(1, 2)}
# Powers and their neighbours, since an equation such as a rate can be certified only if its root is rational.
_USUAL_ROWS = (4, 64, 1024, 4096, 3, 81, 99, 101, 10, 2, 1)
_USUAL_VALUES = (1, 2, Fraction(1, 2), 10, Fraction(1, 10), 0, -1)
_USUAL_PARAMETERS = (1, 0, 4, Fraction(1, 4), Fraction(1, 2))
_USUAL_P = (2, 1, 8)
_MOST_CASES = 8
_EACH = 3

Values = dict[str, Fraction]
Usual = Sequence[Fraction | int]
# Exact values that every experiment of a family gives to some symbols. κ is fixed as `kappa_squared`.
Fixed = tuple[tuple[str, Fraction], ...]


def values_to_fix(claim: Claim) -> list[Fixed]:
    """For each case of the condition: what its equations fix, also with each range at its end, and inside."""
    own, found = [name for name, _ in claim.symbols], list[Values]()
    for case in islice(alternatives(claim.hypothesis), _MOST_CASES):
        relations = [each for each in case if each.names <= {*_FIXABLE, *own} and not names_inside(each)]
        for start in _starts(claim, relations):
            # The families in which λ does not change meet lam1 == lam2 at every λ.
            tied = [r for r in relations if r.op != "==" or not {side.name for side in r.args} <= _LAMBDAS]
            ranges = [each for each in tied if each.op != "==" and each.names - start.keys()]
            equations = [each for each in tied if each.op == "=="]
            ends = [apply("==", *each.args) for each in ranges if each.op in ("<=", ">=")]
            for asked in (equations + ends, equations, equations + ranges):
                values = _solved([*relations, *asked], start) or {}
                wanted = {"kappa_squared" if name == "kappa" else name for each in asked for name in each.names}
                # A distance is 0 in the families that do not change its part.
                found.append(start | {name: value for name, value in values.items() if name in wanted and value})
    usual = [{"p": Fraction(p)} for p in _USUAL_P] if claim.uses_p else [{}]
    choices = (p | values for p, values in product(usual, [*found, {}]) if values.keys() >= set(own))
    return list(dict.fromkeys(tuple(sorted(values.items())) for values in choices))


def _starts(claim: Claim, relations: Sequence[Formula]) -> Iterator[Values]:
    """Values of n and of the claim's own symbols. Without n, a problem has as many rows as atoms."""
    sizes = [{}, *islice(_trials(relations, {}, "n", _USUAL_ROWS), _EACH)] if "n" in claim.names else [{}]
    own = [name for name, _ in claim.symbols]
    return (start for size in sizes[1:] + sizes[:1] for start in _several(relations, size, own, _USUAL_VALUES))


@cache
def losses_of(family: LossFamily, wanted: Fixed = ()) -> list[Loss]:
    """Several, so that |L|₁ is not always 1, or those with the `wanted` values of `lip` and `smooth`."""
    names, constants = list(map(str, family.parameters)), [getattr(written_constants(family), n) for n, _ in wanted]
    if any(each is None or set(map(str, each.free_symbols)) - set(names) for each in constants):
        return []
    equations = [apply("==", as_formula(each), value) for each, (_, value) in zip(constants, wanted, strict=True)]
    relations = [*map(as_formula, family.requires), *equations]
    found = (each for each in _several(relations, {}, names, _USUAL_PARAMETERS) if each.keys() >= set(names))
    allowed = (each for each in found if _solved(relations, each) is not None)
    return list(dict.fromkeys(loss_of(family, tuple(each[name] for name in names)) for each in allowed))


def _several(relations: Sequence[Formula], known: Values, names: Sequence[str], usual: Usual) -> Iterator[Values]:
    """Each name at the first value that it may take, then each at the second, and so on."""
    for turn in range(_EACH if names else 1):
        values = known
        for name in names:
            values = [values, *islice(_trials(relations, values, name, usual), turn + 1)][-1]
        yield values


def _trials(relations: Sequence[Formula], known: Values, name: str, usual: Usual) -> Iterator[Values]:
    """Those of the usual values that the relations allow, then z3's own and the whole numbers beside it."""
    proposed = _model(relations, known).get(name, Fraction(0))
    for value in dict.fromkeys([*usual, proposed, int(proposed), int(proposed) + 1]):
        values = known | {name: Fraction(value)}
        if _solved(relations, values) is not None:
            yield values


def _solved(relations: Sequence[Formula], known: Values) -> Values | None:
    """Rational values, with those that are known, at which all relations hold exactly."""
    values = _model(relations, known) | known
    rows, numbers = values.get("n", Fraction(1)), {name: number(value) for name, value in values.items()}
    holding = all(settled(each.substitute(_KAPPA).substitute(numbers)) for each in relations)
    usable = rows.denominator == 1 and rows <= MOST_ROWS and values.get("p", 1) <= limits.FORMULA_POWER
    return values if holding and usable else None


def _model(relations: Sequence[Formula], known: Values) -> Values:
    """Near a point that z3 finds. Empty if it finds none."""
    always = (as_formula(each.statement) for each in relations_among(apply("and", *relations).names))
    numbers = {name: number(value) for name, value in known.items()}
    given = [each.substitute(_KAPPA).substitute(numbers) for each in (*with_domains(relations), *always)]
    try:
        with patience(1):
            AnalyticScript(given, apply("false")).prove()
    except Unproved as found:
        return {name: value for name, value in found.point.items() if name.isidentifier()}
    return {}
