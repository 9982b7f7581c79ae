"""The search for counterexamples."""

import time
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from verify.cli.status import Status
from verify.trusted.errors import InputError, located, printable

if TYPE_CHECKING:
    from verify.refutation.hunt import Refutation
    from verify.refutation.scope import Scope

_FILES = ("counterexample.toml", "counterexample.tex", "witness.toml", "witness.tex")


def refute(
    claims_file: Annotated[Path, Argument(metavar="CLAIMS.toml", help="A file of [[claim]] tables.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the counterexample.")] = Path("out"),
    seed: Annotated[int, Option(metavar="N", help="Fixes the order of the search.")] = 0,
    seconds: Annotated[float, Option(metavar="N", help="How long to search, for all claims together.")] = 30,
    pairwise: Annotated[bool, Option("--pairwise", help="Search pairwise problems, not pointwise ones.")] = False,
    intercept: Annotated[bool, Option("--intercept", help="Search problems with a free intercept.")] = False,
    loss: Annotated[str | None, Option(metavar="LOSS", help="Only this loss: huber, huber:alpha=1.")] = None,
    kernel: Annotated[
        str | None, Option(metavar="KERNEL", help="Only this kernel: gaussian, laplacian:width=1.")
    ] = None,
    box: Annotated[str | None, Option(metavar="LOW,HIGH", help="The inputs of that kernel.")] = None,
) -> None:
    """Search small problems for a counterexample to each claim, or for the best value of its free constant c."""
    from verify.files import OutputFolder
    from verify.model.shorthand import read_shorthand
    from verify.refutation.hunt import check_search, searched
    from verify.refutation.scope import read_scope
    from verify.suites.read import place_of, read_claims
    from verify.theory.inequalities import check_claim_names

    check_search(seed, seconds)
    options = {"loss": loss, "kernel": kernel, "box": box and read_shorthand(f"box:sides=[{box}]")["sides"]}
    options = {key: value for key, value in options.items() if value is not None}
    claims, scopes = read_claims(claims_file, ("loss", "kernel", "box")), {}
    with located(str(claims_file)):
        check_claim_names(list(claims), free_constants=True)
        for claim, keys in claims.items():
            with located(place_of("claim", claim.name)):
                for key in keys.keys() & options.keys():
                    raise InputError(f"it has its own `{key}`, so leave out --{key}")
                scopes[claim] = read_scope(pairwise, intercept=intercept or claim.needs_intercept, **options, **keys)
    folder = OutputFolder(out)
    folder.check(_FILES if any(claim.terms for claim in claims) else _FILES[:2])
    found, left = [], seconds
    for i, (claim, scope) in enumerate(scopes.items()):
        share, start = left / (len(claims) - i), time.monotonic()
        found.append(searched(claim, scope, seed, share))
        left -= min(share, time.monotonic() - start)
        print(_outcome(found[-1], scope), flush=True)
    violated = [each for each in found if each.example and each.example.violates]
    refuted, witnessed = ([each for each in violated if each.refuted is outcome] for outcome in (True, False))
    contents = _texts("counterexample", refuted) | _texts("witness", witnessed)
    if contents or folder.known:
        folder.write(contents, replacing=_FILES)
    for suite in (out / name for name in contents if name.endswith(".toml")):
        print(f"Wrote {suite}, which `verify run` replays, and {suite.with_suffix('.tex')}")
    if refuted:
        raise Exit(Status.VIOLATED)
    if untested := sum(each.example is None for each in found):
        print(f"Not tested: {untested} of {len(claims)} claims applied to no experiment that was tried.")
        raise Exit(Status.UNDECIDED)
    if not all(each.constant and each.constant.upper is not None for each in found):
        print("No counterexample was found. This is no proof.")


def _texts(name: str, refutations: "list[Refutation]") -> dict[str, bytes]:
    from verify.refutation.example import replay_suite
    from verify.report.counterexample import paragraphs

    suite = replay_suite([each.example for each in refutations if each.example])
    return {f"{name}.toml": suite.encode(), f"{name}.tex": paragraphs(refutations).encode()} if refutations else {}


def _outcome(refutation: "Refutation", scope: "Scope") -> str:
    from verify.cli.summary import violation
    from verify.notation.words import listed
    from verify.refutation.conditions import MOST_ROWS
    from verify.theory.library import with_defaults
    from verify.trusted.numbers.exact import exact_text, round_nearest

    claim, example = refutation.claim, refutation.example
    name, tried = printable(claim.name), f"{refutation.tried:,} experiments"
    if example is None:
        hint = f"; n goes up to {MOST_ROWS:,}, and an equation needs a rational solution, so try inequalities"
        return f"{name}: it applied to none of {tried}, or was undefined on them{hint * ('n' in claim.names)}"
    if refutation.refuted:
        values = {"n": Fraction(example.first.measure.rows), **example.values}
        at = listed(f"{symbol} = {exact_text(value)}" for symbol, value in values.items() if symbol in claim.names)
        whatever = ", whatever c >= 0 is: its factor is not positive there" if refutation.constant else ""
        return f"REFUTED {name}: {violation(claim.quantity, *example.sides)}, certified{at and ', at '}{at}{whatever}"
    rows = f"; it was tried at n = {listed(map(str, refutation.rows), 20)}" * ("n" in claim.names)
    if refutation.constant:
        setting = ", ".join(sorted(trait.name for trait in with_defaults(scope.traits)))
        return f"{name}: {refutation.constant}{rows}; setting: {setting}"
    ratio = round_nearest(max(example.least_ratio, Fraction(0)), 6)
    return f"{name}: not refuted in {tried}; the largest certified ratio of left to right side is {ratio}{rows}"
