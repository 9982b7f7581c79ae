"""One problem of a neighbourhood in exact numbers, for a certificate with more digits than float64 has."""

from fractions import Fraction

import numpy as np

from verify.trusted.certificates.certificate import Certificate
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.float_bounds import Bounds
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.points import Points, Space
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.sealed import require


def exact_problem(neighbourhood: Neighbourhood, part: Part, output: int, scaled: Scaled) -> FrozenProblem | None:
    """Of the rows with any weight. None if scaling makes it irrational, or if it is no problem of the paper's form."""
    model, own, batch = neighbourhood.model, neighbourhood.model.outputs[output], Batch.of(neighbourhood, [part])
    if not part.is_single or model.scales or model.functionals or own.balance or not model.penalised:
        return None
    kernel, labels = neighbourhood.kernel_at(part.width and part.width[0]), batch.labels[0]
    rows = np.flatnonzero(batch.terms(output).present[0])
    weights = [own.factors[labels[j]] * Fraction(model.weights[j]) for j in rows]
    y = [Fraction(own.y[j] if own.y_by_class is None else own.y_by_class[labels[j]]) for j in rows]
    total, space = sum(weights), Space(scaled.inputs.x.shape[1], size=kernel.size, test_rows=kernel.takes_test_rows)
    measure = Measure(_points(scaled.inputs.x[rows]), tuple(y), tuple(weight / total for weight in weights))
    lam = 1 / (2 * own.C * neighbourhood.factor(part)[0] * total)
    return FrozenProblem(model.loss, kernel, lam, None, space, model.offset, measure, model.intercept)


def by_certificate(neighbourhood: Neighbourhood, part: Part, output: int, scaled: Scaled, found: Certificate) -> Bounds:
    require(Certificate, found)
    if found.problem != exact_problem(neighbourhood, part, output, scaled):
        raise ValueError("this reference is of another problem")
    with precision(found.bits):
        ends = found.enclose(_points(scaled.inputs.at))
    if neighbourhood.model.any_intercept and (optimal := found.ends()):
        half = (optimal[1].upper - optimal[0].lower) / 2
        ends = [each + Interval(-half, half) for each in ends]
    return Bounds(*np.array([tuple(Bounds.of(each)) for each in ends]).T) + neighbourhood.model.offset


def _points(rows: np.ndarray) -> Points:
    return Points(tuple(map(Fraction, row)) for row in rows)
