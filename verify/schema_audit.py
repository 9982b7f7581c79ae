"""The form of audit.json, as far as its report shows it, checked on the way in. The proof is left to the checkers."""

from collections import Counter
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, Field, StrictBool, create_model, model_validator

from verify.schema import Count, DecimalText, ExactText, check_format, validated
from verify.trusted.errors import InputError

FORMAT = 2

_Range = tuple[DecimalText | Literal["-inf"], DecimalText | Literal["inf"]]
_Reached = tuple[DecimalText, DecimalText] | tuple[()]
_Setting = Literal["C", "lambda", "alpha", "width", "gamma"]
_Label = StrictBool | int | float | str | None


def _with_settings(kind: Any) -> Any:
    return create_model("Settings", **dict.fromkeys(get_args(_Setting), (kind, None)))  # type: ignore[call-overload]


class _Change(_with_settings(ExactText)):  # type: ignore[misc]
    drop: list[Count]
    flip: list[Count]
    labels: list[_Label] = Field([], min_length=1)
    names: tuple[_Label, ...] = ()
    lines: tuple[Count, ...] = ()
    groups: tuple[_Label, ...] = ()

    @model_validator(mode="after")
    def _names_its_rows(self) -> Self:
        if {len(self.names), len(self.lines)} - {0, len(self.drop + self.flip)} or len(self.labels) not in (
            0,
            len(self.flip),
        ):
            raise ValueError("its names, lines or labels are not those of its rows")
        return self


class _Witness(_Change):
    winner: _Label = Field(None, alias="class")
    value: tuple[DecimalText, DecimalText]


class _Ends(BaseModel):
    range: _Range
    reached: _Reached = ()


class _Point(_Ends):
    status: Literal["stable", "fragile", "undecided"]
    value: _Range
    witness: _Witness | None = None
    given: DecimalText | None = None
    target: Count | None = None
    own_class: _Label = Field(None, alias="class")
    predicted: _Label = None
    name: _Label = None
    line: Count | None = None
    survives: Count | None = None
    breaks: Count | None = None


class _Problem(_with_settings(ExactText)):  # type: ignore[misc]
    rows: Count
    loss: str
    kernel: str
    intercept: StrictBool
    penalised: StrictBool
    gamma_scale: StrictBool
    coefficients: StrictBool


class _Neighbourhood(_with_settings(tuple[ExactText, ExactText])):  # type: ignore[misc]
    drop: Count
    flip: Count
    groups: Count | None = None


class _Refits(BaseModel):
    spent: Count
    budget: int
    needed: int | None


class _Counts(BaseModel):
    stable: Count
    fragile: Count
    undecided: Count


class _Followed(_Ends):
    point: Count


class _Growth(_Counts):
    rows: Count
    points: list[_Followed]


class _Target(BaseModel):
    threshold: ExactText
    relative: StrictBool


class _Guaranteed(BaseModel):
    correct: Count = 0
    mean_squared_error: DecimalText | Literal["inf"] = "inf"


class _Audit(BaseModel):
    version: str
    problem: _Problem
    neighbourhood: _Neighbourhood
    tolerance: ExactText | list[ExactText] | None
    target: _Target
    estimator: str | None
    refitted: list[str]
    held: list[str]
    probability: StrictBool
    notes: list[str]
    summary: _Counts
    refits: _Refits
    unsolved: _Change | None
    guaranteed: _Guaranteed = _Guaranteed()
    growth: list[_Growth]
    points: list[_Point] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if Counter(point.status for point in self.points) != Counter(self.summary.model_dump()):
            raise ValueError("the summary does not count the points")
        if len({frozenset(point.model_fields_set - {"witness", "given"}) for point in self.points}) > 1:
            raise ValueError("the points do not all have the same keys")
        if any((point.status == "fragile") != (point.witness is not None) for point in self.points):
            raise ValueError("a point has a witness if it is fragile, and only then")
        if len(self.problem.model_fields_set & {"C", "lambda", "alpha"}) != 1:
            raise ValueError("the problem lacks its C or lambda")
        if len({tuple(own.point for own in stage.points if own.point < len(self.points)) for stage in self.growth}) > 1:
            raise ValueError("its growth does not follow the same points throughout")
        if any(own.point >= len(self.points) for stage in self.growth for own in stage.points):
            raise ValueError("its growth follows a point that it does not have")
        return self


def is_audit(document: Any) -> bool:
    return isinstance(document, dict) and "neighbourhood" in document


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """It had no proof, and held every step as fitted, which its notes say."""
    problem = {"penalised": True, "gamma_scale": False, "coefficients": False, **old["problem"]}
    new: dict[str, Any] = {"estimator": None, "refitted": [], "held": [], "probability": False, "unsolved": None}
    growth = [{**stage, "points": []} for stage in old["growth"]]
    return {**old, **new, "problem": problem, "target": {"threshold": "0", "relative": False}, "growth": growth}


def parse_audit(document: Any) -> dict[str, Any]:
    check_format(document, FORMAT, "an audit.json")
    try:
        document = _from_format_1(document) if document["format"] == 1 else document
    except (KeyError, TypeError):
        raise InputError("this audit.json lacks its problem or its growth") from None
    return validated(_Audit, document).model_dump(mode="json", by_alias=True, exclude_unset=True)
