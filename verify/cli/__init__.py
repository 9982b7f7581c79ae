"""The command line: parse, call, print. Each command imports what it needs when it runs, so --help is quick."""

import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from verify.cli import audit, check, derive, experiments, references, refute, theory
from verify.cli.status import Status
from verify.trusted.errors import InputError
from verify.work.shortage import is_full_disk, shortage

app = typer.Typer(
    help="Derive stability bounds for kernel methods, certify minimizers, and check the one against the other.\n\n"
    "Exit status: 0 all respected, 1 something violated, 2 bad input, 3 something undecided or short of its digits.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    *(audit.audit, experiments.run, experiments.compare, experiments.report),
    *(theory.constants, theory.proofs, derive.derive, refute.refute),
    *(references.solve, references.grade, check.check),
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False) -> None:
    if version:
        from importlib import metadata

        print(f"total-stability {metadata.version('total-stability')}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Importing SymPy makes many objects and little garbage, so collecting often, or at exit, only costs time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Figures go straight to files. A notebook names a back end that may not be installed here.
    os.environ.pop("MPLBACKEND", None)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="verify")
    except SystemExit as stop:
        # Typer exits with 1 on a closed pipe, and 1 means "violated".
        raise SystemExit(Status.CLOSED_PIPE if isinstance(stop.__context__, BrokenPipeError) else stop.code) from None
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(Status.BAD_INPUT) from None
    except Exception as error:
        if cause := shortage(error):
            print(f"error: {cause}", file=sys.stderr)
            raise SystemExit(Status.BAD_INPUT if is_full_disk(error) else Status.INTERNAL_ERROR) from None
        traceback.print_exc()
        print("internal error: this is a fault in verify, and says nothing about any inequality", file=sys.stderr)
    raise SystemExit(Status.INTERNAL_ERROR)
