"""Every symbol and left side of one pair. Hints narrow `sup`, and a bad one only fails to."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from flint import arb

from verify.trusted import limits
from verify.trusted.certificates.certificate import Certificate
from verify.trusted.enclosures.carry import carried_radius
from verify.trusted.enclosures.cells import Expansion
from verify.trusted.enclosures.difference import Difference, GramMaker, magnitude
from verify.trusted.enclosures.distances import KernelWitnesses, distances_of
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
from verify.trusted.problem.points import Point, Points
from verify.trusted.sealed import Sealed, require

SEARCH_DIMENSIONS = 3
COVER_DIMENSIONS = 6
SEARCH_BITS = 128


class Sup(NamedTuple):
    """`value` holds the supremum, `witness` is where its lower end is met, and `method` gave its upper end."""

    value: Interval
    witness: Point | None
    method: str


class LeftSides(Sealed):
    """Of two SVMs, or of two localized ones.

    `hints` lists what has narrowed `sup`, so that anyone can repeat it: "at" a point, "through" a certificate, a
    "search" of so many values of a kernel, or an upper end that was proved in float64, by "spectrum" or "cover".
    """

    pair: Pair
    certificates: tuple[Certificate, ...]  # two for each part of the pair
    bits: int
    symbols: Mapping[str, Interval]
    lacking: Mapping[str, str]  # why a symbol or a quantity has no value
    error: Fraction  # how much of the width of `sup` the certificates account for
    sup = Sup(Interval.point(0), None, "")  # with no meaning if it is `lacking`
    hints: tuple[tuple[str, Any], ...] = ()
    kernel_witnesses: KernelWitnesses = ()
    pairing: Pairing = ()
    links: tuple["Enclosure", ...] = ()  # only localized SVMs have any
    masses: tuple[Mapping[str, Interval], ...] = ()  # of each link
    takes_hints = False  # other than points
    _others: Mapping[str, Interval]

    @property
    def quantities(self) -> dict[str, Interval]:
        return dict(self._others) if "sup" in self.lacking else {"sup": self.sup.value, **self._others}

    def differences_at(self, points: Points) -> list[arb]:
        """f₁* − f₂*."""
        raise NotImplementedError

    def height_at(self, point: Point) -> Interval:
        with precision(self.bits):
            return magnitude(*self.differences_at(Points([point])))

    def at(self, point: Point) -> Self:
        """With a point at which the difference may be large."""
        return self._with(sup=self._raised(point), hints=(*self.hints, ("at", point)))

    def _raised(self, point: Point) -> Sup:
        height, sup = self.height_at(point).lower, self.sup
        if sup.witness is None or self.pair.first.space.size is not None or height <= sup.value.lower:
            return sup
        return Sup(Interval(height, sup.value.upper), point, sup.method)

    def _sampled(self, rows: Points) -> Points:
        """The rows, or all of a finite space."""
        size = self.pair.first.space.size
        return rows if size is None else Points((Fraction(i),) for i in range(size))

    def _first_sup(self, rows: Points, bound: Callable[[], Fraction], method: str) -> Sup:
        """`bound` is asked only if the space is not finite."""
        points = self._sampled(rows)
        heights = list(map(magnitude, self.differences_at(points)))
        least = [height.lower for height in heights]
        if self.pair.first.space.size is None:
            upper = bound()
        else:
            upper, method = max(height.upper for height in heights), "the maximum over the finite input space"
        return Sup(Interval(max(least), upper), points[least.index(max(least))], method)


class Enclosure(LeftSides):
    """Of two SVMs. The difference of the two proposals is `constant` plus the `expansions` over `points`."""

    points: Points
    expansions: Sequence[Expansion]
    constant: arb
    _difference: Difference
    _search: Supremum | None = None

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
        values, lacking, embedding = distances_of(pair, kernel_witnesses, bits, pairing)
        self._seal(pair=pair, certificates=(first, second), kernel_witnesses=kernel_witnesses, pairing=pairing)
        self._seal(bits=bits, symbols=MappingProxyType(values), lacking=MappingProxyType(lacking))
        zeros = dict.fromkeys(vanishing_quantities(values), Interval.point(0))
        with precision(bits):
            difference = Difference(first, second, grams)
            self._seal(_difference=difference, error=Interval.around(difference.error).width)
            self._seal(points=difference.points, expansions=difference.expansions, constant=difference.constant)
            others = {"lp": difference.lp(pair.first.measure.marginal, pair.p), "risk": difference.risk()}
            if "eta" in values:
                radius = second.radius
                if embedding is not None:
                    smooth = values["smooth"].upper if "smooth" in values else None
                    radius = carried_radius(second, embedding, values["lip"].upper, smooth)
                others["rkhs"] = difference.rkhs(embedding, radius)
            sup, same = self.sup, zeros.pop("sup", None)
            if "sup" not in lacking and same:
                sup = sup._replace(method="the two problems are the same")
            elif "sup" not in lacking:
                by_norm = partial(difference.sup_upper, values["delta"].upper)
                sup = self._first_sup(difference.points, by_norm, "the norm of the difference")
            if "diameter" in values:
                sup, others["spread"] = self._by_spread(sup, [difference])
                if (shift := intercept_shift(first, values["lip"], values["tv"])) is None:
                    lacking["intercept_shift"] = "it needs a smaller tv: this one can move the intercept anywhere"
                else:
                    values["intercept_shift"] = shift
        # Hints do not serve where `sup` is lacking, 0, or a maximum over a finite set.
        takes_hints = sup.witness is not None and pair.first.space.size is None
        self._seal(sup=sup, takes_hints=takes_hints, _others=others | zeros)

    def differences_at(self, points: Points) -> list[arb]:
        """f₁* − f₂*, and exactly 0 wherever the two are known to agree."""
        vanishing, rows = vanishing_quantities(self.symbols), self.pair.first.measure.by_input
        agree = ["sup" in vanishing or ("lp" in vanishing and point in rows) for point in points]
        return [arb(0) if zero else gap for zero, gap in zip(agree, self._difference.at(points), strict=True)]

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
                sup, spread = self._by_spread(sup, legs)
                others["spread"] = others["spread"].meet(spread)
        return self._with(sup=sup, hints=(*self.hints, ("through", middle)), _others=others)

    def searched(self, budget: int, enough: Callable[[Interval], bool] = lambda _: False) -> "Enclosure":
        """With branch and bound, for `budget` more values of a kernel. `enough` can only stop it sooner."""
        difference, space, known = self._difference, self._difference.space, self.sup.value
        confined = space.box is not None or all(kernel.decaying for kernel in difference.kernels)
        if not (self.takes_hints and confined and space.dimension <= SEARCH_DIMENSIONS):
            return self
        with precision(self.bits):
            # A search is valid at every stage, so the narrower enclosures may share it.
            search = self._search or difference.search(known.lower or known.upper, SEARCH_BITS)
            before = search.spent
            search.refine(lambda found: enough(known.meet(difference.widened(found))), budget)
            sup = self._raised(search.witness)
            with suppress(Indeterminate):
                sup = _lowered(sup, difference.widened(search.enclosure).upper, "branch and bound")
        return self._with(sup=sup, hints=(*self.hints, ("search", search.spent - before)), _search=search)

    def by_spectrum(self, target: Fraction = Fraction(0)) -> "Enclosure":
        """With the bound by eigenvalues, where that serves. It claims no less than `target`."""
        with precision(self.bits), suppress(Indeterminate):
            if self.takes_hints:
                values = spectral_range(self.expansions, self.points, self.pair.first.space) + self.constant
                upper = _stated(self._difference.widened(magnitude(values)).upper, target)
                sup = _lowered(self.sup, upper, "the eigenvalues of the difference")
                return self if sup is self.sup else self._with(sup=sup, hints=(*self.hints, ("spectrum", upper)))
        return self

    def covered(self, target: Fraction, budget: int, ratio: float = 0) -> "Enclosure":
        """With branch and bound in float64, where that serves, down to `target` or `ratio` times the highest value."""
        difference, space = self._difference, self._difference.space
        if not self.takes_hints or space.dimension > COVER_DIMENSIONS or target >= self.sup.value.upper:
            return self
        with precision(self.bits), suppress(Indeterminate):
            if difference.norm is not None:
                cover = FloatSupremum(self.expansions, self.points, space, difference.norm, self.constant)
                found = cover.search(target - self.error, ratio, budget)
                upper = _stated(difference.widened(Interval.point(found)).upper, target)
                raised = self.at(cover.witness) if ratio else self
                raised = raised if raised.sup.value.lower > self.sup.value.lower else self
                sup = _lowered(raised.sup, upper, "branch and bound")
                return self._with(sup=sup, hints=(*raised.hints, ("cover", upper)))
        return self

    def _by_spread(self, sup: Sup, legs: Sequence[Difference]) -> tuple[Sup, Interval]:
        """`sup` and the spread, by the triangle inequality along a path from f₁* to f₂*."""
        values = list(map(Interval.around, self._difference.at(self._sampled(self.points))))
        least, greatest = reduce(Interval.minimum, values), reduce(Interval.maximum, values)
        seen = (greatest - least).maximum(Interval.point(0))
        delta, diameter = self.symbols["delta"].upper, self.symbols["diameter"].upper
        upper = sum((leg.spread_upper(delta, diameter) for leg in legs), Fraction(0))
        spread = Interval(seen.lower, upper if self.pair.first.space.size is None else min(upper, seen.upper))
        # No value lies further than the spread from any other, nor from 0 if the sign changes.
        highest = spread.upper + max(least.upper, -greatest.lower, Fraction(0))
        return _lowered(sup, highest, "the spread of the difference"), spread


def _lowered(sup: Sup, upper: Fraction, method: str) -> Sup:
    return Sup(Interval(sup.value.lower, upper), sup.witness, method) if upper < sup.value.upper else sup


def _stated(upper: Fraction, target: Fraction) -> Fraction:
    """With room for another processor to prove it again."""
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
