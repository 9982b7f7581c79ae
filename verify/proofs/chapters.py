"""The theorems in reading order, with a number for each step. A step that theorems share is printed once."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from verify.notation.words import with_and
from verify.theory.catalogue import theorems
from verify.theory.derivation import Theorem
from verify.theory.scalars import Leg, scalars_of
from verify.theory.settings import SETTINGS
from verify.theory.shape import by_change
from verify.trusted.logic.facts import Fact


class Label(NamedTuple):
    """Of a step, in the first theorem that uses it."""

    chapter: int
    step: int
    theorem: Theorem

    def __str__(self) -> str:
        return f"{self.chapter}.{self.step}"


@cache
def chapters() -> dict[Theorem, int]:
    """In each setting the theorem with a single change comes first, since the other proofs follow its own."""
    ordered = sorted(theorems(), key=lambda each: (SETTINGS.index(each.setting), len(by_change(each.bound)) > 1))
    return {theorem: number for number, theorem in enumerate(ordered, 1)}


@cache
def labels() -> dict[Fact, Label]:
    found: dict[Fact, Label] = {}
    for theorem, number in chapters().items():
        new = [step for step in theorem.steps if step not in found]
        found |= {step: Label(number, i, theorem) for i, step in enumerate(new, 1)}
    return found


def cited(steps: Iterable[Fact]) -> str:
    return with_and([f"({label})" for label in sorted(labels()[step] for step in steps)])


def definitions(steps: Iterable[Fact]) -> dict[Leg | None, list[str]]:
    """Of the scalars that these steps hold, by their leg."""
    groups = defaultdict(list)
    for scalar in scalars_of(steps):
        groups[scalar.leg].append(f"{scalar.latex} = {scalar.meaning}")
    return groups
