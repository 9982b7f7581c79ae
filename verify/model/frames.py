"""What arrays hold besides numbers: the names of a data frame's columns, and labels that are words or truth values."""

from collections.abc import Sequence
from typing import Any

from verify.model.keys import column_items, is_boolean, items
from verify.trusted.errors import InputError, quoted
from verify.trusted.numbers.exact import exact

Names = tuple[str, ...]
Classes = tuple[Any, Any]


def column_names(rows: Any) -> Names | None:
    return tuple(map(str, rows.columns)) if hasattr(rows, "columns") and hasattr(rows, "shape") else None


def refuse_categories(rows: Any) -> None:
    names = column_names(rows)
    for name, cell in zip(names, items(rows[:1], "x")[0], strict=True) if names else ():
        if _is_word(cell):
            raise InputError(
                f"x: the column {quoted(name)} holds text; to give each of its values a feature of its own, "
                "use pandas.get_dummies(x), or x.to_dummies(columns) in polars"
            )


def places_of(wanted: Names | None, given: Names | None, key: str) -> Sequence[int] | None:
    """Where each wanted column stands among the given ones, or None if they go by position."""
    if wanted is None or given is None or wanted == given:
        return None
    absent = [name for name in wanted if name not in given]
    # pandas numbers the columns of a frame that was given no names.
    if absent and any(names == tuple(map(str, range(len(names)))) for names in (wanted, given)):
        return None
    for name in absent:
        raise InputError(f"{key}: the problem has the column {quoted(name)}, but these rows have {quoted(given, 120)}")
    for name in wanted:
        if wanted.count(name) > 1 or given.count(name) > 1:
            raise InputError(f"{key}: two columns are called {quoted(name)}, so they cannot be matched by name")
    return [given.index(name) for name in wanted]


def read_signs(y: Any, known: Classes | None = None) -> tuple[list[Any], Classes | None]:
    """Words and truth values as −1 and +1, and what those stand for. Numbers stay as they are."""
    labels = column_items(y, "y")
    if all(map(is_boolean, labels)):
        return [1 if label else -1 for label in labels], (False, True)
    if not any(map(_is_word, labels)):
        return labels, None
    for i, label in enumerate(labels):
        if not isinstance(label, str) or not label.strip():
            raise InputError(f"y[{i}]: {quoted(label)} is not a label like the others")
    # The later one counts as +1, as in scikit-learn.
    found = sorted(set(map(str, labels)), key=lambda label: (label == "+", label))
    classes = known if known and set(found) <= set(known) else found
    if len(classes) != 2:
        raise InputError(
            f"y: this loss needs two labels, not {quoted(found, 80)}; `y == label` sets one against the rest"
        )
    return [1 if label == classes[1] else -1 for label in labels], (classes[0], classes[1])


def _is_word(label: object) -> bool:
    if not isinstance(label, str):
        return False
    try:
        exact(label)
    except InputError:
        return True
    return False
