"""Small audits, and every problem of their neighbourhoods solved and certified in Arb. An audit uses none of that."""

import random
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

import numpy as np

import verify
from tests.convex_program import PHI
from tests.support import MARGIN_LOSSES
from verify.check.audit import check_audit

KERNELS = ["gaussian", "laplacian", "matern:nu=1.5", "linear"]
KINDS = [
    *({"drop": k} for k in (1, 2, 3)),
    *({"flip": k} for k in (1, 2)),
    {"strength": True},
    {"width": True},
    {"drop": 1, "flip": 1},
    {"drop": 1, "strength": True},
    {"flip": 1, "width": True},
    {"strength": True, "width": True},
    {"drop": 1, "flip": 1, "strength": True, "width": True},
]


@dataclass
class Case:
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    at: np.ndarray
    loss: str
    kernel: str
    width: Fraction
    name: str  # "C" or "lam"
    strength: Fraction
    intercept: bool
    offset: float
    options: dict

    def problem(self, drop=(), flip=(), strength=None, width=None):
        kernel = f"{self.kernel}{',' if ':' in self.kernel else ':'}width={width or self.width}"
        setting = {self.name: strength or self.strength, "intercept": self.intercept, "offset": self.offset}
        kept, y = np.delete(range(len(self.y)), drop), self.y * (1 - 2 * np.isin(range(len(self.y)), flip))
        kernel = "linear" if self.kernel == "linear" else kernel
        return verify.Problem(
            self.x[kept], y[kept], weights=self.weights[kept], loss=self.loss, kernel=kernel, **setting
        )

    def audit(self, **more):
        return verify.audit(self.problem(), self.at, **{**self.options, **more})

    def refit(self, *change):
        """The two ends of each prediction, as fractions."""
        ends = verify.minimize(self.problem(*change), 18).enclose(self.at)
        return np.array([[each.lower for each in ends], [each.upper for each in ends]]) + Fraction(self.offset)

    def neighbours(self, rng):
        """Every choice of rows, each at some of the ends and some inner points of the ranges."""
        rows, spans = range(len(self.y)), [self.options.get(key) for key in (self.name, "width")]
        drops, flips = ([c for k in range(self.options.get(key, 0) + 1) for c in combinations(rows, k)] for key in KEYS)
        choices = [(drop, flip) for drop, flip in product(drops, flips) if not set(drop) & set(flip)]
        for drop, flip in choices:
            settings = [
                [None] if span is None else [*span, *(Fraction(rng.uniform(*span)) for _ in range(4))] for span in spans
            ]
            settings = list(product(*settings))
            for setting in rng.sample(settings, min(len(settings), max(1, 24 // len(choices)))):
                yield drop, flip, *setting


KEYS = ("drop", "flip")


def case(seed):
    """A coarse grid makes ties and repeated rows, and a tiny C a long interval of intercepts."""
    rng, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    loss = rng.choice([name for name in [*PHI, "hinge", "hinge"] if name in MARGIN_LOSSES or "flip" not in kind])
    size, dimension, grid = rng.randint(7, 9), rng.randint(1, 2), rng.choice([1, 2, 64])
    x, at = (
        np.array([[rng.randint(-2 * grid, 2 * grid) / grid for _ in range(dimension)] for _ in range(n)])
        for n in (size, 6)
    )
    if loss in MARGIN_LOSSES:
        y = np.where(np.argsort(np.argsort(x[:, 0] + [rng.gauss(0, 0.7) for _ in x])) < size // 2, -1, 1)
    else:
        y = np.round((np.sin(x[:, 0]) + [rng.gauss(0, 0.4) for _ in x]) * 2 * grid) / (2 * grid)
    changes = kind.get("drop", 0) + kind.get("flip", 0)
    intercept = rng.random() < 0.6 and (loss not in MARGIN_LOSSES or changes < size // 2)
    name, cost = rng.choice(["C", "lam"]), rng.choice([Fraction(1, 1000), Fraction(1, 10), Fraction(1), Fraction(8)])
    strength, width = cost if name == "C" else 1 / (16 * cost), Fraction(rng.choice([1, 2, 4]), 2)
    options = {key: kind[key] for key in KEYS if key in kind}
    if "strength" in kind:
        options[name] = strength * Fraction(rng.choice([2, 4, 5]), 5), strength * Fraction(rng.choice([5, 8]), 4)
    if "width" in kind:
        options["width"] = width * Fraction(rng.choice([7, 9]), 10), width * Fraction(rng.choice([10, 11, 14]), 10)
    if loss not in MARGIN_LOSSES or rng.random() < 0.1:
        options["tolerance"] = rng.choice([0.05, 0.2, 0.5])
    weights = np.array([rng.choice([1, 2, 3]) for _ in x]) if rng.random() < 0.3 else np.ones(size, int)
    offset = 0.25 if not intercept and rng.random() < 0.3 else 0
    return Case(
        x,
        y,
        weights,
        at,
        loss,
        rng.choice(KERNELS[: 3 if "width" in kind else 4]),
        width,
        name,
        strength,
        intercept,
        offset,
        options,
    )


def meets(stated, certified):
    """The certified ends are 1e-18 apart, so this all but says that the stated ones hold the truth."""
    low, high = (float(end) if "inf" in end else Fraction(end) for end in stated)
    return bool(np.all((low <= certified[..., 1]) & (certified[..., 0] <= high)))


def check_against_brute_force(case, audit, seed=0):
    """Returns how far each point stays within its limit in the worst problem, and its fitted value."""
    tolerance, changes = case.options.get("tolerance"), list(case.neighbours(random.Random(seed)))
    fitted = case.refit()
    every = np.array([fitted, *(case.refit(*each) for each in changes)])

    def margins(ends):
        return (
            Fraction(str(tolerance)) - abs(ends[..., 0, :] - fitted[0])
            if tolerance
            else ends[..., 0, :] * np.sign(fitted[0])
        )

    assert not check_audit(audit.document)
    for i, point in enumerate(audit.points):
        assert meets(point["value"], fitted[:, i])
        assert meets(point["range"], every[:, :, i])
        assert point["status"] != "stable" or margins(every)[:, i].min() > 0
        assert ("witness" in point) == (point["status"] == "fragile")
        if witness := point.get("witness"):
            strength, width = (
                Fraction(witness.get(key, 0)) for key in ({"lam": "lambda"}.get(case.name, "C"), "width")
            )
            assert all(len(witness[key]) <= case.options.get(key, 0) for key in KEYS)
            for key, value in ((case.name, strength), ("width", width)):
                assert not value or case.options[key][0] <= value <= case.options[key][1]
            replayed = case.refit(witness["drop"], witness["flip"], strength, width)
            assert meets(witness["value"], replayed[:, i])
            assert margins(replayed)[i] < 0
        if len(set(point["reached"])) == 2 and not {case.name, "width"} & set(case.options):
            assert (
                every[:, 0, i].min()
                <= Fraction(point["reached"][0])
                < Fraction(point["reached"][1])
                <= every[:, 1, i].max()
            )
        if "survives" in point and abs(fitted[0, i]) > 1e-15:
            breaking = [
                len(change[0]) for change, own in zip(changes, margins(every)[1:, i], strict=True) if own < 1e-17
            ]
            assert point["survives"] < min(breaking, default=99) <= (point["breaks"] or 99)
    return margins(every).min(0).astype(float), fitted[0].astype(float)
