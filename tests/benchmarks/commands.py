"""Whole commands, by the clock."""

from tempfile import TemporaryDirectory

from tests.benchmarks.measure import Figure, benchmark, command_seconds


@benchmark
def start_up():
    seconds = min(command_seconds("--help") for _ in range(5))
    yield Figure("`verify --help`", f"{seconds:.2f} s", target="< 0.3 s", met=seconds < 0.3)


@benchmark
def built_in_suite():
    with TemporaryDirectory() as out:
        seconds = command_seconds("run", "--out", out)
    yield Figure("`verify run`, one job, with its report", f"{seconds:.0f} s", target="< 120 s", met=seconds < 120)
