"""Time and peak memory, each measurement in a process of its own."""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

BENCHMARKS = {}


def benchmark(function):
    """Registers a generator of (what was measured, whether it meets its target)."""
    BENCHMARKS[function.__name__.replace("_", "-")] = function
    return function


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def _measured(prepare, arguments, repeats):
    times = []
    for _ in range(repeats):
        work = prepare(*arguments)
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    # Unlike getrusage, this peak is not inherited from the parent.
    return Cost(min(times), int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024)


def cost(prepare, *arguments, repeats=1):
    """`prepare(*arguments)` makes the input and returns the work to time. The best of `repeats` counts."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measured, prepare, arguments, repeats).result()
