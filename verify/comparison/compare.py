"""Comparing two problems from Python."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from verify.check.evidence import Archive, Evidence, Replay, StoredMinimizer, evidence_of
from verify.comparison.admission import admitted
from verify.comparison.settle import explained, settle
from verify.floats import reproducible_floats
from verify.model.claim import Claim
from verify.model.keys import plain_count, positive
from verify.model.problem import Problem
from verify.notation.notebook import html_table
from verify.solve.minimizer import Minimizer
from verify.solve.sharing import MinimizerCache
from verify.theory.inequalities import check_claim_names, inequalities_with
from verify.trusted.enclosures.pair import Pair
from verify.trusted.logic.symbols import SYMBOLS
from verify.trusted.verdicts.judge import Check, Judgement
from verify.trusted.verdicts.record import Record
from verify.trusted.verdicts.verdict import Verdict


class Comparison:
    """`checks` maps the id of each theorem, and the name of each claim, to its verdict and its two sides.

    `symbols` encloses lip, kappa, tv, delta and the rest, as far as the experiment has them. `quantities` encloses the
    left sides: sup, lp, risk, rkhs where η is finite, and spread with an intercept. `witness` is the input that gives
    the lower end of `sup`, or None if the two problems are the same. `minimizers` are those of the two problems.
    """

    def __init__(self, judgement: Judgement, problems: Sequence[Problem], claims: tuple[Claim, ...]) -> None:
        self._judgement, self._claims, enclosure = judgement, claims, judgement.enclosure
        self.checks = {check.inequality: check for check in explained(judgement)}
        self.symbols = {name: enclosure.symbols[name] for name in SYMBOLS if name in enclosure.symbols}
        self.quantities, self.witness = enclosure.quantities, enclosure.sup.witness
        solved = zip(problems, enclosure.certificates, strict=True)
        self.minimizers = tuple(Minimizer(problem, judgement.digits, f, f.bits) for problem, f in solved)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the evidence travels, as in results.json, and every verdict is decided again where it arrives."""
        judgement, archive, problems = self._judgement, Archive(), [each.problem for each in self.minimizers]
        evidence = archive.filed(evidence_of(judgement.enclosure), judgement.enclosure.pair)
        return _judged_again, (archive.tables, evidence, problems, self._claims, judgement.asked, judgement.digits)

    def __repr__(self) -> str:
        return f"Comparison({self._outcome()})"

    def _outcome(self) -> str:
        name, moved = next(iter(self.quantities.items()))
        counts = Counter(check.verdict for check in self.checks.values())
        return f"{name} = {moved:.4g}; " + ", ".join(f"{counts[each]} {each}" for each in Verdict if counts[each])

    def _repr_html_(self) -> str:
        def row(check: Check) -> list[object]:
            sides = (None if side is None else f"{side:.4g}" for side in (check.lhs, check.rhs, check.ratio))
            return [check.inequality, check.quantity, check.verdict, *sides, check.reason]

        header = "inequality", "quantity", "verdict", "left", "right", "ratio", "reason"
        return html_table(self._outcome(), map(row, self.checks.values()), header)


def compare(
    first: Problem, second: Problem, *, claims: Sequence[Claim] = (), digits: int = 50, p: Any = 2
) -> Comparison:
    """Solve both problems, and check every theorem of their kind and each of `claims`. `p` is that of L_p."""
    claims, digits, p = tuple(claims), plain_count(digits), positive(p, "p")
    second = second.aligned_with(first)
    check_claim_names(claims)
    pair = admitted(Pair(first, second, p), digits)
    return Comparison(settle(pair, inequalities_with(claims, pair), digits, MinimizerCache()), (first, second), claims)


def _judged_again(
    tables: Record, evidence: Record, problems: list[Problem], claims: tuple[Claim, ...], asked: int, digits: int
) -> Comparison:
    replay = Replay(tables["data"], [StoredMinimizer(**each) for each in tables["minimizers"]])
    with reproducible_floats():
        enclosure = replay.enclosure(Evidence(**evidence))
        judgement = Judgement(inequalities_with(claims, enclosure.pair), enclosure, asked, digits)
    return Comparison(judgement, problems, claims)
