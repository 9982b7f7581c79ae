"""A results.json: every enclosure and verdict of every experiment."""

from collections import Counter
from contextlib import suppress
from functools import cache, partial
from typing import Any

from flint import ctx

from verify.checker.audit import check_audit
from verify.checker.findings import Findings
from verify.checker.formulas import at_most, describes, every
from verify.checker.minimizer import Minimizer, read_pins
from verify.checker.numbers import Interval, Number, Point, Unchecked, exact, largest, p_norm, point, sqrt, total
from verify.checker.pair import Pair, data_symbols, exponential_gap
from verify.checker.problem import Problem
from verify.checker.regions import Localized, representatives
from verify.checker.verdicts import Record, Scope, check_verdicts

around = Interval.around
_LABELS = "name series notes remarks caveats curve method error regions changes reached digits witness evidence"
_NUMBERS = "radii symbols quantities sizes intercepts points links best"
_CHECKED = f"loss pairwise intercept features problems checks {_NUMBERS}"


def check_results(document: Record, findings: Findings) -> None:
    records, results = document["experiments"], _Results(document, findings)
    if "minimizers" not in document:
        raise Unchecked("it was written without its problems and coefficients")
    verdicts = Counter(check["verdict"] for record in records for check in record["checks"])
    failed, short = sum("error" in r for r in records), sum(not r["reached"] and "error" not in r for r in records)
    summary = document["summary"]
    counted = (summary["experiments"], summary["failed"], summary["short_of_digits"]) == (len(records), failed, short)
    findings.require(counted and verdicts == Counter(summary["verdicts"]), "summary: it does not count the experiments")
    with ctx.workprec(64 + 4 * max(document["digits"], 100)):
        for row in (document.get("published") or {}).get("table", ()):
            delta = exponential_gap(exact(row["ratio"]) ** -2)
            findings.encloses("published.delta", row["delta"], around(delta))
            findings.encloses("published.term", row["term"], around(delta / 2 + sqrt(delta)))
    for name, audit in document.get("audits", {}).items():
        with findings.at(f"audit {name!r}"):
            check_audit(audit, findings)
    for record in records:
        with findings.at(f"experiment {record['name']!r}"):
            findings.knows(record, f"{_LABELS} {_CHECKED}".split())
            decided = any(check["verdict"] != "undecided" or check.get("lhs") for check in record["checks"])
            if "evidence" in record:
                results.check(record)
            elif decided or any(map(record.get, _NUMBERS.split())):
                raise Unchecked("it states findings, but no evidence")


class _Results:
    def __init__(self, document: Record, findings: Findings) -> None:
        self._document, self._findings, self._certified = document, findings, cache(self._certify)
        self._inequalities = [*document["inequalities"], *document.get("within_regions", ())]

    def _problem(self, spec: Record) -> Problem:
        return Problem(spec, self._document["data"][spec["data"]])

    def _certify(self, place: int) -> tuple[Minimizer, Interval]:
        """The sharpened minimizer, and the distance of the stored one from the truth."""
        entry = self._document["minimizers"][place]
        problem = self._problem(entry["problem"])
        stored = Minimizer(problem, point(entry["coefficients"]), read_pins(problem, entry["pins"]))
        minimizer = stored.sharpened()
        return minimizer, minimizer.distance_of(stored)

    def check(self, record: Record) -> None:
        evidence, findings, digits = record["evidence"], self._findings, self._document["digits"]
        places = [link["minimizers"] for link in evidence.get("links", [evidence])]
        stated = record["symbols"] | record["quantities"]
        bits = max(self._document["minimizers"][place]["bits"] for pair in places for place in pair)
        with ctx.workprec(bits + 256):
            for side, radius in enumerate(record["radii"]):
                distance = largest(self._certified(pair[side])[1] for pair in places)
                findings.require(at_most(distance, around(exact(radius))), f"radii: a distance lies in {distance}")
            if "regions" in evidence:
                scope = self._localized(record, stated)
            else:
                scope, pair = self._scope(evidence, stated, [record["witness"]])
                self._describes(record, pair.first, pair.second)
                self._values(record, pair)
            self._symbols(scope)
            check_verdicts(record, scope, self._inequalities, digits, findings)

    def _symbols(self, scope: Scope) -> None:
        names = scope.names(self._inequalities, at_upper=False)
        for name, ends in scope.stated.items():
            self._findings.require(name in names or None, f"{name}: no enclosure of it is known here", tried=False)
            if name in names:
                self._findings.encloses(name, ends, names[name])

    def _scope(
        self, evidence: Record, stated: Record, witnesses: list[Any], is_link: bool = False
    ) -> tuple[Scope, Pair]:
        minimizers = [self._certified(place)[0] for place in evidence["minimizers"]]
        pair = Pair(minimizers[0], minimizers[1], exact(evidence["p"]), stated)
        first, second = pair.first, pair.second
        values = pair.symbols([(_input(first, x), _input(first, y)) for x, y in evidence["delta"]])
        values |= {} if is_link else pair.further_symbols(values, evidence.get("pairing", []))
        at = [_input(first, x) for x in [*witnesses, *(hint.get("at") for hint in evidence["sup"])] if x]
        middles = [self._certified(hint["through"])[0] for hint in evidence["sup"] if "through" in hint]
        n, same_noise = values["n"].low, first.noise == second.noise
        identical = same_noise and first.atoms == second.atoms and first.lam == second.lam and pair.same_kernel
        quantities: Record = {
            "sup": partial(pair.sup, at, middles),
            "spread": partial(pair.spread, at, middles),
            "lp": pair.lp,
            "risk": pair.risk,
            "rkhs": pair.rkhs,
        }
        for name, find in quantities.items():
            with suppress(Unchecked):  # It is named when its value is missed.
                values[name] = around(0) if identical and name in stated else find()
        traits = {
            "pairwise": bool(first.pairwise),
            "a free intercept": first.intercept,
            "no free intercept": not first.intercept,
            "P₁ = P₂": same_noise and first.atoms == second.atoms,
            "K₁ = K₂": pair.same_kernel,
            "λ₁ = λ₂": first.lam == second.lam,
            "P₁ ≥ (1 − 1/n)·P₂": same_noise
            and all(first.atoms.get(z, 0) >= (1 - 1 / n) * q for z, q in second.atoms.items()),
            "(n − 1)λ₂ = nλ₁, the same C": (n - 1) * second.lam == n * first.lam,
            "the same regions": False,
            "regions that do not overlap": False,
        }
        return Scope(values, traits, stated, []), pair

    def _describes(self, record: Record, *problems: Problem) -> None:
        """The description that the report shows must be that of the problems which were certified."""
        for brief, problem in zip(record["problems"], problems, strict=True):
            same = (record["pairwise"], record.get("intercept", False)) == (problem.pairwise, problem.intercept)
            same &= (record["features"], brief["rows"]) == (problem.features, len(problem.x))
            same &= exact(brief["lambda"]) == problem.lam
            texts = [(record["loss"], problem.spec["loss"]), (brief["noise"] or "", problem.noise)]
            texts += [] if problem.kernel.size else [(brief["kernel"], problem.spec["kernel"])]
            alike = all(describes(text, spec) for text, spec in texts) or None
            self._findings.require(every([same, alike]), "its description is not that of its problems")

    def _values(self, record: Record, pair: Pair) -> None:
        findings = self._findings
        for side, minimizer in enumerate(pair.minimizers):
            if record.get("intercepts"):
                findings.encloses("intercepts", record["intercepts"][side], around(minimizer.intercept))
            if record["sizes"]:
                findings.encloses("sizes", record["sizes"][side], pair.size(minimizer))
        for i, entry in enumerate(record.get("points", ())):
            first, second = (around(each.at([point(entry["x"])])[0]) for each in pair.minimizers)
            for key, value in {"first": first, "second": second, "movement": second - first}.items():
                findings.encloses(f"points[{i}].{key}", entry[key], value)
            if entry["sign_changed"] is not None:
                offset = around(pair.first.offset)
                kept = at_most(around(0), (first + offset) * (second + offset))
                findings.require(None if kept is None else kept != entry["sign_changed"], f"points[{i}].sign_changed")

    def _localized(self, record: Record, stated: Record) -> Scope:
        evidence, findings = record["evidence"], self._findings
        first, second = map(Localized, map(self._problem, evidence["problems"]), evidence["regions"])
        self._describes(record, first.problem, second.problem)
        findings.knows({key: None for key in ("sizes", "intercepts", "points") if record.get(key)}, ())
        cells = [(first.holding(x), second.holding(x)) for x in representatives(first, second)]
        if not all(ours and theirs for ours, theirs in cells):
            raise ValueError("the regions leave a gap")
        same = all(ours == theirs for ours, theirs in cells)
        meeting = {(a, b) for ours, theirs in cells for a in ours for b in theirs if a == b or not same}
        if sorted(tuple(link["regions"]) for link in record["links"]) != sorted(meeting):
            raise Unchecked("its links are not the regions that meet")
        p, masses, links = exact(evidence["p"]), first.problem.masses, []
        for link, own in zip(record["links"], evidence["links"], strict=True):
            a, b = link["regions"]
            scope, pair = self._scope(own | {"p": evidence["p"]}, link["symbols"], [], is_link=True)
            if not (first.takes(a, pair.minimizers[0]) and second.takes(b, pair.minimizers[1])):
                raise Unchecked("a link's minimizers are not those of its regions")
            mass = around(total(q for x, q in masses.items() if a in first.holding(x) and b in second.holding(x)))
            scope.values |= {"mass": mass, "mass_p": mass ** around(1 / p)}
            scope.values |= {"mass1": around(first.mass(a, masses)), "mass2": around(second.mass(b, masses))}
            with findings.at(f"regions {a} and {b}"):
                self._symbols(scope)
            links.append(scope)
        witnesses = [
            _input(first.problem, x) for x in [record["witness"], *(hint["at"] for hint in evidence["sup"])] if x
        ]
        moves: dict[Point, Number] = {
            x: first.at(x) - second.at(x) for x in (*masses, *second.problem.inputs, *witnesses)
        }
        values = data_symbols(first.problem, second.problem, p)
        values["lp"] = p_norm(masses.values(), [moves[x] for x in masses], p)
        if all("lip" in link.values for link in links):
            values["lip"] = largest(link.values["lip"] for link in links)
        if all("sup" in link.values for link in links):
            # The difference of two means is a mean of the differences.
            reached = largest(abs(around(move)) for move in moves.values())
            values["sup"] = Interval(reached.low, max(link.values["sup"].high for link in links))
        disjoint = all(len(ours) == len(theirs) == 1 for ours, theirs in cells)
        traits = links[0].traits | {"the same regions": same, "regions that do not overlap": disjoint}
        return Scope(values, traits, stated, links)


def _input(problem: Problem, texts: list[str]) -> Point:
    if not problem.is_input(point(texts)):
        raise Unchecked("a witness is no input of the problem")
    return point(texts)
