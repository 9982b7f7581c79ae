"""The frozen problem. Its fields are listed here alone: equality, the stored form and every key come from them."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from verify.trusted import limits
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.logic.traits import INTERCEPT, NO_INTERCEPT, Trait
from verify.trusted.numbers.balls import rational
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.intercept import require_optimal_intercepts
from verify.trusted.problem.kernel import Kernel, as_stored
from verify.trusted.problem.loss import Loss
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.noise import averaged
from verify.trusted.problem.objective import Objective
from verify.trusted.problem.points import Points, Space
from verify.trusted.problem.risk import RISKS, Margins, Risk

_BYTES_PER_PAIR = 1_000


def _part(key: str, *, may_change: bool = False, optional: bool = False) -> dict[str, Any]:
    """`key` is its name in files. The two problems of a pair share all that may not change."""
    return {"key": key, "may_change": may_change, "optional": optional}


@dataclass(frozen=True, eq=False, repr=False)
class FrozenProblem:
    """Minimize E L*(Y, f(X) + offset) + λ‖f‖² over the kernel's Hilbert space, with f + b for f if `intercept`."""

    loss: Loss = field(metadata=_part("loss"))
    kernel: Kernel = field(metadata=_part("kernel", may_change=True))
    lam: Fraction = field(metadata=_part("lambda", may_change=True))
    pairwise: str | None = field(metadata=_part("pairwise", optional=True))
    space: Space = field(metadata=_part("box", optional=True))
    offset: Fraction = field(metadata=_part("offset", optional=True))
    measure: Measure = field(metadata=_part("data", may_change=True))
    intercept: bool = field(default=False, metadata=_part("intercept", optional=True))

    def __post_init__(self) -> None:
        if self.lam <= 0:
            hint = "" if self.lam else "; with no penalty there may be no minimizer, so give a small one such as 1e-9"
            raise InputError(f"lambda: must be positive, not {exact_text(self.lam)}{hint}")
        with located("kernel"):
            if (self.kernel.size, self.kernel.takes_test_rows) != (self.space.size, self.space.test_rows):
                raise InputError("it is defined on other inputs than those of the problem")
            self.kernel.check(self.space)
        self.check_inputs(self.measure.x, "x")
        if any(len(point) != self.space.dimension for point in self.measure.x):
            raise InputError("x: a test row can be no training row")
        self._check_risk()
        if self.intercept:
            require_optimal_intercepts(self.loss, self.measure)

    @property
    def parts(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(FrozenProblem)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FrozenProblem) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(tuple(self.parts.values()))

    def with_parts(self, **changes: Any) -> Self:
        changed = object.__new__(type(self))
        FrozenProblem.__init__(changed, **{**self.parts, **changes})
        return changed

    def unshared(self, other: "FrozenProblem") -> list[str]:
        """The keys of the parts in which the two differ, although a pair must share them."""
        shared = (part for part in fields(FrozenProblem) if not part.metadata["may_change"])
        return [part.metadata["key"] for part in shared if getattr(self, part.name) != getattr(other, part.name)]

    def setting(self) -> dict[str, Any]:
        """All but the data as JSON, with every number as exact text."""
        stated = {KEYS[name]: part and as_stored(part) for name, part in self.parts.items() if name != "measure"}
        return {key: value for key, value in stated.items() if value}

    def spec(self) -> dict[str, Any]:
        """The whole problem as JSON, with every number as exact text."""
        return {**self.setting(), KEYS["measure"]: self.measure.spec()}

    @cached_property
    def fingerprint(self) -> str:
        """Stands for the problem in another process or on disk."""
        return hashlib.sha256(json.dumps([self.setting(), self.measure.fingerprint]).encode()).hexdigest()

    @property
    def risk(self) -> Risk:
        return RISKS[self.pairwise, self.loss.family.argument]

    @property
    def traits(self) -> frozenset[Trait]:
        return frozenset({self.risk.trait, INTERCEPT if self.intercept else NO_INTERCEPT})

    @cached_property
    def canonical_kernel(self) -> Kernel:
        """What is computed with and compared. `kernel` stays as it was spelled."""
        return self.kernel.canonical(self.space)

    @cached_property
    def objective(self) -> Objective:
        measure, profile = self.measure, self.loss.profile
        atoms = [
            (i, rational(y), rational(mass))
            for i, masses in enumerate(measure.by_input.values())
            for y, mass in masses.items()
        ]
        terms = self.risk.terms(atoms, rational(self.offset))
        profile = profile if measure.noise is None else averaged(profile, measure.noise)
        kernel = self.canonical_kernel
        return Objective(profile, tuple(terms), self.lam, kernel, measure.support, self.space, int(self.intercept))

    def check_inputs(self, points: Points, key: str) -> None:
        space = self.space
        if len(points[0]) != space.dimension and points[0] not in space:
            raise InputError(f"{key}: the rows have {len(points[0])} features, but the problem has {space.dimension}")
        if space.box is None and space.size is None and set(map(len, points)) == {space.dimension}:
            return
        for i, point in enumerate(points):
            if point not in space:
                where = "the box" if space.size is None else f"the table's inputs [0] to [{space.size - 1}]"
                raise InputError(f"{key}[{i}]: {quoted(', '.join(map(exact_text, point)))} lies outside {where}")

    def _check_risk(self) -> None:
        family, noise, rows = self.loss.family, self.measure.noise, len(self.measure.x)
        if (self.pairwise, family.argument) not in RISKS:
            fitting = next(mode for mode, argument in RISKS if mode and argument == family.argument)
            raise InputError(f"pairwise: the loss {family.name} goes with {fitting!r}, not {self.pairwise!r}")
        if self.risk.inputs > 1:
            if self.intercept:
                raise InputError("intercept: it cancels in f(x) − f(x′), so learning from pairs has none; leave it out")
            if noise is not None or self.offset:
                raise InputError("pairwise: learning from pairs takes neither noise nor an offset")
            if self.risk.most_terms(rows) * _BYTES_PER_PAIR > limits.MEMORY_BYTES:
                limit = limits.MEMORY_BYTES / 2**30
                raise InputError(f"pairwise: the pairs of {rows:,} rows are past the memory limit of {limit:g} GiB")
        elif isinstance(self.risk, Margins):
            if noise is not None:
                raise InputError(f"noise: it needs a regression loss, and {family.name} is for labels")
            for i, label in enumerate(self.measure.y):
                if label not in (1, -1):
                    raise InputError(f"y[{i}]: the loss {family.name} needs labels +1 and -1, not {exact_text(label)}")
        elif noise is not None:
            averaged(self.loss.profile, noise)


KEYS = {part.name: part.metadata["key"] for part in fields(FrozenProblem)}
OPTIONAL_KEYS = tuple(part.metadata["key"] for part in fields(FrozenProblem) if part.metadata["optional"])
REQUIRED_KEYS = tuple(key for key in KEYS.values() if key not in OPTIONAL_KEYS)
SHARED_KEYS = tuple(part.metadata["key"] for part in fields(FrozenProblem) if not part.metadata["may_change"])
