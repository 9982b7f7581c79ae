"""Derived stability bounds and certified minimizers for kernel methods. docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify import symbols
    from verify.auditing.result import Audit, audit
    from verify.comparison.compare import Comparison, compare
    from verify.model.claim import Claim
    from verify.model.problem import Problem
    from verify.own_theorems import derive
    from verify.reference.grading import Grade
    from verify.reference.oracle import Reference
    from verify.refutation.hunt import Refutation, refute
    from verify.running import run, write_report
    from verify.solve.minimizer import Minimizer, minimize
    from verify.theory.constants import bounds
    from verify.trusted.errors import InputError
    from verify.trusted.numbers.interval import Interval
    from verify.trusted.verdicts.judge import Check
    from verify.trusted.verdicts.verdict import Verdict

__all__ = [
    "Audit",
    "Check",
    "Claim",
    "Comparison",
    "Grade",
    "InputError",
    "Interval",
    "Minimizer",
    "Problem",
    "Reference",
    "Refutation",
    "Verdict",
    "audit",
    "bounds",
    "compare",
    "derive",
    "minimize",
    "refute",
    "run",
    "symbols",
    "write_report",
]

# Imported on first use: the command line and the pytest plugin load this package, and must start at once.
_HOMES = {
    "auditing.result": ("Audit", "audit"),
    "comparison.compare": ("Comparison", "compare"),
    "refutation.hunt": ("Refutation", "refute"),
    "model.claim": ("Claim",),
    "model.problem": ("Problem",),
    "own_theorems": ("derive",),
    "reference.grading": ("Grade",),
    "reference.oracle": ("Reference",),
    "running": ("run", "write_report"),
    "solve.minimizer": ("Minimizer", "minimize"),
    "theory.constants": ("bounds",),
    "trusted.errors": ("InputError",),
    "trusted.numbers.interval": ("Interval",),
    "trusted.verdicts.judge": ("Check",),
    "trusted.verdicts.verdict": ("Verdict",),
}


def __getattr__(name: str) -> Any:
    if name == "symbols":
        return import_module("verify.symbols")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"verify.{home}"), name)
    raise AttributeError(f"module 'verify' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
