"""The left sides: how far apart two true minimizers are, from two certified approximations."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

from flint import arb

from verify.trusted.certificates.certificate import Certificate
from verify.trusted.certificates.gram import Gram, gram_of
from verify.trusted.enclosures.cells import Expansion
from verify.trusted.enclosures.supremum import Supremum
from verify.trusted.numbers import balls
from verify.trusted.numbers.balls import ball, root, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Embedding, Kernel
from verify.trusted.problem.points import Points

GramMaker = Callable[[Kernel, Points], Gram]


def inner_product(left: Sequence[arb], right: Sequence[arb]) -> arb:
    return total(a * b for a, b in zip(left, right, strict=True))


def magnitude(value: arb) -> Interval:
    return abs(Interval.around(value))


def lp_norm(values: Sequence[arb], masses: Sequence[Fraction], p: Fraction) -> Interval:
    def norm(ends: list[arb]) -> arb:
        mean = total(ball(mass) * end ** ball(p) for mass, end in zip(masses, ends, strict=True) if end != 0)
        return mean if mean.is_zero() else mean ** ball(1 / p)

    sizes = list(map(abs, values))
    if not all(size.is_finite() for size in sizes):
        raise balls.Indeterminate("a fitted value is not finite")
    low, high = norm([size.abs_lower() for size in sizes]), norm([size.abs_upper() for size in sizes])
    return Interval(max(balls.lower(low), Fraction(0)), balls.upper(high))


def norm_of(function: Certificate) -> Interval:
    """‖f*‖, in which an intercept does not count."""
    norm, radius = Interval.around(root(inner_product(function.coefficients, function.values))), function.radius
    return (norm + Interval(-radius, radius)).maximum(Interval.point(0))


def risk_of(function: Certificate) -> arb:
    return function.objective.shifted_risk(function.minimizer_at(function.objective.points))


def size_of(function: Certificate) -> Interval:
    """sup |f*| with any intercept, for a bounded kernel."""
    norm, error = root(inner_product(function.coefficients, function.values)), function.error
    highest = balls.upper(ball(function.objective.kappa_squared).sqrt() * norm + abs(function.intercept) + error)
    seen = max((value + function.intercept + error for value in function.values), key=arb.abs_lower)
    return Interval(magnitude(seen).lower, highest)


class Difference:
    """f₁* − f₂*, with both approximations written over the union of their inputs.

    Intercepts count in its values, as `constant`, but not in its norms.
    """

    def __init__(self, first: Certificate, second: Certificate, make_gram: GramMaker) -> None:
        if first.objective.space != second.objective.space:
            raise ValueError("the two problems live on different spaces")
        self.functions, self.make_gram, self.space = (first, second), make_gram, first.objective.space
        self.kernels = first.objective.kernel, second.objective.kernel
        self.points = first.objective.points.union(second.objective.points)
        spread = [dict(zip(f.objective.points, f.coefficients, strict=True)) for f in self.functions]
        self.coefficients = [[known.get(point, arb(0)) for point in self.points] for known in spread]
        self.change = [a - b for a, b in zip(*self.coefficients, strict=True)]
        self.kappa = ball(max(f.objective.kappa_squared for f in self.functions)).sqrt()
        self.constant, self.error = first.intercept - second.intercept, first.error + second.error

    @property
    def one_kernel(self) -> bool:
        return self.kernels[0] == self.kernels[1]

    @cached_property
    def values(self) -> list[list[arb]]:
        return [function.function_at(self.points) for function in self.functions]

    def at(self, points: Points) -> list[arb]:
        first, second = self.values if points == self.points else (f.function_at(points) for f in self.functions)
        errors = (a + b for a, b in zip(*(f.errors_at(points) for f in self.functions), strict=True))
        return [a - b + self.constant + error for a, b, error in zip(first, second, errors, strict=True)]

    def _quadratic(self, kernel: Kernel, vector: Sequence[arb]) -> arb:
        gram = gram_of(kernel, self.points, self.make_gram(kernel, self.points))
        return inner_product(vector, gram.enclose(vector))

    @cached_property
    def _norm_in_one_space(self) -> arb:
        return root(inner_product(self.change, [a - b for a, b in zip(*self.values, strict=True)]))

    def _norm_in(self, host: int, embedding: Embedding) -> arb:
        """The norm of the approximations' difference in the space of kernel number `host`, which holds the other."""
        own, guest = self.coefficients[host], self.coefficients[1 - host]
        cross = inner_product(own, self.values[host]) - 2 * inner_product(own, self.values[1 - host])
        return root(cross + embedding.scale.ball() * self._quadratic(embedding.inner, guest))

    @cached_property
    def norm(self) -> tuple[Kernel, arb] | None:
        """A kernel whose space holds both approximations, and the norm of their difference there."""
        if self.one_kernel:
            return self.kernels[0], self._norm_in_one_space
        for host in (0, 1):
            embedding = self.kernels[host].embedding_of(self.kernels[1 - host], self.space)
            if isinstance(embedding, Embedding) and embedding.power == 1:
                return self.kernels[host], self._norm_in(host, embedding)
        return None

    def sup_upper(self, delta: Fraction) -> Fraction:
        """A bound on the whole space, given an upper bound on δ."""
        return balls.upper(self._size(self.kappa, ball(delta)) + abs(self.constant) + self.error)

    def spread_upper(self, delta: Fraction, diameter: Fraction) -> Fraction:
        """The same for the difference of two values, where the diameter stands for κ and δ counts twice."""
        error = ball(diameter * sum(function.radius for function in self.functions))
        return balls.upper(self._size(ball(diameter), ball(2 * delta)) + error)

    def _size(self, kappa: arb, delta: arb) -> arb:
        bounds = [] if self.norm is None else [kappa * self.norm[1]]
        if not self.one_kernel:
            # f₁ − f₂ = Σ (a₁ − a₂)·(K₁ + K₂)/2 + Σ (a₁ + a₂)/2·(K₁ − K₂)
            mean_mass = total(abs(a + b) for a, b in zip(*self.coefficients, strict=True)) / 2
            bounds.append(delta * mean_mass + kappa * self._mean_norm)
        return min(bounds, key=balls.upper)

    @cached_property
    def _mean_norm(self) -> arb:
        return root(total(self._quadratic(kernel, self.change) for kernel in self.kernels) / 2)

    @property
    def expansions(self) -> list[Expansion]:
        """The approximations' difference, as coefficients for each kernel."""
        if self.one_kernel:
            return [(self.kernels[0], self.change)]
        return [(self.kernels[0], self.coefficients[0]), (self.kernels[1], [-a for a in self.coefficients[1]])]

    def search(self, scale: Fraction, bits: int) -> Supremum:
        """Branch and bound on the approximations' difference. `widened` turns its answer into one for f₁* − f₂*."""
        return Supremum(self.expansions, self.points, self.space, scale, bits, self.norm, self.constant)

    def widened(self, supremum: Interval) -> Interval:
        return (supremum + Interval.around(self.error)).maximum(Interval.point(0))

    def lp(self, masses: Sequence[Fraction], p: Fraction) -> Interval:
        """The norm in L_p of the measure with these masses on the first problem's inputs."""
        gaps = dict(zip(self.points, self.at(self.points), strict=True))
        return lp_norm([gaps[point] for point in self.functions[0].objective.points], masses, p)

    def risk(self) -> Interval:
        first, second = map(risk_of, self.functions)
        return magnitude(first - second)

    def rkhs(self, embedding: Embedding | None, carried_radius: Fraction) -> Interval:
        """The norm in H₁. `carried_radius` bounds ‖f₂ − f₂*‖ there; `embedding` is None for one kernel."""
        norm = self._norm_in_one_space if embedding is None else self._norm_in(0, embedding)
        reach = self.functions[0].radius + carried_radius
        return (Interval.around(norm) + Interval(-reach, reach)).maximum(Interval.point(0))
