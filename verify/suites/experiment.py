"""What a suite holds, once it is read."""

from dataclasses import dataclass
from fractions import Fraction

from verify.auditing.request import Request
from verify.model.claim import Claim
from verify.model.problem import Problem
from verify.trusted.enclosures.localized import Regions, pair_of
from verify.trusted.enclosures.pair import Pair
from verify.trusted.errors import located, quoted
from verify.trusted.problem.points import Points

DEFAULT_DIGITS = 50
DEFAULT_P = Fraction(2)


@dataclass(frozen=True)
class Series:
    """An experiment's place in a sweep: those with the same `name` differ only in the key `varies`."""

    name: str
    varies: str
    value: str


@dataclass(frozen=True)
class Experiment:
    name: str
    first: Problem
    second: Problem
    p: Fraction = DEFAULT_P
    series: Series | None = None
    notes: tuple[str, ...] = ()
    sources: tuple[str, str] = ("inline", "inline")
    at: Points | None = None  # where to give both predictions
    audit: Request | None = None  # of the first problem
    regions: Regions | None = None  # of two localized SVMs

    @property
    def pair(self) -> Pair:
        return pair_of(self.first, self.second, self.p, self.regions)

    @property
    def changes(self) -> list[str]:
        return self.pair.changes


@dataclass(frozen=True)
class Suite:
    title: str
    digits: int
    experiments: tuple[Experiment, ...]
    claims: tuple[Claim, ...] = ()

    def admitted(self) -> "Suite":
        """Itself, if it is within the limits."""
        from verify.comparison.admission import admitted

        for experiment in self.experiments:
            with located(f"experiment {quoted(experiment.name)}"):
                admitted(experiment.pair, self.digits)

        from verify.theory.inequalities import check_claim_names

        check_claim_names(self.claims)
        return self
