"""What must hold of the predictions. Outputs have the axes (…, output, point), and quantities (…, claim, point)."""

from fractions import Fraction
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np

from verify.trusted.neighbourhoods.model import Model, Numbers
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, Mask

Rule = Literal["each", "largest", "votes", "confident-votes"]


class Demand(NamedTuple):
    """`given` has the outputs of the user's own fit. `tolerance` has one number, or one for each point."""

    rule: Rule = "each"
    threshold: Fraction = Fraction(0)
    tolerance: Numbers | None = None
    relative: bool = False
    given: Floats | None = None
    truth: Floats | None = None  # by point: the right class, or the right value of each output


class Limits(NamedTuple):
    """Each output is a claim of its own. Strictly within `inner` it holds, and strictly outside `outer` it breaks."""

    inner: Bounds
    outer: Bounds

    @staticmethod
    def of(demand: Demand, fitted: Bounds) -> "Limits":
        if demand.tolerance is not None:
            size = Bounds(np.maximum(np.maximum(fitted.lower, -fitted.upper), 0), fitted.size)
            distance = (size if demand.relative else Bounds.of(1.0)) * demand.tolerance
            low, high = fitted - distance, fitted + distance
            return Limits(Bounds(low.upper, high.lower), Bounds(low.lower, high.upper))
        cut = Bounds.of(demand.threshold)
        above, below = fitted.lower > cut.upper, fitted.upper < cut.lower
        inner = Bounds(np.where(below, -inf, cut.upper), np.where(above, inf, cut.lower))
        return Limits(inner, Bounds(np.where(above, cut.lower, -inf), np.where(below, cut.upper, inf)))

    def at(self, points: Indices) -> "Limits":
        return Limits(self.inner[:, points], self.outer[:, points])

    def quantity(self, outputs: Bounds) -> Bounds:
        return outputs

    def keeps(self, outputs: Bounds) -> Any:
        """An infinite limit asks nothing."""
        low, high = self.inner
        return ((outputs.lower > low) | (low == -inf)) & ((outputs.upper < high) | (high == inf))

    def breaks(self, outputs: Bounds) -> Any:
        return (outputs.upper < self.outer.lower) | (outputs.lower > self.outer.upper)


class Classes(NamedTuple):
    """One claim for each point: that its class stays. `signs` says whom each output favours when it is positive."""

    rule: Rule
    signs: Indices
    fitted: Indices  # −1 where no class surely wins

    @staticmethod
    def of(demand: Demand, model: Model, fitted: Bounds) -> "Classes":
        signs = np.array([np.array(own.y_by_class) * (np.array(own.factors) > 0) for own in model.outputs], np.intp)
        in_pairs = (np.sort(signs)[:, [0, -1]] == [-1, 1]).all() and (np.abs(signs).sum(1) == 2).all()
        if not (np.array_equal(signs > 0, np.eye(model.classes)) if demand.rule == "largest" else in_pairs):
            raise ValueError("these outputs do not fit the rule")
        open_classes = Classes(demand.rule, signs, np.zeros(0, np.intp))
        return open_classes._replace(fitted=open_classes.winners(fitted))

    def at(self, points: Indices) -> "Classes":
        return self._replace(fitted=self.fitted[points])

    def winners(self, outputs: Bounds) -> Any:
        """The class that surely wins, or −1."""

        def ahead(scores: Bounds, test: Any = np.greater) -> Mask:
            return test(scores.lower[..., None, :], scores.upper[..., None, :, :])

        count = self.signs.shape[1]
        if self.rule == "largest":
            beats = ahead(outputs)
        else:
            first, second, (low, high) = 1.0 * (self.signs.T > 0), 1.0 * (self.signs.T < 0), outputs
            votes = Bounds(first @ (low > 0) + second @ (high < 0), first @ ~(high < 0) + second @ ~(low > 0))
            earlier = np.tri(count, k=-1, dtype=bool).T[..., None]
            settled = earlier if self.rule == "votes" else ahead(self.signs.T.astype(float) @ outputs)
            beats = ahead(votes) | (ahead(votes, np.equal) & settled)
        wins: Any = (beats | np.eye(count, dtype=bool)[..., None]).all(-2)
        return np.where(wins.any(-2), wins.argmax(-2), -1)

    def quantity(self, outputs: Bounds) -> Bounds:
        """The least that the fitted class is ahead of another, in their outputs or in their pair."""
        own = np.maximum(self.fitted, 0)
        favour = self.signs[:, own]
        if self.rule == "largest":
            leads = Bounds.where(favour > 0, inf, outputs[..., own, np.arange(len(own))][..., None, :] - outputs)
        else:
            leads = Bounds.where(favour == 0, inf, Bounds.where(favour > 0, outputs, -outputs))
        return Bounds(np.fmax(leads.lower, -inf), np.fmin(leads.upper, inf)).rearranged(
            lambda end: end.min(-2)[..., None, :]
        )

    def keeps(self, outputs: Bounds) -> Any:
        return ((self.winners(outputs) == self.fitted) & (self.fitted >= 0))[..., None, :]

    def breaks(self, outputs: Bounds) -> Any:
        winners = self.winners(outputs)
        return ((winners != self.fitted) & (winners >= 0) & (self.fitted >= 0))[..., None, :]


Target = Limits | Classes


def target_of(demand: Demand, model: Model, fitted: Bounds) -> Target:
    return Limits.of(demand, fitted) if demand.rule == "each" else Classes.of(demand, model, fitted)
