"""python -m tests.benchmarks [NAME …]: the figures of docs/performance.md. Run it on an idle machine."""

import sys

from tests.benchmarks import solvers
from tests.benchmarks.measure import BENCHMARKS

MODULES = (solvers,)

if __name__ == "__main__":
    missed = 0
    for name in sys.argv[1:] or BENCHMARKS:
        for line, met in BENCHMARKS[name]():
            print(f"{'ok    ' if met else 'MISSED'} {name}: {line}", flush=True)
            missed += not met
    sys.exit(1 if missed else 0)
