"""From the data keys to exact rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import compress
from pathlib import Path

from verify.data.builtin import read_builtin
from verify.data.cells import STATE_MARK, Label, Notation, gap, is_missing, notation_of
from verify.data.columns import Layout, describe, find_layout, point_columns
from verify.data.delimited import ONE_COLUMN, SAY_HEADER, read_delimited
from verify.data.files import check_cells
from verify.data.formats import read_table
from verify.data.labels import Categories
from verify.data.libsvm import SAY_FIRST_INDEX
from verify.data.options import Options, option, read_options
from verify.data.scaling import DIGITS, Scaling
from verify.data.table import NAMED, Column, Table, folded
from verify.model.keys import Spec, column, column_items, is_list
from verify.model.measure import read_measure, read_noise, read_points
from verify.notation.words import counted, listed
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.problem.noise import Noise
from verify.trusted.problem.points import Points

_USE_FEATURES = (
    f"; {option('one_hot', '[…]')} gives each value of such a column a feature of its own, "
    f"and {option('features', '[…]')} chooses the columns"
)
_USE_TARGET = f"; choose another column with {option('target', 'NAME')}, or a class with {option('positive', 'LABEL')}"


@dataclass(frozen=True)
class Data:
    """Rows for a Problem, and `notes` for the user. The last four fields let other files be read in the same way."""

    x: Points
    y: tuple[Fraction, ...]
    weights: tuple[Fraction, ...] | None
    source: str
    notes: tuple[str, ...] = ()
    noise: Noise | None = None
    places: tuple[int, ...] | None = None  # of the rows among the file's, of which some may have been left out
    lines: tuple[int, ...] | None = None  # of the rows in the file, from 1
    names: tuple[str, ...] | None = None  # of the features
    groups: tuple[str, ...] | None = None  # the name of each row's group
    unscaled: Points | None = None  # if x was standardized
    categories: Mapping[int, dict[Label, str]] = field(default_factory=dict)  # by their column's place among features
    layout: Layout | None = None
    labelling: Sequence[Label] = ()  # the class that became +1, and then the others
    scaling: Scaling | None = None


def load_data(keys: Spec, folder: Path, *, labels: bool, like: Data | None = None) -> Data:
    """The rows that `keys` describe; a key set to None is absent. `like` lends its columns, labels and scaling."""
    keys = {key: value for key, value in keys.items() if value is not None}
    options = read_options(keys)
    with located("noise"):
        noise = read_noise(keys["noise"]) if "noise" in keys else None
    labels = labels or options.positive is not None
    if options.file is not None:
        with located(options.file):
            table = _read_table(folder / options.file, options, like)
            data = _from_table(table, Path(options.file).name, options, labels, like)
    elif options.builtin is not None:
        with located("builtin"):
            table, classes = read_builtin(options.builtin)
        positive = classes.get(folded(options.positive or ""), options.positive)
        with located(options.builtin):
            data = _from_table(table, options.builtin, replace(options, positive=positive), labels, like)
    else:
        data = _from_lists(keys, options, labels, like)
    return _scaled(replace(data, noise=noise), options.standardize, like)


def load_points(path: Path, like: Data) -> Data:
    """Further inputs, in the units of the file that `like` came from. They have no y."""
    theirs = like.layout.options if like.layout else Options()
    options = Options(
        sheet=theirs.sheet, encoding=theirs.encoding, decimal=theirs.decimal, first_index=theirs.first_index
    )
    count = len(like.layout.features) if like.categories and like.layout else len(like.x[0])
    with located(str(path)):
        table = _read_table(path, options, like, _numbers_above_points(like))
        if count == 1 and _may_be_one_column(table):
            if theirs.decimal is None:
                line = f"{table.line(0)}: {quoted(','.join(table.rows[0]))}"
                raise InputError(f"{line} could be one number or two columns; {STATE_MARK}")
            if theirs.decimal == ",":
                table = _read_table(path, replace(options, delimiter=ONE_COLUMN), like)
        columns = [table.column(j) for j in point_columns(table, like.layout, count)]
        x = _features(columns, notation_of(table, columns, options.decimal), like.categories)
        _check_dimension(x, like)
    notes, lines = tuple(f"{path.name}: {note}" for note in table.notes), tuple(table.lines or ())
    points = Data(x, (), None, path.name, notes, lines=lines or None)
    return replace(points, x=like.scaling(x), unscaled=x) if like.scaling else points


def _numbers_above_points(like: Data) -> str:
    """What a doubtful first row of a file of points is. Its header would have the names that the data's has."""
    if like.layout is None or (like.layout.table.names and like.layout.table.format in NAMED):
        return "put the names of the data's columns in its place, or above it"
    return {None: SAY_HEADER, True: "header", False: "data"}[like.layout.options.header]


def _features(
    columns: Sequence[Column], notation: Notation, categories: Mapping[int, dict[Label, str]], remedy: str = ""
) -> Points:
    check_cells(len(columns[0].cells) * sum(map(len, categories.values())), "the categories")
    read = []
    for k, own in enumerate(columns):
        read += Categories(own, notation).one_hot(categories[k]) if k in categories else [notation.numbers(own, remedy)]
    return Points(zip(*read, strict=True))


def _may_be_one_column(table: Table) -> bool:
    if table.delimiter != "," or table.names or table.width != 2:
        return False
    return all(re.fullmatch(r"[+-]?\d+,\d+([eE][+-]?\d+)?", ",".join(row)) for row in table.rows)


def _read_table(path: Path, options: Options, like: Data | None, numbers: str = SAY_HEADER) -> Table:
    theirs = like.layout if like else None
    indices: range | int | None = len(like.x[0]) if like else None
    if theirs and theirs.table.format == "libsvm" and theirs.table.names:
        indices = range(int(theirs.table.names[1]), int(theirs.table.names[-1]) + 1)
    known = theirs.table.names if theirs and theirs.options.header else None
    table = read_table(path, options, partial(read_delimited, known=known, numbers=numbers), indices)
    if table.format != "libsvm" and theirs and theirs.table.start_is_open:
        raise InputError(f"the LIBSVM file that it has to match may start at the index 0 or 1; {SAY_FIRST_INDEX}")
    if table.format in NAMED and options.dimension is not None and not isinstance(indices, range):
        raise InputError("dimension: it is for LIBSVM's format, and this file is a table")
    return table


def _from_table(table: Table, source: str, options: Options, labels: bool, like: Data | None) -> Data:
    layout = find_layout(table, options, like.layout if like else None)
    used = [*layout.features, layout.target, *([] if layout.weight is None else [layout.weight])]
    needed = used if layout.group is None else [*used, layout.group]
    rows, dropped = _complete_rows(table, _first_rows(len(table.rows), options.rows), needed, options.missing)
    columns = {j: table.column(j, rows) for j in needed}
    notation = notation_of(table, [columns[j] for j in used], options.decimal)
    notes = [*table.notes, *describe(table, layout), *dropped]
    if notation.mark == ",":
        notes.append("Commas were read as decimal marks.")
    categories, names = dict(like.categories if like else {}), []
    for k, j in enumerate(layout.features):
        if j in layout.one_hot:
            categories[k] = Categories(columns[j], notation).names()
            values = listed(map(quoted, categories[k].values()))
            notes.append(f"The column {table.name(j)} became a feature of 0 and 1 for each of {values}.")
        name = table.names[j] if table.names else str(j)
        names += [f"{name}_{category}" for category in categories[k].values()] if k in categories else [name]
    x = _features([columns[j] for j in layout.features], notation, categories, _USE_FEATURES)
    _check_dimension(x, like)
    if labels:
        targets = Categories(columns[layout.target], notation)
        y, labelling, said = targets.signs(options.positive, like.labelling if like else ())
    else:
        y, labelling, said = tuple(notation.numbers(columns[layout.target], _USE_TARGET)), [], []
    weights = None
    if layout.weight is not None:
        weights = tuple(notation.numbers(columns[layout.weight]))
        for k, weight in enumerate(weights):
            if weight < 0:
                raise InputError(f"{columns[layout.weight].place(k)}: a weight cannot be negative")
        if not any(weights):
            raise InputError(f"column {table.name(layout.weight)}: all weights are zero")
    source += f", first {counted(options.rows, 'row')}" if options.rows else ""
    lines = tuple(table.lines[i] for i in rows) if table.lines else None
    data = Data(x, y, weights, source, (*notes, *said), places=tuple(rows), lines=lines, names=tuple(names))
    groups = None if layout.group is None else Categories(columns[layout.group], notation).groups()
    return replace(data, groups=groups, categories=categories, layout=layout, labelling=labelling)


def _first_rows(count: int, asked: int | None) -> range:
    if asked is not None and asked > count:
        raise InputError(f"rows: {asked:,} are asked for, but there are only {count:,}")
    return range(asked or count)


def _complete_rows(table: Table, rows: range, columns: Sequence[int], missing: str) -> tuple[list[int], list[str]]:
    gaps = {i: j for j in reversed(columns) for i in compress(rows, map(is_missing, table.columns[j]))}
    if not gaps:
        return list(rows), []
    i, j = min(gaps.items())
    place = f"{table.column(j).place(i)}: {gap(table.rows[i][j])}"
    if len(gaps) == len(rows):
        raise InputError(f"{place}, and no row is complete; choose other columns with {option('features', '[…]')}")
    if missing != "drop":
        raise InputError(f"{place}; {option('missing', 'drop')} leaves out the {counted(len(gaps), 'row')} with a gap")
    note = f"Dropped {counted(len(gaps), 'row')} with a missing value: {listed(map(table.line, sorted(gaps)), 5)}."
    return [i for i in rows if i not in gaps], [note]


def _from_lists(keys: Spec, options: Options, labels: bool, like: Data | None) -> Data:
    x, cells = read_points(keys["x"]), column_items(keys["y"], "y")
    weights = column(keys["weights"], "weights") if "weights" in keys else None
    read_measure(x, [Fraction(0)] * len(cells), weights)  # Refuses lists of different lengths before `rows` cuts them.
    count = len(_first_rows(len(x), options.rows))
    x, cells, weights = Points(x[:count]), cells[:count], weights and weights[:count]
    _check_dimension(x, like)
    if not labels:
        return Data(x, column(cells, "y"), weights, "inline")
    for i, cell in enumerate(cells):
        if is_list(cell) or isinstance(cell, dict) or is_missing(cell) or str(cell).lstrip("+-") == "inf":
            raise InputError(f"y[{i}]: {quoted(cell)} is not a label")
    targets = Categories(Column(cells, "y[{}]".format), Notation())
    y, labelling, notes = targets.signs(options.positive, like.labelling if like else ())
    return Data(x, y, weights, "inline", tuple(notes), labelling=labelling)


def _check_dimension(x: Points, like: Data | None) -> None:
    if like and len(x[0]) != len(like.x[0]):
        sparse = like.layout and like.layout.table.format == "libsvm" and len(x[0]) > len(like.x[0])
        hint = (
            f"; LIBSVM omits empty columns, so give {option('dimension', 'N')} and {SAY_FIRST_INDEX}" if sparse else ""
        )
        raise InputError(
            f"the rows have {counted(len(x[0]), 'feature')}, but the first data have {len(like.x[0])}{hint}"
        )


def _scaled(data: Data, standardize: bool | None, like: Data | None) -> Data:
    if like and standardize not in (None, like.scaling is not None):
        raise InputError("standardize: the first data's scaling serves for both problems, so set it there")
    scaling = like.scaling if like else Scaling.of(data.x) if standardize else None
    if scaling is None:
        return data
    note = f"Features are standardized by the first data's means and standard deviations, rounded to {DIGITS} digits."
    return replace(data, x=scaling(data.x), unscaled=data.x, scaling=scaling, notes=(*data.notes, note))
