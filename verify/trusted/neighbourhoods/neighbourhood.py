"""A model with the changes that are allowed, and what is worked out once for all of their problems."""

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from verify.trusted.errors import InputError
from verify.trusted.logic.algebra import common_measure
from verify.trusted.neighbourhoods.change import DROP, Change, Part, Span, rows_in
from verify.trusted.neighbourhoods.inputs import Inputs
from verify.trusted.neighbourhoods.model import Model, Output
from verify.trusted.neighbourhoods.slopes import Slopes
from verify.trusted.numbers.float_bounds import Bounds
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Space
from verify.trusted.sealed import Sealed, frozen

WIDTH_KEYS = ("width", "sklearn_gamma")
_LARGEST = 10**60


class Neighbourhood(Sealed):
    model: Model
    change: Change
    slopes: Slopes
    inputs: Inputs  # before any scaling
    units: tuple[Fraction, ...]  # for each output, what a cost of 1 stands for
    costs: tuple[Bounds, ...]  # for each output, by class and row

    def __init__(self, model: Model, **changes: Any) -> None:
        """`changes` are the fields of a Change."""
        self._seal(model=model, change=Change(model.labels, model.classes, **changes))
        self._check()
        self._seal(slopes=Slopes(model.loss.profile), inputs=Inputs(self.model.x, self.model.at))
        weights, places = np.unique(model.weights, return_inverse=True)
        units, costs = zip(
            *(self._costs(output, list(map(Fraction, weights))) for output in model.outputs), strict=True
        )
        if not all(1 / Fraction(_LARGEST) < unit < _LARGEST for unit in units):
            raise InputError("C times a weight is past the range of float64, in which an audit works")
        self._seal(units=units, costs=[each[:, places] for each in costs])

    def _check(self) -> None:
        model, change, rows = self.model, self.change, len(self.model.x)
        margin, signs = model.loss.family.argument == "margin", {-1, 0, 1}
        fitting = [
            len(model.weights) == len(model.labels) == rows and model.weights.min() >= 0,
            0 <= model.labels.min() <= model.labels.max() < model.classes,
            change.groups is None or (len(change.groups) == rows and not change.flip),
            change.groups is None or np.array_equal(np.unique(change.groups), np.arange(change.units)),
            0 <= change.drop < change.units and change.flip >= 0 and 0 < change.tau[0] <= 1 <= change.tau[1],
            model.linear or (model.penalised and not model.functionals),
            model.penalised or not model.loss.profile.has_kinks,
            not model.scales or model.kernel.size is None,
            model.scaling is None or (len(model.scaling.columns) == model.x.shape[1] and not model.refitted),
        ]
        for C, y, by_class, factors, _ in model.outputs:
            fitting.append(C > 0 and len(factors) == model.classes and min(factors) >= 0)
            fitting.append(len(y) == rows and not margin if by_class is None else len(by_class) == model.classes)
            fitting += [
                own in signs and (own != 0 or not margin or not factors[k]) for k, own in enumerate(by_class or ())
            ]
        if not all(fitting):
            raise ValueError("the parts of this model do not fit together")
        targets = [own.y for own in model.outputs if own.y is not None]
        if any(
            np.max(np.abs(np.asarray(each))) > _LARGEST
            for each in (model.x, model.at, model.weights, model.offset, *targets)
        ):
            raise InputError(f"an audit works in float64, and takes numbers up to {_LARGEST:g} in size")

    def _costs(self, output: Output, weights: list[Fraction]) -> tuple[Fraction, Bounds]:
        """Whole numbers where that is possible, so that a tie between the classes can be seen to be one."""
        table = np.outer(np.array(output.factors, object), np.array(weights, object))
        unit = common_measure(filter(None, table.flat))
        unit = unit if table.max() < unit * 2**30 else table.max()
        return output.C * unit / self.slopes.scale, Bounds.of(table / unit)

    @cached_property
    def _masses(self) -> tuple[Fraction, ...]:
        """What each row or group adds to the total of `mean_over`."""
        change, masses = self.change, [Fraction(0)] * self.change.units
        for row, weight in enumerate(self.model.weights):
            unit = row if change.groups is None else change.groups[row]
            masses[unit] += Fraction(weight) if self.model.mean_over == "weights" else 1
        return tuple(masses)

    @cached_property
    def _total(self) -> Fraction:
        return sum(self._masses, Fraction(0))

    @cached_property
    def _heaviest(self) -> Any:
        return frozen(np.argsort(-np.array(self._masses, object), kind="stable"))

    def factor(self, part: Part) -> Span:
        """The least and the greatest factor on every C."""
        if self.model.mean_over is None:
            return part.tau
        most = self._total - sum(self._masses[unit] for unit, label in part.moves if label == DROP)
        heaviest = self._heaviest[rows_in([part.may_drop], len(self._masses))[0, self._heaviest]][: part.drops]
        if (least := most - sum(self._masses[unit] for unit in heaviest)) <= 0:
            raise InputError("the neighbourhood can drop every row that has any weight")
        return part.tau[0] * self._total / most, part.tau[1] * self._total / least

    def kernel_at(self, width: Fraction | None) -> Kernel:
        return self.model.kernel if width is None else _with_width(self.model.kernel, self.change.width_key, width)

    def stretch(self, start: Fraction | None, end: Fraction | None) -> Fraction:
        """The factor on every squared distance that turns the kernel at one width into that at another."""
        return _stretch(self.kernel_at(start), self.kernel_at(end), self.model.x.shape[1])


@lru_cache(maxsize=1024)
def _stretch(start: Kernel, end: Kernel, features: int) -> Fraction:
    space = Space(features)
    first, second = start.canonical(space), end.canonical(space)
    ratios = first.rescaling_to(second, space) if first.is_gaussian_mixture else None
    if ratios is None or len(set(ratios)) != 1:
        raise InputError(f"a range of widths needs a mixture of Gaussians, which {start.name} is not")
    return ratios[0]


@lru_cache(maxsize=1024)
def _with_width(kernel: Kernel, key: str, width: Fraction) -> Kernel:
    spec = kernel.spec()
    if key not in WIDTH_KEYS or not any(isinstance(spec.get(own), str) for own in WIDTH_KEYS):
        raise InputError(f"a range of widths needs a kernel with one width, and this {kernel.name} has none")
    return kernel.read({**{own: value for own, value in spec.items() if own not in WIDTH_KEYS}, key: width})
