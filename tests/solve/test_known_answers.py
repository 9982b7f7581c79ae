import json
from fractions import Fraction

import pytest

from verify import Problem, minimize


@pytest.mark.parametrize("backend", ["auto", "arb", "mpmath"])
def test_every_known_answer_to_fifty_digits(shared, backend):
    cases = json.loads((shared / "known-answers.json").read_text())["cases"]
    assert len(cases) >= 13
    for case in cases:
        problem = Problem.from_spec({key: value for key, value in case.items() if key not in ("what", "fitted")})
        minimizer = minimize(problem, 50, backend=backend)
        assert minimizer.reached, case["what"]
        for enclosure, known in zip(minimizer.enclose(), map(Fraction, case["fitted"]), strict=True):
            assert enclosure.lower - Fraction("1e-59") <= known <= enclosure.upper + Fraction("1e-59"), case["what"]
            assert enclosure.width <= Fraction("1e-50"), case["what"]
