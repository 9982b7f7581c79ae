"""The symbols and quantities of two problems, as docs/mathematics.md defines them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from verify.checker.formulas import Truth
from verify.checker.kernels import Kernel, exponential
from verify.checker.maximum import Expansion, maximum
from verify.checker.minimizer import Minimizer
from verify.checker.numbers import (
    ONE,
    ZERO,
    Interval,
    Number,
    Point,
    Unchecked,
    exact,
    largest,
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


def total_variation(first: Problem, second: Problem) -> Interval:
    if not first.noise and not second.noise:
        return around(total(abs(first.atoms.get(z, 0) - second.atoms.get(z, 0)) for z in {*first.atoms, *second.atoms}))
    low = high = ZERO
    for x in {*first.inputs, *second.inputs}:
        ours, theirs = ({y: mass for (at, y), mass in each.atoms.items() if at == x} for each in (first, second))
        p, q = total(ours.values()), total(theirs.values())
        least, most = abs(p - q), p + q
        if first.noise == second.noise:
            most = total(abs(ours.get(y, 0) - theirs.get(y, 0)) for y in {*ours, *theirs})
            if len(ours) == len(theirs) == 1 and p == q and most:
                half = arb(abs(min(ours) - min(theirs)) / exact(first.noise["scale"]) / 2)
                laws = {"cauchy": 4 * half.atan() / arb.pi(), "normal": 2 * (half / arb(2).sqrt()).erf()}
                least = most = p * laws[first.noise["name"]]
        low, high = low + least, high + most
    return around(low, high)


def exponential_gap(q: fmpq) -> Number:
    """The largest exp(−qu) − exp(−u) over u ≥ 0."""
    return (1 - q) * arb(q) ** (q / (1 - q)) if 0 < q < 1 else 1 - q


def data_symbols(first: Problem, second: Problem, p: fmpq) -> dict[str, Interval]:
    known = {"lip": first.loss.lip, "smooth": first.loss.smooth, "p": p, "n": sum(map(bool, first.weights))}
    if not first.noise and not second.noise:
        known["ymax"] = max(abs(y) for _, y in (*first.atoms, *second.atoms))
    symbols = {name: around(value) for name, value in known.items() if value is not None}
    return symbols | {"tv": total_variation(first, second)}


def _slopes_at_rest(problem: Problem) -> list[Number]:
    """At f = 0, with its best intercept."""
    rest = Minimizer(problem, [ZERO] * len(problem.inputs), {})
    return list(map(problem.loss.slope, rest.arguments([ZERO] * len(problem.inputs), rest.own_intercept)))


def _gaussian_gram(space: Point, terms: Expansion) -> tuple[list[Number], arb_mat]:
    """The coefficients and the Gram matrix of Gaussian bumps, in the space of the Gaussian with the rates `space`."""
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
    """`stated` says only how far a search must go. `witnesses` are inputs to try for sup, and `gaps` pairs for δ."""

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
        symbols["delta_p"] = symbols["eta"] = around(0)
        if k1 != k2:
            gaps = (k1.matrix(list(masses), list(masses)) - k2.matrix(list(masses), list(masses))).entries()
            symbols["delta_p"] = p_norm((a * b for a in masses.values() for b in masses.values()), gaps, self.p)
            del symbols["eta"]
            if self.gaussians and all(r2 < 2 * r1 for r1, r2 in zip(k1.rates, k2.rates, strict=True)):
                symbols["eta"] = around(_norm(*_gaussian_gram(k1.rates, [(1, k1, origin), (-1, k2, origin)])))
        if self.bounded:
            symbols["kappa²"] = largest(around(self._diagonal(kernel)) for kernel in self.kernels)
            symbols["kappa"] = around(self.kappa)
            symbols["delta"] = self.delta = self._delta(pairs)
            if self.first.spec["loss"]["name"] in ("squared", "squared-hinge"):
                slope = largest(abs(around(h)) for each in (self.first, self.second) for h in _slopes_at_rest(each))
                inputs = 2 if self.first.pairwise or self.first.intercept else 1
                symbols["lip"] = slope * around(1 + inputs * self.kappa / (2 * sqrt(min(lams))))
        return symbols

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

    def sup(self, witnesses: list[Point], middles: list[Minimizer]) -> Interval:
        """Bounds are tried from the cheapest on, until one is as low as the file's."""
        reached = largest(abs(around(value)) for value in self.movement(self.finite or [*self.inputs, *witnesses]))
        if self.finite:
            return reached
        (first, second), stated = self.minimizers, Interval.read(self.stated.get("sup", ["0", "1e999"]))
        shift = first.intercept - second.intercept
        error = self.kappa * (first.radius + second.radius)
        ceilings = (upper(ceiling + error + abs(shift)) for ceiling in self._ceilings(middles))
        high = next(ceilings)
        while high > stated.high >= reached.low and (other := next(ceilings, None)) is not None:
            high = min(high, other)
        if high > stated.high >= reached.low and len(self.box) <= 3:
            terms = self._difference(first, second)
            high = min(high, self._search(terms, shift + within(error), self.box, reached.low, stated).high)
        return Interval(reached.low, high)

    def _ceilings(self, middles: list[Minimizer]) -> Iterator[Number]:
        (first, second), (k1, k2), terms = self.minimizers, self.kernels, self._difference(*self.minimizers)
        yield self._by_norm(first, second)
        for middle in middles:
            if middle.problem.kernel in self.kernels:
                yield self._by_norm(first, middle) + self._by_norm(middle, second)
        if self.gaussians:
            narrowest = tuple(map(max, k1.rates, k2.rates))
            yield _norm(*_gaussian_gram(narrowest, terms))
        if self.gaussians or (k1 == k2 and k1.family):
            yield from self._by_eigenvalues([term for term in terms if term[0]])

    def _by_norm(self, first: Minimizer, second: Minimizer) -> Number:
        """Σ a₁K₁ − Σ a₂K₂ is the mean of the a with K₁ − K₂, plus their change with the mean of the K."""
        k1, k2 = first.problem.kernel, second.problem.kernel
        ours, theirs = (dict(zip(each.problem.inputs, each.coefficients, strict=True)) for each in (first, second))
        points = sorted({*ours, *theirs})
        change = [ours.get(x, ZERO) - theirs.get(x, ZERO) for x in points]
        norm = _norm(change, (k1.matrix(points, points) + k2.matrix(points, points)) / 2)
        size = total(abs(ours.get(x, ZERO) + theirs.get(x, ZERO)) for x in points) / 2
        return self.kappa * norm + (self.delta.high * size if k1 != k2 else 0)

    def _by_eigenvalues(self, terms: Expansion) -> Iterator[Number]:
        """With k = √K, Σ aᵢk(x, xᵢ)² is the form of A = Σ aᵢ kᵢ⊗kᵢ at a unit vector, and ‖A‖²ᵐ ≤ trace A²ᵐ."""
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
