"""What an experiment must satisfy before any work is done on it."""

from fractions import Fraction
from typing import TYPE_CHECKING

from verify.model.loss_constants import loss_constants
from verify.model.problem import Problem
from verify.solve.size import check_size
from verify.trusted import limits
from verify.trusted.errors import InputError, located, quoted

if TYPE_CHECKING:
    from verify.experiments.suite import Suite


def check_suite(suite: "Suite") -> None:
    for experiment in suite.experiments:
        with located(f"experiment {quoted(experiment.name)}"):
            check_comparable(experiment.first, experiment.second, suite.digits, experiment.p)

    # The theory loads only now, so that a refusal for size is quick.
    from verify.experiments.catalogue import check_claim_names

    check_claim_names(suite.claims)


def check_comparable(first: Problem, second: Problem, digits: int, p: Fraction) -> None:
    for what in ("loss", "pairwise", "offset"):
        if getattr(first, what) != getattr(second, what):
            raise InputError(f"{what}: the theory compares two problems that share it, and these differ")
    if first.space != second.space:
        raise InputError("the two problems need one input space: the same features, and the same box or size of table")
    if not 1 <= p <= limits.FORMULA_POWER:
        raise InputError(f"p: give a number from 1 to the limit of {limits.FORMULA_POWER:,}")
    check_size(first, digits)
    check_size(second, digits)
    loss_constants(first.loss)
