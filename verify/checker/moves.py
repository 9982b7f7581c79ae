"""How far two measures lie apart: in total variation, and by the moves of rows that are paired."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from flint import arb, fmpq

from verify.checker.numbers import ZERO, Interval, Point, exact, total
from verify.checker.problem import Problem

around = Interval.around
Atoms = dict[tuple[Point, fmpq], fmpq]


def total_variation(first: Atoms, second: Atoms, noises: tuple[dict[str, Any], dict[str, Any]]) -> Interval:
    """With noise it is exact where equal masses at one input have one centre each, and else rough."""
    by_input: dict[Point, tuple[dict[fmpq, fmpq], ...]] = defaultdict(lambda: ({}, {}))
    for side, atoms in enumerate((first, second)):
        for (x, y), mass in atoms.items():
            by_input[x][side].update({y: mass} if mass else {})
    low = high = ZERO
    for ours, theirs in by_input.values():
        p, q, (noise, other) = total(ours.values()), total(theirs.values()), noises
        most = total(abs(ours.get(y, 0) - theirs.get(y, 0)) for y in {*ours, *theirs}) if noise == other else p + q
        least = abs(p - q) if noise or other else most
        if noise and noise == other and len(ours) == len(theirs) == 1 and p == q and most:
            half = arb(abs(min(ours) - min(theirs)) / exact(noise["scale"]) / 2)
            laws = {"cauchy": 4 * half.atan() / arb.pi(), "normal": 2 * (half / arb(2).sqrt()).erf()}
            least = most = p * laws[noise["name"]]
        low, high = low + least, high + most
    return around(low, high)


def moves(
    first: Problem, second: Problem, pairing: list[Any], distance: Callable[[Point, Point], Interval]
) -> dict[str, Interval]:
    """`unpaired` still lacks its factor. `distance` is that of two feature vectors."""
    left, steps = (dict(first.atoms), dict(second.atoms)), []
    for i, j, text in pairing:
        mass, (x, y), (other, target) = exact(text), (first.x[i], first.y[i]), (second.x[j], second.y[j])
        left[0][x, y] -= mass
        left[1][other, target] -= mass
        if min(mass, left[0][x, y], left[1][other, target]) < 0 or (first.loss.of_margin and y != target):
            raise ValueError("the pairing moves more than a row has, or changes a label")
        steps.append((around(mass), {"move_x": distance(x, other), "move_y": around(abs(y - target))}))
    symbols, zero = {"unpaired": total_variation(*left, (first.noise, second.noise))}, around(0)
    for name in ("move_x", "move_y"):
        symbols[name] = sum((mass * step[name] for mass, step in steps), zero)
        symbols[f"{name}_rms"] = sum((mass * step[name] * step[name] for mass, step in steps), zero).root()
    return symbols
