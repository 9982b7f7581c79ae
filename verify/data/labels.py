"""Categories as numbers: two labels as +1 and −1, and a feature's values as columns of 0 and 1."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from verify.data.cells import Label, Notation, is_truth
from verify.data.options import option
from verify.data.table import Column
from verify.notation.words import listed
from verify.trusted.errors import InputError, quoted
from verify.trusted.numbers.exact import exact_text

Signs = tuple[Fraction, ...]
_PLUS, _ZERO, _MINUS = Fraction(1), Fraction(0), Fraction(-1)


class Categories:
    """The label of each row of a column, and each label as it was first written."""

    def __init__(self, column: Column, notation: Notation) -> None:
        self.column, self.labels = column, list(map(cache(notation.label), column.cells))
        self.written: dict[Label, Any] = {}
        for label, cell in zip(self.labels, column.cells, strict=True):
            self.written.setdefault(label, cell)

    def names(self) -> dict[Label, str]:
        return {label: str(self.written[label]) for label in sorted(self.written, key=_order)}

    def groups(self) -> tuple[str, ...]:
        return tuple(str(self.written[label]) for label in self.labels)

    def one_hot(self, names: dict[Label, str]) -> list[list[Fraction]]:
        """A column for each of these categories, with 1 in its rows."""
        for cell in (cell for label, cell in self.written.items() if label not in names):
            known = listed(map(quoted, names.values()))
            raise self.column.refusal(cell, f"{quoted(cell)} is none of the data's categories, {known}")
        return [[_PLUS if label == category else _ZERO for label in self.labels] for category in names]

    def signs(self, positive: str | None, earlier: Sequence[Label]) -> tuple[Signs, list[Label], list[str]]:
        """The labels as ±1; the classes, with that of +1 first, as in `earlier`; and what to tell the user."""
        present = listed(map(self._shown, self.written))
        asked = None if positive is None else Notation().label(positive)
        earlier = earlier if earlier and asked in (None, earlier[0]) else []
        classes, most = list(dict.fromkeys([*earlier, *self.written])), max(2, len(earlier))
        if asked is None and len(classes) > most:
            raise self.column.refusal(
                self.written[classes[most]],
                f"{self._shown(classes[most])} is a third class, and this loss needs two labels (there are "
                f"{listed(map(self._shown, classes))}); {option('positive', 'LABEL')} sets one class against the rest",
            )
        if asked is not None and asked not in self.written and len(set(classes) - {asked}) >= most:
            raise InputError(f"positive: no row has the label {quoted(positive)}; the labels are {present}")
        chosen = asked if asked is not None else earlier[0] if earlier else _default(classes)
        if chosen is None:
            remedy = f"name the label that counts as +1 with {option('positive', 'LABEL')}"
            raise InputError(f"{self.column.place(0)}: every row has the label {present}; {remedy}")
        negatives, notes = sorted(set(classes) - {chosen}, key=_order), []
        if (chosen, negatives) not in ((1, [-1]), (1, [])):
            rest = f", and {listed(map(self._shown, negatives))} became −1" if negatives else ""
            against = ": one against the rest" if negatives[1:] else ""
            notes.append(f"The label {self._shown(chosen)} became +1{rest}{against}.")
        if len(self.written) == 1:
            notes.append(f"Every row has the label {'+1' if chosen in self.written else '−1'}.")
        return tuple(_PLUS if label == chosen else _MINUS for label in self.labels), [chosen, *negatives], notes

    def _shown(self, label: Label) -> str:
        cell = self.written.get(label, label)
        return exact_text(label) if isinstance(label, Fraction) and not is_truth(cell) else quoted(cell)


def _order(label: Label) -> tuple[bool, bool, Label]:
    return isinstance(label, str), label == "+", label


def _default(classes: Sequence[Label]) -> Label | None:
    """The later of two labels, as in scikit-learn."""
    if set(classes) <= {_PLUS, _MINUS}:
        return _PLUS
    return max(classes, key=_order) if len(classes) == 2 else None
