"""One output of one part, for a loss without kinks: the terms of its objective, around a proposed fit."""

from typing import Any

import numpy as np

from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.model import Model
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.numbers.float_bounds import Bounds, Floats, Mask, Matrix


def rows_of(model: Model, scaled: Scaled) -> Bounds:
    """Of a linear model, with one more for each penalty. A free intercept takes up the centres."""
    size, count = scaled.inputs.x.shape
    rows = (
        Bounds.joined([scaled.inputs.plain[:size], np.ones((size, 1))], 1)
        if model.intercept
        else scaled.features()[:size]
    )
    return Bounds.joined([rows, np.eye(count, count + model.intercept)]) if model.penalised else rows


def penalties_of(model: Model, scaled: Scaled) -> Bounds:
    """With an intercept, a factor on a feature is one on its penalty."""
    penalties = 1 / scaled.factors.square() if model.intercept else Bounds.of(np.ones(scaled.inputs.x.shape[1]))
    return penalties if model.penalised else penalties[:0]


def points_of(model: Model, scaled: Scaled) -> Bounds:
    if not model.intercept:
        return scaled.features(functionals=model.functionals)[scaled.rows :]
    at = scaled.inputs.plain[scaled.rows :]
    constants = np.full((len(at.lower), 1), float(not model.functionals))
    return Bounds.joined([at / scaled.factors if model.functionals else at, constants], 1)


def whitening(rows: Floats, curvatures: Floats) -> Floats:
    """A triangular basis in which the Hessian is near the identity. Nothing rests on its being so."""
    return np.triu(np.linalg.inv(np.linalg.qr(rows * np.sqrt(curvatures)[:, None], "r")))


class Smooth:
    """A *state* is a number: 0 for the rows as they are, then dropped if they can be, then with each other class."""

    def __init__(self, neighbourhood: Neighbourhood, part: Part, output: int, penalties: Bounds | None) -> None:
        """With `penalties`, those are the last terms, and it is they that the part's factor divides."""
        if neighbourhood.model.loss.profile.has_kinks or (part.width and part.width[0] < part.width[1]):
            raise ValueError("this leaf is for a loss without kinks, at one width")
        self.slopes, self.batch = neighbourhood.slopes, Batch.of(neighbourhood, [part])
        self.size = len(neighbourhood.model.x)
        factor = Bounds.of(np.array(neighbourhood.factor(part), object)).over(0)
        self.penalties = Bounds.of(np.zeros(0)) if penalties is None else penalties / factor
        self.unit = Bounds.of(neighbourhood.units[output]) * (factor if penalties is None else 1)
        self.terms = [self.batch.terms(output, raised).rows(0) for raised in (0, *self.batch.other_classes)]
        possible = [np.ones(self.size, bool), *[self.batch.may_flip[0]] * len(self.batch.other_classes)]
        if part.drops:
            self.terms.insert(1, self.terms[0]._replace(costs=Bounds.of(np.zeros(self.size))))
            possible.insert(1, self.batch.droppable[0])
        self.possible: Mask = np.c_[np.array(possible), np.zeros((len(possible), len(self.penalties.lower)), bool)]
        self.possible[0] = True

    def derivative(self, order: int, state: int, u: Bounds, narrow: bool = False) -> Bounds:
        """ψ′, ψ″ or ψ‴ of each term, at the fitted values u."""
        terms, at = self.terms[state], self.slopes.at if narrow else self.slopes.throughout
        found = Bounds.of(np.zeros(u.lower[..., : self.size].shape))
        if terms.present.any():
            own = at(order, terms.arguments(u[..., : self.size])) * (terms.costs * (self.unit * terms.signs**order))
            found = Bounds.where(terms.present, own, 0.0)
        rest = u[..., self.size :]
        return Bounds.joined(
            [found, self.penalties * (rest if order == 1 else np.full(rest.lower.shape, 3.0 - order))], -1
        )

    def sums(self, matrix: Matrix, by_state: list[Bounds]) -> Bounds:
        """Σ_j c_j·matrix[j], where each c_j lies within the bounds of its term's state, for every choice of states."""
        usual = by_state[0]
        others = [
            Bounds.where(possible, own, usual) for possible, own in zip(self.possible[1:], by_state[1:], strict=True)
        ]
        return matrix.extremes(usual, others, self.worst)

    def worst(self, added: list[Floats]) -> Any:
        """Of what each term adds in each state but the first."""
        rows, batch = [each[..., : self.size] for each in added], self.batch.rows(0)
        return batch.worst(rows[0], rows[1:]) if batch.drops else batch.worst(None, rows)
