"""Against earlier releases, which git takes from the history."""

import compileall
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import peers
from tests.benchmarks.inputs import LAMBDA, WIDTH, classification
from tests.benchmarks.kinked import libsvm
from tests.benchmarks.measure import Figure, benchmark, compile_package, cost
from tests.cli.past_limits import many_rows

FIRST, LAST, CHECKOUT = "5c0a12c", "a12deb4", Path(__file__).parents[2]
# These name only what every release's own benchmarks have.
TIMED = """
from tests.benchmarks import {module}
from tests.benchmarks.measure import _measured
print(_measured({module}.{name}, {arguments}, {repeats}).seconds)
"""
SUPREMA = """
import json
from tests.benchmarks import suprema
suprema.CASES[:] = [case for case in suprema.CASES if case[0] == 10 and case[1].startswith("gaussian")]
print(json.dumps(list(suprema.sup())))
"""
SOLVES = {
    "logistic, n = 100": ("solvers.logistic", 100),
    "logistic, n = 1,000, full-length inputs": ("solvers.logistic", 1000, 50, True),
    "logistic, n = 1,000, in plain Arb": ("solvers.logistic", 1000, 50, False, "arb"),
    "logistic, n = 200, 1,000 digits": ("solvers.logistic", 200, 1000),
    "logistic, n = 1,000, Matérn 5/2": ("kernels.with_kernel", "Matérn 5/2"),
    "logistic, n = 1,000, intercept": ("solvers.with_intercept", "logistic", True),
    "hinge, n = 1,000, intercept": ("solvers.with_intercept", "hinge", True),
    "hinge, breast cancer data": ("solvers.cancer_hinge",),
    "epsilon-insensitive, n = 3,000": ("kinked.certified_svm", "SVR", False),
    "pinball, tied targets": ("kinked.pinball", "mostly-zero-targets.csv", 1000, "0.25", LAMBDA),
    "pinball, λ = 1e-6": ("kinked.pinball", "small-lambda-regression.csv", 1000, "0.5", "1e-6"),
    "smooth pairwise, n = 300": ("solvers.pairs", 300),
}


@contextmanager
def both_versions(release):
    """A folder to work in, and the two checkouts."""
    compile_package()
    with TemporaryDirectory() as folder, TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", release, "verify", "tests"], cwd=CHECKOUT)
        subprocess.run(["tar", "x"], input=archive, cwd=old, check=True)
        compileall.compile_dir(Path(old) / "verify", quiet=1)
        yield Path(folder), (CHECKOUT, old)


def run_python(checkout, folder, *arguments, status=0):
    """Its CPU seconds, and what it prints."""
    before, settings = sum(os.times()[2:4]), {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=os.environ | settings, capture_output=True)
    assert done.returncode == status, done.stderr
    return sum(os.times()[2:4]) - before, done.stdout


def seconds_of(versions, function, *arguments, rounds=2, repeats=2):
    """The best of each checkout. They take turns, so that a slow spell of the machine hits them alike."""
    (folder, checkouts), (module, name) = versions, function.split(".")
    program = TIMED.format(module=module, name=name, arguments=arguments, repeats=repeats)
    times = [[float(run_python(each, folder, "-c", program)[1]) for each in checkouts] for _ in range(rounds)]
    return list(map(min, zip(*times, strict=True)))


def against(what, ours, theirs, share, release=FIRST):
    ratio = f"{ours / theirs:.2f}× as long"
    return Figure(what, f"{ours:.3g} s", f"{release}: {theirs:.3g} s", ratio, f"≤ {share}×", ours <= share * theirs)


@benchmark
def tuned():
    """The tuned paths and `sup` at ten features, beside their peers and the last release."""
    with both_versions(LAST) as versions:
        ours, last = seconds_of(versions, "solvers.logistic", 1000, repeats=5)
        peer = cost(peers.arb_newton, 1000).seconds
        ratio, others = f"{peer / ours:.0f}× as fast ({LAST}: {peer / last:.0f}×)", f"Arb Newton: {peer:.3g} s"
        yield Figure("logistic, n = 1,000", f"{ours:.3g} s", others, ratio, "≥ 50×", peer >= 50 * ours)
        peer = cost(libsvm, "SVC", repeats=5).seconds
        for intercept in (False, True):
            ours, last = seconds_of(versions, "kinked.certified_svm", "SVC", intercept, repeats=4)
            what, ratio = "hinge, n = 3,000" + ", intercept" * intercept, f"{ours / peer:.1f}× as long"
            others = f"`SVC(tol=1e-9)`: {peer:.3g} s", f"{ratio} ({LAST}: {last / peer:.1f}×)"
            yield Figure(what, f"{ours:.3g} s", *others, "≤ 2×", ours <= 2 * peer)
        folder, checkouts = versions
        found = (json.loads(run_python(each, folder, "-c", SUPREMA)[1]) for each in checkouts)
        for (what, ours, by_norms, *_), (_, last, *_) in zip(*found, strict=True):
            yield Figure(f"`sup`, {what}", ours, by_norms, f"{LAST}: {last}", "≤ 1.25", float(ours.split()[0]) <= 1.25)


@benchmark
def release():
    with both_versions(LAST) as versions:
        for what, case in SOLVES.items():
            yield against(what, *seconds_of(versions, *case, rounds=1), 1.2, LAST)


@benchmark
def pairwise():
    with both_versions(FIRST) as versions:
        yield against("smooth pairwise, n = 300", *seconds_of(versions, "solvers.pairs", 300, rounds=1, repeats=1), 0.2)


@benchmark
def small_commands():
    solve = f"solve ten.csv --loss logistic --kernel gaussian:width={WIDTH} --lambda {LAMBDA} --out -"
    commands = {"`verify solve` on ten rows": (solve, 0), "the refusal of a suite of 20,000 rows": ("run many.toml", 2)}
    with both_versions(FIRST) as (folder, checkouts):
        (folder / "ten.csv").write_text(
            "".join(f"{','.join(x)},{y}\n" for x, y in zip(*classification(10), strict=True))
        )
        (folder / "many.toml").write_text(many_rows(20_000, top="digits = 5000"))
        for what, (command, status) in commands.items():
            rounds = [
                [run_python(each, folder, "-m", "verify", *command.split(), status=status)[0] for each in checkouts]
                for _ in range(4)
            ]
            yield against(what, *map(min, zip(*rounds, strict=True)), 0.5)
