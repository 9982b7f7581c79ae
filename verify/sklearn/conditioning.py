"""LinearRegression leaves out each direction whose singular value is below a share of the largest: another problem."""

import numpy as np

from verify.sklearn.following import scaled_inputs
from verify.trusted.neighbourhoods.model import Model
from verify.trusted.numbers.float_bounds import Floats, Indices

# Far more than these estimates in float64, or scikit-learn's own singular values, can be off.
_SPARE = 2
_ROUNDS = 4


def _design(x: Floats, weights: Floats, intercept: bool) -> Floats:
    return (x - np.average(x, 0, weights) * intercept) * np.sqrt(weights)[:, None]


def keeps_all(cut: float, x: Floats, weights: Floats, intercept: bool) -> bool:
    return bool(_SPARE * cut * np.linalg.cond(_design(x, weights, intercept)) < 1)


def always_keeps_all(cut: float, model: Model, groups: Indices, drop: int) -> bool:
    """Whether that holds with `_SPARE` to spare, whichever `drop` groups go. It is worked out in plain float64.

    Along a unit vector e a group holds a share m(e) of XᵀX. Call the largest such share its leverage h. The groups that
    go take at most the largest h between them, and by Cauchy and Schwarz at most √(drop·Σ h·m(e)).
    """
    x, weights = np.asarray(model.x, float), np.asarray(model.weights, float)
    # Wherever a scaler centres the columns, that gives no smaller singular values than their means do.
    centred, sizes = model.intercept or model.scaling is not None, np.bincount(groups)
    members = np.split(np.argsort(groups), np.cumsum(sizes)[:-1])
    with np.errstate(all="ignore"):
        scaled = scaled_inputs(model, min(drop, groups.max()), groups)
        (least, most), entries = scaled.factors, scaled.features()[: len(x)].size
    if not np.isfinite(most).all():
        return False
    largest = np.linalg.norm(_design(x * most if model.intercept else entries, weights, model.intercept), 2)
    for _ in range(_ROUNDS):
        basis, values, _ = np.linalg.svd(_design(x * least, weights, centred), full_matrices=False)
        basis = np.c_[basis, np.sqrt(weights / weights.sum()) * centred]
        leverages = np.bincount(groups, (basis**2).sum(1))
        leverages[sizes > 1] = [np.linalg.norm(basis[rows], 2) ** 2 for rows in members if len(rows) > 1]
        by_schwarz = np.sqrt(drop * np.linalg.norm(basis.T * leverages[groups] @ basis, 2))
        left = 1 - 1e-6 - min(np.sort(leverages)[-drop:].sum(), by_schwarz)
        if values[-1] ** 2 * left > (_SPARE * cut * largest) ** 2:
            return True
        # Fewer rows only lower the singular values, and the others may do without those of high leverage.
        if not (weights := weights * (leverages[groups] < leverages.max() / 2)).any():
            break
    return False
