"""One experiment as results.json holds it. docs/formats.md describes the keys."""

from collections.abc import Sequence

import numpy as np
from flint import arb

from verify.check.evidence import evidence_of
from verify.check.results import description_of
from verify.comparison.settle import explained
from verify.comparison.witness import FloatFunction
from verify.floats import reproducible_floats
from verify.suites import Experiment
from verify.suites.remarks import on_rough_symbols, remarks_on
from verify.theory.inequalities import best_bound
from verify.trusted.certificates.certificate import Certificate
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.enclosures.pair import Pair
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.points import Points
from verify.trusted.verdicts.inequality import Inequality
from verify.trusted.verdicts.judge import Judgement, is_for
from verify.trusted.verdicts.record import Record, record_of
from verify.trusted.verdicts.verdict import Verdict

_CURVE_POINTS = 121


def heading(experiment: Experiment) -> Record:
    """What is known of an experiment before it is solved."""
    series, description = experiment.series, description_of(experiment.pair)
    problems = zip(experiment.sources, description["problems"], strict=True)
    return {
        "name": experiment.name,
        "series": series and {"name": series.name, "varies": series.varies, "value": series.value},
        **description,
        "problems": [{"data": source, **problem} for source, problem in problems],
        "changes": experiment.changes,
        "notes": list(experiment.notes),
    }


def findings(judgement: Judgement, at: Points | None) -> Record:
    enclosure, record = judgement.enclosure, record_of(judgement, at)
    for entry, check in zip(record["checks"], explained(judgement), strict=True):
        entry |= {"reason": check.reason} if check.reason else {}
    remarks = on_rough_symbols(judgement)
    if isinstance(enclosure, Enclosure):
        with reproducible_floats():
            record |= {"best": (best := best_bound(judgement)), "curve": _curve(enclosure)}
        remarks += remarks_on(enclosure, best is not None and best["vacuous"])
    return {**record, "remarks": remarks, "evidence": evidence_of(enclosure)}


def failure(pair: Pair, inequalities: Sequence[Inequality], error: str) -> Record:
    """In place of the findings of an experiment that could not be run: every inequality is undecided."""
    outcome = {"verdict": Verdict.UNDECIDED.value, "reason": f"the experiment failed: {error}"}
    listed = (each for each in inequalities if is_for(each.requires, pair.traits))
    checks = [{"inequality": each.id, "kind": each.kind, "quantity": each.quantity, **outcome} for each in listed]
    return {"error": error, "reached": False, "symbols": {}, "checks": checks}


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
