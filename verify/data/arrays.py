"""NumPy's .npz and .npy files. Nothing is unpickled."""

import io
import math
import zipfile
from collections.abc import Iterable

import numpy as np
from numpy.lib import format as npy

from verify.data.files import FILE_BYTES, check_cells
from verify.data.options import Options, option
from verify.data.table import Table, folded
from verify.data.workbook import is_workbook
from verify.notation.words import listed
from verify.trusted.errors import InputError, quoted

_FEATURES = ("x", "data", "features", "arr_0")
_TARGETS = ("y", "target", "targets", "labels", "label", "arr_1")


def is_numpy(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06", npy.MAGIC_PREFIX)) and not is_workbook(content)


def read_arrays(content: bytes, options: Options) -> Table:
    """The array of features, and beside it every other array with as many rows."""
    arrays = _arrays(content)
    main = _named(arrays, options.features or ()) or _named(arrays, _FEATURES)
    if main is None and len(arrays) > 1:
        choices = listed(map(quoted, arrays))
        raise InputError(f"no array is called X; choose from {choices} with {option('features', '[NAME]')}")
    main = main or next(iter(arrays))
    target = _named(arrays, _TARGETS if options.target is None else [options.target])
    for name in filter(None, (main, target, _named(arrays, [options.weight]))):
        if arrays[name].ndim not in (1, 2) or not arrays[name].size or len(arrays[name]) != len(arrays[main]):
            shapes = f"{arrays[name].shape}" + ("" if name == main else f" and {quoted(main)} {arrays[main].shape}")
            raise InputError(f"the array {quoted(name)} has the shape {shapes}; expected one row for each input")
    fitting = [name for name, array in arrays.items() if array.ndim in (1, 2) and len(array) == len(arrays[main])]
    names: list[str] = []
    columns: list[list[object]] = []
    spans = {}
    for name in sorted(fitting, key=lambda name: name != main):
        array = arrays[name][: options.rows]
        block = array.T.tolist() if array.ndim == 2 else [array.tolist()]
        spans[name] = range(len(columns), len(columns) + len(block))
        names += [name] if len(block) == 1 else [f"{name}[{j}]" for j in range(len(block))]
        columns += block
    rows = list(zip(*columns, strict=True))
    if len(arrays) == 1:
        return Table("npz", None, rows, arrays=spans)
    default = spans[target][0] if target and len(spans[target]) == 1 else None
    unused = listed(quoted(name) for name in arrays if name not in spans)
    notes = (f"Arrays of another length are left out: {unused}.",) if unused else ()
    return Table("npz", tuple(names), rows, notes=notes, target=default, features=tuple(spans[main]), arrays=spans)


def read_one_array(content: bytes) -> np.ndarray:
    arrays = _arrays(content)
    if len(arrays) > 1:
        raise InputError(f"it holds the arrays {listed(map(quoted, arrays))}; save the matrix alone, with numpy.save")
    return next(iter(arrays.values()))


def _named(names: Iterable[str], wanted: Iterable[object]) -> str | None:
    known = {**{folded(name): name for name in names}, **{name: name for name in names}}
    return next(filter(None, (known.get(str(name)) or known.get(folded(str(name))) for name in wanted)), None)


def _arrays(content: bytes) -> dict[str, np.ndarray]:
    try:
        members = [] if content.startswith(npy.MAGIC_PREFIX) else zipfile.ZipFile(io.BytesIO(content)).infolist()
        fits = sum(member.file_size for member in members) <= FILE_BYTES
        loaded = np.load(io.BytesIO(content), allow_pickle=False) if fits else {}
        arrays = {"x": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except MemoryError:
        fits = False
    except Exception as error:
        # A damaged archive or header can raise almost anything.
        raise InputError(f"it is not a sound NumPy file, or holds pickled objects ({quoted(error, 80)})") from None
    if not fits:
        raise InputError(f"unpacked, the file is past the limit of {FILE_BYTES // 2**20} MiB")
    if not arrays or not all(isinstance(array, np.ndarray) for array in arrays.values()):
        raise InputError("it is an archive, but not one of NumPy arrays; unpack it")
    if {"format", "shape", "data"} <= set(arrays):
        raise InputError("it holds a SciPy sparse matrix; save matrix.toarray() with numpy.savez")
    check_cells(sum(math.prod(side or 1 for side in array.shape) for array in arrays.values()))
    for name, array in arrays.items():
        if array.dtype.kind not in "biufUS":
            raise InputError(f"the array {quoted(name)} has the type {array.dtype}; save it with .astype(float)")
        if array.dtype.kind == "b":
            arrays[name] = array.astype(int)
        elif array.dtype.kind in "US":
            text = np.strings.decode(array, errors="backslashreplace") if array.dtype.kind == "S" else array
            arrays[name] = np.strings.strip(text)
    return arrays
