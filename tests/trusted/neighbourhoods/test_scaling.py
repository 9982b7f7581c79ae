from fractions import Fraction

import numpy as np
import pytest
from sklearn import preprocessing

from tests.trusted.neighbourhoods.small import members, problem
from verify.auditing.request import model_of
from verify.data.scaling import DIGITS
from verify.data.scaling import Scaling as Standardizing
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.model import Column, Scaling
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.scaling import Scalings
from verify.trusted.problem.points import Points

# An outlier, a constant, a column that one row keeps from being constant, and one far from 0.
X = np.array(
    [
        [0.5, 3, 0, 1e6 + 1],
        [1, 3, 0, 1e6],
        [-2, 3, 1, 1e6 + 4],
        [40, 3, 0, 1e6 - 2],
        [0, 3, 0, 1e6],
        [2, 3, 0, 1e6 + 9],
        [3, 3, 0, 1e6 + 5],
    ]
)
QUARTILES = Fraction(1, 4), Fraction(3, 4)


def as_the_command_does(rows):
    def points(array):
        return Points(tuple(map(Fraction, row)) for row in array)

    return np.array(Standardizing.of(points(rows))(points(X)), float)


SCALERS = {
    "standard": (Column("mean", "deviation"), lambda rows: preprocessing.StandardScaler().fit(rows).transform(X)),
    "minmax": (
        Column(Fraction(0), (Fraction(0), Fraction(1))),
        lambda rows: preprocessing.MinMaxScaler().fit(rows).transform(X),
    ),
    "maxabs": (Column(None, "size"), lambda rows: preprocessing.MaxAbsScaler().fit(rows).transform(X)),
    "robust": (Column(Fraction(1, 2), QUARTILES), lambda rows: preprocessing.RobustScaler().fit(rows).transform(X)),
    "command": (Column("mean", "deviation"), as_the_command_does),
}


@pytest.mark.parametrize("gamma_scale", [False, True])
@pytest.mark.parametrize("name", SCALERS)
def test_the_scaled_inputs_hold_those_of_a_real_refit_and_are_sharp_for_one(name, gamma_scale):
    column, transformed = SCALERS[name]
    model = model_of(problem(rows=7), [[0, 0]])[0]
    scaling = Scaling((column,) * 4, DIGITS if name == "command" else None)
    neighbourhood = Neighbourhood(model._replace(x=X, at=X[:1], scaling=scaling, gamma_scale=gamma_scale), drop=2)
    change = neighbourhood.change
    rest = change.split(change.whole(2), {"moves": [[2, -1], [3, -1]]})[-1]
    parts = [change.whole(2), rest, *(Part(moves=((row, -1),)) for row in range(7))]
    with np.errstate(all="ignore"):
        found = [
            Scalings(Batch.of(neighbourhood, parts), neighbourhood.inputs).of(k).features()[:7]
            for k in range(len(parts))
        ]
    for part, (low, high) in zip(parts, found, strict=True):
        for moves in members(change, part):
            kept = np.delete(range(7), [row for row, _ in moves])
            real = transformed(X[kept])
            real = real / np.sqrt(4 * real[kept].var()) if gamma_scale else real
            assert not ((real < low - 1e-8) | (real > high + 1e-8)).any()
        assert not part.is_single or (high - low).max() < 1e-5
    assert np.isfinite(found[1].upper[:, :2]).all() or name == "robust" or gamma_scale
