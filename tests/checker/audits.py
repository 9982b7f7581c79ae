"""Small audits: one of each kind of change, target and leaf."""

import json
from functools import cache

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

import verify.sklearn
from verify import Problem


def rows(count, classes=2):
    labels = np.arange(count) % classes
    return (np.random.default_rng(count).normal(size=(count, 2)) + 2 * np.c_[labels == 1, labels == 2]).round(2), labels


# From far on one side to far on the other, so that some are stable and some fragile.
AT = np.c_[[-1, 0.6, 0.8, 1, 1.2, 1.4, 3], np.zeros(7)]


def plain(loss="hinge", kernel="gaussian:width=2", count=8, scale=1, strength=("C", 1), **changes):
    x, labels = rows(count)
    y = x @ [1, -0.5] if "tolerance" in changes else 2 * labels - 1
    problem = Problem(x * scale, y, loss=loss, kernel=kernel, intercept=True, **dict([strength]))
    return lambda: verify.audit(problem, AT * scale, **changes)


def fitted(*steps, count=10, classes=2, at=AT, **changes):
    x, y = rows(count, classes)
    return lambda: verify.sklearn.audit(make_pipeline(*steps).fit(x, y), x, y, at, **changes)


KINDS = {
    "drop": plain(drop=2),
    "drop at one lambda": plain(drop=1, strength=("lam", "0.05")),
    "flip": plain(flip=1),
    "groups": plain(drop=1, groups=np.arange(8) // 2),
    "C": plain(C=("0.5", "2")),
    "width": plain("logistic", width=("1.5", "2.5")),
    "drop, C and width": plain(kernel="laplacian:width=2", drop=1, C=("0.9", "1.1"), width=("1.9", "2.1")),
    "tolerance": plain("huber:alpha=1", drop=1, tolerance="0.3", y_test=AT[:, 0]),
    "reference": plain("logistic", "polynomial:degree=3,constant=1", scale=1e4, drop=1),
    "lagrangian": plain(count=40, drop=5, budget=5000),
    "kernel box": plain("logistic", count=40, strength=("C", "0.1"), drop=2, budget=20),
    "ellipsoid": fitted(StandardScaler(), LogisticRegression(C=0.05), count=40, drop=2, budget=20),
    "linear flips": fitted(LogisticRegression(C=0.05), count=40, flip=1, budget=20, y_test=np.arange(7) % 2),
    "coefficients": fitted(LinearRegression(), count=40, at=None, coefficients=[0, 1], drop=2, budget=20),
    "scaler": fitted(StandardScaler(), SVC(), drop=1),
    "extremes": fitted(MinMaxScaler(), SVC(kernel="linear"), drop=1),
    "quantiles": fitted(RobustScaler(), LinearSVC(), drop=1),
    "sizes, with no intercept": fitted(MaxAbsScaler(), LinearSVC(), drop=1),
    "gamma from the rows": fitted(SVC(), drop=1),
    "stretched": fitted(SVC(C=0.3), count=16, at=AT[[0, -1]], drop=2, budget=400),
    "gamma": fitted(SVC(gamma=0.3), gamma=(0.2, 0.4)),
    "balanced": fitted(SVC(gamma=0.3, class_weight="balanced"), drop=1),
    "refitted step": fitted(PCA(1), SVC(gamma=0.3), drop=1),
    "fewer columns": fitted(VarianceThreshold(0.95 * rows(10)[0][:, 1].var()), SVC(gamma=0.3), drop=1),
    "votes": fitted(SVC(gamma=0.3), count=9, classes=3, flip=1),
    "confident votes": fitted(OneVsOneClassifier(SVC(gamma=0.3)), count=9, classes=3, drop=1),
    "largest": fitted(LinearSVC(), count=9, classes=3, drop=1),
}


@cache
def audited(kind):
    return json.dumps(KINDS[kind]().document)


def document(kind):
    return json.loads(audited(kind), parse_float=str)
