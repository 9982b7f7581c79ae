"""Independent mathematics for the tests: plain mpmath, written from the definitions and sharing no code with verify."""

import random
from fractions import Fraction

from mpmath.ctx_mp import MPContext

from verify import Problem

mp = MPContext()
mp.dps = 130


def real(value):
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


def fraction(value):
    negative, mantissa, exponent, _ = value._mpf_
    return (-1) ** negative * int(mantissa) * Fraction(2) ** int(exponent)


def holds(interval, value, slack="1e-110"):
    """Whether an enclosure holds an mpmath number, up to that number's own rounding."""
    return real(interval.lower) - real(slack) <= value <= real(interval.upper) + real(slack)


def kernel_function(spec):
    name = spec.get("name", "hierarchical")

    def function(x, other):
        x, other = [real(v) for v in x], [real(v) for v in other]
        gaps = [a - b for a, b in zip(x, other, strict=True)]
        children = [
            kernel_function(child)(*[map(fraction, v) for v in (x, other)]) for child in spec.get("children", ())
        ]
        weights = [real(w) for w in spec.get("weights", ())]
        if name == "gaussian":
            widths = spec["width"] if isinstance(spec["width"], list) else [spec["width"]] * len(x)
            return mp.exp(-mp.fsum((gap / real(width)) ** 2 for gap, width in zip(gaps, widths, strict=True)))
        if name == "laplacian":
            return mp.exp(-mp.norm(gaps) / real(spec["width"]))
        if name == "laplacian-l1":
            return mp.exp(-mp.norm(gaps, 1) / real(spec["width"]))
        if name == "polynomial":
            return (real(spec["scale"]) * mp.fdot(x, other) + real(spec["constant"])) ** spec["degree"]
        if name == "formula":
            assert spec["value"] == "(1 + r**2/2)**-1.5"
            return (1 + mp.fdot(gaps, gaps) / 2) ** mp.mpf(-1.5)
        if name == "constant":
            return real(spec["value"])
        if name == "wendland":
            s = min(mp.norm(gaps) / real(spec["width"]), mp.one)
            return {(3, 1): (1 - s) ** 4 * (4 * s + 1), (2, 0): (1 - s) ** 2}[spec["dimension"], spec["smoothness"]]
        if name == "matern":
            nu = real(spec["nu"])
            s = mp.sqrt(2 * nu) * mp.norm(gaps) / real(spec["width"])
            return (1 + s + (s * s / 3 if nu > 2 else 0)) * mp.exp(-s)
        if name == "hierarchical" and children:
            return mp.exp(-2 * mp.fsum(w * w * (1 - k) for w, k in zip(weights, children, strict=True)))
        if name == "hierarchical":
            return mp.exp(-mp.fsum((w * gaps[k]) ** 2 for w, k in zip(weights, spec["features"], strict=True)))
        if name == "table":
            return real(spec["matrix"][int(x[0])][int(other[0])])
        return {"linear": mp.fdot(x, other), "product": mp.fprod(children)}.get(name, mp.fdot(weights, children))

    return function


def gram(spec, left, right):
    function = kernel_function(spec)
    return mp.matrix([[function(a, b) for b in right] for a in left])


SLOPES = {
    "logistic": lambda y, t: -y / (1 + mp.exp(y * t)),
    "logistic-regression": lambda y, t: mp.tanh((t - y) / 2),
    "huber:alpha=1": lambda y, t: max(-mp.one, min(mp.one, t - y)),
}


def newton_coefficients(loss, kernel, x, y, lam):
    """The root of 2λa + L′(y, Ka)/n, by mpmath's own Newton method."""
    matrix, size = gram(kernel, x, x), len(x)

    def residual(*a):
        t = matrix * mp.matrix(a)
        return [2 * real(lam) * a[i] + SLOPES[loss](real(y[i]), t[i]) / size for i in range(size)]

    return mp.findroot(residual, [0] * size, tol=mp.mpf("1e-230"), maxsteps=200)


GAUSSIAN = {"name": "gaussian", "width": "1"}
LEAVES = [{"features": [0], "weights": ["1"]}, {"features": [0, 1], "weights": ["0.5", "2"]}]
# For inputs with two features, within the box [−4, 4]².
KERNELS = [
    GAUSSIAN,
    {"name": "gaussian", "width": ["0.7", "2"]},
    {"name": "laplacian", "width": "1.5"},
    {"name": "matern", "nu": "3/2", "width": "1"},
    {"name": "matern", "nu": "5/2", "width": "2"},
    {"name": "hierarchical", "features": [1], "weights": ["0.8"]},
    {"name": "hierarchical", "weights": ["0.8", "1.1"], "children": LEAVES},
    {"name": "linear"},
    {"name": "sum", "weights": ["0.3", "2"], "children": [GAUSSIAN, {"name": "laplacian", "width": "2"}]},
    {"name": "sum", "weights": ["1", "0.1"], "children": [GAUSSIAN, {"name": "linear"}]},
    {"name": "product", "children": [GAUSSIAN, {"name": "matern", "nu": "3/2", "width": "3"}]},
    {"name": "product", "children": [GAUSSIAN, {"name": "linear"}]},
    {"name": "polynomial", "degree": 3, "scale": "0.05", "constant": "0.5"},
    {"name": "constant", "value": "2"},
    {"name": "laplacian-l1", "width": "2"},
    {"name": "wendland", "dimension": 3, "smoothness": 1, "width": "3"},
    {"name": "formula", "value": "(1 + r**2/2)**-1.5"},
]
MARGIN_LOSSES = ["logistic", "hinge", "squared-hinge"]
RESIDUAL_LOSSES = ["logistic-regression", "huber:alpha=0.7", "epsilon-insensitive:epsilon=0.2", "pinball:tau=0.3"]
RESIDUAL_LOSSES += ["squared"]
LOSSES = MARGIN_LOSSES + RESIDUAL_LOSSES


def random_rows(seed, rows, features, labels):
    draw = random.Random(seed)
    x = [[f"{draw.uniform(-2, 2):.3f}" for _ in range(features)] for _ in range(rows)]
    return x, [draw.choice([-1, 1]) if labels else f"{draw.gauss(0, 2):.2f}" for _ in range(rows)]


def random_problem(loss, kernel=GAUSSIAN, *, seed=0, rows=6, features=2, lam="0.05", **others):
    x, y = random_rows(seed, rows, features, loss in MARGIN_LOSSES and "pairwise" not in others)
    box = {"box": [-4, 4]} if "linear" in str(kernel) or "polynomial" in str(kernel) else {}
    return Problem(x, y, loss=loss, kernel=kernel, lam=lam, **{**box, **others})


def reaching_pair():
    """One input, Huber's loss and far targets: sup equals the bound, 15/4."""
    first = Problem([[0], [0]], [100, -100], weights=[1, 0], loss="huber:alpha=1", kernel=GAUSSIAN, lam="0.1")
    return first, first.replace(weights=[3, 1], lam="0.2")


def moved_extremes():
    """By the theorem and the symbol: two problems that reach its term in that move, or nearly."""

    def pair(loss, features, rows, others, lam, weights=None):
        matrix = [
            [sum(Fraction(s) * Fraction(t) for s, t in zip(a, b, strict=True)) for b in features] for a in features
        ]
        first = Problem(*rows, weights=weights, loss=loss, lam=lam, kernel={"name": "table", "matrix": matrix})
        return first, first.replace(x=others[0], y=others[1])

    absolute, huber, short = "epsilon-insensitive:epsilon=0", "huber:alpha=1", [[1], ["1/2"]]
    # A light row at its kink moves along f, which the heavy row makes as long as it can be.
    along_f = [[1, 0], ["-0.0001", "0.1"], ["0.0001", "0.1"], [0, 1]]
    return {
        ("lipschitz", "move_y"): pair(absolute, short, ([1], ["1/8"]), ([1], ["-1/8"]), 1),
        ("smooth", "move_y_rms"): pair(huber, short, ([1], ["0.1"]), ([1], ["0.2"]), "1/8"),
        ("lipschitz", "move_x"): pair(absolute, along_f, ([0, 1], [99, 0]), ([0, 2], [99, 0]), 1, [99, 1]),
        ("smooth", "move_x"): pair(huber, [[1], ["0.99"]], ([0], [99]), ([1], [99]), 100),
        ("smooth", "move_x_rms"): pair(
            huber,
            [[1, 0], ["-1e-9", "0.001"], ["1e-9", "0.001"], [0, 1]],
            ([0, 1], [10**9, 0]),
            ([0, 2], [10**9, 0]),
            "5e-9",
            [99, 1],
        ),
    }
