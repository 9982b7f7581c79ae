"""From what a user asks for to a neighbourhood and a demand."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import floor
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from verify.data.scaling import DIGITS
from verify.model.frames import read_signs
from verify.model.keys import column, is_list, items, positive
from verify.model.problem import Problem
from verify.trusted import limits
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.neighbourhoods.change import UNCHANGED, Span
from verify.trusted.neighbourhoods.model import Column, Model, Numbers, Output, Scaling
from verify.trusted.neighbourhoods.neighbourhood import WIDTH_KEYS, Neighbourhood
from verify.trusted.neighbourhoods.target import Demand, Rule
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.exact import exact, round_nearest
from verify.trusted.numbers.float_bounds import Floats, Indices, Mask
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Points

# The rows that stay and every row's class give the inputs of those rows, and of the points.
Refit = Callable[[Mask, Indices], tuple[Floats, Floats]]

# A fitted value that is an end of its range may have been rounded to a float on the way.
_ROUNDING = Fraction(1, 10**14)
# scikit-learn's gamma is the width to these powers.
_GAMMA_POWERS = {"gaussian": -2, "laplacian-l1": -1}


class Description(NamedTuple):
    """The user's own names, for the report alone. Rows and points without any are numbered from 0."""

    estimator: str | None = None
    classes: Sequence[Any] | None = None
    rows: Sequence[Any] | None = None
    points: Sequence[Any] | None = None
    refitted: Sequence[str] = ()
    held: Sequence[str] = ()
    notes: Sequence[str] = ()
    probability: bool = False  # whether a prediction is the logit of one
    places: Sequence[int] | None = None  # the number of each row, where the data have others that were left out
    groups: Sequence[Any] | None = None
    row_lines: Sequence[int] | None = None  # in their files
    point_lines: Sequence[int] | None = None


class Request(NamedTuple):
    model: Model
    changes: dict[str, Any]  # the fields of a Change
    demand: Demand
    description: Description
    strength: tuple[str, Fraction]  # the name and the fitted value of C, lambda or alpha
    refit: Refit | None
    budget: int | None


def count(value: Any, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 0:
        raise InputError(f"{name}: give a whole number that is not negative, not {quoted(value)}")
    return int(value)


def _percent(value: Any, name: str) -> Fraction | None:
    with located(name):
        return (
            exact(value.strip()[:-1].strip()) / 100 if isinstance(value, str) and value.strip().endswith("%") else None
        )


def how_many(value: Any, total: int, name: str = "drop") -> int:
    """A count, or a share such as "1%" of the total, rounded down."""
    if (share := _percent(value, name)) is None:
        return count(int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 20 else value, name)
    if not 0 < share < 1:
        raise InputError(f"{name}: give a share above 0% and below 100%, not {quoted(value)}")
    if share * total < 1:
        raise InputError(f"{name}: {value} of {total:,} is less than one; give a number")
    return floor(share * total)


def span(value: Any, name: str) -> Span:
    if not is_list(value) or len(ends := list(value)) != 2:
        raise InputError(f"{name}: give a range as its two ends, not {quoted(value)}")
    low, high = (positive(end, name) for end in ends)
    if low > high:
        raise InputError(f"{name}: the range is reversed; give its lower end first")
    return min(low, exact(_as_typed(ends[0]))), max(high, exact(_as_typed(ends[1])))


def _as_typed(value: Any) -> Any:
    """The float 0.1 is not 1/10, but a sentence will call it that."""
    return repr(float(value)) if isinstance(value, float) else value


def _around(fitted: Fraction, value: Any, name: str) -> Span:
    low, high = span(value, name)
    if not low * (1 - _ROUNDING) <= fitted <= high * (1 + _ROUNDING):
        raise InputError(f"{name}: the range misses the fitted value, {round_nearest(fitted, 6)}")
    if high > low * limits.AUDIT_RANGE:
        raise InputError(f"{name}: the ratio of its ends is past the limit of {limits.AUDIT_RANGE:g}")
    return min(low, fitted), max(high, fitted)


def _widths(kernel: Kernel, key: str, value: Any) -> Span:
    name = f"{key.removeprefix('sklearn_')} range"
    if key != "width" and kernel.name not in _GAMMA_POWERS:
        raise InputError(f"{name}: it is for the Gaussian and the L1 Laplacian kernel, not for {kernel.name}")
    stated = {own: exact(text) for own, text in kernel.brief().items() if own in WIDTH_KEYS and isinstance(text, str)}
    if not stated:
        raise InputError(f"{name}: it needs a kernel with one width, and this {kernel.name} has none")
    if key in stated:
        return _around(stated[key], value, name)
    if "width" in stated:
        return _around(stated["width"] ** _GAMMA_POWERS[kernel.name], value, name)
    with precision(128):
        width = Interval.point(1 / stated["sklearn_gamma"]).sqrt()
    return _around(width.lower, value, name)[0], _around(width.upper, value, name)[1]


def _taus(model: Model, strength: tuple[str, Fraction], ranges: dict[str, Any]) -> Span:
    if len(given := [name for name, value in ranges.items() if value is not None]) > 1:
        raise InputError(f"give a range of {' or of '.join(given)}, not of both: each sets the other")
    if not given:
        return UNCHANGED
    (name,), first = given, model.outputs[0]
    masses = {
        sum(own * sum(map(Fraction, model.weights[model.labels == k])) for k, own in enumerate(each.factors)) * each.C
        for each in (model.outputs if name == "lambda" else [first])
    }
    if not model.penalised:
        raise InputError(f"{name} range: this model has no penalty")
    if name != strength[0] and "alpha" in (name, strength[0]) and name != "lambda":
        raise InputError(f"{name} range: this estimator has no {name}; give a range of {strength[0]}")
    if name != strength[0] and (len(masses) > 1 or first.balance):
        raise InputError(f"{name} range: it differs between this model's problems; give a range of {strength[0]}")
    fitted = strength[1] if name == strength[0] else first.C if name == "C" else 1 / (2 * masses.pop())
    low, high = (end / fitted for end in _around(fitted, ranges[name], f"{name} range"))
    return (low, high) if name == "C" else (1 / high, 1 / low)


def _demand(model: Model, rule: Rule, threshold: Any, tolerance: Any, given: Floats | None) -> Demand:
    if tolerance is None:
        if threshold is None and model.outputs[0].y_by_class is None and not model.functionals:
            raise InputError("tolerance: regression needs one, the distance that a prediction may move, or a threshold")
        if threshold is not None and rule != "each":
            raise InputError("threshold: with more than two classes, it is the predicted class that is audited")
        with located("threshold"):
            return Demand(rule, exact(_as_typed(threshold or 0)), given=given)
    if rule != "each" or threshold is not None:
        cause = (
            "give it or a threshold, not both" if rule == "each" else "with more than two classes, the class is audited"
        )
        raise InputError(f"tolerance: {cause}")
    share, listed = _percent(tolerance, "tolerance"), is_list(tolerance)
    each = [
        positive(_as_typed(own), "tolerance")
        for own in (items(tolerance, "tolerance") if listed else [tolerance if share is None else share])
    ]
    if listed and len(each) != len(model.at):
        raise InputError(
            f"tolerance: give one number, or one for each of the {len(model.at):,} points, not {len(each):,}"
        )
    if max(each) > 10**60:
        raise InputError("tolerance: it is past the limit of 1e60")
    return Demand(rule, tolerance=np.array(each, object), relative=share is not None, given=given)


def read_groups(groups: Any, rows: int) -> tuple[Indices, list[Any]]:
    labels = np.asarray(groups, object)
    if labels.shape != (rows,):
        raise InputError(f"groups: give one for each of the {rows:,} rows, not an array of the shape {labels.shape}")
    numbers: dict[Any, int] = {}
    for row, label in enumerate(labels):
        if label is None or str(label) in ("nan", "<NA>", "NaT", ""):
            raise InputError(f"groups: row {row} has none")
        numbers.setdefault(label, len(numbers))
    return np.array([numbers[label] for label in labels]), list(numbers)


def _refuse_emptying(neighbourhood: Neighbourhood, names: Sequence[Any] | None) -> None:
    model, change = neighbourhood.model, neighbourhood.change
    units = np.arange(len(model.x)) if change.groups is None else change.groups
    if len(set(units[model.weights > 0])) <= change.drop:
        raise InputError("drop: that can remove every row that has any weight")
    for label in range(model.classes if model.classes > 1 and (model.intercept or names) else 0):
        if (size := len(set(units[(model.labels == label) & (model.weights > 0)]))) <= change.drop + change.flip:
            name = quoted(names[label]) if names else f"{2 * label - 1:+}"
            where = f"of size {size:,}" if change.groups is None else f"which lies in {size:,} of the groups"
            raise InputError(f"the neighbourhood can empty a class: {name}, {where}, which a new fit would not know")


def request_for(
    model: Model,
    description: Description,
    *,
    strength: tuple[str, Fraction],
    rule: Rule = "each",
    given: Floats | None = None,
    refit: Refit | None = None,
    needed_classes: Sequence[Any] | None = None,
    drop: Any = 0,
    groups: Any = None,
    flip: Any = 0,
    lam: Any = None,
    C: Any = None,
    alpha: Any = None,
    width: Any = None,
    gamma: Any = None,
    threshold: Any = None,
    tolerance: Any = None,
    y_test: Any = None,
    budget: Any = None,
    **others: Any,
) -> Request:
    """`needed_classes` names the classes, if a new fit has to meet each of them to tell which is which."""
    for name in others:
        raise InputError(f"an audit has no option {quoted(name)}")
    rows, changes = len(model.x), dict[str, Any]()
    if groups is not None:
        changes["groups"], names = read_groups(groups, rows)
        description = description._replace(groups=names)
    units = len(description.groups or model.x)
    changes |= {"drop": how_many(drop, units), "flip": min(how_many(flip, rows, "flip"), rows)}
    changes["tau"] = _taus(model, strength, {"lambda": lam, "C": C, "alpha": alpha})
    if not (changes["drop"] or changes["flip"]) and all(each is None for each in (lam, C, alpha, width, gamma)):
        raise InputError("name a neighbourhood: rows to drop, labels to flip, or a range of C, λ or the width")
    if changes["drop"] >= units:
        raise InputError(f"drop: give a number from 0 to {units - 1:,}, since more can remove every row")
    if groups is not None and (changes["flip"] or not changes["drop"]):
        raise InputError("groups: they go with `drop`, and not with `flip`")
    if changes["flip"] and model.classes < 2:
        raise InputError("flip: it needs labels, so it is not for regression")
    if width is not None and gamma is not None:
        raise InputError("give a range of the width or of gamma, not both")
    if width is not None or gamma is not None:
        key, value = ("width", width) if gamma is None else ("sklearn_gamma", gamma)
        changes |= {"width_key": key, "width": _widths(model.kernel, key, value)}
    if (model.loss.profile.has_kinks or not model.linear) and rows * (rows + len(model.at)) > limits.AUDIT_ENTRIES:
        raise InputError(
            f"an audit holds the kernel between the {rows:,} rows and all inputs, which is past the limit of "
            f"{limits.AUDIT_ENTRIES:,} entries; a linear model with a smooth loss has no such limit"
        )
    neighbourhood = Neighbourhood(model, **changes)
    if "width" in changes:
        neighbourhood.stretch(*changes["width"])
    _refuse_emptying(neighbourhood, needed_classes)
    demand = _demand(model, rule, threshold, tolerance, given)
    if y_test is not None:
        try:
            truth = np.asarray(y_test, float)
        except (TypeError, ValueError):
            raise InputError("y_test: give a number for each test point") from None
        answers = 1 if model.classes > 1 else len(model.outputs)
        if model.functionals or truth.size != len(model.at) * answers or (answers > 1 and truth.shape[-1] != answers):
            raise InputError(f"y_test: give the right answer for each of the {len(model.at):,} test points")
        if not np.isfinite(truth).all():
            raise InputError("y_test: it has a value that is missing or not finite")
        demand = demand._replace(truth=truth.reshape(len(model.at), -1).T)
    budget = None if budget is None else count(budget, "budget")
    return Request(neighbourhood.model, changes, demand, description, strength, refit, budget)


def _numbers(values: Any) -> Numbers:
    """Floats, where that loses nothing."""
    exactly = np.array(values, object)
    fitting = all(abs(own) < 2**1000 and own == float(own) for own in exactly.flat)
    return exactly.astype(float) if fitting else exactly


def model_of(problem: Problem, at: Any, coefficients: Any = None) -> tuple[Model, Description, tuple[str, Fraction]]:
    """With `coefficients`, which are names or positions, those stand in place of the points."""
    if not isinstance(problem, Problem):
        raise InputError(f"expected a Problem, not {quoted(problem)}")
    if problem.risk.inputs > 1 or problem.measure.noise is not None:
        raise InputError("an audit is of a fit to single rows, so it takes no pairwise problem and no noise")
    if (at is None) == (coefficients is None):
        raise InputError("give either the points whose predictions are audited, or coefficients")
    names, y = None, _numbers(problem.y)
    if at is None:
        at, names = unit_vectors(
            coefficients, problem.columns, problem.space.dimension, problem.kernel.name == "linear"
        )
    else:
        at = _numbers(problem.read_inputs(at, "at"))
    C, margin = 1 / (2 * problem.lam * problem.total_weight), problem.loss.family.argument == "margin"
    output = Output(C, y_by_class=(-1, 1), factors=(Fraction(1),) * 2) if margin else Output(C, y)
    data = _numbers(problem.x), at, _numbers(problem.weights), ((y > 0) & margin).astype(np.intp), (output,)
    model = Model(*data, problem.loss, problem.kernel, problem.intercept, problem.offset, functionals=names is not None)
    offset = ["Each value includes the offset, which `solve` and `predict` leave out."] * bool(
        problem.offset and not names
    )
    description = Description(classes=problem.classes, points=names, notes=[*problem.kernel.caveats, *offset])
    description = description._replace(probability=problem.loss.family.name == "logistic" and names is None)
    if problem.C is None:
        return model._replace(mean_over="weights"), description, ("lambda", problem.lam)
    return model, description, ("C", C)


def unit_vectors(chosen: Any, names: Sequence[str] | None, features: int, linear: bool) -> tuple[Floats, list[Any]]:
    """The rows that pick some coefficients, by name or position, and what to call them."""
    if not linear:
        raise InputError("coefficients: only a model with the linear kernel has them")
    places = []
    for own in items(chosen, "coefficients") if is_list(chosen) else [chosen]:
        if names is not None and isinstance(own, Integral) and str(own) in names and list(names).index(str(own)) != own:
            raise InputError(f"coefficients: {own} is a position and the name of another column; give a name as text")
        if names is not None and own in list(names):
            places.append(list(names).index(own))
        elif str(own).isdecimal() and len(str(own)) < 20 and int(own) < features:
            places.append(int(own))
        else:
            known = f"one of {quoted(', '.join(map(str, names)), 200)}, or " if names is not None else ""
            raise InputError(
                f"coefficients: there is no {quoted(own)}; give {known}a position from 0 to {features - 1}"
            )
    return np.eye(features)[places], [k if names is None else names[k] for k in places]


def truth_of(problem: Problem, y_test: Any) -> Floats | None:
    """The right answers, with a class as its number."""
    if y_test is None:
        return None
    if problem.loss.family.argument != "margin":
        return np.array(column(y_test, "y_test"), float)
    labels, classes = read_signs(y_test, problem.classes)
    signs = np.array(column(labels, "y_test"), float)
    if (np.abs(signs) != 1).any() or classes not in (None, problem.classes or (False, True)):
        raise InputError("y_test: give the labels as the training rows have them")
    return (signs + 1) / 2


def standardized(model: Model, rows: Points, at: Points | None) -> Model:
    """The model of rows that `--standardize` scaled, from those rows and points as they were before."""
    scaling = Scaling((Column("mean", "deviation"),) * len(rows[0]), DIGITS)
    return model._replace(x=_numbers(rows), at=model.at if at is None else _numbers(at), scaling=scaling)
