"""What a reader should know before trusting, or being disappointed by, an experiment's bounds."""

from verify.comparison.narrowing import is_wide, percent_wanted, why_not_closer
from verify.notation.words import counted
from verify.trusted.enclosures.enclosure import Enclosure
from verify.trusted.logic.traits import NO_INTERCEPT
from verify.trusted.numbers.exact import exact_text, round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.problem.risk import Residuals
from verify.trusted.verdicts.judge import Judgement


def on_rough_symbols(judgement: Judgement) -> list[str]:
    def known(symbol: str) -> str:
        if judgement.regions:
            return "in some region is known only roughly"
        return f"is only known to lie in {judgement.values[symbol]:.4g}"

    rough = {symbol for check in judgement.checks for symbol in check.at_upper}
    names = {"delta": "δ", "tv": "tv", "diameter": "The diameter"}
    return [f"{names[s]} {known(s)}; the theorems are checked at its upper bound." for s in names if s in rough]


def remarks_on(enclosure: Enclosure, vacuous: bool) -> list[str]:
    values, remarks = enclosure.symbols, []
    if is_wide(enclosure):
        percent = percent_wanted(enclosure)
        remarks.append(f"Branch and bound did not narrow sup to {percent}%: {why_not_closer(enclosure)}.")
    if enclosure.pairing:
        remarks.append(
            f"{counted(len({row for row, _, _ in enclosure.pairing}), 'row')} moved. The transport theorems measure "
            "how far, whereas tv counts a row that moved only slightly as removed and added."
        )
    if "spread" in enclosure.quantities:
        remarks.append(
            "sup is that of the predictors f + b, with b the midpoint of the optimal intercepts. rkhs is that of f, "
            "and spread is the most that a difference of two predictions changed."
        )
    if vacuous:
        remarks.append("The best bound on sup is vacuous: it is larger than sup |f1| + sup |f2|.")
    problems = enclosure.pair.problems if "lip" in values else ()
    reaches = (_out_of_reach(problem, values["lip"]) for problem in problems)
    return [*remarks, *list(filter(None, reaches))[:1]]


def _out_of_reach(problem: FrozenProblem, lip: Interval) -> str | None:
    """The representer theorem caps |f|, whatever the targets are. Nothing caps an intercept."""
    capped = NO_INTERCEPT in problem.traits and not problem.canonical_kernel.why_unbounded(problem.space)
    if not (capped and isinstance(problem.risk, Residuals)):
        return None
    reach = lip.upper * problem.objective.kappa_squared / (2 * problem.lam)
    beyond = sum(abs(y - problem.offset) > reach for y in problem.measure.y)
    if 2 * beyond <= len(problem.measure.y):
        return None
    return (
        f"λ = {exact_text(problem.lam)} is too large for the scale of the targets, so the fit cannot reach them: "
        f"|f| is at most {round_up(reach, 3)}, and {beyond} of {len(problem.measure.y)} targets lie beyond that. "
        "Lower λ or rescale the targets."
    )
