"""Changing some rows of the data from a seed, or rounding them all."""

import math
import random
from dataclasses import replace
from fractions import Fraction

from verify.data import Data
from verify.data.options import whole_number
from verify.model.keys import Spec, check_keys
from verify.notation.words import counted
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.numbers.exact import exact, exact_text
from verify.trusted.problem.points import Points

# In the order in which they are applied.
PERTURBATIONS = ("drop", "replace", "flip", "contaminate", "round")
_RANDOM_KINDS = 4


def perturbed(data: Data, keys: Spec) -> Data:
    for kind in PERTURBATIONS:
        if kind in keys:
            with located(kind):
                data = _rounded(data, keys[kind]) if kind == "round" else _apply(data, kind, keys[kind])
    return data


def _rounded(data: Data, given: object) -> Data:
    places = whole_number(given)
    if places > limits.DECIMAL_EXPONENT:
        raise InputError(f"{places:,} decimals are past the limit of {limits.DECIMAL_EXPONENT:,}")
    x = Points(tuple(round(value, places) for value in point) for point in data.x)
    y = tuple(round(value, places) for value in data.y)
    return replace(data, x=x, y=y, source=f"{data.source}, rounded to {counted(places, 'decimal')}")


def _apply(data: Data, kind: str, spec: Spec) -> Data:
    check_keys(spec, ["y"] if kind == "contaminate" else [], ("rows", "share", "seed"), named=False)
    size = len(data.x)
    count = _count(spec, size)
    with located("seed"):
        seed = whole_number(spec.get("seed", 0))
    if kind in ("drop", "replace") and count and size == (count if kind == "drop" else 1):
        raise InputError(f"the data have {counted(size, 'row')}, so no other row is left")
    # Python promises the same sequence in every version for random() alone. Each kind has its own stream.
    draw = random.Random(_RANDOM_KINDS * seed + PERTURBATIONS.index(kind)).random
    chosen = set(sorted(range(size), key=lambda _: draw())[:count])
    rows = counted(count, "row")
    if kind == "drop":
        kept = [i for i in range(size) if i not in chosen]
        data = replace(_rows(data, kept), weights=data.weights and tuple(data.weights[i] for i in kept))
        change = f"{rows} dropped"
    elif kind == "replace":
        others = [(i + 1 + int(draw() * (size - 1))) % size for i in range(size)]
        data, change = _rows(data, [others[i] if i in chosen else i for i in range(size)]), f"{rows} replaced"
    elif kind == "flip":
        data, change = replace(data, y=tuple(-y if i in chosen else y for i, y in enumerate(data.y))), f"{rows} flipped"
    else:
        with located("y"):
            value = exact(spec["y"])
            if data.labelling and abs(value) != 1:
                raise InputError(f"the labels are +1 and -1, not {exact_text(value)}")
        data = replace(data, y=tuple(value if i in chosen else y for i, y in enumerate(data.y)))
        change = f"{rows} set to y = {exact_text(value)}"
    return replace(data, source=f"{data.source}, {change} (seed {seed})")


def _count(spec: Spec, size: int) -> int:
    if ("rows" in spec) == ("share" in spec):
        raise InputError("give either `rows` or `share`")
    if "rows" in spec:
        with located("rows"):
            count = whole_number(spec["rows"])
            if count > size:
                raise InputError(f"{count:,} are asked for, but there are only {size:,}")
        return count
    with located("share"):
        share = exact(spec["share"])
        if not 0 <= share <= 1:
            raise InputError(f"must be between 0 and 1, not {exact_text(share)}")
    return math.floor(share * size + Fraction(1, 2))


def _rows(data: Data, rows: list[int]) -> Data:
    return replace(data, x=Points(data.x[i] for i in rows), y=tuple(data.y[i] for i in rows))
