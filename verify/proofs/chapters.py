"""The theorems in reading order, with a number for each step. A step that theorems share is printed once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from verify.notation.words import with_and
from verify.theory.catalogue import theorems
from verify.theory.derivation import Theorem
from verify.theory.scalars import Leg
from verify.theory.settings import SETTINGS
from verify.theory.shape import by_change
from verify.trusted.logic.facts import Fact


@dataclass(frozen=True, order=True)
class Label:
    theorem: int
    step: int

    def __str__(self) -> str:
        return f"{self.theorem}.{self.step}"


@dataclass(frozen=True)
class Chapter:
    """`labels` holds every step of the theorem; those of `own` appear here for the first time."""

    number: int
    theorem: Theorem
    labels: dict[Fact, Label]

    @property
    def own(self) -> list[Fact]:
        return [step for step in self.theorem.steps if self.labels[step].theorem == self.number]

    @property
    def scalars(self) -> dict[Leg | None, list[str]]:
        """The definitions of those that its own steps hold, by their leg."""
        held, groups = set().union(*(step.statement.free_symbols for step in self.own)), defaultdict(list)
        for scalar in self.theorem.scalars:
            if scalar in held:
                groups[scalar.leg].append(f"{scalar.latex} = {scalar.meaning}")
        return groups

    def cited(self, steps: Sequence[Fact]) -> str:
        return with_and([f"({label})" for label in sorted(self.labels[step] for step in steps)])


@cache
def chapters() -> tuple[Chapter, ...]:
    labels: dict[Fact, Label] = {}
    found: list[Chapter] = []
    # In each setting the theorem with a single change comes first, since its proof is the pattern of the others.
    ordered = sorted(
        theorems(), key=lambda theorem: (SETTINGS.index(theorem.setting), len(by_change(theorem.bound)) > 1)
    )
    for number, theorem in enumerate(ordered, 1):
        new = [step for step in theorem.steps if step not in labels]
        labels |= {step: Label(number, i) for i, step in enumerate(new, 1)}
        own = {step: labels[step] for step in theorem.steps}
        found.append(Chapter(number, theorem, own))
    return tuple(found)
