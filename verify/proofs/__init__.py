"""The folder proofs/: an appendix in LaTeX, the constants as JSON, and the SMT-LIB that z3 checked."""

from collections.abc import Mapping
from pathlib import Path

from verify.files import OutputFolder
from verify.proofs.sources import MAIN, sources
from verify.report.pdf import compile_pdf
from verify.trusted.errors import InputError

__all__ = ["MAIN", "drift", "main_file", "sources", "write_pdf", "write_proofs"]

# The user's own macros, which the documents read if the file is there.
_NOTATION = "notation.tex"
# Where a file that is not among the sources would pass for one.
_GENERATED = ("theorems/*.tex", "statements/*.tex", "bodies/*.tex", "lemmas/*.tex", "smt/*/*.smt2")


def main_file(theorem: str | None) -> Path:
    return Path(MAIN if theorem is None else f"{theorem}.tex")


def write_proofs(folder: Path, theorem: str | None = None) -> Mapping[str, bytes]:
    """One theorem leaves the files of the others alone."""
    output, files = OutputFolder(folder), sources(theorem)
    output.write(files, replacing=[*(() if theorem else _GENERATED), main_file(theorem).with_suffix(".pdf").name])
    return files


def write_pdf(folder: Path, theorem: str | None = None) -> Path:
    main, pdf = main_file(theorem).name, main_file(theorem).with_suffix(".pdf").name
    files = {name: content for name, content in sources(theorem).items() if name.endswith((".tex", ".sty"))}
    if (folder / _NOTATION).is_file():
        files[_NOTATION] = (folder / _NOTATION).read_bytes()
    compiled = compile_pdf(main, files, passes=2)
    if compiled is None or compiled.pdf is None:
        cause = "no pdflatex found" if compiled is None else f"{compiled.failure}; run it on {main} to see why"
        raise InputError(f"--pdf: the sources are in {folder}, but there is no {pdf}: {cause}")
    OutputFolder(folder).write({pdf: compiled.pdf})
    return folder / pdf


def drift(folder: Path, theorem: str | None = None) -> dict[str, str]:
    """Each file of `folder` that is not as it would be written now, and how."""
    found = {}
    for name, content in sources(theorem).items():
        try:
            # Git may check text out with either line ending.
            if (folder / name).read_bytes().replace(b"\r\n", b"\n") != content:
                found[name] = "differs"
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            found[name] = "is missing"
        except OSError as error:
            raise InputError(f"{folder / name}: cannot read it: {error.strerror}") from None
    if theorem is not None:
        return found
    present = (path.relative_to(folder).as_posix() for pattern in _GENERATED for path in folder.glob(pattern))
    return found | {name: "is left over" for name in sorted(present) if name not in sources(None)}
