"""Categories as numbers: two labels as +1 and −1, and a feature's values as columns of 0 and 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import Any

from verify.data.cells import Notation, is_truth
from verify.data.options import option
from verify.data.table import folded
from verify.notation.words import listed
from verify.trusted.errors import InputError, quoted
from verify.trusted.numbers.exact import exact_text

Label = Fraction | str
_PLUS, _ZERO, _MINUS = Fraction(1), Fraction(0), Fraction(-1)


@dataclass(frozen=True)
class Labelling:
    positive: Label
    negatives: frozenset[Label]


def read_labels(
    cells: Sequence[Any], notation: Notation, positive: str | None, like: Labelling | None, place: Callable[[int], str]
) -> tuple[tuple[Fraction, ...], Labelling, list[str]]:
    """The labels as ±1, the mapping, and what to tell the user about it."""
    labels = list(map(cache(partial(_label, notation=notation)), cells))
    first_row: dict[Label, int] = {}
    for row, label in enumerate(labels):
        first_row.setdefault(label, row)

    def shown(label: Label) -> str:
        if isinstance(label, Fraction) and not (label in first_row and is_truth(cells[first_row[label]])):
            return exact_text(label)
        return quoted(cells[first_row[label]] if label in first_row else label)

    present = listed(map(shown, first_row))
    asked = None if positive is None else _label(positive, Notation())
    like = like if like and asked in (None, like.positive) else None
    earlier = [like.positive, *like.negatives] if like else []
    classes = list(dict.fromkeys([*earlier, *first_row]))
    if asked is None and len(classes) > max(2, len(earlier)):
        third = classes[max(2, len(earlier))]
        raise InputError(
            f"{place(first_row[third])}: {shown(third)} is a third class, and this loss needs two labels (there are "
            f"{listed(map(shown, classes))}); {option('positive', 'LABEL')} sets one class against the rest"
        )
    if asked is not None and asked not in first_row and len(set(classes) - {asked}) > max(1, len(earlier) - 1):
        raise InputError(f"positive: no row has the label {quoted(positive)}; the labels are {present}")
    chosen = asked if asked is not None else like.positive if like else _default(classes)
    if chosen is None:
        remedy = f"name the label that counts as +1 with {option('positive', 'LABEL')}"
        raise InputError(f"{place(0)}: every row has the label {present}; {remedy}")
    negatives = [label for label in classes if label != chosen]
    notes = []
    if (chosen, negatives) not in ((1, [-1]), (1, [])):
        others = listed(shown(label) for label in sorted(negatives, key=_order))
        rest = f", and {others} became −1" if negatives else ""
        notes.append(f"The label {shown(chosen)} became +1{rest}{': one against the rest' if negatives[1:] else ''}.")
    if len(first_row) == 1:
        notes.append(f"Every row has the label {'+1' if labels[0] == chosen else '−1'}.")
    signs = tuple(_PLUS if label == chosen else _MINUS for label in labels)
    return signs, Labelling(chosen, frozenset(negatives)), notes


def categories_of(cells: Sequence[Any], notation: Notation) -> dict[Label, str]:
    """In order, and each with its name as first written."""
    names = {_label(cell, notation): str(cell) for cell in reversed(dict.fromkeys(cells))}
    return {label: names[label] for label in sorted(names, key=_order)}


def read_groups(cells: Sequence[Any], notation: Notation) -> tuple[str, ...]:
    names = categories_of(cells, notation)
    return tuple(names[_label(cell, notation)] for cell in cells)


def one_hot(
    cells: Sequence[Any], notation: Notation, categories: dict[Label, str], place: Callable[[int], str]
) -> list[list[Fraction]]:
    """A column for each category, with 1 in its rows."""
    labels = {cell: _label(cell, notation) for cell in dict.fromkeys(cells)}
    for cell, label in labels.items():
        if label not in categories:
            known = listed(map(quoted, categories.values()))
            raise InputError(f"{place(cells.index(cell))}: {quoted(cell)} is none of the data's categories, {known}")
    return [[_PLUS if labels[cell] == category else _ZERO for cell in cells] for category in categories]


def _label(cell: Any, notation: Notation) -> Label:
    """1, 1.0 and +1 are one label, and so are Yes and yes."""
    try:
        return notation.number(cell)
    except InputError:
        return folded(str(cell))


def _order(label: Label) -> tuple[bool, bool, Label]:
    return isinstance(label, str), label == "+", label


def _default(classes: Sequence[Label]) -> Label | None:
    """The later of two labels, as in scikit-learn."""
    if set(classes) <= {_PLUS, _MINUS}:
        return _PLUS
    return max(classes, key=_order) if len(classes) == 2 else None
