"""What a fit does with its rows, so that the problem that it would pose on other rows is known."""

from fractions import Fraction
from typing import Any, Literal, NamedTuple

from verify.trusted.numbers.float_bounds import Indices
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.loss import Loss

# An array of float64, or of fractions.
Numbers = Any


class Column(NamedTuple):
    """x ↦ (x − centre)/spread + start. A fraction names a quantile, and `size` is the largest |x|."""

    centre: Literal["mean"] | Fraction | None = None
    spread: Literal["deviation", "size"] | tuple[Fraction, Fraction] | None = None
    start: Fraction = Fraction(0)


class Scaling(NamedTuple):
    """`digits` rounds the centres and the factors, as `--standardize` does."""

    columns: tuple[Column, ...]
    digits: int | None = None


class Balance(NamedTuple):
    """Each of `classes` is weighted by N/(number of pools × N of its pool), where N counts rows or weights."""

    pools: tuple[tuple[int, ...], ...]
    classes: tuple[int, ...]
    by_weight: bool = False


class Output(NamedTuple):
    """One problem: ½‖f‖² + Σ C·factor·weight·loss. Its targets are `y`, one for each row, or else `y_by_class`."""

    C: Fraction
    y: Numbers = None
    y_by_class: tuple[int, ...] | None = None
    factors: tuple[Fraction, ...] = (Fraction(1),)
    balance: Balance | None = None


class Model(NamedTuple):
    """docs/audit-proof.md says what each field means."""

    x: Numbers
    at: Numbers
    weights: Numbers
    labels: Indices
    outputs: tuple[Output, ...]
    loss: Loss
    kernel: Kernel
    intercept: bool = False
    offset: Fraction = Fraction(0)
    penalised: bool = True
    mean_over: Literal["rows", "weights"] | None = None
    scaling: Scaling | None = None
    gamma_scale: bool = False
    functionals: bool = False
    refitted: bool = False
    any_intercept: bool = False

    @property
    def classes(self) -> int:
        return len(self.outputs[0].factors)

    @property
    def linear(self) -> bool:
        return self.kernel.name == "linear"

    @property
    def scales(self) -> bool:
        return self.scaling is not None or self.gamma_scale
