"""Writing files: atomically, and never over a file that someone else wrote."""

import hashlib
import json
import os
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from json.encoder import encode_basestring_ascii
from pathlib import Path
from typing import IO, Any

from verify.trusted.errors import InputError

MANIFEST = ".verify-files.json"
STANDARD_STREAM = Path("-")
_LOCKS: set[int] = set()  # the handles of the folders that this process holds


def json_bytes(document: Any) -> bytes:
    """One line for each innermost list, so that an enclosure or a row of data reads as one thing."""

    def text(value: Any, indent: str) -> str:
        # A large sweep has a million of these, and json.dumps is slow to start.
        if type(value) is str:
            return encode_basestring_ascii(value)
        if type(value) is list and all(type(item) is str for item in value):
            return f"[{', '.join(map(encode_basestring_ascii, value))}]"
        inner = indent + " "
        if isinstance(value, dict) and value:
            lines = [f"{inner}{text(key, inner)}: {text(item, inner)}" for key, item in value.items()]
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
        if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            return "[\n" + ",\n".join(inner + text(item, inner) for item in value) + f"\n{indent}]"
        return json.dumps(value)

    return (text(document, "") + "\n").encode("ascii")


def open_input(path: Path) -> IO[bytes]:
    return open(0, "rb", closefd=False) if path == STANDARD_STREAM else path.open("rb")


def read_json(path: Path, what: str) -> Any:
    """Decimals stay text, so that none is rounded on the way in."""
    try:
        with open_input(path) as file:
            return json.load(file, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not {what}, or it is cut short or damaged ({error})") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        raise ValueError("a key stands twice in one object")
    return table


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def write_atomically(contents: Mapping[Path, bytes], durable: bool = True) -> None:
    """No file is replaced until all are on disk, so a full disk leaves the earlier ones as they were.

    A file that is not `durable` is quicker to write, but a power cut may damage it.
    """
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.draft") for path in contents}
    try:
        for path, draft in drafts.items():
            with _writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with draft.open("xb") as stream:
                    stream.write(contents[path])
                    stream.flush()
                    if durable:
                        os.fsync(stream.fileno())
        for path, draft in drafts.items():
            with _writing(path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            if os.path.lexists(draft):
                draft.unlink()


def is_standard_output(path: Path) -> bool:
    with suppress(OSError):
        return path == STANDARD_STREAM or os.path.samestat(path.stat(), os.fstat(1))
    return False


def is_stream(path: Path) -> bool:
    """Whether `path` is standard output, a pipe or a device, which is neither read first nor replaced."""
    return is_standard_output(path) or (os.path.exists(path) and (path.is_fifo() or path.is_char_device()))


def write_stream(path: Path, content: bytes) -> None:
    with _writing(path), open(1, "wb", closefd=False) if is_standard_output(path) else path.open("wb") as stream:
        stream.write(content)


def check_writable(folder: Path) -> None:
    """Refuse before the work, not after it."""
    if folder == STANDARD_STREAM:
        raise InputError("-: several files are written, so give a folder and not standard output")
    existing = next(parent for parent in (folder, *folder.absolute().parents) if os.path.lexists(parent))
    if not existing.is_dir():
        raise InputError(f"{existing}: it is a file, but a folder is needed there")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"{existing}: cannot write there: permission denied")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Have an output folder to oneself, or be refused. The system lifts the lock however the process ends."""
    check_writable(folder)
    if sys.platform == "win32":
        yield
        return
    import fcntl

    made = [path for path in (folder, *folder.parents) if not path.exists()]
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    _LOCKS.add(handle)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            made = []
            raise InputError(
                f"{folder}: another verify command is writing there; wait for it, or choose another --out"
            ) from None
        except OSError:
            pass  # Some network file systems have no locks, which is no reason to refuse them.
        yield
    finally:
        # A command that wrote nothing leaves no folder behind.
        with suppress(OSError):
            for path in made:
                path.rmdir()
        _LOCKS.discard(handle)
        os.close(handle)


def _leave_locks_to_the_parent() -> None:
    """A lock lasts while any process has its handle, and a worker outlives a killed parent by a moment."""
    while _LOCKS:
        os.close(_LOCKS.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_locks_to_the_parent)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class OutputFolder:
    """A folder with a manifest of what this program wrote in it. A file that was edited since is the user's."""

    def __init__(self, path: Path) -> None:
        self.path = path
        check_writable(path)
        self.known = self._manifest()

    def _manifest(self) -> dict[str, list[str]]:
        path = self.path
        known = read_json(path / MANIFEST, "a list of written files") if (path / MANIFEST).exists() else {}
        if not isinstance(known, dict) or not all(isinstance(digests, list) for digests in known.values()):
            raise InputError(f"{path / MANIFEST}: this is not a list of written files")
        return known

    def _inside(self, name: str) -> bool:
        return (self.path / name).resolve().is_relative_to(self.path.resolve())

    def _holds(self, name: str, digests: Iterable[str]) -> bool:
        target = self.path / name
        return self._inside(name) and target.is_file() and _digest(target.read_bytes()) in digests

    def check(self, names: Iterable[str], contents: Mapping[str, bytes] | None = None) -> None:
        """Refuse unless each name is free, is as this program left it, or already holds its new content."""
        for name in names:
            harmless = [*self.known.get(name, ()), *([_digest(contents[name])] if contents else [])]
            if not self._inside(name):
                raise InputError(f"{self.path / name}: a link leads out of the output folder; choose another --out")
            if os.path.lexists(self.path / name) and not self._holds(name, harmless):
                cause = "it was changed after verify wrote it" if name in self.known else "verify did not write it"
                raise InputError(f"{self.path / name}: {cause}, so it is kept; move it or choose another --out")

    def write(self, contents: Mapping[str, bytes], replacing: Iterable[str] = ()) -> None:
        """Write the files. Our own earlier ones that match a pattern of `replacing` go, unless they are among them."""
        self.known = self._manifest()  # Another command may have added its files since.
        self.check(contents, contents)
        patterns = list(replacing)
        stale = [name for name in self.known if name not in contents and any(map(Path(name).match, patterns))]
        new = {name: [_digest(content)] for name, content in contents.items()}
        # While files are being replaced, the manifest owns both their old and their new content.
        either = {**self.known, **{name: self.known.get(name, []) + digests for name, digests in new.items()}}
        files = {self.path / name: content for name, content in contents.items()}
        write_atomically({self.path / MANIFEST: json_bytes(either), **files})
        for name in stale:
            if self._holds(name, self.known.pop(name)):
                (self.path / name).unlink()
        self.known = dict(sorted({**self.known, **new}.items()))
        write_atomically({self.path / MANIFEST: json_bytes(self.known)})
