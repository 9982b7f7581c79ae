"""The symbols and quantities of two problems, as docs/mathematics.md defines them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from math import prod
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from verify.checker.formulas import Truth
from verify.checker.kernels import Kernel, exponential
from verify.checker.maximum import Expansion, ends_of_zeros, maximum
from verify.checker.minimizer import Minimizer
from verify.checker.moves import moves, total_variation
from verify.checker.numbers import (
    ONE,
    ZERO,
    Interval,
    Number,
    Point,
    Unchecked,
    largest,
    least,
    p_norm,
    power,
    sqrt,
    total,
    upper,
    within,
)
from verify.checker.problem import Problem

around = Interval.around
_SQUARINGS = 24


def exponential_gap(q: fmpq) -> Number:
    """The largest exp(−qu) − exp(−u) over u ≥ 0."""
    return (1 - q) * arb(q) ** (q / (1 - q)) if 0 < q < 1 else 1 - q


def data_symbols(first: Problem, second: Problem, p: fmpq) -> dict[str, Interval]:
    known = {"lip": first.loss.lip, "smooth": first.loss.smooth, "p": p, "n": sum(map(bool, first.weights))}
    if not first.noise and not second.noise:
        known["ymax"] = max(abs(y) for _, y in (*first.atoms, *second.atoms))
    symbols = {name: around(value) for name, value in known.items() if value is not None}
    return symbols | {"tv": total_variation(first.atoms, second.atoms, (first.noise, second.noise))}


def _slopes_at_rest(problem: Problem) -> list[Number]:
    """At f = 0, with its best intercept."""
    rest = Minimizer(problem, [ZERO] * len(problem.inputs), {})
    return list(map(problem.loss.slope, rest.arguments([ZERO] * len(problem.inputs), rest.own_intercept)))


def _gaussian_gram(space: Point, terms: Expansion) -> tuple[list[Number], arb_mat]:
    """The coefficients and the Gram matrix of Gaussian bumps, in the space of the Gaussian with the rates `space`.

    By Fourier's transform two bumps have as product a third Gaussian: their squared widths add, less that of the space.
    """
    groups = {kernel: [(a, x) for a, own, x in terms if own == kernel] for _, kernel, _ in terms}
    rows: list[list[Number]] = []
    for kernel, ours in groups.items():
        blocks = []
        for other, theirs in groups.items():
            triples = list(zip(kernel.rates, other.rates, space, strict=True))
            rates = tuple(1 / (1 / p + 1 / q - 1 / h) for p, q, h in triples)
            factor = sqrt(prod(rate * h / (p * q) for rate, (p, q, h) in zip(rates, triples, strict=True)))
            block = exponential("gaussian", rates).matrix([x for _, x in ours], [x for _, x in theirs])
            blocks.append((block * arb(factor)).tolist())
        rows += [[entry for part in parts for entry in part] for parts in zip(*blocks, strict=True)]
    return [a for group in groups.values() for a, _ in group], arb_mat(rows)


def _norm(coefficients: Sequence[Number], gram: arb_mat) -> Number:
    row = arb_mat([list(coefficients)])
    return sqrt((row * gram * row.transpose())[0, 0])


class Pair:
    """`stated` says only how far a search must go. `witnesses` are inputs to try, and `middles` third minimizers."""

    def __init__(self, first: Minimizer, second: Minimizer, p: fmpq, stated: dict[str, Any]) -> None:
        self.minimizers, self.p, self.stated = (first, second), p, stated
        self.first, self.second = first.problem, second.problem
        self.kernels = self.first.kernel, self.second.kernel
        shared = ("loss", "offset", "intercept", "pairwise", "box")
        if any(self.first.spec.get(key) != self.second.spec.get(key) for key in shared) or p < 1:
            raise ValueError("the two problems differ in more than data, lambda and kernel")
        self.inputs = sorted({*self.first.inputs, *self.second.inputs})
        self.finite = [(fmpq(i),) for i in range(self.kernels[0].size)]
        self.box = self.first.box or [(None, None)] * self.first.features
        self.bounded = bool(self.finite or self.first.box) or all(kernel.decreasing for kernel in self.kernels)
        self.gaussians = all(kernel.family == "gaussian" and all(kernel.rates) for kernel in self.kernels)

    def symbols(self, pairs: list[tuple[Point, Point]]) -> dict[str, Interval]:
        """Those that it can enclose. `pairs` are inputs at which the kernels may differ most."""
        symbols, (k1, k2) = data_symbols(self.first, self.second, self.p), self.kernels
        lams, masses, origin = [self.first.lam, self.second.lam], self.first.masses, self.inputs[0]
        symbols |= zip(("lam1", "lam2", "lam_min", "lam_max"), map(around, lams + sorted(lams)), strict=True)
        symbols["delta"] = symbols["delta_p"] = symbols["eta"] = around(0)
        if k1 != k2:
            gaps = (k1.matrix(list(masses), list(masses)) - k2.matrix(list(masses), list(masses))).entries()
            symbols["delta_p"] = p_norm((a * b for a in masses.values() for b in masses.values()), gaps, self.p)
            del symbols["delta"], symbols["eta"]
            if self.gaussians and all(r2 < 2 * r1 for r1, r2 in zip(k1.rates, k2.rates, strict=True)):
                symbols["eta"] = around(_norm(*_gaussian_gram(k1.rates, [(1, k1, origin), (-1, k2, origin)])))
        if self.bounded:
            symbols["kappa²"] = largest(around(self._diagonal(kernel)) for kernel in self.kernels)
            symbols["kappa"] = around(self.kappa)
            symbols["delta"] = self.delta = self._delta(pairs)
            if self.first.spec["loss"]["name"] in ("squared", "squared-hinge"):
                # 2λ‖f‖² ≤ slope²/8, which bounds how far a term's z moves from rest, and so its slope.
                slope = largest(abs(around(h)) for each in (self.first, self.second) for h in _slopes_at_rest(each))
                inputs = 2 if self.first.pairwise or self.first.intercept else 1
                symbols["lip"] = slope * around(1 + inputs * self.kappa / (2 * sqrt(min(lams))))
        return symbols

    def further_symbols(self, known: dict[str, Interval], pairing: list[Any]) -> dict[str, Interval]:
        """Those of an intercept and of moved rows, which two regions do not have."""
        symbols = {}
        if self.first.intercept and self.bounded:
            symbols["diameter"] = self._diameter
            with suppress(Unchecked, KeyError):  # It may be infinite, or the loss may have no `lip`.
                symbols["intercept_shift"] = self._intercept_shift(known["lip"], known["tv"])
        if self.bounded and not self.first.pairwise and self.first.noise == self.second.noise:
            symbols |= moves(self.first, self.second, pairing, self._distance)
            symbols["unpaired"] *= symbols.get("diameter", known["kappa"])
        return symbols

    def _distance(self, x: Point, y: Point) -> Interval:
        return largest(around(sqrt(k(x, x) + k(y, y) - 2 * k(x, y))) for k in self.kernels)

    @cached_property
    def _diameter(self) -> Interval:
        if self.finite:
            return largest(self._distance(x, y) for x in self.finite for y in self.finite)
        low, high = zip(*self.first.box or [(ZERO, ONE * 2**ctx.prec)] * len(self.box), strict=True)
        reached, far = self._distance(low, high), (None,) * len(self.box)
        if not all(k.decreasing for k in self.kernels):
            return Interval(reached.low, upper(2 * self.kappa))
        if self.first.box:
            return reached
        return Interval(reached.low, max(upper(sqrt(2 * (k(low, low) - k(far, low)))) for k in self.kernels))

    def _intercept_shift(self, lip: Interval, tv: Interval) -> Interval:
        minimizer, level = self.minimizers[0], lip * tv
        values = minimizer.at(self.first.inputs)

        def excess(t: fmpq) -> Interval:
            """By how much the risk's slope lies outside ±level."""
            clipped = (largest([-lip, least([lip, around(h)])]) for h in minimizer.slopes(values, t))
            slope = sum((around(term.weight) * h for term, h in zip(self.first.terms, clipped, strict=True)), around(0))
            return largest([slope - level, least([slope + level, around(0)])])

        return largest(map(abs, ends_of_zeros(excess, fmpq(1, 2**128))))

    def _diagonal(self, kernel: Kernel) -> Number:
        """The largest K(x, x), which is constant or grows with ‖x‖."""
        if not self.bounded:
            raise Unchecked("the kernel is unbounded")
        corner = tuple(max(map(abs, side)) for side in self.first.box) or self.inputs[0]
        return max(kernel(x, x) for x in self.finite or [corner])

    @cached_property
    def kappa(self) -> Number:
        first, second = map(self._diagonal, self.kernels)
        return sqrt(first if first >= second else second if second >= first else arb(first).max(second))

    @cached_property
    def same_kernel(self) -> Truth:
        k1, k2 = self.kernels
        if k1 == k2 or self.finite:
            return all(k1(x, y) == k2(x, y) for x in self.finite for y in self.finite)
        others = [*self.inputs[:9], *filter(self.first.is_input, [tuple(a + 1 for a in self.inputs[0])])]
        return False if any(abs(k1(x, y) - k2(x, y)) > 0 for x in others for y in others) else None

    def _delta(self, pairs: list[tuple[Point, Point]]) -> Interval:
        k1, k2 = self.kernels
        if self.finite or k1 == k2:
            return around(max((abs(k1(x, y) - k2(x, y)) for x in self.finite for y in self.finite), default=ZERO))
        if k1.family and k1.family == k2.family and not self.first.box:
            ratios = [min(rates) / max(rates) for rates in zip(k1.rates, k2.rates, strict=True) if any(rates)]
            return around(exponential_gap(min(ratios)))
        low = max((abs(around(k1(x, y) - k2(x, y))).low for x, y in pairs), default=ZERO)
        sides: list[Point] = [(ZERO, None if high is None else high - start) for start, high in self.box]
        if k1.radial and k2.radial:
            reach = None if not self.first.box else upper(sqrt(total(side * side for _, side in sides)))
            sides = [(ZERO, reach)]
        if not (k1.decreasing and k2.decreasing and "delta" in self.stated):
            return Interval(low, upper(2 * self.kappa**2))
        origin, stated = (ZERO,) * len(sides), Interval.read(self.stated["delta"])
        return self._search([(ONE, k1, origin), (-ONE, k2, origin)], ZERO, sides, low, stated)

    @staticmethod
    def _search(terms: Expansion, constant: Number, box: list[Point], low: fmpq, stated: Interval) -> Interval:
        def enough(found: Interval) -> bool:
            found = Interval(max(low, found.low), found.high)
            # What is computed from a narrow enclosure was rounded to the same digits, so we need many more.
            narrow = (stated.high - stated.low) * 2**40 < stated.high
            sharp = not narrow or (found.high - found.low) * 2**20 <= stated.high - stated.low
            return stated.misses(found) or (stated.holds(found) and sharp)

        found = maximum(terms, constant, box, enough)
        return Interval(max(low, found.low), found.high)

    def movement(self, points: Sequence[Point]) -> list[Number]:
        return [a - b for a, b in zip(*(each.at(points) for each in self.minimizers), strict=True)]

    @staticmethod
    def _difference(first: Minimizer, second: Minimizer) -> Expansion:
        merged: dict[tuple[Kernel, Point], fmpq] = {}
        for sign, each in ((1, first), (-1, second)):
            for x, a in zip(each.problem.inputs, each.coefficients, strict=True):
                merged[each.problem.kernel, x] = merged.get((each.problem.kernel, x), ZERO) + sign * a
        return [(a, kernel, x) for (kernel, x), a in merged.items()]

    def lp(self) -> Interval:
        return p_norm(self.first.masses.values(), self.movement(self.first.inputs), self.p)

    def risk(self) -> Interval:
        return abs(around(self.minimizers[0].risk - self.minimizers[1].risk))

    def rkhs(self) -> Interval:
        (first, second), (k1, k2), terms = self.minimizers, self.kernels, self._difference(*self.minimizers)
        if k1 == k2:
            points = [x for _, _, x in terms]
            norm, stretch = _norm([a for a, _, _ in terms], k1.matrix(points, points)), ONE
        elif self.gaussians and all(r2 < 2 * r1 for r1, r2 in zip(k1.rates, k2.rates, strict=True)):
            norm = _norm(*_gaussian_gram(k1.rates, terms))
            stretch = sqrt(sqrt(prod(r1 / r2 for r1, r2 in zip(k1.rates, k2.rates, strict=True))))
            if any(r2 > r1 for r1, r2 in zip(k1.rates, k2.rates, strict=True)):
                # f₂'s error lies in the span of its bumps, where a trace bounds the ratio of the two squared norms.
                _, gram = _gaussian_gram(k1.rates, [term for term in terms if term[1] == k2])
                stretch = sqrt(k2.matrix(self.second.inputs, self.second.inputs).solve(gram, nonstop=True).trace())
        else:
            raise Unchecked("the norm in H₁ is known here for one kernel and for two Gaussians")
        return abs(around(norm + within(first.radius + stretch * second.radius)))

    def spread(self, witnesses: list[Point], middles: list[Minimizer]) -> Interval:
        if not self.first.intercept:
            raise Unchecked("only a free intercept has it")
        (first, second), points = self.minimizers, self.finite or [*self.inputs, *witnesses]
        error = within(self.kappa * (first.radius + second.radius))
        values = [around(a - b + error) for a, b in zip(*(m.proposal_at(points) for m in self.minimizers), strict=True)]
        reached = abs(largest(values) - least(values))
        if self.finite:
            return reached
        diameter = self._diameter.high
        high = min(self._by_norms(middles, diameter, 2))
        return Interval(reached.low, upper(high + diameter * (first.radius + second.radius)))

    def sup(self, witnesses: list[Point], middles: list[Minimizer]) -> Interval:
        """Bounds are tried from the cheapest on, until one is as low as the file's."""
        values = list(map(around, self.movement(self.finite or [*self.inputs, *witnesses])))
        reached = largest(map(abs, values))
        if self.finite:
            return reached
        (first, second), stated = self.minimizers, Interval.read(self.stated.get("sup", ["0", "1e999"]))
        terms = self._difference(first, second)
        shift = first.intercept - second.intercept + within(self.kappa * (first.radius + second.radius))
        high = upper(min(self._by_norms(middles, self.kappa, 1)) + abs(shift))
        if self.first.intercept:
            # No value is further than the spread from the greatest and from the least of those at the rows.
            nearest = max(least(values).high, -largest(values).low, ZERO)
            high = min(high, self.spread([], middles).high + nearest)
        ceilings = self._by_eigenvalues([term for term in terms if term[0]])
        while high > stated.high >= reached.low and (ceiling := next(ceilings, None)) is not None:
            high = min(high, upper(ceiling + abs(shift)))
        if high > stated.high >= reached.low:
            if len(self.box) > 3:
                raise Unchecked("a search in more than three dimensions")
            high = min(high, self._search(terms, shift, self.box, reached.low, stated).high)
        return Interval(reached.low, high)

    def _by_norms(self, middles: list[Minimizer], reach: Number, copies: int) -> Iterator[fmpq]:
        """Bounds on f₁ − f₂ at a point (reach κ, one copy), or on its change between two (reach D, two copies)."""

        def bound(first: Minimizer, second: Minimizer) -> Number:
            """Σ a₁K₁ − Σ a₂K₂ is the mean of the a with K₁ − K₂, plus their change with the mean of the K."""
            k1, k2 = first.problem.kernel, second.problem.kernel
            ours, theirs = (dict(zip(m.problem.inputs, m.coefficients, strict=True)) for m in (first, second))
            points = sorted({*ours, *theirs})
            change = [ours.get(x, ZERO) - theirs.get(x, ZERO) for x in points]
            norm = _norm(change, (k1.matrix(points, points) + k2.matrix(points, points)) / 2)
            size = total(abs(ours.get(x, ZERO) + theirs.get(x, ZERO)) for x in points) / 2
            return reach * norm + (copies * self.delta.high * size if k1 != k2 else 0)

        (first, second), (k1, k2) = self.minimizers, self.kernels
        yield upper(bound(first, second))
        yield from (upper(bound(first, m) + bound(m, second)) for m in middles if m.problem.kernel in self.kernels)
        narrowest = tuple(map(max, k1.rates, k2.rates))
        if self.gaussians and k1 != k2 and (narrowest in (k1.rates, k2.rates) or not self.first.box):
            yield upper(reach * _norm(*_gaussian_gram(narrowest, self._difference(first, second))))

    def _by_eigenvalues(self, terms: Expansion) -> Iterator[Number]:
        """With k = √K, Σ aᵢk(x, xᵢ)² is the form of A = Σ aᵢ kᵢ⊗kᵢ at a unit vector, and ‖A‖²ᵐ ≤ trace A²ᵐ."""
        if not terms or not (self.gaussians or (self.kernels[0] == self.kernels[1] and self.kernels[0].family)):
            return
        roots = [(a, exponential(kernel.family, tuple(rate / 2 for rate in kernel.rates)), x) for a, kernel, x in terms]
        if self.gaussians:
            weights, gram = _gaussian_gram(
                tuple(max(rates) / 2 for rates in zip(*(k.rates for k in self.kernels), strict=True)), roots
            )
        else:
            points = [x for _, _, x in roots]
            weights, gram = [a for a, _, _ in roots], roots[0][1].matrix(points, points)
        operator = arb_mat([[a * entry for entry in row] for a, row in zip(weights, gram.tolist(), strict=True)])
        for k in range(1, _SQUARINGS):
            with ctx.workprec(128):
                operator = operator * operator
            yield power(operator.trace().abs_upper(), fmpq(1, 2**k))

    def size(self, minimizer: Minimizer) -> Interval:
        """sup |f* + b*|."""
        reached = largest(abs(around(value)) for value in minimizer.at(self.finite or self.inputs))
        norm = minimizer.norm_of(minimizer.coefficients) + minimizer.radius
        high = sqrt(self._diagonal(minimizer.problem.kernel)) * norm + abs(minimizer.intercept)
        return reached if self.finite else Interval(reached.low, upper(high))
