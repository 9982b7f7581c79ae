"""The inputs that we and our peers share."""

import numpy as np

WIDTH, LAMBDA = 3, "1e-3"


def classification(rows, full_length=False):
    """Ten normal features, as six decimals or as whole float64 numbers, and noisy labels."""
    draw = np.random.default_rng(0)
    x = draw.normal(size=(rows, 10))
    y = np.where(x[:, 0] + x[:, 1] * x[:, 2] + draw.normal(size=rows) / 2 > 0, 1, -1)
    return x.tolist() if full_length else [[f"{v:.6f}" for v in row] for row in x], y.tolist()
