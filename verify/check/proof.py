"""The model, the target and the single problems of an audit, as its proof stores them. See docs/audit-proof.md."""

from fractions import Fraction
from typing import Any

import numpy as np

from verify.model.kernel import read_kernel
from verify.model.loss import read_loss
from verify.model.shorthand import write_shorthand
from verify.trusted.neighbourhoods.change import DROP, UNCHANGED, Change, Part
from verify.trusted.neighbourhoods.model import Balance, Column, Model, Output, Scaling
from verify.trusted.neighbourhoods.packing import packed, unpacked
from verify.trusted.neighbourhoods.target import Demand
from verify.trusted.numbers.exact import exact, exact_text

Record = dict[str, Any]

_FLAGS = ("intercept", "penalised", "gamma_scale", "functionals", "refitted", "any_intercept")


def _stored(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return packed(value)
    if isinstance(value, Model | Output | Balance | Scaling | Demand):
        return dict(zip(value._fields, map(_stored, value), strict=True))
    if isinstance(value, tuple | list):
        return list(map(_stored, value))
    return exact_text(value) if isinstance(value, Fraction) else value.spec() if hasattr(value, "spec") else value


def stored_question(model: Model, change: Change, demand: Demand) -> Record:
    groups = None if change.groups is None else packed(change.groups)
    return {"model": _stored(model), "groups": groups, "target": _stored(demand)}


def whole_numbers(stored: Any) -> np.ndarray:
    if ((numbers := unpacked(stored)) % 1).any():
        raise ValueError("a class or a group is no whole number")
    return numbers.astype(np.intp)


def _choice(value: Any, *allowed: Any) -> Any:
    if value not in allowed:
        raise ValueError(f"{value!r:.40} is not one of {allowed}")
    return value


def _quantile(text: Any) -> Fraction:
    if not 0 <= (q := exact(text)) <= 1:
        raise ValueError("a quantile lies between 0 and 1")
    return q


def _column(centre: Any, spread: Any, start: Any) -> Column:
    ends = (_quantile(spread[0]), _quantile(spread[1])) if isinstance(spread, list) else None
    middle = centre if centre in (None, "mean") else _quantile(centre)
    return Column(middle, ends or _choice(spread, None, "deviation", "size"), exact(start))


def _output(C: str, y: Any, y_by_class: Any, factors: list[str], balance: Any) -> Output:
    balance = balance and Balance(tuple(map(tuple, balance["pools"])), tuple(balance["classes"]), balance["by_weight"])
    return Output(exact(C), y and unpacked(y), y_by_class and tuple(y_by_class), tuple(map(exact, factors)), balance)


def read_model(stored: Record, points: int) -> Model:
    labels, scaling = whole_numbers(stored["labels"]), stored["scaling"]
    return Model(
        unpacked(stored["x"]).reshape(len(labels), -1),
        unpacked(stored["at"]).reshape(points, -1),
        unpacked(stored["weights"]),
        labels,
        tuple(_output(**output) for output in stored["outputs"]),
        read_loss(stored["loss"]),
        read_kernel(stored["kernel"]),
        offset=exact(stored["offset"]),
        mean_over=_choice(stored["mean_over"], None, "rows", "weights"),
        scaling=scaling
        and Scaling(
            tuple(_column(*own) for own in scaling["columns"]), _choice(scaling["digits"], None, *range(1, 16))
        ),
        **{flag: bool(_choice(stored.get(flag, False), False, True)) for flag in _FLAGS},
    )


def read_demand(stored: Record, model: Model) -> Demand:
    given = stored["given"] and unpacked(stored["given"]).reshape(len(model.outputs), len(model.at))
    rule = _choice(stored["rule"], "each", "largest", "votes", "confident-votes")
    tolerance = stored["tolerance"] and unpacked(stored["tolerance"])
    truth = stored["truth"] and unpacked(stored["truth"]).reshape(
        1 if model.classes > 1 else len(model.outputs), len(model.at)
    )
    return Demand(rule, exact(stored["threshold"]), tolerance, bool(stored["relative"]), given, truth)


def stored_member(change: Change, single: Part) -> Record:
    flips = sorted(move for move in single.moves if move[1] != DROP)
    return {
        "drop": change.dropped_rows(single),
        "flip": [row for row, _ in flips],
        "labels": [label for _, label in flips],
        "tau": exact_text(single.tau[0]),
        "width": single.width and exact_text(single.width[0]),
    }


def read_member(change: Change, stored: Record) -> Part:
    units = (
        stored["drop"]
        if change.groups is None
        else np.unique(change.groups[np.array(stored["drop"], np.intp)]).tolist()
    )
    moves = (*((unit, DROP) for unit in units), *zip(stored["flip"], stored["labels"], strict=True))
    width = None if stored["width"] is None else (exact(stored["width"]),) * 2
    single = Part((exact(stored["tau"]),) * 2, width, moves)
    if not change.holds(single) or any(
        stored[key] != own for key, own in stored_member(change, single).items() if key in ("drop", "flip")
    ):
        raise ValueError("a problem is not one of the neighbourhood")
    return single


def settings(change: Change, strength: tuple[str, Fraction], part: Part) -> Record:
    """Those that a part changes, by the user's names: a value each for a single problem, and else the two ends."""
    name, fitted = strength
    spans = {name: [fitted * tau if name == "C" else fitted / tau for tau in part.tau]} if part.tau != UNCHANGED else {}
    spans |= {change.width_key.removeprefix("sklearn_"): list(part.width)} if part.width else {}
    return {
        key: exact_text(ends[0]) if part.is_single else list(map(exact_text, sorted(ends)))
        for key, ends in spans.items()
    }


def heading(model: Model, change: Change, demand: Demand, strength: tuple[str, Fraction]) -> Record:
    """What an audit is about, as its reader sees it."""
    tolerances = [] if demand.tolerance is None else list(map(exact_text, demand.tolerance))
    return {
        "problem": {
            "rows": len(model.x),
            "loss": write_shorthand(model.loss.spec()),
            "kernel": write_shorthand(model.kernel.brief()),
            strength[0]: exact_text(strength[1]),
            "intercept": model.intercept,
            "penalised": model.penalised,
            "gamma_scale": model.gamma_scale,
            "coefficients": model.functionals,
        },
        "neighbourhood": {
            "drop": change.drop,
            "flip": change.flip,
            **({} if change.groups is None else {"groups": change.units}),
            **settings(change, strength, change.whole(0)._replace(drops=1)),
        },
        "tolerance": tolerances[0] if len(tolerances) == 1 else tolerances or None,
    }
