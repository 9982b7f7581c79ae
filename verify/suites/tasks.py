"""One experiment as a piece of work that any process can do. docs/formats.md describes the keys of its record."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from verify.check.evidence import evidence_of
from verify.comparison.settle import explained, settle
from verify.comparison.witness import FloatFunction
from verify.floats import reproducible_floats
from verify.model.claim import Claim
from verify.solve.sharing import MinimizerCache
from verify.suites import Experiment
from verify.suites.remarks import on_rough_symbols, remarks_on
from verify.theory.inequalities import best_bound, claimed, inequalities_with
from verify.trusted.certificates.certificate import Certificate
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.points import Points
from verify.trusted.verdicts.judge import Judgement, is_for
from verify.trusted.verdicts.record import Record, fingerprint, record_of
from verify.trusted.verdicts.verdict import Verdict
from verify.work.shortage import shortage

_CURVE_POINTS = 121
# In entries of a Gram matrix: what any experiment costs, and what a term does.
_OVERHEAD = 3_000
_TERM = 20


@dataclass(frozen=True)
class Task:
    experiment: Experiment
    claims: tuple[Claim, ...]
    digits: int

    @cached_property
    def key(self) -> str:
        return fingerprint(self.experiment.pair, map(claimed, self.claims), self.digits, self.experiment.at)

    def answered_by(self, record: Record) -> bool:
        return record.get("fingerprint") == self.key

    @property
    def cost(self) -> int:
        problem, rows = self.experiment.first, len(self.experiment.first.measure.x)
        return _OVERHEAD + rows**2 + _TERM * problem.risk.most_terms(rows)

    def run(self, kept: dict[Any, Any]) -> Record:
        experiment, cache = self.experiment, kept.setdefault(MinimizerCache, MinimizerCache())
        try:
            pair, inequalities = experiment.pair, inequalities_with(self.claims, experiment.pair)
            return _findings(settle(pair, inequalities, self.digits, cache), experiment.at)
        except Exception as error:
            cause = shortage(error) or f"{type(error).__name__}: {error}"
        # Only here is the memory free again that the traceback held.
        kept.clear()
        return self.failed(cause)

    def failed(self, cause: str) -> Record:
        """In place of the findings of an experiment that could not be run: every inequality is undecided."""
        outcome = {"verdict": Verdict.UNDECIDED.value, "reason": f"the experiment failed: {cause}"}
        listed = (each for each in inequalities_with(self.claims) if is_for(each.requires, self.experiment.pair.traits))
        checks = [{"inequality": each.id, "kind": each.kind, "quantity": each.quantity, **outcome} for each in listed]
        return {"error": cause, "reached": False, "symbols": {}, "checks": checks}


def _findings(judgement: Judgement, at: Points | None) -> Record:
    enclosure, record = judgement.enclosure, record_of(judgement, at)
    for entry, check in zip(record["checks"], explained(judgement), strict=True):
        entry |= {"reason": check.reason} if check.reason else {}
    remarks = on_rough_symbols(judgement)
    if isinstance(enclosure, Enclosure):
        with reproducible_floats():
            record |= {"best": (best := best_bound(judgement)), "curve": _curve(enclosure)}
        remarks += remarks_on(enclosure, best is not None and best["vacuous"])
    return {**record, "remarks": remarks, "evidence": evidence_of(enclosure)}


def _curve(enclosure: Enclosure) -> Record | None:
    """f₁ and f₂ along one feature, in float64 and for figures only. `x` is measured from `origin`."""
    space, points = enclosure.pair.first.space, enclosure.points
    if space.dimension > 1 or space.size is not None:
        return None

    def function(certificate: Certificate) -> FloatFunction:
        own = dict(zip(certificate.objective.points, certificate.coefficients, strict=True))
        expansion = certificate.objective.kernel, [own.get(x, arb(0)) for x in points]
        return FloatFunction([expansion], points, space, float(certificate.intercept))

    first, second = map(function, enclosure.certificates)
    margin = 2 * first.lengths[0]
    ends = np.clip([first.centres.min() - margin, first.centres.max() + margin], first.low, first.high)
    x = np.linspace(ends[0], ends[1], _CURVE_POINTS)
    columns = {"x": x, "first": first(x[:, None]), "second": second(x[:, None])}
    return {"origin": exact_text(first.origin[0]), **{k: [f"{v:.6g}" for v in values] for k, values in columns.items()}}
