"""PEPit finds the worst case over all convex Lipschitz risks on a Hilbert space, by semidefinite programming."""

import pytest
from sympy import Rational

from verify.theory.catalogue import parts, theorem_named
from verify.trusted.logic.symbols import kappa, lam1, lam2, lam_max, lip, tv

PEPit = pytest.importorskip("PEPit")


def worst_case(values):
    """The largest ‖f₁ − f₂‖_H. The measures share all but the mass tv/2, and each mean of losses is ℓκ-Lipschitz."""
    from PEPit.functions import ConvexLipschitzFunction
    from PEPit.primitive_steps import proximal_step

    problem, moved = PEPit.PEP(), float(values[tv]) / 2

    def mean_loss():
        return problem.declare_function(ConvexLipschitzFunction, M=float(values[lip] * values[kappa]))

    origin, shared = problem.set_initial_point(), mean_loss()
    risks = [(1 - moved) * shared + moved * mean_loss() if moved else shared for _ in range(2)]
    # argmin R + λ‖f‖² is a proximal step from the origin.
    first, second = (
        proximal_step(origin, risk, 1 / (2 * float(values[lam])))[0]
        for risk, lam in zip(risks, (lam1, lam2), strict=True)
    )
    problem.set_initial_condition(origin**2 <= 1)
    problem.set_performance_metric((first - second) ** 2)
    return problem.solve(wrapper="cvxpy", solver="CLARABEL", verbose=0) ** 0.5


def point(*numbers):
    values = dict(zip((lip, kappa, lam1, lam2, tv), map(Rational, numbers), strict=True))
    return values | {lam_max: max(values[lam1], values[lam2])}


@pytest.mark.parametrize("values", [point(1, 1, "0.1", "0.3", 0), point("0.7", 2, 2, "0.5", 0)])
def test_regularization_is_the_worst_case(values):
    assert worst_case(values) == pytest.approx(float(theorem_named("regularization").bound.subs(values)), rel=1e-6)


@pytest.mark.parametrize(
    "values", [point(1, 1, "0.1", "0.1", "0.5"), point("0.7", 2, "0.4", "0.4", "1.3")], ids=["plain", "scaled"]
)
def test_so_is_the_term_in_tv(values):
    worst = worst_case(values)
    assert worst == pytest.approx(float(parts(theorem_named("rkhs"))["P"].subs(values)), rel=1e-6)
    on_sup = parts(theorem_named("total-lipschitz"))["P"]
    assert worst * values[kappa] == pytest.approx(float(on_sup.subs(values)), rel=1e-6)


@pytest.mark.parametrize("values", [point("0.7", 2, "0.2", "0.5", "0.6"), point("0.7", 2, "0.5", "0.2", "0.6")])
def test_and_the_sum_of_both_in_either_order_of_lambda(values):
    terms = parts(theorem_named("rkhs"))
    assert worst_case(values) == pytest.approx(float((terms["P"] + terms["lambda"]).subs(values)), rel=1e-6)
