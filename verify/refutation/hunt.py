"""The search for a counterexample to a claim, or for its best constant."""

from dataclasses import dataclass
from html import escape
from itertools import islice
from typing import Any

import numpy as np

from verify.floats import reproducible_floats
from verify.model.claim import Claim
from verify.model.keys import plain_count
from verify.refutation.climb import Search, most_promising
from verify.refutation.constant import BestConstant, best_constant
from verify.refutation.example import Example, certified, plainest
from verify.refutation.scope import Scope, read_scope
from verify.trusted.errors import InputError, quoted
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE

# Ratios this close to 1 are what rounding makes of a bound that is reached.
_SUSPICIOUS = 1 + 1e-9


@dataclass(frozen=True)
class Refutation:
    """`example` has `first`, `second`, `p` and a certified `check`. It is a counterexample if `refuted`.

    Otherwise it is where the ratio of the two sides was largest, or None if the claim never applied. If the claim has
    a free `constant`, it is the witness of the lower bound on that, and `refuted` means that no value serves.
    """

    claim: Claim
    example: Example | None
    tried: int
    rows: tuple[int, ...]  # the values of n at which the claim applied
    constant: BestConstant | None = None

    def __repr__(self) -> str:
        outcome = self.constant or ("refuted" if self.refuted else "not refuted" if self.example else "never applied")
        closest = f", {self.example.check!r}" if self.example else ""
        return f"Refutation({self.claim.name}: {outcome}, after {self.tried:,} experiments{closest})"

    def _repr_html_(self) -> str:
        return f"<p>{escape(repr(self))}</p>{self.example._repr_html_() if self.example else ''}"

    @property
    def refuted(self) -> bool:
        if self.constant is not None:
            return self.constant.lower is None
        return self.example is not None and self.example.violates


def refute(
    claim: Claim,
    *,
    seed: int = 0,
    seconds: float = 30,
    pairwise: bool = False,
    intercept: bool = False,
    loss: Any = None,
    kernel: Any = None,
    box: Any = None,
) -> Refutation:
    """Search small problems for one that violates `claim`. Finding none proves nothing.

    `seed` fixes the order of the search; `seconds` only says where it is cut off. `loss`, `kernel` and `box` are as in
    a `Problem`, and hold the search to those. A loss may leave its parameters open, and a kernel be the bare word
    "gaussian" or "table"; the search then varies them. With `intercept`, or for a claim whose symbols need one, the
    problems have a free intercept.
    """
    seed = plain_count(seed)
    check_search(seed, seconds)
    return searched(claim, read_scope(pairwise, loss, kernel, box, intercept or claim.needs_intercept), seed, seconds)


def searched(claim: Claim, scope: Scope, seed: int, seconds: float) -> Refutation:
    if claim.is_regional and (scope.traits & {PAIRWISE, INTERCEPT} or scope.kernel not in (None, "table")):
        raise InputError(
            f"claim {quoted(claim.name)}: regions are searched only for pointwise problems on tables, with no intercept"
        )
    search = Search(claim, scope, seed, seconds)
    with reproducible_floats():
        example, constant = best_constant(search) if claim.terms else (_closest(search), None)
    return Refutation(claim, example, search.tried, tuple(sorted(search.rows)), constant)


def _closest(search: Search) -> Example | None:
    """The first counterexample, or else the example with the largest certified ratio."""
    claim, examples, finds = search.claim, [], []
    for find in search:
        # Certifying is dear, so it waits for the end unless this find would end the search.
        if -np.inf < find.ratio <= _SUSPICIOUS:
            finds.append(find)
        elif find.ratio > _SUSPICIOUS and (example := plainest(claim, claim, find, _SUSPICIOUS)):
            if example.violates:
                return example
            examples.append(example)
    best = (certified(claim, find.family, find.genes) for find in most_promising(finds))
    return max([*examples, *islice(filter(None, best), 2)], key=lambda each: each.least_ratio, default=None)


def check_search(seed: int, seconds: float) -> None:
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed: give a whole number, at least 0, not {quoted(seed)}")
    if not 0 < seconds < float("inf"):
        raise InputError(f"seconds: give a positive number, not {quoted(seconds)}")
