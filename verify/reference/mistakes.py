"""Well-known ways of solving a slightly different problem. Naming one is a hint, and certifies nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeGuard

import numpy as np

from verify.floats import reproducible_floats
from verify.model.kernels.gaussian import Gaussian
from verify.model.kernels.polynomial import Polynomial
from verify.model.loss import loss_of
from verify.model.measure import read_points
from verify.model.own_loss import squared_insensitive
from verify.model.problem import Problem
from verify.solve.backends import GramCache
from verify.solve.minimizer import minimize_unchecked
from verify.solve.numbers import Floats, to_float
from verify.solve.rough import MOST_ENTRIES, FloatReplay
from verify.trusted.certificates.certificate import Certificate
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points, common_denominator

_DIGITS = 12
# How much nearer the values must be to a variant than to the truth, and than the variant is to 0.
CLEARLY = 30
_BEYOND_DOUBT = 10**5
_MOST_REPEATS = 10**6

Variants = Iterator[tuple[str, dict[str, Any]]]
Scalings = Iterator[tuple[str, Callable[[Floats], Floats]]]


def likely_mistake(
    certified: Certificate, points: Points, values: Sequence[Fraction], truth: Sequence[Interval]
) -> str | None:
    own, best, found = max(map(error_of, values, truth)), Fraction(1, CLEARLY), None
    for name, theirs in _mistaken_values(certified, points, truth):
        # Tiny values are near every heavily regularised variant, and fit none.
        yardstick = min(own, max(abs(value).lower for value in theirs))
        distance = max(map(error_of, values, theirs))
        if distance < best * yardstick:
            # A later variant that is the same problem must not win by rounding.
            best, found = distance / yardstick / 2, f"{name}; the values fit that to within {round_up(distance, 1)}"
            if best * _BEYOND_DOUBT < 1:
                break
    with reproducible_floats():
        return found or _of_the_solver(certified, points, np.array(list(map(to_float, values))), to_float(own))


def error_of(value: Fraction, truth: Interval) -> Fraction:
    return max(value - truth.lower, truth.upper - value)


def _of_the_solver(certified: Certificate, points: Points, values: Floats, own: float) -> str | None:
    objective = certified.objective
    if not objective.terms or max(len(objective.terms), len(points)) * len(objective.points) > MOST_ENTRIES:
        return None
    replay = FloatReplay(certified.problem, points)
    fits = ((abs(theirs - values).max(), min(own, abs(theirs).max()), name) for name, theirs in replay.iterates())
    if near := [(distance, name) for distance, yardstick, name in fits if distance * CLEARLY < yardstick]:
        return "the solver stopped early; the values fit a step of {1} to within {0:.1g}".format(*min(near))
    if np.array_equal(values.astype(np.float32), values) and own <= np.spacing(np.float32(abs(values).max())):
        return None  # They are as right as float32 can hold them.
    rounding = replay.float32_error(np.array(list(map(float, certified.coefficients))))
    if rounding < own * CLEARLY < rounding * CLEARLY**2:
        return f"kernel computed in float32; that alone moves the values by about {rounding:.1g}"
    return None


def _mistaken_values(
    certified: Certificate, points: Points, truth: Sequence[Interval]
) -> Iterator[tuple[str, Sequence[Interval]]]:
    problem = certified.problem
    assert isinstance(problem, Problem)

    def plus(constant: Fraction) -> list[Interval]:
        return [value + constant for value in truth]

    labels = problem.loss.family.argument == "margin"
    swapped = "labels swapped (the wrong class counts as +1)"
    yield swapped if labels and not problem.offset else "sign flipped", [-value for value in truth]
    if problem.offset:
        yield "offset included (the reference holds f, not f + offset)", plus(problem.offset)
    if intercept := _intercept(certified):
        yield "intercept with the wrong sign (the values are f − b; LIBSVM's rho is −b)", plus(-2 * intercept)
        yield "intercept left out of the values (they are f, not f + b)", plus(-intercept)
    variants = [*_of_intercept(problem), *_of_lambda(problem), *_of_width(problem), *_of_rows_and_loss(problem)]
    if labels and problem.offset:
        variants.append((swapped, {"y": [-y for y in problem.measure.y]}))
    grams, tried = GramCache(), [problem]
    for name, changes in variants:
        # Not every variant is a problem: an intercept needs two classes, and a matrix takes no constant.
        with suppress(InputError):
            if (variant := problem.replace(**changes)) not in tried:
                tried.append(variant)
                grams = GramCache() if "kernel" in changes else grams
                yield name, minimize_unchecked(variant, _DIGITS, grams).enclose(points)
    yield from _of_features(problem, points)


def _intercept(certified: Certificate) -> Fraction:
    """The free one, or the one that the constant of an affine kernel holds."""
    kernel, coefficients = certified.problem.kernel, map(Interval.around, certified.coefficients)
    held = kernel.constant * sum(a.lower for a in coefficients) if _is_affine(kernel) else 0
    return Interval.around(certified.intercept).lower + held


def _is_affine(kernel: Any) -> TypeGuard[Polynomial]:
    return isinstance(kernel, Polynomial) and kernel.degree == 1 and kernel.constant > 0


def _of_intercept(problem: Problem) -> Variants:
    kernel, left_out = problem.kernel, "intercept left out (the fit has none)"
    penalised = {"intercept": False, "kernel": {"name": "sum", "children": [kernel, "constant"], "weights": [1, 1]}}
    if problem.intercept:
        yield left_out, {"intercept": False}
        yield "intercept penalised (as a constant feature of 1, which adds 1 to the kernel)", penalised
    elif _is_affine(kernel):
        linear = Polynomial(1, kernel.scale, Fraction(0))
        yield left_out, {"kernel": linear}
        yield "intercept not penalised (this problem has it in the kernel)", {"kernel": linear, "intercept": True}
    else:
        yield "a free intercept was fitted (this problem has none)", {"intercept": True}
        yield "a penalised intercept was fitted (this problem has none)", penalised


def _of_lambda(problem: Problem) -> Variants:
    lam, rows = problem.lam, len(problem.measure.x)
    yield "λ doubled (the penalty is λ‖f‖², with the gradient 2λf, and C = 1/(2λn))", {"lam": 2 * lam}
    yield "λ halved (the penalty is λ‖f‖², with no ½ before it)", {"lam": lam / 2}
    yield "C without the n (C = 1/(2λn), since the losses are averaged and not summed)", {"lam": lam / rows}
    yield "C without the n and the 2 (C = 1/(2λn), not 1/λ)", {"lam": lam / rows / 2}
    yield "λ multiplied by n (the losses are averaged once too often)", {"lam": lam * rows}
    # A problem keeps only the shares of the weights. If they were counts, this is their least possible sum.
    if (total := common_denominator(problem.measure.weights)) <= _MOST_REPEATS:
        yield "C without the n (C = 1/(2λW), where W is the sum of the weights)", {"lam": lam / total}
        yield "n taken for the sum W of the weights (C = 1/(2λW))", {"lam": lam * rows / total}


def _of_width(problem: Problem) -> Variants:
    if not isinstance(problem.kernel, Gaussian):
        return
    rates = problem.kernel.rates
    widths = [Interval.point(1 / rate).sqrt().upper for rate in rates]
    for name, mistaken in (
        ("width taken for scikit-learn's gamma (gamma = 1/width²)", widths),
        ("scikit-learn's gamma taken for the width (width = 1/√gamma)", [rate**-2 for rate in rates]),
        ("width taken for a standard deviation (the kernel is exp(−r²/width²), with no 2)", [r / 2 for r in rates]),
        ("width not squared (gamma = 1/width²)", [1 / width for width in widths]),
    ):
        yield name, {"kernel": Gaussian(tuple(mistaken))}


def _of_rows_and_loss(problem: Problem) -> Variants:
    yield "weights ignored", {"weights": None, "lam": problem.lam}
    if problem.C is not None:
        yield "weights ignored", {"weights": None}
    yield "offset ignored", {"offset": 0}
    loss = problem.loss
    squared, plain = "the squared loss taken for the plain one", "the plain loss taken for the squared one"
    match loss.family.name:
        case "pinball":
            yield "τ taken for 1 − τ", {"loss": loss_of(loss.family, (1 - loss.values[0],))}
        case "hinge":
            yield f"{squared} (squared-hinge, the default of LinearSVC)", {"loss": "squared-hinge"}
        case "epsilon-insensitive":
            yield f"{squared} (max(0, |y − t| − ε)²)", {"loss": squared_insensitive(*loss.values)}
        case "squared-hinge":
            yield f"{plain} (the hinge)", {"loss": "hinge"}
        case _ if loss.spec() == squared_insensitive(epsilon := max(loss.profile.breaks, default=Fraction(0))):
            yield f"{plain} (max(0, |y − t| − ε))", {"loss": {"name": "epsilon-insensitive", "epsilon": epsilon}}


def scalings(x: Floats) -> Scalings:
    """The usual ways to scale features, each fitted on these rows."""

    def scale(centre: Any, unit: Floats) -> Callable[[Floats], Floats]:
        return lambda rows: (rows - centre) / np.where(unit > 0, unit, 1)

    low, high = x.min(axis=0), x.max(axis=0)
    yield "standardized", scale(x.mean(axis=0), x.std(axis=0))
    if len(x) > 1:
        yield "standardized with n − 1 in the variance", scale(x.mean(axis=0), x.std(axis=0, ddof=1))
    yield "scaled to [0, 1]", scale(low, high - low)
    yield "scaled to [−1, 1]", scale((low + high) / 2, (high - low) / 2)
    yield "divided by their largest size", scale(0, abs(x).max(axis=0))


def _of_features(problem: Problem, points: Points) -> Iterator[tuple[str, Sequence[Interval]]]:
    if problem.space.size is not None:
        return
    x, at = (np.array([list(map(to_float, row)) for row in rows]) for rows in (problem.measure.x, points))
    changes = [(f"features scaled differently ({name})", scale) for name, scale in scalings(x)]
    changes.append(("kernel computed in float32 (from features rounded to that)", lambda rows: rows.astype(np.float32)))
    for name, change in changes:
        with suppress(InputError), np.errstate(over="ignore"):
            if not np.array_equal(changed := change(x), x):
                variant = problem.replace(x=changed, box=None)
                yield name, minimize_unchecked(variant, _DIGITS, GramCache()).enclose(read_points(change(at)))
