"""Counterexamples as a suite that replays them."""

from collections.abc import Sequence
from fractions import Fraction

from verify.refutation.example import DIGITS, Example
from verify.suites import Experiment, write_suite


def replay_suite(examples: Sequence[Example]) -> str:
    cases = [
        Experiment(f"against {e.claim.name}", e.first, e.second, Fraction(e.p), regions=e.regions) for e in examples
    ]
    return write_suite("Counterexamples", DIGITS, cases, [each.claim for each in examples])
