"""An audit.json in words, for the terminal, the notebook and the report. Rounding never makes a statement stronger."""

import re
from collections import Counter
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from math import exp
from typing import Any

from verify.notation.words import counted, listed, with_and

Record = dict[str, Any]

_SETTINGS = {"C": "C", "lambda": "λ", "alpha": "alpha", "width": "the width", "gamma": "gamma"}
_LISTED_ROWS = 8
_MOST_REFITS = 10**6  # about as many as a stored proof can hold


def number(value: str | Decimal | Fraction, digits: int = 6, rounding: str = ROUND_HALF_EVEN) -> str:
    if value in ("inf", "-inf"):
        return str(value)
    exact = Fraction(value)
    rounded = Context(digits, rounding).divide(exact.numerator, exact.denominator).normalize(Context(digits))
    return f"{rounded:f}" if -5 < rounded.adjusted() < max(digits, 7) else f"{rounded:e}".replace("e+", "e")


def middle(ends: list[str]) -> Decimal:
    low, high = map(Decimal, ends)
    return (low + high) / 2 if low.is_finite() and high.is_finite() else Decimal(0)


def interval(ends: list[str], digits: int) -> str:
    return f"[{number(ends[0], digits, ROUND_FLOOR)}, {number(ends[1], digits, ROUND_CEILING)}]"


def _value(ends: list[str], digits: int) -> str:
    """One number, unless that would hide much doubt, as where many intercepts are optimal."""
    low, high = map(Decimal, ends)
    return number(middle(ends), digits) if high - low <= abs(middle(ends)) / 10 else interval(ends, digits)


def _reached(point: Record) -> list[str]:
    """Equal ends say only that no two refits could be told apart."""
    return point["reached"] if len(set(point.get("reached", []))) > 1 else []


def digits_for(point: Record) -> int:
    """As many as show the move."""
    value, ends = (
        middle(point["value"]),
        point["witness"]["value"] if "witness" in point else _reached(point) or point["range"],
    )
    move = max(abs(Decimal(end) - value) for end in ends)
    return min(12, max(3, 2 + value.adjusted() - move.adjusted())) if move and move.is_finite() and value else 3


def model(document: Record) -> str:
    problem = document["problem"]
    kernel = problem["kernel"]
    kernel = kernel.partition(":")[0] + " with gamma taken from the rows" if problem["gamma_scale"] else kernel
    (name,) = problem.keys() & {"C", "lambda", "alpha"}
    penalty = f"{_SETTINGS[name]} = {number(problem[name])}" if problem["penalised"] else "no penalty"
    parts = [f"{problem['rows']:,} rows", f"the loss {problem['loss']}", f"the kernel {kernel}", penalty]
    text = with_and([*parts, f"{'a free' if problem['intercept'] else 'no free'} intercept"])
    text = re.sub(r"\d+[./]\d{9,}(e-?\d+)?", lambda long: number(long[0]), text)
    return f"{document['estimator']} has {text}." if document["estimator"] else f"The model has {text}."


def _neighbourhood(document: Record, digits: int) -> str:
    allowed = document["neighbourhood"]
    unit = "group" if "groups" in allowed else "row"
    parts = [
        f"any {noun} is {verb}" if count == 1 else f"any {count:,} {noun}s or fewer are {verb}"
        for count, noun, verb in ((allowed["drop"], unit, "dropped"), (allowed["flip"], "label", "flipped"))
        if count
    ]
    for key in (key for key in _SETTINGS if key in allowed):
        low, high = number(allowed[key][0], digits, ROUND_CEILING), number(allowed[key][1], digits, ROUND_FLOOR)
        parts.append(f"{_SETTINGS[key]} is anywhere from {low} to {high}")
    return with_and(parts) if parts else "nothing changes"


def _digits_of_the_claim(document: Record) -> int:
    """With the tolerance rounded up and each range inward, the witnesses must still be counterexamples."""

    def suffice(digits: int) -> bool:
        allowed, tolerance = document["neighbourhood"], document["tolerance"]
        for key in allowed.keys() & _SETTINGS:
            low, high = (
                Fraction(number(end, digits, way))
                for end, way in zip(allowed[key], (ROUND_CEILING, ROUND_FLOOR), strict=True)
            )
            values = [
                Fraction(point["witness"][key]) for point in document["points"] if key in point.get("witness", ())
            ]
            if not all(float(low) <= float(value) <= float(high) for value in (low, *values)):
                return False
        for point in document["points"] if isinstance(tolerance, str) else ():
            if "witness" in point:
                (low, high), (least, most) = (map(Fraction, own["value"]) for own in (point, point["witness"]))
                scale = max(-low, high) if document["target"]["relative"] else 1
                if max(least - high, low - most) <= Fraction(number(tolerance, digits, ROUND_CEILING)) * scale:
                    return False
        return True

    return next(filter(suffice, range(6, 18)), 18)


def _demand(document: Record, digits: int) -> str:
    one, tolerance, first = document["summary"]["stable"] == 1, document["tolerance"], document["points"][0]
    their, threshold = "its" if one else "their", document["target"]["threshold"]
    if tolerance is None:
        if threshold == "0":
            return f"keep {their} {'class' if 'class' in first else 'sign'}"
        if "predicted" in first:
            return f"keep {their} class, at a threshold of about {number(threshold, 3)},"
        return f"stay on {their} side of {threshold}"
    if isinstance(tolerance, list):
        distance = f"{their} own tolerance"
    else:
        relative = document["target"]["relative"]
        distance = number(Fraction(tolerance) * (100 if relative else 1), digits, ROUND_CEILING) + "%" * relative
    return f"stay within {distance} of {their} fitted value{'s' * (not one)}"


def sentence(document: Record) -> str:
    stable, fragile, undecided = (document["summary"][key] for key in ("stable", "fragile", "undecided"))
    rest = [f"for {fragile:,} there is a certified counterexample"] * bool(fragile)
    rest += [f"{undecided:,} remain{'s' * (undecided == 1)} undecided"] * bool(undecided)
    digits, noun = (
        _digits_of_the_claim(document),
        "coefficient" if document["problem"]["coefficients"] else "prediction",
    )
    steps = [f"{with_and(document[key])} {key}" for key in ("refitted", "held") if document[key]]
    condition = _neighbourhood(document, digits) + ", with " * bool(steps) + " and with ".join(steps)
    return (
        f"Of {counted(len(document['points']), noun)}, {stable:,} {'is' if stable == 1 else 'are'} proved to "
        f"{_demand(document, digits)} when {condition}{'; ' * bool(rest)}{', and '.join(rest)}."
    )


def change(witness: Record) -> str:
    names, lines, parts = iter(witness.get("names") or [*witness["drop"], *witness["flip"]]), witness.get("lines"), []
    for verb in ("drop", "flip"):
        noun, own = (
            ("group", witness["groups"]) if "groups" in witness else ("row", [next(names) for _ in witness[verb]])
        )
        parts += [f"{verb} {noun}{'s' * (len(own) > 1)} {listed(map(str, own), _LISTED_ROWS)}"] * bool(witness[verb])
    if "labels" in witness:
        parts[-1] += f" to {listed(map(str, witness['labels']), _LISTED_ROWS)}"
    if lines and "groups" not in witness:
        parts[-1] += f" (line{'s' * (len(lines) > 1)} {listed(map(str, lines), _LISTED_ROWS)})"
    parts += [
        f"{name.removeprefix('the ')} = {number(witness[key])}" for key, name in _SETTINGS.items() if key in witness
    ]
    return "; ".join(parts)


def name_of(document: Record, i: int) -> str:
    point = document["points"][i]
    return str(point.get("name", i)) + (f" (line {point['line']})" if "line" in point else "")


def not_stable(document: Record) -> list[int]:
    """The most fragile first: those with the smallest witnesses, then those that were moved furthest."""

    def fragility(i: int) -> tuple[int, int, Decimal]:
        point = document["points"][i]
        if "witness" not in point:
            return 1, 0, abs(middle(point["value"]))
        witness = point["witness"]
        size = 3 * len(witness.get("groups") or witness["drop"] + witness["flip"]) + len(witness.keys() & _SETTINGS)
        return 0, size, -abs(middle(witness["value"]) - middle(point["value"]))

    return sorted((i for i, point in enumerate(document["points"]) if point["status"] != "stable"), key=fragility)


def probability(logit: Decimal | float) -> float:
    return 1 / (1 + exp(min(-float(logit), 700)))


def _witness(point: Record, digits: int) -> dict[str, str]:
    """Or what is known without one."""
    if witness := point.get("witness"):
        gives = f"class {witness['class']}" if "class" in witness else _value(witness["value"], digits)
        return {"witness": change(witness), "gives": gives}
    if "given" in point:
        return {"witness": "your own fit", "gives": number(point["given"], digits)}
    reached = [number(end, digits) for end in _reached(point) if point["status"] == "undecided"]
    return (
        {"witness": "none; refits reached", "gives": " to ".join(reached)} if reached else {"witness": "", "gives": ""}
    )


def table(document: Record, points: list[int]) -> list[dict[str, str]]:
    """A row for each point, by the names of the columns."""
    rows = []
    for i in points:
        point = document["points"][i]
        digits, value = digits_for(point), middle(point["value"])
        row = {
            "coefficient" if document["problem"]["coefficients"] else "point": name_of(document, i),
            "status": point["status"],
        }
        for key, name in (("class", "class"), ("predicted", "class"), ("target", "target")):
            row |= {name: "in doubt" if point[key] is None else str(point[key])} if key in point else {}
        row |= {"probability": f"{probability(value):.3f}"} if document["probability"] and "class" not in point else {}
        row |= {
            "lead" if "class" in point else "value": _value(point["value"], digits),
            "range": interval(point["range"], digits),
        }
        row |= (
            {"survives": str(point["survives"])}
            if document["neighbourhood"]["drop"] > 1 and "survives" in point
            else {}
        )
        rows.append(row | _witness(point, digits))
    return rows


def frequent_rows(document: Record) -> list[tuple[Any, int]]:
    """Each row, with the number of witnesses that hold it."""
    witnesses = [point["witness"] for point in document["points"] if "witness" in point]
    return Counter(row for own in witnesses for row in own.get("names") or own["drop"] + own["flip"]).most_common()


def _guarantee(document: Record) -> str | None:
    found, total = document.get("guaranteed", {}), len(document["points"])
    if "correct" in found:
        share = number(Fraction(100 * found["correct"], total), 3, ROUND_FLOOR)
        return f"After any such change, at least {found['correct']:,} of {total:,} predictions are right ({share}%)."
    error = found.get("mean_squared_error", "inf")
    return (
        None
        if error == "inf"
        else f"After any such change, the mean squared error is at most {number(error, 4, ROUND_CEILING)}."
    )


def _advice(document: Record) -> str | None:
    """Why points are undecided, and what might decide them."""
    refits, points = (
        document["refits"],
        [own for own in document["points"] if own["status"] == "undecided" and "given" not in own],
    )
    if not points:
        return None
    if unsolved := document["unsolved"]:
        return (
            f"No fit could be certified for this change: {change(unsolved)}. It may leave the fit without a unique "
            "minimizer (singular or separable), or make a step of the pipeline fail."
        )
    stake = Fraction(document["tolerance"]) if isinstance(document["tolerance"], str) else 1
    if 2 * sum(high - low > stake / 100 for low, high in (map(Decimal, own["value"]) for own in points)) > len(points):
        return (
            "A larger budget would not help: even the fitted predictions cannot be pinned down. The fit may "
            "have no unique minimizer: it is singular or separable, or many intercepts are optimal. "
            "Features of a moderate size, or another C, may help."
        )
    if refits["needed"] is None:
        return "A larger budget would not help: the undecided points come too near to their limit for these bounds."
    needed = Context(2, ROUND_CEILING).plus(Decimal(refits["needed"]))
    stopped = f"The search stopped after {refits['spent']:,} refits."
    if needed > _MOST_REFITS:
        return f"{stopped} There are too many problems to list, but a larger budget might decide a few more."
    return f"{stopped} A budget of {int(needed):,} might decide the rest."


def remarks(document: Record) -> list[str]:
    off = [abs(Decimal(own["given"]) - middle(own["value"])) for own in document["points"] if "given" in own]
    unconverged = off and (
        f"At {counted(len(off), 'point')} your own fit is on another side than the exact minimizer, off by up to "
        f"{number(max(off), 2)}, so none of them is called stable. A smaller tol or a larger max_iter may mend that."
    )
    return [text for text in (_guarantee(document), unconverged, _advice(document), *document["notes"]) if text]
