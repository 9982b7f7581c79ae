"""The form of results.json, as far as the report shows it, checked on the way in. Other keys are ignored."""

from collections import Counter
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    GetPydanticSchema,
    StrictBool,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from verify.trusted import limits
from verify.trusted.errors import InputError, quoted

FORMAT = 1
Model = TypeVar("Model", bound=BaseModel)

Verdict = Literal["violated", "undecided", "tight", "confirmed", "not-applicable"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
Kind = Literal["theorem", "quoted", "claim"]
Quantity = Literal["spread", "sup", "lp", "rkhs", "risk"]

_DECIMAL = r"-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]{1,9})?"
DecimalText = Annotated[str, StringConstraints(pattern=f"^{_DECIMAL}$", max_length=10 * limits.DIGITS)]
ExactText = Annotated[str, StringConstraints(pattern=f"^{_DECIMAL}$|^-?[0-9]+/[1-9][0-9]*$")]
Count = Annotated[int, Field(strict=True, ge=0, lt=10**12)]


class Ends(NamedTuple):
    lower: Decimal
    upper: Decimal


def _ends(texts: tuple[str, str]) -> Ends:
    ends = Ends(*map(Decimal, texts))
    if ends.lower > ends.upper:
        raise ValueError("the lower end is above the upper end")
    return ends


_TwoTexts = Annotated[tuple[DecimalText, DecimalText], AfterValidator(_ends)]
Enclosure = Annotated[Ends, GetPydanticSchema(lambda _, schema_of: schema_of(_TwoTexts))]


class Formula(BaseModel):
    text: str
    latex: str | None = None


class Bound(BaseModel):
    bound: Formula
    constants: dict[str, Formula]


class Inequality(Bound):
    id: str
    kind: Kind
    quantity: Quantity
    quantity_latex: str
    pairwise: StrictBool = False
    source: str
    hypotheses: list[Formula]
    axioms: list[str]
    abbreviated: Bound | None = None  # with names, such as ρ and g, for its parts, which its `constants` define too


class Check(BaseModel):
    inequality: str
    verdict: Verdict
    lhs: Enclosure | None = None
    rhs: Enclosure | None = None
    ratio: Enclosure | None = None
    witness: list[ExactText] | None = None
    reason: str | None = None
    at_upper: list[str] = []

    @model_validator(mode="after")
    def _verdict_fits_the_sides(self, info: ValidationInfo) -> Self:
        if info.context or self.verdict in ("undecided", "not-applicable"):
            return self
        if self.lhs is None or self.rhs is None:
            raise ValueError(f"the verdict {self.verdict} needs lhs and rhs")
        above, below = self.lhs.lower > self.rhs.upper, self.lhs.upper <= self.rhs.lower
        meet = not above and self.lhs.upper >= self.rhs.lower
        if not {"violated": above, "confirmed": below, "tight": meet}[self.verdict]:
            raise ValueError(f"lhs and rhs do not bear out the verdict {self.verdict}")
        return self


class Series(BaseModel):
    name: str


class Problem(BaseModel):
    data: str
    rows: Count
    noise: str | None = None
    lam: ExactText = Field(alias="lambda")
    kernel: str


class Region(BaseModel):
    where: str
    rows: Count
    lam: ExactText = Field(alias="lambda")
    kernel: str


class Link(BaseModel):
    regions: tuple[Count, Count]
    symbols: dict[str, Enclosure]


class Best(BaseModel):
    inequality: str
    rhs: Enclosure
    parts: dict[str, Enclosure]
    vacuous: StrictBool


class Curve(BaseModel):
    origin: ExactText
    x: list[float] = Field(min_length=2)
    first: list[float]
    second: list[float]

    @model_validator(mode="after")
    def _columns_match(self) -> Self:
        if not len(self.x) == len(self.first) == len(self.second):
            raise ValueError("x, first and second differ in length")
        return self


class Experiment(BaseModel):
    name: str
    series: Series | None = None
    loss: str
    pairwise: str | None = None
    intercept: StrictBool = False
    features: Count
    problems: tuple[Problem, Problem]
    regions: tuple[list[Region], list[Region]] | None = None
    links: list[Link] = []
    notes: list[str] = []
    caveats: list[str] = []
    remarks: list[str] = []
    error: str | None = None
    reached: StrictBool
    radii: tuple[DecimalText, DecimalText] | None = None
    symbols: dict[str, Enclosure]
    quantities: dict[str, Enclosure] = {}
    method: str | None = None
    best: Best | None = None
    curve: Curve | None = None
    checks: list[Check]


class Axiom(BaseModel):
    name: str
    text: str


class PublishedRow(BaseModel):
    ratio: ExactText
    delta: Enclosure
    term: Enclosure


class Published(BaseModel):
    citation: str
    table: list[PublishedRow] = Field(max_length=100)


class Results(BaseModel):
    title: str
    digits: Count
    version: str
    inequalities: list[Inequality]
    axioms: list[Axiom]
    trusted: list[str]
    experiments: list[Experiment] = Field(min_length=1)
    published: Published | None = None
    audits: dict[str, Any] = {}  # schema_audit.py has their form

    @model_validator(mode="after")
    def _every_check_has_its_inequality(self) -> Self:
        stated = Counter(inequality.id for inequality in self.inequalities)
        for experiment in self.experiments:
            for check in experiment.checks:
                if stated[check.inequality] != 1:
                    raise ValueError(f"inequalities must state {quoted(check.inequality)} exactly once")
        return self


def parse(document: Any, any_verdict: bool = False) -> Results:
    """With `any_verdict`, one that does not fit its two sides is left for the caller to find."""
    check_format(document, FORMAT, "a results.json")
    return validated(Results, document, context=any_verdict)


def check_format(document: Any, newest: int, what: str, key: str = "format") -> None:
    """`key` tells this kind of file from the others."""
    found = document.get("format") if isinstance(document, dict) else None
    if type(found) is int and found > newest:
        raise InputError(f"format {found} is newer than format {newest}, which this version reads; upgrade it")
    if type(found) is not int or found < 1 or key not in document:
        raise InputError(f"this is not {what}: it needs the key {key!r}, and a 'format' from 1 to {newest}")


def validated(model: type[Model], document: Any, key: str = "", context: Any = None) -> Model:
    try:
        return model.model_validate(document, context=context)
    except ValidationError as error:
        first = error.errors()[0]
        place = key + "".join(f"[{at}]" if isinstance(at, int) else f".{quoted(at)[1:-1]}" for at in first["loc"])
        cause = "expected a number as text" if first["type"] == "string_pattern_mismatch" else first["msg"]
        cause = cause.removeprefix("Value error, ")
        raise InputError(f"{place.lstrip('.') or 'results'}: {cause[0].lower()}{cause[1:]}") from None
