"""Audits on real data. Files that we may not ship are read from the folder that AUDIT_DATA names; see `read`."""

import multiprocessing
import os
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import datasets
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

import verify
from tests.benchmarks.measure import Figure, benchmark, cost
from verify.check.audit import check_audit
from verify.sklearn import audit

SAMPLED_PAIRS = 500
# The neighbourhood, the share to be decided, and the seconds allowed.
TABLE = [
    ({"drop": 1}, 1, None),
    ({"drop": 2}, 1, None),
    ({"flip": 1}, 1, None),
    ({"drop": 3}, 0.95, 600),
    ({"flip": 2}, 0.95, 600),
    ({"C": (0.8, 1.25), "gamma": (0.9, 1.1)}, 0.95, 120),
    ({"drop": 5}, 0.9, 600),
]
# The fewest rows that turn the treatment's sign, as Freund and Hopkins published them.
TRIALS = {
    "Bosnia": ("augsberg", 13),
    "Ethiopia": ("tarozzi", 1),
    "India": ("banerjee", 6),
    "Mexico": ("angelucci", 1),
    "Mongolia": ("attanasio", 15),
    "Morocco": ("crepon", 11),
    "Philippines": ("karlan", 9),
}


def split(name):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    if name == "wine":
        y = y == 1
    x, y, held_out = scale(x), scale(y) if name == "diabetes" else y, np.arange(len(y)) % 4 == 3
    return x[~held_out], y[~held_out], x[held_out]


def seconds_of(work):
    with threadpool_limits(1):
        start = time.process_time()
        return work(), time.process_time() - start


def refitting_every_pair(model, x, y):
    """From a seeded sample of the pairs."""
    pairs = list(combinations(range(len(y)), 2))
    kept = [np.delete(np.arange(len(y)), pair) for pair in random.Random(0).sample(pairs, SAMPLED_PAIRS)]
    return seconds_of(lambda: [clone(model).fit(x[rows], y[rows]) for rows in kept])[1] * len(pairs) / len(kept)


def table(name, C):
    x, y, test = split(name)
    gamma, regression = 1 / (x.shape[1] * x.var()), name == "diabetes"
    model = (SVR if regression else SVC)(C=C, gamma=gamma).fit(x, y)
    for changes, share, allowed in TABLE:
        if regression and "flip" in changes:
            continue
        factors = {"C": C, "gamma": gamma}
        options = {key: np.multiply(value, factors[key]) if key in factors else value for key, value in changes.items()}
        found, seconds = seconds_of(partial(audit, model, x, y, test, tolerance=0.5 if regression else None, **options))
        counts, peer = found.document["summary"], ""
        if changes == {"drop": 2}:
            allowed = refitting_every_pair(model, x, y) / 10
            peer = f"every pair: {10 * allowed:.3g} s"
        decided = 1 - counts["undecided"] / len(test)
        yield Figure(
            f"C = {C}, {', '.join(f'{key} {value}' for key, value in changes.items())}",
            f"{counts['stable']} stable, {counts['fragile']} fragile, {counts['undecided']} undecided; {seconds:.3g} s",
            peer,
            f"{decided:.0%} decided",
            f"{share:.0%}" + (f" in {allowed:.3g} s" if allowed else ""),
            decided >= share and seconds <= (allowed or seconds),
        )


def register(name, C):
    def rows():
        return table(name, C)

    rows.__name__ = f"audit_{name}_{C}"
    benchmark(rows)


for data in ("breast_cancer", "wine", "diabetes"):
    register(data, 1)
    register(data, 10)


def ten_times_the_rows():
    """Each row of the breast cancer data ten times, with noise of half a standard deviation."""
    x, y, test = split("breast_cancer")
    x, y = np.tile(x, (10, 1)) + np.random.default_rng(0).normal(0, 0.5, (10 * len(x), x.shape[1])), np.tile(y, 10)
    model = SVC(gamma=1 / (30 * x.var())).fit(x, y)

    def work():
        assert "undecided" not in audit(model, x, y, test, drop=1).status

    return work


@benchmark
def audit_many_rows():
    found = cost(ten_times_the_rows)
    yield Figure("drop 1 of 4,270 rows, all decided", found, target="2 GB", met=found.megabytes <= 2000)


@benchmark
def audit_pipeline():
    """The README's example, and a bare SVC() on the standardized data."""
    x, test, y, _ = train_test_split(*datasets.load_breast_cancer(return_X_y=True), random_state=0)
    scaler = StandardScaler().fit(x)
    for model, rows, points in (
        (make_pipeline(StandardScaler(), SVC()), x, test),
        (SVC(), *map(scaler.transform, (x, test))),
    ):
        every_pair = refitting_every_pair(model.fit(rows, y), rows, y)
        for drop, share, allowed in ((1, 1, 30), (2, 0.95, every_pair / 2), (3, None, None)):
            found, seconds = seconds_of(partial(audit, model, rows, y, points, drop=drop))
            faults, checking = seconds_of(partial(check_audit, found.document))
            assert not faults
            decided = 1 - found.status.count("undecided") / len(test)
            yield Figure(
                f"{found.document['estimator']}, drop {drop}",
                f"{found!r}; {seconds:.3g} s, checked in {checking:.3g} s",
                f"every pair: {every_pair:.3g} s" * (drop == 2),
                f"{decided:.0%} decided",
                *((f"{share:.0%} in {allowed:.3g} s", decided >= share and seconds <= allowed) if share else ()),
            )


def read(name):
    """germancredit.csv comes with scorecardpy, Wage.csv with ISLP, and the trials with df365/robustness_auditing."""
    return pd.read_csv(Path(os.environ["AUDIT_DATA"], name))


def held_out(x, y, rows, points=200):
    order = np.random.default_rng(0).permutation(len(y))
    x, y = np.array(x, float)[order], np.array(y, float)[order]
    return x[:rows], y[:rows], x[rows : rows + points]


def standardized(x, y, test):
    scaler = StandardScaler().fit(x)
    return scaler.transform(x), y, scaler.transform(test)


def affairs():
    from statsmodels.datasets import fair

    frame = fair.load_pandas().data
    return standardized(*held_out(frame.drop(columns="affairs"), frame.affairs > 0, 2000))


def german_credit():
    frame = read("germancredit.csv")
    return standardized(*held_out(pd.get_dummies(frame.iloc[:, :-1], drop_first=True), frame.iloc[:, -1] == "bad", 800))


def wages():
    frame = read("Wage.csv")
    return held_out(
        pd.get_dummies(frame.drop(columns=["wage", "logwage", "region"]), drop_first=True), frame.wage, 2500
    )


def simulated(rows, signal):
    """Standard normal features, and a true logit whose standard deviation is `signal`."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows + 1000, 20))
    y = rng.random(len(x)) < expit(x.sum(1) * signal / 20**0.5)
    return x[:rows], y[:rows], x[rows:]


def influence(kind, x, y, test, C):
    """The fitted predictions, and what dropping each row adds to each, to first order or, for the hinge, alone."""
    if kind == "hinge":
        model = SVC(C=C, gamma=1 / 30).fit(x, y)
        refits = [clone(model).fit(np.delete(x, i, 0), np.delete(y, i)).decision_function(test) for i in model.support_]
        return model.decision_function(test), np.transpose(refits - model.decision_function(test))
    if kind == "gaussian":
        values, vectors = np.linalg.eigh(rbf_kernel(x))
        x, test = (rbf_kernel(each, x) @ (vectors / np.sqrt(np.abs(values)))[:, values > 1e-8] for each in (x, test))
    model = MODELS["logistic" if kind == "gaussian" else kind](C).fit(x, y)
    rows, points = (np.c_[each, np.ones(len(each))] for each in (x, test))
    coefficients = np.append(model.coef_, model.intercept_)
    fitted = rows @ coefficients if kind == "ridge" else expit(rows @ coefficients)
    curvatures = np.ones(len(y)) if kind == "ridge" else fitted * (1 - fitted)
    hessian = rows.T * curvatures @ rows + np.diag([1 / C] * x.shape[1] + [0])
    return points @ coefficients, np.linalg.solve(hessian, points.T).T @ (rows.T * (fitted - y))


MODELS = {
    "logistic": lambda C: LogisticRegression(C=C, solver="newton-cholesky", tol=1e-8),
    "ridge": lambda C: Ridge(1 / C),
    "hinge": lambda C: SVC(C=C, gamma=1 / 30),
}


def one_case(data, kind, C, options):
    x, y, test = data()
    if kind == "gaussian":
        kernel = f"gaussian:sklearn_gamma=1/{x.shape[1]}"
        work = partial(verify.audit, verify.Problem(x, 2 * y - 1, loss="logistic", kernel=kernel, C=C, intercept=True))
    else:
        work = partial(audit, MODELS[kind](C).fit(x, y), x, y)
    found, seconds = seconds_of(partial(work, test, **options))
    megabytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6
    frame, peer = found.to_frame(), ""

    def first_order():
        values, effects = influence(kind, x, y, test, C)
        down, up = (
            np.partition(sign * effects, -options["drop"])[:, -options["drop"] :].clip(0).sum(1) for sign in (-1, 1)
        )
        return (
            np.maximum(down, up) < options["tolerance"]
            if "tolerance" in options
            else np.where(values > 0, down, up) < abs(values)
        )

    if "drop" in options:
        kept, theirs = seconds_of(first_order)
        fragile = frame.status == "fragile"
        peer = f"first order: {theirs:.2g} s, misses {(kept & fragile).sum()} of {fragile.sum()} fragile"
    ratio = ((frame.range_high - frame.range_low) / (frame.reached_high - frame.reached_low)).median()
    return (frame.status != "undecided").mean(), ratio, seconds, megabytes, peer


def at_size(name, data, kind, C, options, target, is_met):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        decided, ratio, seconds, megabytes, peer = pool.submit(one_case, data, kind, C, options).result()
    ours = f"{decided:.1%} decided; {seconds:.3g} s, {megabytes:,.0f} MB"
    met = is_met and bool(is_met(decided, ratio, seconds, megabytes))
    return Figure(f"{name}, {options}", ours, peer, f"range {ratio:.3g}× reached", target, met), seconds


@benchmark
def audit_affairs():
    yield at_size(
        "logistic", affairs, "logistic", 1, {"drop": 20}, "95% in 10 s", lambda d, r, s, m: d >= 0.95 and s <= 10
    )[0]
    yield at_size("Gaussian kernel", affairs, "gaussian", 1, {"drop": 20}, "90%", lambda d, *_: d >= 0.9)[0]


@benchmark
def audit_credit():
    yield at_size("German credit", german_credit, "logistic", 1, {"drop": 8}, "80%", lambda d, *_: d >= 0.8)[0]


@benchmark
def audit_wages():
    one, seconds = at_size("wages", wages, "ridge", 1, {"drop": 1, "tolerance": 8}, "", None)
    yield one
    yield at_size(
        "wages", wages, "ridge", 1, {"drop": 25, "tolerance": 8}, "1.25×", lambda d, ratio, *_: ratio <= 1.25
    )[0]
    options, target = {"alpha": (1, 100), "tolerance": 8}, f"all in {5 * seconds:.2g} s"
    yield at_size("wages", wages, "ridge", 1, options, target, lambda d, r, s, m: d == 1 and s <= 5 * seconds)[0]


@benchmark
def audit_microcredit():
    for country, (name, exact) in TRIALS.items():
        frame = read(f"{name}.csv").dropna()
        x, y = frame.iloc[:, 2:], frame.iloc[:, 1]
        found, seconds = seconds_of(partial(audit, LinearRegression().fit(x, y), x, y, coefficients=[0], drop=20))
        (point,) = found.points
        ours = f"survives {point['survives']}, breaks {point['breaks']}; {seconds:.2g} s"
        yield Figure(
            country, ours, f"published: {exact}", "", "exact", point["survives"] + 1 == point["breaks"] == exact
        )


@benchmark
def audit_large():
    def is_met(decided, _, seconds, megabytes):
        return decided >= 0.9 and seconds <= 300 and megabytes <= 2000

    for rows, signal in ((10_000, 1), (100_000, 1), (100_000, 2.5)):
        name, data = f"{rows:,} rows, signal {signal}", partial(simulated, rows, signal)
        yield at_size(name, data, "logistic", 1, {"drop": rows // 100}, "90% in 300 s and 2 GB", is_met)[0]


@benchmark
def audit_five_rows():
    for C in (1, 10):
        yield at_size(
            f"SVC, C = {C}", partial(split, "breast_cancer"), "hinge", C, {"drop": 5}, "90%", lambda d, *_: d >= 0.9
        )[0]
