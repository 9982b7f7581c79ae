"""A small audit's trusted objects, with the honest proposals for them."""

import numpy as np

from verify import Problem
from verify.auditing.proposals import Proposer
from verify.auditing.request import model_of, request_for
from verify.trusted.neighbourhoods.change import DROP


def problem(loss="logistic", kernel="gaussian:width=2", rows=12, seed=0, **others):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 2)).round(2)
    y = np.where(np.argsort(np.argsort(x[:, 0] + rng.normal(size=rows))) < rows // 2, -1, 1)
    return Problem(x, y, loss=loss, kernel=kernel, **{"C": "1/4", "intercept": True, **others})


AT = [[0.5, 0.25], [-1.5, 1]]


def proposer(own, changed=lambda model: model, **options):
    model, description, strength = model_of(own, AT)
    return Proposer(request_for(changed(model), description, strength=strength, **{"tolerance": 1, **options}))


def members(change, part):
    """Every set of moves that a part allows, by the definition."""
    drops = [(unit, DROP) for unit in range(change.units) if part.may_drop >> unit & 1]
    flips = [
        (row, k)
        for row, own in enumerate(change.labels)
        for k in range(change.classes)
        if k != own and part.may_flip >> row & 1
    ]
    found = {frozenset(part.moves)}
    for moves, most in ((drops, part.drops), (flips, part.flips)):
        for _ in range(most):
            found |= {made | {move} for made in found for move in moves if move[0] not in dict(made)}
    return found
