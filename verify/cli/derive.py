"""A user's own theorems."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from verify.cli.status import Status
from verify.trusted import limits


def derive(
    theorems_file: Annotated[Path, Argument(metavar="THEOREMS.toml", help="A file of [[theorem]] tables.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for theorems.json.")] = Path("out"),
    seconds: Annotated[float, Option(metavar="N", help="The limit for each derivation.")] = limits.DERIVE_SECONDS,
    search_seconds: Annotated[float, Option(metavar="N", help="How long to attack each premise.")] = 3,
    seed: Annotated[int, Option(metavar="N", help="Fixes the order of the search.")] = 0,
) -> None:
    """Derive your own bounds from your premises and the shipped theorems, and have z3 check them."""
    from verify import own_theorems
    from verify.files import OutputFolder
    from verify.own_theorems import output

    folder = OutputFolder(out)
    folder.check(output.FIXED)
    found = list(own_theorems.derive(theorems_file, seconds=seconds, search_seconds=search_seconds, seed=seed).values())
    print("\n".join(map(output.summary, found)))
    contents = output.files(found)
    folder.write(contents, replacing=output.PATTERNS)
    print("Wrote " + ", ".join(str(out / name) for name in output.FIXED if name in contents))
    statuses = {each.status for each in found}
    raise Exit(Status.VIOLATED if "refuted" in statuses else Status.UNDECIDED if "open" in statuses else 0)
