"""What a run prints when it ends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from verify.trusted.errors import printable
from verify.trusted.numbers.exact import round_nearest
from verify.trusted.numbers.interval import Interval

_LISTED = 20


def shown(ends: list[str], digits: int = 4) -> str:
    low, high = Interval.read(ends).decimals(digits)
    return low if low == high else f"[{low}, {high}]"


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"note: {printable(note)}")


def print_caveats(results: dict[str, Any]) -> None:
    print_notes(dict.fromkeys(caveat for record in results["experiments"] for caveat in record.get("caveats", ())))


def print_summary(results: dict[str, Any]) -> None:
    summary, names = results["summary"], list(results["summary"]["verdicts"])
    checks = [check for record in results["experiments"] for check in record["checks"]]
    rows = [["inequality", *names, "largest ratio"]]
    for inequality in results["inequalities"]:
        own = [check for check in checks if check["inequality"] == inequality["id"]]
        counts = Counter(check["verdict"] for check in own)
        ratios = [Interval.read(check["ratio"]) for check in own if "ratio" in check]
        largest = round_nearest(max(ratio.lower for ratio in ratios), 6) if ratios else "-"
        rows.append([printable(inequality["id"]), *(str(counts[name] or "-") for name in names), largest])
    print()
    print_table(rows)
    print_failures(results)
    print_caveats(results)
    print(f"\n{tally(summary)}")


def tally(summary: dict[str, Any]) -> str:
    counted = ", ".join(f"{count} {name}" for name, count in summary["verdicts"].items())
    return f"{summary['experiments']} experiment{'s' * (summary['experiments'] != 1)}: {counted}"


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))


def print_failures(results: dict[str, Any]) -> None:
    lines = [line for record in results["experiments"] for line in _failures(record)]
    lines.sort(key=lambda line: not line.startswith(("FAILED", "VIOLATED")))
    if lines:
        print("", *map(printable, lines[:_LISTED]), sep="\n")
    if lines[_LISTED:]:
        print(f"and {len(lines) - _LISTED} more, in the report")


def _failures(record: dict[str, Any]) -> Iterator[str]:
    name = record["name"]
    if "error" in record:
        yield f"FAILED {name}: {record['error']}"
        return
    if not record["reached"]:
        yield f"SHORT OF DIGITS {name}: the radii are {' and '.join(record['radii'])}"
    for check in record["checks"]:
        if check["verdict"] == "violated":
            sides = violation(check["quantity"], check["lhs"], check["rhs"])
            witness = check.get("witness") or ()
            where = f" at x = [{', '.join(witness)}]" if 0 < len(witness) <= 3 else ""
            yield f"VIOLATED {check['inequality']} on {name}: {sides}{where}"
        elif check["verdict"] == "undecided":
            yield f"UNDECIDED {check['inequality']} on {name}: {check['reason']}"


def violation(quantity: str, lhs: list[str], rhs: list[str]) -> str:
    from verify.report.numbers import apart

    left, right = apart(Decimal(lhs[0]), Decimal(rhs[1]))
    return f"{quantity} >= {left.text} > {right.text}"
