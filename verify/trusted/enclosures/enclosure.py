"""Every symbol and left side of one pair. Hints narrow `sup`, and a bad one only fails to."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from types import MappingProxyType
from typing import NamedTuple

from flint import arb

from verify.trusted import limits
from verify.trusted.certificates.certificate import Certificate
from verify.trusted.enclosures.carry import carried_radius
from verify.trusted.enclosures.cells import Expansion
from verify.trusted.enclosures.difference import Difference, GramMaker, magnitude
from verify.trusted.enclosures.distances import Distances, KernelWitnesses, distances_of
from verify.trusted.enclosures.float_supremum import FloatSupremum
from verify.trusted.enclosures.intercept import intercept_shift
from verify.trusted.enclosures.pair import Pair
from verify.trusted.enclosures.spectral import spectral_range
from verify.trusted.enclosures.supremum import Supremum
from verify.trusted.enclosures.transport import Pairing
from verify.trusted.fast.products import lean_gram
from verify.trusted.logic.symbols import QUANTITIES
from verify.trusted.numbers.balls import Indeterminate, precision
from verify.trusted.numbers.exact import exact, round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Point, Points, Space
from verify.trusted.sealed import Sealed, require

SEARCH_DIMENSIONS = 3
COVER_DIMENSIONS = 6
SEARCH_BITS = 128


class Sup(NamedTuple):
    """`value` holds the supremum, `witness` is where its lower end is met, and `method` gave its upper end."""

    value: Interval
    witness: Point | None
    method: str


class Ceiling(NamedTuple):
    """An upper end of `sup` that was proved in float64, with room for another processor to prove it again."""

    method: str  # "spectrum" or "cover"
    upper: Fraction


class Enclosure(Sealed):
    """`hints` lists what has narrowed `sup`, so that anyone can repeat it: points, certificates, ceilings, work."""

    pair: Pair
    certificates: tuple[Certificate, Certificate]
    kernel_witnesses: KernelWitnesses
    pairing: Pairing
    bits: int
    symbols: Mapping[str, Interval]
    lacking: Mapping[str, str]  # why a symbol or a quantity has no value
    sup: Sup  # with no witness and no meaning if it is `lacking`
    hints: tuple[Point | Certificate | Ceiling | int, ...]
    heights: tuple[Fraction, ...]  # at most |f₁* − f₂*| at each of `points`
    links: tuple["Enclosure", ...] = ()  # only localized SVMs have any
    masses: tuple[Mapping[str, Interval], ...] = ()
    _others: dict[str, Interval]
    _difference: Difference
    _search: Supremum | None

    def __init__(
        self,
        pair: Pair,
        first: Certificate,
        second: Certificate,
        kernel_witnesses: KernelWitnesses = (),
        grams: GramMaker = lean_gram,
        pairing: Pairing = (),
    ) -> None:
        require(Pair, pair)
        require(Certificate, first, second)
        if type(pair) is not Pair or (first.problem, second.problem) != pair.problems:
            raise ValueError("a certificate belongs to another problem")
        bits = max(first.bits, second.bits)
        distances = distances_of(pair, kernel_witnesses, bits, pairing)
        values, lacking = distances.values, distances.lacking
        zeros = dict.fromkeys(vanishing_quantities(values), Interval.point(0))
        with precision(bits):
            difference = Difference(first, second, grams)
            others = {"lp": difference.lp(pair.first.measure.marginal, pair.p), "risk": difference.risk()}
            if "eta" in values:
                others["rkhs"] = _rkhs(difference, distances)
            heights: tuple[Fraction, ...]
            same = zeros.pop("sup", None)
            if "sup" in lacking:
                sup, heights = Sup(Interval.point(0), None, ""), ()
            elif same:
                sup, heights = Sup(Interval.point(0), None, "the two problems are the same"), ()
            else:
                sup, heights = _first_sup(difference, values["delta"].upper)
            if "diameter" in values:
                others["spread"] = _first_spread(difference, values)
                sup = _by_spread(sup, difference, others["spread"])
                if (shift := intercept_shift(first, values["lip"], values["tv"])) is None:
                    lacking["intercept_shift"] = "it needs a smaller tv: this one can move the intercept anywhere"
                else:
                    values["intercept_shift"] = shift
        self._seal(pair=pair, certificates=(first, second), kernel_witnesses=kernel_witnesses, bits=bits)
        self._seal(symbols=MappingProxyType(values), lacking=MappingProxyType(lacking), pairing=pairing)
        self._seal(sup=sup, heights=heights, hints=(), _others=others | zeros, _difference=difference, _search=None)

    @property
    def quantities(self) -> dict[str, Interval]:
        return dict(self._others) if "sup" in self.lacking else {"sup": self.sup.value, **self._others}

    @property
    def points(self) -> Points:
        return self._difference.points

    @property
    def expansions(self) -> list[Expansion]:
        """The difference of the two proposals, over `points`."""
        return [(kernel, tuple(coefficients)) for kernel, coefficients in self._difference.expansions]

    @property
    def constant(self) -> arb:
        """What the two intercepts add to `expansions`."""
        return self._difference.constant

    @property
    def error(self) -> Fraction:
        """How much of the width of `sup` the two certificates account for."""
        with precision(self.bits):
            return Interval.around(self._difference.error).width

    @property
    def takes_hints(self) -> bool:
        """Not where `sup` is lacking, 0, or a maximum over a finite set."""
        return self.sup.witness is not None and self.pair.first.space.size is None

    @property
    def searchable(self) -> bool:
        space = self.pair.first.space
        confined = space.box is not None or all(kernel.decaying for kernel in self._difference.kernels)
        return self.takes_hints and confined and space.dimension <= SEARCH_DIMENSIONS

    def differences_at(self, points: Points) -> list[arb]:
        """f₁* − f₂*, and exactly 0 wherever the two are known to agree."""
        vanishing, rows = vanishing_quantities(self.symbols), self.pair.first.measure.by_input
        agree = ["sup" in vanishing or ("lp" in vanishing and point in rows) for point in points]
        return [arb(0) if zero else gap for zero, gap in zip(agree, self._difference.at(points), strict=True)]

    def height_at(self, point: Point) -> Interval:
        with precision(self.bits):
            return magnitude(*self._difference.at(Points([point])))

    def at(self, point: Point) -> "Enclosure":
        """With a point at which the difference may be large."""
        return self._with(sup=self._raised(point), hints=(*self.hints, point))

    def through(self, middle: Certificate) -> "Enclosure":
        """With the triangle inequality, through the minimizer of any problem that has one of the two kernels."""
        require(Certificate, middle)
        if "sup" in self.lacking:
            return self
        if middle.objective.kernel not in self._difference.kernels:
            raise ValueError("δ says nothing of a third kernel")
        with precision(self.bits):
            legs = [Difference(end, middle, self._difference.make_gram) for end in self.certificates]
            delta, others = self.symbols["delta"].upper, dict(self._others)
            upper = sum((leg.sup_upper(delta) for leg in legs), Fraction(0))
            sup = _lowered(self.sup, upper, "norms of differences, through an intermediate minimizer")
            if "spread" in others:
                upper = sum((leg.spread_upper(delta, self.symbols["diameter"].upper) for leg in legs), Fraction(0))
                others["spread"] = others["spread"].meet(Interval(Fraction(0), upper))
                sup = _by_spread(sup, self._difference, others["spread"])
        return self._with(sup=sup, hints=(*self.hints, middle), _others=others)

    def searched(self, budget: int, enough: Callable[[Interval], bool] = lambda _: False) -> "Enclosure":
        """With branch and bound, for `budget` more values of a kernel. `enough` can only stop it sooner."""
        if not self.searchable:
            return self
        difference, known = self._difference, self.sup.value
        with precision(self.bits):
            # A search is valid at every stage, so the narrower enclosures may share it.
            search = self._search or difference.search(known.lower or known.upper, SEARCH_BITS)
            before = search.spent
            search.refine(lambda found: enough(known.meet(difference.widened(found))), budget)
            sup = self._raised(search.witness)
            with suppress(Indeterminate):
                sup = _lowered(sup, difference.widened(search.enclosure).upper, "branch and bound")
        return self._with(sup=sup, hints=(*self.hints, search.spent - before), _search=search)

    def by_spectrum(self, target: Fraction = Fraction(0)) -> "Enclosure":
        """With the bound by eigenvalues, where that serves. It claims no less than `target`."""
        difference = self._difference
        with precision(self.bits), suppress(Indeterminate):
            if self.takes_hints:
                values = spectral_range(difference.expansions, difference.points, difference.space)
                upper = _stated(difference.widened(magnitude(values + difference.constant)).upper, target)
                sup = _lowered(self.sup, upper, "the eigenvalues of the difference")
                return self if sup is self.sup else self._with(sup=sup, hints=(*self.hints, Ceiling("spectrum", upper)))
        return self

    def covered(self, target: Fraction, budget: int, ratio: float = 0) -> "Enclosure":
        """With branch and bound in float64, where that serves, down to `target` or `ratio` times the highest value."""
        difference, space = self._difference, self._difference.space
        if not self.takes_hints or space.dimension > COVER_DIMENSIONS or target >= self.sup.value.upper:
            return self
        with precision(self.bits), suppress(Indeterminate):
            if difference.norm is not None:
                cover = FloatSupremum(difference.expansions, difference.points, space, difference.norm, self.constant)
                found = cover.search(target - self.error, ratio, budget)
                upper = _stated(difference.widened(Interval.point(found)).upper, target)
                raised = self.at(cover.witness) if ratio else self
                raised = raised if raised.sup.value.lower > self.sup.value.lower else self
                sup = _lowered(raised.sup, upper, "branch and bound")
                return self._with(sup=sup, hints=(*raised.hints, Ceiling("cover", upper)))
        return self

    def _raised(self, point: Point) -> Sup:
        height, sup = self.height_at(point).lower, self.sup
        if not self.takes_hints or height <= sup.value.lower:
            return sup
        return Sup(Interval(height, sup.value.upper), point, sup.method)


def _lowered(sup: Sup, upper: Fraction, method: str) -> Sup:
    return Sup(Interval(sup.value.lower, upper), sup.witness, method) if upper < sup.value.upper else sup


def _stated(upper: Fraction, target: Fraction) -> Fraction:
    return target if upper <= target else exact(round_up(upper * (1 + Fraction(1, 10**6)), 5), limits.NUMBER_LENGTH)


def vanishing_quantities(values: Mapping[str, Interval]) -> tuple[str, ...]:
    """Those that are exactly 0 because a minimizer is unique, and its values on the data depend on K there alone.

    Those values fix the optimal intercepts too, and so their midpoint.
    """
    if values["tv"].upper > 0 or values["lam1"].hull(values["lam2"]).width > 0:
        # With a free intercept the coefficients sum to 0, so one feature vector for all inputs makes f = 0.
        return ("rkhs",) if values.get("diameter") == Interval.point(0) else ()
    if "delta" in values and values["delta"].upper == 0:
        return tuple(name for name in QUANTITIES if name != "spread" or "diameter" in values)
    return ("lp", "risk") if values["delta_p"].upper == 0 else ()


def sampled(rows: Points, space: Space) -> Points:
    """The rows, or all of a finite space."""
    return rows if space.size is None else Points((Fraction(i),) for i in range(space.size))


def _extremes(difference: Difference) -> tuple[Interval, Interval]:
    values = list(map(Interval.around, difference.at(sampled(difference.points, difference.space))))
    return reduce(Interval.minimum, values), reduce(Interval.maximum, values)


def _first_spread(difference: Difference, values: Mapping[str, Interval]) -> Interval:
    least, greatest = _extremes(difference)
    seen = (greatest - least).maximum(Interval.point(0))
    upper = difference.spread_upper(values["delta"].upper, values["diameter"].upper)
    return Interval(seen.lower, upper if difference.space.size is None else min(upper, seen.upper))


def _by_spread(sup: Sup, difference: Difference, spread: Interval) -> Sup:
    """No value lies further than the spread from any other, nor from 0 if the sign changes."""
    least, greatest = _extremes(difference)
    return _lowered(sup, spread.upper + max(least.upper, -greatest.lower, Fraction(0)), "the spread of the difference")


def _first_sup(difference: Difference, delta: Fraction) -> tuple[Sup, tuple[Fraction, ...]]:
    size, points = difference.space.size, sampled(difference.points, difference.space)
    heights = [magnitude(value) for value in difference.at(points)]
    least = tuple(height.lower for height in heights)
    if size is None:
        upper, method = difference.sup_upper(delta), "the norm of the difference"
    else:
        upper, method = max(height.upper for height in heights), "the maximum over the finite input space"
    return Sup(Interval(max(least), upper), points[least.index(max(least))], method), least


def _rkhs(difference: Difference, distances: Distances) -> Interval:
    (values, _, embedding), second = distances, difference.functions[1]
    if embedding is None:
        return difference.rkhs(None, second.radius)
    smooth = values["smooth"].upper if "smooth" in values else None
    return difference.rkhs(embedding, carried_radius(second, embedding, values["lip"].upper, smooth))
