"""The losses of docs/suites.md as convex functions φ of the margin or the residual z."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpq_poly
from flint.utils.flint_exceptions import DomainError

from verify.checker.formulas import evaluate, parse
from verify.checker.numbers import ONE, ZERO, Number, Unchecked, exact, exp, log, polynomial, sqrt, total

Function = Callable[[Number], Number]


class Loss(NamedTuple):
    of_margin: bool
    value: Function
    slope: Function  # on a ball, it holds every subgradient
    lip: fmpq | None
    smooth: fmpq | None
    conjugate: Function
    nearest_slope: Function  # to a fraction, among those that it takes or tends to
    derivatives: tuple[Function, Function]  # the second and the third, which are monotone between the `turns`
    turns: tuple[Number, ...]
    kinks: tuple[tuple[fmpq, fmpq, fmpq], ...] = ()  # each end of a piece, with the slopes on its left and right


def _logistic(of_margin: bool) -> Loss:
    """Both are k·ln cosh(z/2) plus a line, so their slopes run from −1 to k − 1."""
    k, turn = 1 if of_margin else 2, log(2 + sqrt(fmpq(3)))
    line, level = fmpq(k - 2, 2), log(fmpq(2)) * (2 - k)

    def entropy(p: fmpq) -> Number:
        return p * log(2 * p) if p else ZERO

    def curvature(z: Number) -> Number:
        return k / (4 * arb(z / 2).cosh() ** 2)

    return Loss(
        of_margin,
        value=lambda z: k * log(arb(z / 2).cosh()) + line * z + level,
        slope=lambda z: k - 1 - k / (1 + exp(z)),
        lip=ONE,
        smooth=fmpq(k, 4),
        conjugate=lambda h: k * (entropy((1 + h) / k) + entropy(1 - (1 + h) / k)) - level,
        nearest_slope=lambda h: min(max(-ONE, h), fmpq(k - 1)),
        derivatives=(curvature, lambda z: -curvature(z) * arb(z / 2).tanh()),
        turns=(-turn, ZERO, turn),
    )


def read_loss(spec: dict[str, Any], noise: dict[str, Any]) -> Loss:
    name, z = spec["name"], fmpq_poly([0, 1])
    if name in ("logistic", "logistic-regression") and not noise:
        return _logistic(name == "logistic")
    a = exact(spec.get("alpha") or spec.get("epsilon") or spec.get("tau") or 0)
    shipped = {
        "hinge": ([ONE], [1 - z, 0 * z]),
        "squared-hinge": ([ONE], [(1 - z) ** 2, 0 * z]),
        "huber": ([-a, a], [-a * z - a * a / 2, z * z / 2, a * z - a * a / 2]),
        "epsilon-insensitive": ([-a, a], [-z - a, 0 * z, z - a]) if a else ([a], [-z, z]),
        "pinball": ([ZERO], [(a - 1) * z, a * z]),
        "squared": ([], [z * z]),
    }
    if name not in (*shipped, "pieces"):
        raise Unchecked(f"the loss {name!r} is unknown{' with noise' if noise else ''}")
    ends, pieces = shipped.get(name) or _own_pieces(spec)
    loss = _piecewise(spec.get("argument") == "margin" or name.endswith("hinge"), ends, pieces)
    return _averaged(loss, pieces, noise) if noise else loss


def _own_pieces(spec: dict[str, Any]) -> tuple[list[fmpq], list[fmpq_poly]]:
    def raised(base: fmpq_poly, exponent: fmpq_poly) -> fmpq_poly:
        if exponent not in (1, 2) or base.degree() > 2:
            raise Unchecked("a piece of the loss is neither straight nor a parabola")
        return base ** int(exponent[0])

    names = {"z": fmpq_poly([0, 1]), "number": lambda value: fmpq_poly([value]), "**": raised}
    ends = [exact(piece["until"]) for piece in spec["pieces"][:-1]]
    try:
        return ends, [evaluate(parse(piece["value"]), names) for piece in spec["pieces"]]
    except DomainError:
        raise Unchecked("a loss whose pieces are not polynomials") from None


def _piecewise(of_margin: bool, ends: list[fmpq], pieces: list[fmpq_poly]) -> Loss:
    if any(piece.degree() > 2 for piece in pieces):
        raise Unchecked("a piece of the loss is neither straight nor a parabola")
    slopes = [piece.derivative() for piece in pieces]
    kinks = tuple((end, slopes[i](end), slopes[i + 1](end)) for i, end in enumerate(ends))
    continuous = all(pieces[i](end) == pieces[i + 1](end) for i, end in enumerate(ends)) and ends == sorted(set(ends))
    if not continuous or any(left > right for _, left, right in kinks) or any(slope[1] < 0 for slope in slopes):
        raise ValueError("the loss is not convex")

    def by_pieces(parts: list[fmpq_poly]) -> Function:
        listed = list(zip([part.coeffs() or [ZERO] for part in parts], [None, *ends], [*ends, None], strict=True))

        def function(z: Number) -> Number:
            met = (c for c, start, end in listed if (start is None or not z < start) and (end is None or not z > end))
            values = [polynomial(coefficients, z) for coefficients in met]
            return reduce(lambda a, b: a if a == b else arb(a).union(b), values)

        return function

    lip = None if slopes[0][1] or slopes[-1][1] else max(abs(slopes[0][0]), abs(slopes[-1][0]))
    smooth = None if any(left < right for _, left, right in kinks) else max(slope[1] for slope in slopes)
    value, curvature = by_pieces(pieces), by_pieces([slope.derivative() for slope in slopes])

    def conjugate(h: fmpq) -> fmpq:
        """hz − φ(z) is largest at the end of a piece, or where a parabola has the slope h."""
        return max(h * z - value(z) for z in (*ends, *((h - slope[0]) / slope[1] for slope in slopes if slope[1])))

    def nearest_slope(h: fmpq) -> fmpq:
        h = h if slopes[0][1] else max(h, slopes[0][0])
        return h if slopes[-1][1] else min(h, slopes[-1][0])

    derivatives = curvature, lambda z: ZERO
    return Loss(
        of_margin, value, by_pieces(slopes), lip, smooth, conjugate, nearest_slope, derivatives, tuple(ends), kinks
    )


def _averaged(loss: Loss, pieces: list[fmpq_poly], noise: dict[str, Any]) -> Loss:
    """The mean over the noise, up to a constant.

    φ′ is its first slope, plus a step and a ramp at each end of a piece. The mean of a step is the distribution
    function F, and that of a ramp is F's integral. The constants of integration cancel, as the ramps sum to 0.
    """
    scale, pi = exact(noise["scale"]), arb.pi()
    if loss.of_margin or loss.lip is None or scale <= 0 or noise["name"] not in ("cauchy", "normal"):
        raise Unchecked("such noise under this loss")

    def integrals(z: Number) -> list[Number]:
        u = arb(z / scale)
        if noise["name"] == "cauchy":
            f, tail = 0.5 + u.atan() / pi, log(1 + u * u) / (2 * pi)
            return [f, scale * (u * f - tail), scale**2 * ((u * u - 1) * f / 2 + u / (2 * pi) - u * tail)]
        f, density = (-u / arb(2).sqrt()).erfc() / 2, exp(-u * u / 2) / (2 * pi).sqrt()
        return [f, scale * (u * f + density), scale**2 * ((u * u + 1) * f + u * density) / 2]

    def mean(z: Number, order: int) -> Number:
        return total(
            (right - left) * (at := integrals(z - end))[order] + 2 * (pieces[i + 1][2] - pieces[i][2]) * at[order + 1]
            for i, (end, left, right) in enumerate(loss.kinks)
        )

    first = pieces[0][1]
    return loss._replace(value=lambda z: first * z + mean(z, 1), slope=lambda z: first + mean(z, 0), kinks=())
