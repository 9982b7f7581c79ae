"""The auxiliary numbers of a proof, and the pairs of minimizers that they are measured on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from verify.trusted.logic.facts import Fact

_PARTS = {"P": "P", "lambda": r"\lambda", "K": "K"}


class Corner(NamedTuple):
    """Which of the two problems, 1 or 2, gives each part."""

    measure: int
    lam: int
    kernel: int


@dataclass(frozen=True)
class Leg:
    """One stretch of a path from f₁ to f₂: from the minimizer at one corner to that at another.

    `rising` holds its ends f and f′ if λ₁ ≤ λ₂, and `falling` otherwise. Either way λ ≤ λ′.
    """

    name: str
    changes: tuple[str, ...]
    rising: tuple[Corner, Corner]
    falling: tuple[Corner, Corner]

    @property
    def mark(self) -> str:
        """Its subscript in LaTeX."""
        return "".join(_PARTS[part] for part in self.changes)

    @property
    def latex(self) -> str:
        """A sentence that names the two ends."""
        rising, falling = (
            ", ".join(rf"f_{{P_{measure},\lambda_{lam},K_{kernel}}}" for measure, lam, kernel in ends)
            for ends in (self.rising, self.falling)
        )
        other = "" if rising == falling else rf" if $\lambda_1\leq\lambda_2$, and $({falling})$ otherwise"
        return rf"On the leg ${self.mark}$, $(f,f')$ is $({rising})${other}."


def legs(changes: Mapping[str, tuple[str, ...]], if_lambda_falls: Sequence[str] = ()) -> list[Leg]:
    """A path from the first problem: each named leg in turn changes some of "P", "lambda" and "K" to the second's.

    `if_lambda_falls` is the order of the legs where λ₁ > λ₂, if that is another.
    """

    def corner(taken: Sequence[str]) -> Corner:
        return Corner(*(2 if any(part in changes[name] for name in taken) else 1 for part in _PARTS))

    def ends(name: str, order: Sequence[str]) -> tuple[Corner, Corner]:
        before = order[: order.index(name)]
        return corner(before), corner([*before, name])

    rising = list(changes)
    falling = {name: ends(name, if_lambda_falls or rising) for name in rising}
    falling |= {name: (end, start) for name, (start, end) in falling.items() if "lambda" in changes[name]}
    return [Leg(name, changes[name], ends(name, rising), falling[name]) for name in rising]


class Scalar(sympy.Symbol):
    """A number that `meaning` (LaTeX) defines. `kind` and `leg` name it for code that would measure it."""

    __slots__ = ("kind", "latex", "leg", "meaning")
    latex: str

    def __new__(cls, name: str, latex: str, meaning: str, kind: str, leg: Leg | None, sign: str) -> "Scalar":
        self: Scalar = sympy.Symbol.__xnew__(cls, name, **{sign: True})
        self.latex, self.meaning, self.kind, self.leg = latex, meaning, kind, leg
        return self

    def _hashable_content(self) -> tuple[object, ...]:
        return *super()._hashable_content(), self.meaning, repr(self.leg)


def scalar(kind: str, letter: str, meaning: str, leg: Leg | None = None, sign: str = "nonnegative") -> Scalar:
    """It has its `sign` by its very meaning."""
    name, latex = (kind, letter) if leg is None else (f"{kind}_{leg.name}", f"{letter}_{{{leg.mark}}}")
    return Scalar(name, latex, meaning, kind, leg, sign)


def scalars_of(steps: Iterable[Fact]) -> list[Scalar]:
    """In the order in which the steps bring them in."""
    return list(dict.fromkeys(each for step in steps for each in sorted(step.statement.atoms(Scalar), key=str)))
