"""Kinked losses against LIBSVM, their hard cases, and the large mode."""

import csv
import resource
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.benchmarks.inputs import LAMBDA, WIDTH, classification
from tests.benchmarks.measure import Figure, benchmark, command_seconds, cost
from tests.benchmarks.solvers import _limited, _solving

GAUSSIAN = f"gaussian:width={WIDTH}"
LOSSES = {"SVC": "hinge", "SVR": "epsilon-insensitive:epsilon=0.1"}


def support_vector_rows(peer):
    draw = np.random.default_rng(0)
    x = draw.normal(size=(3000, 8))
    y = x[:, 0] + x[:, 1] * x[:, 2] + draw.normal(size=len(x)) / 2
    return np.char.mod("%.6f", x), np.sign(y).astype(int) if peer == "SVC" else np.char.mod("%.6f", y)


def certified_svm(peer, intercept):
    x, y = support_vector_rows(peer)
    return _solving(x.tolist(), y.tolist(), 15, loss=LOSSES[peer], kernel=GAUSSIAN, lam=LAMBDA, intercept=intercept)


def libsvm(peer):
    from sklearn import svm

    x, y = (part.astype(float) for part in support_vector_rows(peer))
    return lambda: getattr(svm, peer)(C=1 / (2 * float(LAMBDA) * len(x)), gamma=WIDTH**-2, tol=1e-9).fit(x, y)


def pinball(name, rows, tau, lam):
    table = list(csv.reader((Path(__file__).parent / "data" / name).read_text().splitlines()))[1 : rows + 1]
    x, y = [row[:-1] for row in table], [row[-1] for row in table]
    return _solving(x, y, loss=f"pinball:tau={tau}", kernel=GAUSSIAN, lam=lam)


def many_rows(loss, intercept):
    return _solving(*classification(20_000), 8, loss=loss, kernel=GAUSSIAN, lam=LAMBDA, intercept=intercept)


def _named(loss, intercept):
    return loss.split(":")[0] + " with an intercept" * intercept


@benchmark
def svm():
    for name, loss in LOSSES.items():
        peer, most = cost(libsvm, name, repeats=3).seconds, 2 if name == "SVC" else 8
        for intercept in (False, True):
            ours = cost(certified_svm, name, intercept, repeats=3)
            what, ratio = f"{_named(loss, intercept)}, n = 3,000, d = 8, 15 digits", ours.seconds / peer
            yield Figure(
                what, ours, f"`{name}(tol=1e-9)`: {peer:.2g} s", f"{ratio:.1f}× as long", f"≤ {most}×", ratio <= most
            )


@benchmark
def ties():
    half, ours = (cost(pinball, "mostly-zero-targets.csv", rows, "0.25", LAMBDA, repeats=2) for rows in (500, 1000))
    what, ratio = "pinball, n = 1,000, d = 2, 69% of the targets zero", ours.seconds / half.seconds
    yield Figure(what, ours, f"its first 500 rows: {half.seconds:.2g} s", f"{ratio:.1f}× as long", "≤ 8×", ratio <= 8)


@benchmark
def small_lambda():
    ours = cost(pinball, "small-lambda-regression.csv", 1000, "0.5", "1e-6", repeats=2)
    yield _limited("pinball, n = 1,000, λ = 1e-6", ours, 4.6)


@benchmark
def large():
    for loss in ("logistic", "hinge"):
        for intercept in (False, True):
            yield _limited(f"{_named(loss, intercept)}, n = 20,000, 8 digits", cost(many_rows, loss, intercept), 45)


@benchmark
def largest():
    with TemporaryDirectory() as folder:
        data, (x, y) = Path(folder) / "data.csv", classification(100_000)
        data.write_text("".join(f"{','.join(row)},{label}\n" for row, label in zip(x, y, strict=True)))
        setting = f"--loss logistic --kernel {GAUSSIAN} --lambda {LAMBDA} --digits 8 --jobs 2".split()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = command_seconds("solve", data, *setting, "--out", Path(folder) / "reference.json")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    # Workers share their parent's pages, so the largest process is nearly all of it.
    busy, megabytes = sum(after[:2]) - sum(before[:2]), after.ru_maxrss * 1024 / 1e6
    ours, met = f"{seconds:.0f} s ({busy:.0f} s of CPU), {megabytes:,.0f} MB", seconds < 1200 and megabytes <= 4000
    yield Figure("`verify solve --jobs 2`, n = 100,000, 8 digits", ours, target="< 1,200 s, ≤ 4,000 MB", met=met)
