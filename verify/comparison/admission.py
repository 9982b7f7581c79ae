"""What an experiment must satisfy before any work is done on it. The theory is not loaded, so a refusal is quick."""

from verify.solve.size import check_size
from verify.trusted.enclosures.pair import Pair
from verify.trusted.problem.loss_constants import loss_constants


def admitted(pair: Pair, digits: int) -> Pair:
    for part in pair.parts:
        check_size(part.first, digits)
        check_size(part.second, digits)
    loss_constants(pair.first.loss)
    return pair
