"""The centres and factors that a scaler would find, for every problem of some parts."""

from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import ceil, floor

import numpy as np

from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.inputs import Inputs, Scaled
from verify.trusted.neighbourhoods.model import Column
from verify.trusted.numbers.float_bounds import Bounds

_EXTREMES = Fraction(0), Fraction(1)
# scikit-learn takes a spread that is not well above its own rounding errors for 0, so those are left open.
_DOUBTFUL = 2.0**-48


class Scalings:
    """Arrays have a row for each part, and a column for each feature. Centres are measured from the inputs' origin."""

    def __init__(self, batch: Batch, inputs: Inputs) -> None:
        self.batch, self.inputs, self.model = batch, inputs, batch.neighbourhood.model
        self.columns = self.model.scaling.columns if self.model.scaling else (Column(),) * inputs.x.shape[1]
        self.digits = self.model.scaling and self.model.scaling.digits
        self.offsets, self.counts = inputs.offsets[: len(inputs.x)], batch.kept.sum(1)
        self.going = np.floor(batch.worst(np.ones(batch.kept.shape)) + 0 * self.counts).astype(int)

    def of(self, part: int) -> Scaled:
        def shifts() -> Bounds:
            return self._shifts[part] * self._common[part]

        return Scaled(self.inputs, self._all_factors[part], shifts)

    @cached_property
    def _all_factors(self) -> Bounds:
        return self._factors * self._common

    def _mean(self, values: Bounds) -> Bounds:
        """Dropping a row of the value v moves the mean by (mean − v)/the rows that stay."""
        mean = self.batch.kept.astype(float) @ values / self.counts[:, None]
        if not self.going.any():
            return mean
        moves, batch = mean[..., None] - values.T, self.batch.rows(np.s_[:, None])
        return mean + Bounds(-batch.worst(-moves.lower), batch.worst(moves.upper)) / (self.counts - self.going)[:, None]

    @cached_property
    def _means(self) -> Bounds:
        return self._mean(self.offsets)

    @cached_property
    def _variances(self) -> Bounds:
        return self._mean(self.inputs.squares) - self._means.square()

    def _places(self, part: int, q: Fraction) -> tuple[Fraction, Fraction]:
        least = q * int(self.counts[part] - self.going[part] - 1)
        return least, least + int(self.going[part])

    def _quantiles(self, values: Bounds, q: Fraction) -> Bounds:
        found = []
        for part, (kept, droppable) in enumerate(zip(self.batch.kept, self.batch.droppable, strict=True)):
            ordered = values[kept].rearranged(lambda end: np.sort(end, 0))
            least, most = (ordered[floor(p)] * (1 - p % 1) + ordered[ceil(p)] * (p % 1) for p in self._places(part, q))
            staying = values[kept & ~droppable]
            low = np.maximum(least.lower, staying.lower.max(0, initial=-np.inf)) if q == 1 else least.lower
            high = np.minimum(most.upper, staying.upper.min(0, initial=np.inf)) if q == 0 else most.upper
            found.append(Bounds(low, high)[None])
        return Bounds.joined(found)

    def _by_column(self, field: str) -> Bounds:
        rules = [getattr(column, field) for column in self.columns]
        found = Bounds.of(np.zeros((len(self.counts), len(rules))))
        for rule in set(rules):
            statistic = self._centre(rule) if field == "centre" else self._spread(rule)
            found = Bounds.where([own == rule for own in rules], statistic, found)
        return found

    def _centre(self, rule: str | Fraction | None) -> Bounds:
        if rule is None:
            return -Bounds.of(self.inputs.origin)
        return self._means if isinstance(rule, str) else self._quantiles(self.offsets, rule)

    def _spread(self, rule: str | tuple[Fraction, Fraction] | None) -> Bounds:
        if isinstance(rule, tuple):
            return self._quantiles(self.offsets, rule[1]) - self._quantiles(self.offsets, rule[0])
        if rule == "size":
            return self._quantiles(Bounds.of(np.abs(self.inputs.x)), Fraction(1))
        return Bounds.of(1.0) if rule is None else self._variances.sqrt()

    def _is_flat(self, part: int, feature: int) -> bool:
        """Whether the spread is exactly 0 in every problem."""
        rule, ordered = self.columns[feature].spread, np.sort(self.inputs.x[self.batch.kept[part], feature])
        low, high = rule if isinstance(rule, tuple) else _EXTREMES
        first, last = ordered[floor(self._places(part, low)[0])], ordered[ceil(self._places(part, high)[1])]
        return bool(first == last and (rule != "size" or first == 0))

    @cached_property
    def _spreads(self) -> Bounds:
        """0 where it is exactly that, and NaN where that is in doubt."""
        low, high = map(np.array, self._by_column("spread"))
        by_deviation = np.array([column.spread == "deviation" for column in self.columns])
        noise = np.where(by_deviation, self.counts[:, None] * (self._means + self.inputs.origin).size, 1) * _DOUBTFUL
        for part, feature in np.argwhere(~(low > (0 if self.digits else noise))):
            low[part, feature] = high[part, feature] = 0 if self._is_flat(part, feature) else np.nan
        return Bounds(low, high)

    @cached_property
    def _factors(self) -> Bounds:
        factors = Bounds.where(self._spreads.upper == 0, 1.0, 1 / self._spreads)
        if not self.digits:
            return factors
        low, high = (np.char.mod(f"%.{self.digits - 1}e", end).astype(float) for end in factors)
        return Bounds(low, high) + 0

    @cached_property
    def _centres(self) -> Bounds:
        centres = self._by_column("centre")
        if not self.digits:
            return centres
        low, high = map(np.array, centres)
        for i, k in np.argwhere((self._spreads.lower > 0) & np.isfinite(self._spreads.upper + high - low)):
            origin, places = Fraction(self.inputs.origin[k]), [Decimal(end).adjusted() for end in self._spreads[i, k]]
            rounded = [
                round(origin + Fraction(end), self.digits - 1 - place) - origin
                for end in centres[i, k]
                for place in range(places[0], places[1] + 1)
            ]
            low[i, k], high[i, k] = Bounds.of(np.array(rounded, object)).over(0)
        return Bounds(low, high)

    @cached_property
    def _starts(self) -> Bounds:
        return Bounds.of(np.array([Fraction(column.start) for column in self.columns], object))

    @cached_property
    def _shifts(self) -> Bounds:
        return self._starts - self._centres * self._factors

    @cached_property
    def _common(self) -> Bounds:
        """gamma="scale" as a factor on every feature. What a scaler makes exactly 0 or 1 is taken as that."""
        if not self.model.gamma_scale:
            return Bounds.of(np.ones((len(self.counts), 1)))
        if self.model.scaling is None:
            # Taken row by row, so that the worst row is one for all columns.
            moments = self._mean(self.inputs.pooled)
            return 1 / ((moments[:, 1:] - moments[:, :1].square()) * len(self.columns)).sqrt()
        centred = [column.centre == "mean" and not self.digits for column in self.columns]
        unit = [column.spread == "deviation" and not self.digits for column in self.columns]
        means = Bounds.where(centred, 0.0, (self._means - self._centres) * self._factors) + self._starts
        variances = Bounds.where(unit, 1.0 - (self._spreads.upper == 0), self._variances * self._factors.square())
        between = (means - means.sum()[:, None] / len(unit)).square()
        return (1 / (variances + between).sum().sqrt())[:, None]
