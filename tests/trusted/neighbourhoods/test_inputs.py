from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from tests.trusted.neighbourhoods.small import problem
from verify.trusted.neighbourhoods.gap import values_in_cell
from verify.trusted.neighbourhoods.inputs import Inputs, Scaled, kernel_matrix
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Points

X = np.array([[Fraction(k, 10) + 10**7, Fraction(k * k % 7, 3)] for k in range(6)], object)
KERNELS = [
    "gaussian:width=0.7",
    {"name": "gaussian", "width": [1, 3]},
    "laplacian:width=2",
    "laplacian-l1:width=2",
    "matern:nu=2.5,width=1",
    "wendland:width=1,dimension=3,smoothness=1",
    "polynomial:degree=2,constant=1",
    "constant:value=3",
    {"name": "formula", "value": "exp(-r**1.5)"},
]


def matrix(kernel):
    with np.errstate(all="ignore"):
        return kernel_matrix(problem(kernel=kernel).kernel, Scaled(Inputs(X[:4], X[4:])), np.arange(4))


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
def test_a_kernel_in_floats_holds_its_values_in_arb_and_is_narrow(kernel):
    (found, norms), points = matrix(kernel), Points(map(tuple, X))
    with precision(200):
        true = np.reshape(values_between(problem(kernel=kernel).kernel, points, points), (6, 6))
        for (i, j), value in np.ndenumerate(true[:4]):
            assert abs(value - found.values[i, j]) <= found.errors[j] < 1e-11 * (1 + abs(found.values).max())
        assert all(true[j, j] <= arb(norm) ** 2 < true[j, j] * 1.001 for j, norm in enumerate(norms))


@pytest.mark.parametrize("name", ["gaussian:", "laplacian:", "matern:nu=1.5,"])
def test_a_cell_of_widths_holds_the_values_between_its_corners(name):
    widths, a = [Fraction(1), Fraction(9, 8), Fraction(5, 4)], np.random.default_rng(0).normal(size=(1, 2, 1, 4))
    stretches = [width**-2 for width in widths[1:]]
    low, high = values_in_cell(
        [matrix(f"{name}width={w}")[0].combined(a) for w in widths], stretches, 1, a, np.zeros((1, 2, 1, 1))
    )
    for width in np.linspace(1, 1.25, 11):
        t = (width**-2 - 1) / (stretches[1] - 1)
        values = ((1 - t) * a[0, 0] + t * a[0, 1]) @ matrix(f"{name}width={width}")[0].values
        assert ((low <= values) & (values <= high)).all()
