"""All that is known of earlier results. A file of today's revision gets no allowance."""

from collections.abc import Callable
from typing import Any

from verify.trusted.errors import InputError, quoted

# Raise it with each release whose results state more: another theorem, symbol or quantity.
REVISION = 2
# Regions took their `sup_bound` from these, which a file of regions alone does not list.
_WITHIN_REGIONS = ("total-contraction", "total-smooth", "total-lipschitz", "uniform-drop", "uniform-replace")

Known = Callable[[str], bool]


def vocabulary(results: dict[str, Any]) -> Known:
    """Whether the writer knew a theorem, a symbol, a quantity or a key of an inequality, and so had to state it."""
    revision = results.get("revision", 1)
    if type(revision) is not int or not 1 <= revision <= REVISION:
        raise InputError(f"revision {quoted(revision)} is not one that this version checks; upgrade total-stability")
    if revision == REVISION:
        return lambda name: True
    used = {name for entry in results["inequalities"] for name in (entry["id"], *entry)}
    for record in results["experiments"]:
        used.update(record.get("quantities", ()), _WITHIN_REGIONS if "regions" in record else ())
        used.update(name for part in (record, *record.get("links", ())) for name in part["symbols"])
    return used.__contains__
