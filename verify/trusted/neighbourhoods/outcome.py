"""From covers and single problems to `stable`, `fragile` or `undecided`. Arrays go by claim and point."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np

from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.cover import Range
from verify.trusted.neighbourhoods.target import Classes
from verify.trusted.numbers.float_bounds import Bounds, Indices, Mask
from verify.trusted.sealed import Sealed, require

STATUSES = ("stable", "fragile", "undecided")


class Outcome(Sealed):
    """`covers` has a Range for some sizes of the neighbourhood. `members` are single problems, the fitted one first."""

    covers: Mapping[int, Range]
    members: tuple[Range, ...]
    size: int
    agrees: Mask  # by point: whether the user's own fit keeps every claim
    sizes: Indices  # of each member

    def __init__(self, covers: Mapping[int, Range], members: Sequence[Range]) -> None:
        require(Range, *covers.values(), *members)
        question = members[0].question
        change, given = question.leaves.neighbourhood.change, question.demand.given
        if any(each.question is not question for each in (*covers.values(), *members)):
            raise ValueError("these ranges answer different questions")
        if (
            max(covers) != change.size
            or min(covers) < 0
            or any(found.part != change.whole(size) for size, found in covers.items())
        ):
            raise ValueError("a cover is not one of the neighbourhood")
        if members[0].part != Part() or not all(change.holds(member.part) for member in members):
            raise ValueError("a problem is not one of the neighbourhood")
        agrees = (
            np.ones(len(question.points), bool) if given is None else question.target.keeps(Bounds.of(given)).all(0)
        )
        self._seal(covers=MappingProxyType(dict(covers)), members=list(members), size=change.size, agrees=agrees)
        self._seal(sizes=np.array([max(member.part.counts) for member in members]))
        for size, cover in covers.items():
            low, high = self.reached(size)
            if (
                (low < cover.quantity.lower).any()
                or (high > cover.quantity.upper).any()
                or (cover.kept & self.broken(size)).any()
            ):
                raise AssertionError(
                    "a problem lies outside the range of its neighbourhood, so one of the two is wrong"
                )

    def _within(self, size: int) -> list[Range]:
        return [member for member, own in zip(self.members, self.sizes, strict=True) if own <= size]

    def range(self, size: int) -> Bounds:
        """A smaller neighbourhood lies within a larger one."""
        larger = [cover.quantity for own, cover in self.covers.items() if own >= size]
        return Bounds(np.max([each.lower for each in larger], 0), np.min([each.upper for each in larger], 0))

    def reached(self, size: int) -> Bounds:
        """Its ends are crossed where no two problems can be told apart."""
        members = [member.quantity for member in self._within(size)]
        return Bounds(np.min([each.upper for each in members], 0), np.max([each.lower for each in members], 0))

    def broken(self, size: int) -> Mask:
        return np.any([member.broken for member in self._within(size)], 0)

    @property
    def survives(self) -> Indices:
        """By point: the largest size that is proved to keep all its claims, or −1."""
        sizes = [np.where(cover.kept.all(0) & self.agrees, size, -1) for size, cover in self.covers.items()]
        return np.max(sizes, 0)

    def classes(self, outputs: Bounds) -> Indices:
        """The class that bounds on the outputs prove for each point, or −1."""
        question = self.members[0].question
        if isinstance(question.target, Classes):
            return question.target.winners(outputs)
        cut, signs = (
            Bounds.of(question.demand.threshold),
            question.leaves.neighbourhood.model.outputs[0].y_by_class or (),
        )
        return np.select(
            [outputs.lower[0] > cut.upper, outputs.upper[0] < cut.lower], [signs.index(1), signs.index(-1)], -1
        )

    def guaranteed(self) -> tuple[str, float]:
        """In every problem at least so many points are `correct`, or the `mean_squared_error` is at most this."""
        question, whole = self.members[0].question, self.range(self.size)
        if question.leaves.neighbourhood.model.classes == 1:
            errors = (whole - question.demand.truth).square()
            return "mean_squared_error", float(np.fmin((errors.sum().sum() / errors.lower.size).upper, np.inf))
        if isinstance(question.target, Classes):
            classes = np.where(self.survives >= self.size, question.target.fitted, -1)
        else:
            classes = np.where(self.agrees, self.classes(whole), -1)
        return "correct", int(((classes == question.demand.truth) & (classes >= 0)).sum())

    def status(self, size: int) -> list[str]:
        choices = np.select([self.survives >= size, self.broken(size).any(0)], [0, 1], 2)
        return [STATUSES[choice] for choice in choices]
