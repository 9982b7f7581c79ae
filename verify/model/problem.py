"""From data, specs and options as users give them to a frozen problem."""

from fractions import Fraction
from typing import Any, Self

import numpy as np

from verify.model.frames import Classes, Names, column_names, places_of, read_signs, refuse_categories
from verify.model.kernel import read_kernel
from verify.model.kernels.formula import try_assumption
from verify.model.kernels.precomputed import Precomputed, of_rows, row_count
from verify.model.keys import Spec, check_keys, column, is_list, items, numbers, positive, read_number, unknown
from verify.model.loss import read_loss
from verify.model.measure import read_measure, read_noise, read_points
from verify.model.shorthand import write_shorthand
from verify.notation.notebook import html_table
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Points, Space
from verify.trusted.problem.problem import OPTIONAL_KEYS, REQUIRED_KEYS, FrozenProblem
from verify.trusted.problem.risk import RISKS

_PAIRWISE = [mode for mode, _ in RISKS if mode]
_HARMLESS = Fraction(1, 10**5)


class Problem(FrozenProblem):
    """Minimize E L*(Y, f(X) + offset) + λ‖f‖² over the kernel's Hilbert space.

    Text is read exactly ("0.1" is 1/10, and "1/3" is allowed); a float is its exact binary value. `loss`, `kernel`
    and `noise` are text such as "huber:alpha=1", or dictionaries as in a suite. `pairwise` is "difference" or
    "ranking". `box` restricts the inputs to [low, high], given once or for each feature.

    With `kernel="precomputed"`, `x` is a Gram matrix, and further points are rows of the kernel's values at the
    training rows. A callable `kernel(rows, others)` gives such matrices. `kernel.caveats` says what was changed.

    Give either `lam` or `C`, which means λ = 1/(2C·total_weight). With `intercept`, the predictor is f + b, and b is
    not penalized. Problems are equal by their λ and their weights scaled to sum to 1, however those were given.
    """

    columns: Names | None = None  # of a data frame
    classes: Classes | None = None  # what −1 and +1 stand for, if y held words or truth values

    def __init__(
        self,
        x: Any,
        y: Any,
        *,
        loss: Any,
        kernel: Any,
        lam: Any = None,
        C: Any = None,
        intercept: bool = False,
        weights: Any = None,
        pairwise: str | None = None,
        noise: Any = None,
        box: Any = None,
        offset: Any = 0,
    ) -> None:
        with located("loss"):
            loss = read_loss(loss)
        with located("kernel"):
            if precomputed := of_rows(kernel, x):
                kernel, x = precomputed, precomputed.inputs
            kernel = read_kernel(kernel)
        with located("noise"):
            noise = None if noise is None else read_noise(noise)
        offset = read_number(offset, "offset")
        if (lam is None) == (C is None):
            raise InputError("give either lambda or C" + ("" if C is None else ", not both: λ = 1/(2CW) ties them"))
        strength = read_number(lam, "lambda") if C is None else positive(C, "C")
        if not isinstance(intercept, bool | np.bool_):
            raise InputError(f"intercept: give true or false, not {quoted(intercept)}; a fixed one is an `offset`")
        if pairwise is not None and pairwise not in _PAIRWISE:
            raise unknown("pairwise mode", pairwise, _PAIRWISE)
        weights = None if weights is None else column(weights, "weights")
        y, classes = read_signs(y) if loss.family.argument == "margin" and pairwise is None else (y, None)
        refuse_categories(x)
        measure = read_measure(x, y, weights, noise)
        total_weight = Fraction(len(measure.x) if weights is None else sum(weights))
        space = read_space(len(measure.x[0]), box, kernel)
        lam = strength if C is None else 1 / (2 * strength * total_weight)
        super().__init__(loss, kernel, lam, pairwise, space, offset, measure, bool(intercept))
        if kernel.caveats and kernel.size is None:
            with located("kernel"):
                try_assumption(kernel, measure.support)
        if isinstance(kernel, Precomputed) and not kernel.stated and self.moved_by_shift > _HARMLESS:
            raise InputError(
                f"kernel: the matrix needs {exact_text(kernel.shift)} on its diagonal to be positive definite, which "
                f"can move the fitted values by about {float(self.moved_by_shift):.1g}; compute it in float64 from "
                f"scaled features, or ask for that other problem with precomputed:shift={exact_text(kernel.shift)}"
            )
        self._c, self._total_weight = None if C is None else strength, total_weight
        self._name(column_names(x), classes)

    @property
    def moved_by_shift(self) -> Fraction:
        """An estimate: the shift of a Gram matrix, times the largest coefficient that a slope of 1 gives a row."""
        shift = self.kernel.shift if isinstance(self.kernel, Precomputed) else 0
        return shift * max(self.measure.weights) / (2 * self.lam)

    @property
    def C(self) -> Fraction | None:
        """None if λ was given."""
        return self._c

    @property
    def total_weight(self) -> Fraction:
        """The sum of the weights as given, or the number of rows."""
        return self._total_weight

    def _name(self, columns: Names | None, classes: Classes | None) -> Self:
        self.columns = columns if columns and len(columns) == self.space.dimension else None
        self.classes = classes
        return self

    def with_columns(self, columns: Names | None) -> Self:
        return self.with_parts()._name(columns, self.classes)

    @property
    def x(self) -> Points:
        """The rows as exact numbers, in the order given."""
        return self.measure.x

    @property
    def y(self) -> tuple[Fraction, ...]:
        return self.measure.y

    @property
    def weights(self) -> tuple[Fraction, ...]:
        """As they were given, or 1 for each row."""
        return tuple(weight * self.total_weight for weight in self.measure.weights)

    def with_parts(self, **changes: Any) -> Self:
        changed = super().with_parts(**changes)
        same = changed.measure.weights == self.measure.weights
        changed._c = self.C if same and changed.lam == self.lam else None
        changed._total_weight = self.total_weight if same else Fraction(len(changed.x))
        return changed._name(self.columns, self.classes)

    def __repr__(self) -> str:
        shape = f"{len(self.measure.x)} rows, {self.space.dimension} features"
        strength = f"lam={exact_text(self.lam)}" if self.C is None else f"C={exact_text(self.C)}"
        free = ", intercept=True" * self.intercept
        kernel = write_shorthand(self.kernel.brief()) if self.kernel.caveats else self.kernel.name
        return f"Problem({shape}, loss={self.loss.family.name}, kernel={kernel}, {strength}{free})"

    def summary(self) -> dict[str, str]:
        """Each part in a few words."""
        noise, setting = self.measure.noise, self.setting()
        return {
            "data": f"{len(self.measure.x)} rows, {self.space.dimension} features",
            **({"noise": write_shorthand(noise.spec())} if noise else {}),
            "loss": write_shorthand(self.loss.spec()),
            "kernel": write_shorthand(self.kernel.brief()),
            "λ": exact_text(self.lam),
            **({} if self.C is None else {"C": exact_text(self.C)}),
            **{key: str(setting[key]) for key in OPTIONAL_KEYS if key in setting},
        }

    def _repr_html_(self) -> str:
        return html_table("Problem", self.summary().items())

    def replace(self, **changes: Any) -> "Problem":
        """The same problem with some of the constructor's arguments changed. `lam` or `C` stays as it was given."""
        columns, classes = column_names(changes.get("x")) or self.columns, self.classes
        if "x" in changes and columns and sorted(columns) == sorted(self.columns or ()):
            changes["x"], columns = self._by_name(changes["x"], "x"), self.columns
        if "y" in changes and classes and not {"loss", "pairwise"} & set(changes):
            changes["y"], classes = read_signs(changes["y"], classes)
        parts = self.parts
        source = self.kernel.source if isinstance(self.kernel, Precomputed) else None
        # Inputs that are already numbered keep their matrix.
        if source and changes.keys() & {"x", "kernel"} and not isinstance(changes.get("x"), Points):
            changes = {"x": source.rows, "kernel": source.function, **changes}
        measure, space, lam = parts.pop("measure"), parts.pop("space"), parts.pop("lam")
        if changes.get("lam") is None and changes.get("C") is None:
            changes |= {"lam": lam} if self.C is None else {"C": self.C}
        weights: list[Fraction] | None = [weight * self.total_weight for weight in measure.weights]
        if len(set(measure.weights)) == 1:
            # Equal weights fit any number of rows.
            each, x = self.total_weight / len(measure.x), changes.get("x", measure.x)
            changes["x"] = x if callable(changes.get("kernel")) else read_points(x)
            weights = None if each == 1 else [each] * row_count(changes["x"])
        data = {"x": measure.x, "y": measure.y, "weights": weights, "noise": measure.noise}
        changed = Problem(**{**data, **parts, "box": space.box, **changes})
        return changed._name(columns, changed.classes or classes)

    def aligned_with(self, first: "Problem") -> "Problem":
        """This problem with its columns in the order of `first`, so that the two can be compared."""
        if any(a == b for a, b in zip(first.classes or (), (self.classes or ())[::-1], strict=False)):
            raise InputError(f"y: the labels {first.classes} and {self.classes} give one class both signs")
        places = places_of(first.columns, self.columns, "the second problem")
        if places is None or len(places) != self.space.dimension:
            return self
        if _has_list_of_numbers(self.kernel.spec()) or len(set(self.space.box or ())) > 1:
            raise InputError(
                "the second problem has its columns in another order, and its kernel or box tells them apart; "
                f"put them in the order {quoted(first.columns, 120)}"
            )
        return self.replace(x=[[row[j] for j in places] for row in self.x]).with_columns(first.columns)

    @staticmethod
    def from_spec(spec: Spec) -> "Problem":
        check_keys(spec, REQUIRED_KEYS, OPTIONAL_KEYS, named=False)
        with located("data"):
            check_keys(spec["data"], ("x", "y"), ("weights", "noise"), named=False)
        others = {key: value for key, value in spec.items() if key not in ("lambda", "data")}
        return Problem(**spec["data"], lam=spec["lambda"], **others)

    def read_inputs(self, rows: Any, key: str) -> Points:
        """Rows as exact points, refused unless they lie in this problem's space."""
        if isinstance(self.kernel, Precomputed) and not isinstance(rows, Points):
            with located(key):
                rows = self.kernel.test_rows(rows)
        points = self._by_name(rows, key)
        self.check_inputs(points, key)
        return points

    def _by_name(self, rows: Any, key: str) -> Points:
        places = places_of(self.columns, column_names(rows), key)
        return read_points(rows if places is None else [[row[j] for j in places] for row in items(rows, key)], key)


def _has_list_of_numbers(spec: Any) -> bool:
    """As a kernel has that treats each feature in its own way."""
    if isinstance(spec, dict):
        return any(map(_has_list_of_numbers, spec.values()))
    return isinstance(spec, list) and any(not isinstance(item, dict) or _has_list_of_numbers(item) for item in spec)


def read_space(dimension: int, box: Any, kernel: Kernel) -> Space:
    if kernel.size is not None:
        if box is not None or dimension != 1:
            raise InputError(
                "kernel: a table or a matrix has the inputs [0], [1], …, so it takes one feature and no box"
            )
        return Space(1, size=kernel.size, test_rows=kernel.takes_test_rows)
    if box is None:
        return Space(dimension)
    listed = items(box, "box")
    sides = [numbers(side, "box") for side in (listed if is_list(listed[0]) else [listed])]
    if len(sides) not in (1, dimension) or any(len(side) != 2 or side[0] >= side[1] for side in sides):
        raise InputError(f"box: give [low, high] with low < high, once or for each of the {dimension} features")
    return Space(dimension, tuple((low, high) for low, high in sides) * (dimension // len(sides)))
