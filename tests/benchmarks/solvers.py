"""Certified solves, against their peers and their time limits."""

import random

from tests.benchmarks import peers
from tests.benchmarks.inputs import LAMBDA, WIDTH, classification
from tests.benchmarks.measure import benchmark, cost


def _solving(x, y, digits=50, backend="auto", **setting):
    from verify import Problem, minimize

    def work():
        assert minimize(Problem(x, y, **setting), digits, backend=backend).reached

    return work


def logistic(rows, digits=50, full_length=False, backend="auto"):
    setting = {"loss": "logistic", "kernel": f"gaussian:width={WIDTH}", "lam": LAMBDA}
    return _solving(*classification(rows, full_length), digits, backend, **setting)


def cancer_hinge():
    from pathlib import Path

    from verify.experiments.data import load_data

    data = load_data({"builtin": "breast_cancer", "standardize": True}, Path(), labels=True)
    return _solving(data.x, data.y, loss="hinge", kernel="gaussian:width=5.5", lam="1e-4")


def mostly_zero(features):
    draw = random.Random(1)
    x = [[f"{draw.uniform(0, 3):.6f}" for _ in range(features)] for _ in range(200)]
    y = [f"{draw.uniform(1, 5):.3f}" if i % 20 == 0 else 0 for i in range(200)]
    return _solving(x, y, loss="pinball:tau=0.5", kernel="gaussian:width=1", lam="1e-4")


def pairs(rows):
    x, _ = classification(rows)
    setting = {"loss": "logistic-regression", "kernel": f"gaussian:width={WIDTH}", "lam": LAMBDA}
    return _solving(x, [row[0] for row in x], pairwise="difference", **setting)


@benchmark
def arb_back_end():
    ours, peer = cost(logistic, 1000, 50, False, "arb", repeats=2), cost(peers.arb_newton, 1000)
    ratio = peer.seconds / ours.seconds
    yield f"n = 1,000: {ours}; Newton in Arb {peer}; {ratio:.1f} times as fast", ratio >= 5 and ours.megabytes <= 300


@benchmark
def kinks():
    hinge = cost(cancer_hinge)
    yield f"hinge, breast cancer, λ = 1e-4: {hinge}", hinge.seconds < 3
    for features in (1, 2):
        pinball = cost(mostly_zero, features)
        yield f"pinball, n = 200, d = {features}, 95% of the targets zero: {pinball}", pinball.seconds < 30


@benchmark
def pairwise():
    ours = cost(pairs, 300)
    yield f"smooth, n = 300: {ours}", ours.seconds < 30 and ours.megabytes <= 500
