"""The regions of a localized SVM, as a suite gives them."""

from fractions import Fraction
from typing import Any

from verify.model.kernel import read_kernel
from verify.model.keys import check_keys, items, positive
from verify.model.problem import Problem
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.logic.algebra import rational_value
from verify.trusted.logic.formula import Formula, conjuncts, symbol
from verify.trusted.logic.grammar import parse_condition
from verify.trusted.problem.regions import EVERYWHERE, Box, Region, Side, mass_of

# For `feature relation number`: which end of the range it gives, and on which side of the number that end lies.
_ENDS = {">": (0, 1), ">=": (0, -1), "<": (1, -1), "<=": (1, 1)}


def read_regions(tables: Any, whole: Problem) -> tuple[Region, ...]:
    """What a region leaves out is as in `whole`. A C goes with the weights of the region's own rows."""
    listed, regions = items(tables, "regions"), []
    if len(listed) > limits.REGIONS:
        raise InputError(f"regions: {len(listed):,} are past the limit of {limits.REGIONS}")
    for i, table in enumerate(listed):
        with located(f"regions[{i}]"):
            check_keys(table, (), ("where", "lambda", "C", "kernel"), named=False)
            with located("where"):
                box = read_box(table["where"], whole.space.dimension) if "where" in table else Box(())
            with located("kernel"):
                kernel = read_kernel(table["kernel"]) if "kernel" in table else whole.kernel
            regions.append(Region(box, _lambda(table, whole, box), kernel))
    return tuple(regions)


def _lambda(table: dict[str, Any], whole: Problem, box: Box) -> Fraction:
    if "lambda" in table and "C" in table:
        raise InputError("give either lambda or C, not both")
    if "lambda" in table:
        return positive(table["lambda"], "lambda")
    c, weight = positive(table["C"], "C") if "C" in table else whole.C, whole.total_weight * mass_of(whole.measure, box)
    return 1 / (2 * c * weight) if c and weight else whole.lam


def read_box(text: str, dimension: int) -> Box:
    """
    >>> print(read_box("1/4 <= x1 < 2 and x0 > -1", 2))
    x0 > -1 and x1 >= 0.25 and x1 < 2
    """
    features = {f"x{i}": symbol(f"x{i}") for i in range(dimension)}
    ranges: dict[int, Side] = {}
    for relation in conjuncts(parse_condition(text, features | ({"x": features["x0"]} if dimension == 1 else {}))):
        name, op, number = _border(relation)
        (end, side), feature = _ENDS[op], int(name[1:])
        low, high = ranges.get(feature, EVERYWHERE)
        ranges[feature] = (low, min(high, (number, side))) if end else (max(low, (number, side)), high)
    return Box.of(ranges)


def _border(relation: Formula) -> tuple[str, str, Fraction]:
    if relation.op in _ENDS:
        mirrored = relation.op.translate(str.maketrans("<>", "><"))
        for op, (feature, other) in ((relation.op, relation.args), (mirrored, relation.args[::-1])):
            if feature.op == "symbol" and (number := rational_value(other)) is not None:
                return feature.name, op, number
    raise InputError("a region is a box: compare features with numbers by <, <=, > or >=, and join these with `and`")
