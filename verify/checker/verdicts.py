"""The checks of an experiment: whether each inequality applies, its two sides, and its verdict."""

import ast
from typing import Any

from verify.checker.findings import Findings
from verify.checker.formulas import ON_INTERVALS, Truth, evaluate, every, names_in, parse
from verify.checker.numbers import ZERO, Interval, Unchecked, exact, largest

Record = dict[str, Any]
# Hypotheses that say no more than that a symbol of the bound has a value.
_OF_A_SYMBOL = (
    "a loss with a Lipschitz slope",
    "every K₂(·, x) in H₁",
    "a bound s",
    "a finite ",
    "in each region a bound",
)
_EITHER_WAY = ("regularization", "transport-lipschitz", "transport-smooth")  # with or without an intercept
_ROUGH = {"delta", "tv", "diameter", "unpaired", "intercept_shift"}
_WITH_THE_SAME_REGIONS = ("published-localized-sup", "published-localized-lp")
_TIGHT_DIGITS = 30


class Scope:
    """What is proved of an experiment, or of two regions that meet. `traits` are hypotheses in words, by their text."""

    def __init__(
        self, values: dict[str, Interval], traits: dict[str, Truth], stated: Record, links: list["Scope"]
    ) -> None:
        self.values, self.traits, self.stated, self.links = values, traits, stated, links

    def names(self, inequalities: list[Record], at_upper: bool) -> dict[str, Any]:
        """With `at_upper`, the symbols that may be rough stand at the upper ends that the file states."""
        names: dict[str, Any] = ON_INTERVALS | self.values
        for rough in _ROUGH & self.stated.keys() if at_upper else ():
            names[rough] = Interval.around(exact(self.stated[rough][1]))
        if self.links:
            p, zero = self.values["p"], Interval(ZERO, ZERO)
            names["links"] = [link.names(inequalities, at_upper) for link in self.links]
            names["max_over_regions"] = largest
            names["min_over_regions"] = lambda terms: names["min"](*terms)
            names["sum_over_regions"] = lambda terms: sum(terms, zero)
            names["norm_over_regions"] = lambda terms: (
                sum((largest([t, zero]) ** p for t in terms), zero) ** (Interval.around(1) / p)
            )
            return names
        for quantity in ("spread", "sup"):
            theorems = [each for each in inequalities if (each["kind"], each["quantity"]) == ("theorem", quantity)]
            if bounds := [parse(each["bound"]["text"]) for each in theorems if self.applies(each, names)]:
                names[f"{quantity}_bound"] = names["min"](*(evaluate(bound, names) for bound in bounds))
                names[f"the least {quantity}_bound"] = min(bounds, key=lambda bound: evaluate(bound, names))
        return names

    def applies(self, inequality: Record, names: dict[str, Any]) -> Truth:
        bound, is_claim = inequality["bound"]["text"], inequality["kind"] == "claim"
        texts = [each["text"] for each in inequality["hypotheses"] if not each["text"].startswith(_OF_A_SYMBOL)]
        truths = [self.traits[text] for text in texts if text in self.traits]
        try:
            conditions = [parse(text) for text in texts if text not in self.traits]
        except SyntaxError:
            raise Unchecked(f"a hypothesis of {inequality['id']} is unknown") from None
        if not is_claim:
            truths.append(inequality.get("pairwise", False) == self.traits["pairwise"])
            truths.append(("_over_regions" in bound) == bool(self.links))
            truths.append(
                self.traits["no free intercept"] or "a free intercept" in texts or inequality["id"] in _EITHER_WAY
            )
        if inequality["id"] in _WITH_THE_SAME_REGIONS:
            truths.append(self.traits["the same regions"])
        truths += [self._has(tree, names) for tree in (parse(bound), parse(inequality["quantity"]), *conditions)]
        return every(truths) and every([evaluate(condition, names) for condition in conditions])

    def _has(self, tree: ast.AST, names: dict[str, Any]) -> Truth:
        """A symbol has no value if neither the file nor this checker finds one."""
        match tree:
            case ast.Call(ast.Name(name), [term]) if name.endswith("_over_regions"):
                links = zip(self.links, names.get("links", ()), strict=True)
                return bool(self.links) and every([link._has(term, own) for link, own in links])
            case ast.Call(args=parts):
                return every([self._has(part, names) for part in parts])
            case ast.Name(name):
                return True if name in names else None if name in self.stated else False
        return every([self._has(part, names) for part in ast.iter_child_nodes(tree)])


def check_verdicts(record: Record, scope: Scope, inequalities: list[Record], digits: int, findings: Findings) -> None:
    names = {at_upper: scope.names(inequalities, at_upper) for at_upper in (False, True)}
    by_id = {each["id"]: each for each in inequalities}
    for check in record["checks"]:
        inequality, verdict, at_upper = by_id[check["inequality"]], check["verdict"], bool(check.get("at_upper"))
        bound = parse(inequality["bound"]["text"])

        def encloses(place: str, ends: list[str], found: Interval, at_upper: bool = at_upper) -> None:
            # The file rounds the upper ends at which it took a bound, so that bound is known only to its digits.
            spare = abs(found).high * exact(f"1e-{digits}") * at_upper
            low, high = map(exact, ends)
            findings.encloses(place, [str(low - spare), str(high + spare)], found)

        with findings.at(f"check {check['inequality']!r}"):
            if verdict != "undecided":
                applies = scope.applies(inequality, names[False])
                agrees = None if applies is None else applies == (verdict != "not-applicable")
                findings.require(agrees, f"its hypotheses do not show that it is {verdict}", tried=False)
            findings.require(not (at_upper and inequality["kind"] == "claim"), "a claim is taken at upper ends")
            if any(map(check.get, ("lhs", "rhs", "ratio"))):
                lhs, rhs = evaluate(parse(inequality["quantity"]), names[False]), evaluate(bound, names[at_upper])
                for key in filter(check.get, ("lhs", "rhs", "ratio")):
                    encloses(
                        key,
                        check[key],
                        lhs if key == "lhs" else rhs if key == "rhs" else lhs / rhs,
                        at_upper and key != "lhs",
                    )
            if verdict not in ("undecided", "not-applicable"):
                left, right = Interval.read(check["lhs"]), Interval.read(check["rhs"])
                width, size = abs(left - right).high, max(abs(left).high, abs(right).high)
                shown = {
                    "confirmed": left.high <= min(right.low, rhs.low if at_upper else right.low),
                    "violated": left.low > right.high,
                    "tight": not left.misses(right) and width <= size * exact(f"1e-{max(digits, _TIGHT_DIGITS)}"),
                }
                findings.require(shown[verdict], f"lhs and rhs do not show the verdict {verdict}")
            if (best := record.get("best")) and best["inequality"] == check["inequality"]:
                encloses("best", best["rhs"], evaluate(bound, names[at_upper]))
                for part, ends in best["parts"].items():
                    terms = [
                        evaluate(term, names[at_upper])
                        for term in _summands(bound, names[at_upper])
                        if _part_of(term) == part
                    ]
                    encloses(f"best.parts.{part}", ends, sum(terms, Interval(ZERO, ZERO)))


def _summands(tree: ast.expr, names: dict[str, Any]) -> list[ast.expr]:
    match tree:
        case ast.BinOp(left, ast.Add(), right):
            return _summands(left, names) + _summands(right, names)
        case ast.Name("spread_bound"):
            return _summands(names["the least spread_bound"], names)
    return [tree]


def _part_of(term: ast.expr) -> str:
    return "K" if "delta" in names_in(term) else "lambda" if "lam2" in names_in(term) else "P"
