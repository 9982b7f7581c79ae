"""Commands that need no data."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from verify.cli.status import Status
from verify.trusted.errors import InputError, quoted

_SHOWN = 20


def constants(
    theorem: Annotated[str | None, Option(metavar="ID", help="One theorem, such as total-smooth.")] = None,
    loss: Annotated[str | None, Option(metavar="LOSS", help="Fills in lip and smooth: huber, huber:alpha=1.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fills in a symbol: lam1=0.1. May be repeated.")
    ] = None,
    epsilon: Annotated[
        str | None, Option(metavar="X", help="The inverse question: how far may one thing change, if sup <= X?")
    ] = None,
    pairwise: Annotated[bool, Option("--pairwise", help="Use the theorems for pairwise learning.")] = False,
    output_format: Annotated[str, Option("--format", metavar="text|latex|json")] = "text",
    more: Annotated[list[str] | None, Argument(hidden=True)] = None,
) -> None:
    """Print the derived bounds and their constants, or the changes that they allow."""
    from verify.theory.constants import render
    from verify.theory.inverse import render_inverse

    question = theorem, loss, _values([*(assignments or ()), *(more or ())]), output_format, pairwise
    print((render(*question) if epsilon is None else render_inverse(epsilon, *question)).rstrip("\n"))


def _values(assignments: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set: write {quoted(assignment)} as NAME=VALUE, such as lam1=0.1")
        if name in values:
            raise InputError(f"--set: {quoted(name)} is given twice")
        values[name] = value
    return values


def proofs(
    out: Annotated[Path, Option(metavar="DIR", help="The folder of the proofs.")] = Path("proofs"),
    theorem: Annotated[
        str | None, Option(metavar="ID", help="One theorem, with only the lemmas that it needs.")
    ] = None,
    check: Annotated[bool, Option("--check", help="Write nothing, and exit with 1 if the folder has drifted.")] = False,
    pdf: Annotated[bool, Option("--pdf", help="Also compile the appendix, with pdflatex.")] = False,
) -> None:
    """Write the proofs: LaTeX, constants.json, the bounds for Coq, and an SMT-LIB file for each checked step."""
    if check and pdf:
        raise InputError("--check writes nothing, so it does not go with --pdf")
    from verify import proofs as appendix

    if not check:
        count = len(appendix.write_proofs(out, theorem))
        print(f"Wrote {count} files in {out}; the appendix is {out / appendix.main_file(theorem)}")
        if pdf:
            print(f"Wrote {appendix.write_pdf(out, theorem)}")
    elif drifted := appendix.drift(out, theorem):
        for name, how in list(drifted.items())[:_SHOWN]:
            print(f"{out / name} {how}")
        print(f"Files that have drifted in {out}: {len(drifted)}. `verify proofs` writes them afresh.")
        raise Exit(Status.VIOLATED)
    else:
        print(f"All {len(appendix.sources(theorem))} files in {out} are up to date.")
