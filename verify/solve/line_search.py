"""A step length from slopes alone. Values of the objective would cancel long before its slopes do."""

from collections.abc import Callable
from typing import Any


def step_length(slope: Callable[[Any], Any], one: Any, halvings: int) -> Any:
    """A step in (0, 1] close to where the increasing function `slope` crosses zero, in the arithmetic of `one`."""
    start, end = slope(0 * one), slope(one)
    # Rounding, or a direction along which f does not change, can hide the descent: then trust Newton.
    if not start < 0 or end <= -start / 1000:
        return one
    low, high, at_low, at_high = 0 * one, one, start, end
    for attempt in range(2 * halvings):
        # Secant steps are exact on a straight piece; halving in between guarantees progress.
        step = (low + high) / 2 if attempt % 2 else low - at_low * (high - low) / (at_high - at_low)
        value = slope(step)
        if abs(value) <= -start / 10**6:
            return step
        if value < 0:
            low, at_low = step, value
        else:
            high, at_high = step, value
    return high
