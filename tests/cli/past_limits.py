"""Suites that are past one limit each, and a way to run them under a cap on memory."""

import os
import resource
import subprocess
import sys

MEMORY_CAP = 2**30


def suite(x="[0, 1]", y="[1, -1]", lam="0.1", kernel='"gaussian:width=1"', top="", own="", bound="1"):
    return f"""{top}
[[experiment]]
name = "e"
loss = "huber:alpha=1"
{own}
first = {{ data = {{ x = {x}, y = {y} }}, lambda = {lam}, kernel = {kernel} }}
[[claim]]
name = "c"
quantity = "sup"
bound = "{bound}"
"""


def nested(depth):
    node = "{ features = [0], weights = [1] }"
    for _ in range(depth):
        node = f"{{ weights = [1], children = [{node}] }}"
    return node.replace("{", '{ name = "hierarchical",', 1)


def sweep(count):
    return f"{{ sweep = {list(range(1, count + 1))} }}"


def many_rows(count, **others):
    return suite(x=list(range(count)), y=list(range(count)), **others)


SUITES = {
    "digits": suite(top="digits = 1000000000"),
    "exponent": suite(lam="1e999999999"),
    "negative exponent": suite(y='[1, "1e-999999999"]'),
    "exponent in a claim": suite(bound="1e999999999 * tv"),
    "length of a claim": suite(bound="tv + " * 100_000 + "1"),
    "depth of a claim": suite(bound="-" * 1_500 + "tv"),
    "brackets of a claim": suite(bound="sqrt(" * 300 + "tv" + ")" * 300),
    "tower of powers": suite(bound="9**9**9**9"),
    "repeated powers": suite(bound="((9**999)**999)**999"),
    "depth of a kernel": suite(kernel=nested(40)),
    "depth of the file": suite(kernel=nested(2_000)),
    "sweeps": suite(lam=sweep(1_000), y=f"[{sweep(1_000)}, {sweep(1_000)}]"),
    "memory of a Gram matrix": many_rows(4_000, top="digits = 5000"),
    "memory of pairs": many_rows(4_000, own='pairwise = "difference"'),
}


def run_capped(folder, text):
    (folder / "suite.toml").write_text(text)
    return subprocess.run(
        [sys.executable, "-m", "verify", "run", "suite.toml"],
        cwd=folder,
        # BLAS reserves address space for each core.
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        capture_output=True,
        text=True,
    )
