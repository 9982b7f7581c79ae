"""Which columns are the features, the target and the weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.data.cells import is_text
from verify.data.headers import counts_rows
from verify.data.options import Column, Options, integer, option
from verify.data.table import NAMED, Table, folded
from verify.model.keys import unknown
from verify.notation.words import counted, listed
from verify.trusted.errors import InputError, located, quoted

_UNNAMED = re.compile(r"|Unnamed: 0(\.\d+)?|(?i:row[._ ]?names?)")
_NAMES_ROWS = re.compile(
    r"(?i:(.*[\W_])?(id|idx|index|row|no|nr|obs|#)\.?|row.?(id|num|number)|level_0)|.*[a-z](Id|ID)"
)


@dataclass(frozen=True)
class Layout:
    """The roles of one table's columns. A second table is read to match."""

    table: Table  # without its rows
    width: int
    features: tuple[int, ...]
    one_hot: tuple[int, ...]  # among the features
    target: int
    weight: int | None
    group: int | None
    options: Options


def find_layout(table: Table, options: Options, like: Layout | None) -> Layout:
    def role(key: str) -> tuple[int, ...] | None:
        asked = getattr(options, key)
        with located(key):
            if like and (asked == getattr(like.options, key) or (asked is None and key in ("target", "features"))):
                theirs = getattr(like, key)
                matched = None if theirs is None else _matching(table, like, theirs if key == "features" else [theirs])
                if matched:
                    return matched
            if asked is None:
                return None
            found = tuple(j for column in (asked if key == "features" else [asked]) for j in _find(table, column))
            if key != "features" and len(found) > 1:
                raise InputError(f"{quoted(asked)} has {len(found)} columns, not one")
            return found

    (weight,) = role("weight") or (None,)
    (group,) = role("group") or (None,)
    (target,) = role("target") or (_default_target(table, (weight, group)),)
    features = role("features") or _without_row_numbers(table, _default_features(table, (target, weight, group)))
    with located("one_hot"):
        one_hot = () if like else tuple(j for column in options.one_hot for j in _find(table, column))
    features += tuple(j for j in dict.fromkeys(one_hot) if j not in features)
    used = [*features, target, *([] if weight is None else [weight])]
    if len(set(used)) < len(used):
        twice = table.name(next(j for j in used if used.count(j) > 1))
        raise InputError(f"the column {twice} is used twice; give `features`, `target` and `weight` different columns")
    return Layout(replace(table, rows=(), lines=None), table.width, features, one_hot, target, weight, group, options)


def point_columns(table: Table, like: Layout | None, dimension: int) -> tuple[int, ...]:
    """The features in a file of inputs, which may have the data's other columns too."""
    if table.format == "libsvm" and not (like and like.table.format == "libsvm"):
        return _default_features(table, [table.target])
    if table.format == "npz" and table.features and len(table.features) == dimension:
        return table.features
    if like and table.names and (matched := _matching(table, like, like.features)):
        return matched
    # By position, the column after an empty one would take its place.
    for j in sorted(set(table.empty) & set(like.features) - set(like.table.empty)) if like else ():
        assert like is not None
        raise InputError(
            f"column {j} (counting from 0) is empty, so the feature {like.table.name(j)} is missing; "
            "if the features stand elsewhere, put their names above them"
        )
    columns = _default_features(table, ())
    if len(columns) == dimension:
        return columns
    if like and table.width == like.width:
        return like.features
    raise InputError(f"it has {counted(len(columns), 'column')}, but the problem has {counted(dimension, 'feature')}")


def describe(table: Table, layout: Layout) -> list[str]:
    if table.format == "libsvm" and len(layout.features) == table.width - 1:
        return [
            f"Read in LIBSVM's format, with {counted(table.width - 1, 'feature')} from the index {table.name(1)[1:-1]}."
        ]
    used = {*layout.features, layout.target, layout.weight, layout.group}
    roles = {
        "Target": [layout.target],
        "features": layout.features,
        "weight": [] if layout.weight is None else [layout.weight],
        "group": [] if layout.group is None else [layout.group],
        "left out": [j for j in range(table.width) if j not in used],
    }
    sentence = "; ".join(f"{role}: {listed(map(table.name, columns))}" for role, columns in roles.items() if columns)
    notes = [f"{sentence}." if table.names else f"There is no header, and columns count from 0. {sentence}."]
    names = [name for name in table.names or () if name]
    return notes if len(set(names)) == len(names) else [*notes, "Some columns have the same name."]


def _matching(table: Table, like: Layout, columns: Sequence[int]) -> tuple[int, ...] | None:
    """The first table's columns in this one: by name where both have names, else by position where that can fit."""
    if table.names and like.table.names and table.names != like.table.names:
        names = [like.table.names[j] for j in columns]
        absent = [name for name in names if not _by_name(table, name)]
        if not absent:
            return tuple(_find(table, name)[0] for name in names)
        if {table.format, like.table.format} <= set(NAMED):
            have = listed(map(quoted, table.names))
            raise InputError(f"the first data have the column {quoted(absent[0])}, but this file has only {have}")
        return None
    same_kind = (table.format == "libsvm") == (like.table.format == "libsvm")
    return tuple(columns) if table.width == like.width and same_kind else None


def _by_name(table: Table, name: str) -> list[int]:
    names = list(enumerate(table.names or ()))
    return [j for j, own in names if own == name] or [j for j, own in names if folded(own) == folded(name)]


def _find(table: Table, column: Column) -> Sequence[int]:
    # In LIBSVM's format a feature is known by its index, however that is typed.
    if isinstance(column, str) or table.format == "libsvm":
        found = _by_name(table, str(column))
        if len(found) > 1:
            numbers = listed(map(str, found))
            raise InputError(f"the columns {numbers} (counting from 0) are all called {quoted(column)}; give a number")
        arrays = [span for name, span in table.arrays.items() if folded(name) == folded(str(column))]
        if found or arrays:
            return found or table.arrays.get(str(column), arrays[0])
    number = integer(column)
    if number is None and table.names is None:
        raise InputError(f"there is no header to find {quoted(column)} in; give the column's number, counting from 0")
    if number is None or table.format == "libsvm":
        raise unknown("column", column, table.names or ())
    for j in table.empty:
        if 0 < j - table.empty.index(j) < table.width:
            raise InputError(f"the empty column {j} may or may not be counted in {number}; give a name, or delete it")
    if not -table.width <= number < table.width:
        raise InputError(f"there is no column {number}: they count from 0 to {table.width - 1}")
    return [number % table.width]


def _default_target(table: Table, taken: Sequence[int | None]) -> int:
    if table.target is not None:
        return table.target
    if table.features is not None:
        raise InputError(f"no array of one column is called y; name the target with {option('target', 'NAME')}")
    last = max(set(range(table.width)).difference(taken), default=0)
    if _is_named_as_row_numbers(table, last):
        raise InputError(
            f"the last column, {table.name(last)}, looks like row numbers; "
            f"name the target with {option('target', 'NAME')}"
        )
    return last


def _is_named_as_row_numbers(table: Table, column: int) -> bool:
    name = table.names[column] if table.names and table.format in NAMED else ""
    if not name or not (_NAMES_ROWS.fullmatch(name) or _UNNAMED.fullmatch(name)):
        return False
    cells = list(map(str, table.columns[column]))
    return len(set(cells)) == len(cells) > 2 and all(map(str.isdigit, cells))


def _default_features(table: Table, taken: Sequence[int | None]) -> tuple[int, ...]:
    columns = [j for j in table.features or range(table.width) if j not in taken]
    features = tuple(j for j in columns if not _is_index(table, j))
    if not features:
        raise InputError(
            "there is no column for the features beside the target; "
            f"if the columns were not told apart, name the delimiter, as in {option('delimiter', 'semicolon')}"
        )
    return features


def _without_row_numbers(table: Table, features: tuple[int, ...]) -> tuple[int, ...]:
    """A column that numbers the rows may also be a time or a dose, so the user has to say."""
    for j in features if features[1:] and table.format in NAMED else ():
        if _is_named_as_row_numbers(table, j) or counts_rows(table.columns[j]):
            others = listed(table.name(k) if table.names else str(k) for k in features if k != j)
            raise InputError(
                f"the column {table.name(j)} looks like row numbers, not a feature; "
                f"list the features with {option('features', '[…]')}, with or without it. The others are {others}"
            )
    return features


def _is_index(table: Table, column: int) -> bool:
    """Whether a column holds the row labels that pandas and R write under an empty name."""
    if table.names is None or not _UNNAMED.fullmatch(table.names[column]):
        return False
    cells = list(map(str, table.columns[column]))
    leading = all(map(_UNNAMED.fullmatch, table.names[:column]))
    if leading and len(set(cells)) == len(cells) and all(cell.isdigit() or is_text(cell) for cell in cells):
        return True
    raise InputError(
        f"column {column} (counting from 0) has no name, so it may hold row labels or a feature; "
        f"list the features with {option('features', '[…]')}"
    )
