"""What `verify compare` prints: how far the predictor moved, and how far it could have."""

from decimal import Decimal
from typing import Any

from verify.cli.summary import print_failures, print_notes, print_table, shown
from verify.trusted.numbers.exact import round_nearest, round_up
from verify.trusted.numbers.interval import Interval

_SIGN = {True: "changed", False: "same", None: "cannot tell"}


def _about(ends: list[str]) -> str:
    """Six digits of a number that is known to many more, or a bound if it cannot be told from 0."""
    value = Interval.read(ends)
    if 0 in value and value.width:
        return f"0 +- {round_up(abs(value).upper, 1)}"
    return round_nearest(value.lower, 6) if value.width * 10**7 <= abs(value).upper else shown(ends)


def print_movement(results: dict[str, Any]) -> None:
    (record,) = results["experiments"]
    print_notes([*record["notes"], *record.get("caveats", ())])
    if "error" not in record:
        _print_bounds(record)
        if "intercepts" in record:
            print("The intercept went from {} to {}.".format(*map(_about, record["intercepts"])))
        print_notes(record["remarks"])
        if record.get("points"):
            columns = ("first", "second", "movement")
            rows = [
                [str(number), *(_about(point[key]) for key in columns), _SIGN[point["sign_changed"]]]
                for number, point in enumerate(record["points"], 1)
            ]
            print()
            print_table([["point", "f1", "f2", "f2 - f1", "sign"], *rows])
    print_failures(results)


def _print_bounds(record: dict[str, Any]) -> None:
    best, quantities = record["best"], record["quantities"]
    if "sup" not in quantities:
        print(f"\nOn the first data the predictor moved by lp = {shown(quantities['lp'])} (certified).")
        print("sup |f1 - f2| and the theorems need a bounded kernel; a --box makes a polynomial one bounded.")
        return
    print(f"\nThe predictor moved by sup |f1 - f2| = {shown(quantities['sup'])} (certified).")
    if best is not None:
        print(f"It could have moved by at most {_at_most(best['rhs'])} ({best['inequality']}):")
        symbols = {name: f"{name} = {_about(ends)}" for name, ends in record["symbols"].items()}
        moves = ("move_x", "move_y", "unpaired") if best["inequality"].startswith("transport") else ("tv",)
        causes = {
            "P": f"the data ({', '.join(symbols[name] for name in moves)})",
            "lambda": f"lambda ({' and '.join(problem['lambda'] for problem in record['problems'])})",
            "K": f"the kernel ({symbols['delta']})",
        }
        for part, cause in causes.items():
            print(f"  {_at_most(best['parts'][part]):>10} for {cause}")
    if on_spread := [c for c in record["checks"] if (c["kind"], c["quantity"]) == ("theorem", "spread") and "rhs" in c]:
        least = min(on_spread, key=lambda check: Decimal(_at_most(check["rhs"])))
        print(f"A difference of two predictions changed by at most spread = {shown(quantities['spread'])} (certified).")
        print(f"It could have changed by at most {_at_most(least['rhs'])} ({least['inequality']}).")
    print()


def _at_most(ends: list[str]) -> str:
    return round_up(Interval.read(ends).upper, 4)
