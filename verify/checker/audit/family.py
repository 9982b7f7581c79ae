"""One output over one part: its rows' losses ψ, and its kernel."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from flint import arb, arb_mat, fmpq

from verify.checker.audit.part import Part, matrix
from verify.checker.audit.scaling import UNCHANGED, Map, affine_maps
from verify.checker.kernels import Kernel, read_kernel
from verify.checker.losses import Loss
from verify.checker.numbers import ONE, Interval, Point, Unchecked, exact, hull, sqrt

around = Interval.around
MIXTURES = ("gaussian", "laplacian", "laplacian-l1", "matern")  # of Gaussians


class Row:
    """ψ(u) = cost·φ(sign·u + shift), for any cost in an interval."""

    def __init__(self, loss: Loss, cost: Interval, sign: fmpq, shift: fmpq) -> None:
        self.loss, self.cost, self.sign, self.shift = loss, cost, around(sign), around(shift)

    def times(self, factor: Interval) -> "Row":
        return Row(self.loss, self.cost * factor, self.sign.low, self.shift.low)

    def argument(self, u: Interval) -> Interval:
        return self.sign * u + self.shift

    def slope(self, u: Interval) -> Interval:
        z = self.argument(u)
        return self.cost * self.sign * around(self.loss.slope(z.low), self.loss.slope(z.high))

    def derivative(self, order: int, u: Interval) -> Interval:
        """Of φ, the second or the third. They are monotone between the loss's turning points."""
        z = self.argument(u)
        inside = [turn for turn in self.loss.turns if not (turn < z.low or turn > z.high)]
        return hull(around(self.loss.derivatives[order - 2](at)) for at in (*z, *inside))

    def curvature(self, u: Interval) -> Interval:
        return self.cost * self.derivative(2, u)


class Family:
    def __init__(self, part: Part, output: int, inputs: dict[str, Any] | None, points: Sequence[int]) -> None:
        self.part, self.model, self.size = part, part.model, len(part.classes)
        model, spec = self.model, self.model.outputs[output]
        self.x, at = model.x, model.at
        if model.spec["refitted"] and (part.drops or part.flips or (part.classes != model.labels and not inputs)):
            raise Unchecked("the rows of a refitted step are not known")
        if model.spec["refitted"] and part.classes != model.labels and inputs:
            self.x, at = matrix(inputs["x"], self.size), matrix(inputs["at"], len(at))
        self.at, self.functionals = [at[i] for i in points], model.spec["functionals"]
        self.points = list(points)
        # A refitted step may return another number of columns.
        self.kernel = read_kernel(model.spec["kernel"], len(self.x[0]))
        self.is_linear = model.spec["kernel"]["name"] == "linear"
        self.offset = around(0 if self.functionals else model.offset)
        self._costs, self._targets, self._by_row = part.costs(spec), model.targets[output], bool(spec.get("y"))
        self.row = lru_cache(maxsize=None)(self._row)

    def _row(self, j: int, label: int) -> Row:
        """As a function of f + b, and without the part's common factor."""
        loss, y = self.model.loss, self._targets[j if self._by_row else label]
        cost = self._costs[label] * around(self.model.weights[j])
        if not loss.of_margin:
            return Row(loss, cost, -ONE, y - self.model.offset)
        if abs(y) != 1 and cost.high:
            raise ValueError("a label is neither 1 nor −1")
        return Row(loss, cost, y or ONE, y * self.model.offset)

    @cached_property
    def maps(self) -> list[Map]:
        return affine_maps(self.part, self.x)

    @cached_property
    def squeezes(self) -> list[Interval]:
        """The factor q on squared distances at each end of the cell of widths."""
        spec, kernel = self.model.spec["kernel"], self.kernel
        if self.part.width is None:
            return [around(1)]
        if spec["name"] not in MIXTURES:
            raise Unchecked("a range of widths needs a mixture of Gaussians")
        (rate,) = set(kernel.rates) or {1 / exact(spec["width"])}
        own = rate if spec["name"] == "gaussian" else rate**2
        exponent = -2 if self.model.width_key == "width" else 1 if spec["name"] == "gaussian" else 2
        return [around(end**exponent / own) for end in sorted({*self.part.width})]

    @property
    def uncentred(self) -> bool:
        """Whether a shift of all inputs leaves every prediction as it is."""
        return self.kernel.decreasing or (self.model.intercept and self.is_linear)

    def scaled(self, rows: Sequence[Point]) -> list[list[Interval]]:
        maps = [(around(0), scale, around(0)) for _, scale, _ in self.maps] if self.uncentred else self.maps
        return [
            [(around(a) - c) * scale + start for a, (c, scale, start) in zip(row, maps, strict=True)] for row in rows
        ]

    def kernel_values(self, q: Interval, rows: Sequence[int]) -> tuple[arb_mat, list[fmpq]]:
        """K between all inputs and some rows, and each √K(x, x) from above. q multiplies squared distances."""
        kernel, both = self.kernel, (*self.x, *self.at)
        scales = tuple(scale * q.root() for _, scale, _ in self.maps)
        if self.functionals and not self.is_linear:
            raise Unchecked("coefficients of a kernel that is not linear")
        if kernel.decreasing or all(each == UNCHANGED for each in self.maps):
            return _thin_values(kernel, both, tuple(rows), scales)
        points = [[around(a) for a in row] for row in self.at] if self.functionals else self.scaled(self.at)
        balls = [tuple(entry.ball for entry in row) for row in (*self.scaled(self.x), *points)]
        values = arb_mat([[kernel(x, balls[j]) for j in rows] for x in balls])
        return values, [around(sqrt(kernel(x, x))).high for x in balls]


@lru_cache(maxsize=8)
def _thin_values(kernel: Kernel, inputs: tuple[Point, ...], rows: Sequence[int], scales: tuple[Interval, ...]) -> Any:
    """A decreasing kernel is extreme at the least and the greatest scales."""
    if kernel.family == "gaussian" and all(scale.high - scale.low <= scale.low / 2**80 for scale in scales):
        # Scales that are all but known go through one product of balls, which is far quicker than fractions.
        weights = [scale.ball * arb(rate).sqrt() for scale, rate in zip(scales, kernel.rates, strict=True)]
        balls = [[weight * a for weight, a in zip(weights, x, strict=True)] for x in inputs]
        lengths = [sum(a * a for a in x) for x in balls]
        left = arb_mat([[*(2 * a for a in x), -length, 1] for x, length in zip(balls, lengths, strict=True)])
        right = arb_mat([[*balls[j], 1, -lengths[j]] for j in rows])
        exponents = (left * right.transpose()).entries()
        return arb_mat(len(inputs), len(rows), [each.exp() for each in exponents]), [ONE] * len(inputs)
    ends = []
    for factors in {tuple(scale.low for scale in scales), tuple(scale.high for scale in scales)}:
        scaled = inputs if kernel.size else [tuple(a * s for a, s in zip(x, factors, strict=True)) for x in inputs]
        ends.append(kernel.matrix(scaled, [scaled[j] for j in rows]))
    values = (ends[0] + ends[-1]) / 2 + (ends[0] - ends[-1]) * arb(0, 0.5)
    return values, [around(sqrt(kernel(x, x))).high for x in inputs]
