"""How closely `sup` is enclosed, against the bound by norms alone."""

import time

from tests.benchmarks.inputs import LAMBDA, classification
from tests.benchmarks.measure import Figure, benchmark

# Features, the kernel, and what changes.
CASES = [
    (3, "gaussian:width=1", {"lam": "2e-3"}),
    (4, "gaussian:width=2", {"lam": "2e-3"}),
    (6, "gaussian:width=2.5", {"lam": "2e-3"}),
    (10, "gaussian:width=1", {"lam": "2e-3"}),
    (10, "laplacian:width=3", {"lam": "2e-3"}),
    (10, "gaussian:width=3", {"kernel": "gaussian:width=3.15"}),
]


@benchmark
def sup():
    from verify import Problem, minimize
    from verify.comparison.admission import admitted
    from verify.comparison.narrowing import percent_wanted, to_a_few_percent
    from verify.floats import reproducible_floats
    from verify.trusted.enclosures.enclosure import Enclosure
    from verify.trusted.enclosures.pair import Pair

    x, y = classification(1000)
    for features, kernel, change in CASES:
        first = Problem([row[:features] for row in x], y, loss="logistic", kernel=kernel, lam=LAMBDA)
        pair = admitted(Pair(first, first.replace(**change), 2), 20)
        by_norms = Enclosure(pair, *(minimize(problem, 20).certified for problem in pair.problems))
        with reproducible_floats():
            start = time.process_time()
            value = to_a_few_percent(by_norms).sup.value
            seconds = time.process_time() - start
        ratio, most = float(value.upper / value.lower), 1 + percent_wanted(by_norms) / 100 if features <= 4 else 1.25
        yield Figure(
            f"d = {features}, `{kernel}`, {'λ doubled' if 'lam' in change else '5% wider'}",
            f"{ratio:.3f} in {seconds:.1f} s",
            f"by norms: {float(by_norms.sup.value.upper / value.lower):.1f}",
            target=f"≤ {most}",
            met=ratio <= most,
        )
