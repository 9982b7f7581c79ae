"""An audit: every status, range and count, from the proof that docs/audit-proof.md specifies."""

from collections import Counter, defaultdict
from typing import Any

from flint import ctx

from verify.checker.audit.part import FAR, matrix
from verify.checker.audit.proof import Bounds, Proof, Record
from verify.checker.audit.target import Target
from verify.checker.findings import Findings
from verify.checker.formulas import describes
from verify.checker.numbers import Interval, Unchecked, exact, hull, point, total

around = Interval.around
_STATUSES = ("stable", "fragile", "undecided")
_OF_A_POINT = "status value range reached witness survives breaks class target given predicted name line"


def check_audit(document: Record, findings: Findings) -> None:
    if document["format"] == 1:
        raise Unchecked("it was written without its proof")
    before, points = len(findings.open), document["points"]
    with ctx.workprec(128):
        audit = _Audit(document, findings)
        for i, entry in enumerate(points):
            with findings.at(f"point {i}"):
                audit.check_point(i, entry)
        for stage in document["growth"]:
            with findings.at(f"growth at {stage['rows']}"):
                audit.check_stage(stage)
        with findings.at("guaranteed"):
            audit.check_guarantee(document.get("guaranteed", {}))
    counts = Counter(entry["status"] for entry in points)
    findings.require(counts == Counter({key: document["summary"][key] for key in _STATUSES}), "summary: it miscounts")
    if findings.open[before:]:
        findings.open[before:before] = sorted(audit.proof.obstacles)


def _stated(ends: list[str]) -> Interval:
    infinite = {"-inf": -4 * FAR, "inf": 4 * FAR}
    return Interval(*(infinite.get(end) or max(-FAR / 4, min(exact(end), FAR / 4)) for end in ends))


class _Audit:
    def __init__(self, document: Record, findings: Findings) -> None:
        self.proof = proof = Proof(document)
        self._document, self._stored, self._findings = document, document["proof"], findings
        spec, problem, model, target = self._stored["model"], document["problem"], proof.model, document["target"]
        first, tolerance = self._stored["members"][0], document["tolerance"]
        if first["drop"] or first["flip"] or exact(first["tau"]) != 1 or first["width"] is not None:
            raise ValueError("the first member is not the fitted problem")
        alike = describes(problem["loss"], spec["loss"]) and (
            bool(model.kernel.size) or describes(problem["kernel"], spec["kernel"])
        )
        alike &= all(problem[key] == spec[key] for key in ("intercept", "penalised", "gamma_scale"))
        alike &= point([tolerance] if isinstance(tolerance, str) else tolerance or []) == point(
            target["tolerance"] or []
        )
        alike &= all(exact(each["C"]) == exact(problem.get("C", each["C"])) for each in model.outputs)
        alike &= (
            "lambda" not in problem
            or 2 * exact(problem["lambda"]) * exact(model.outputs[0]["C"]) * total(model.weights) == 1
        )
        findings.require(bool(alike) or None, "its description is not that of its proof")
        self._members: list[tuple[Bounds, int | None]] = list(map(proof.member, self._stored["members"]))
        self._targets = [
            Target(target, model, i, self._members[0][0][i], entry) for i, entry in enumerate(document["points"])
        ]
        given = matrix(target["given"], len(model.outputs)) if target["given"] else None
        self._agrees = [
            not given or each.keeps([around(row[i]) for row in given]) for i, each in enumerate(self._targets)
        ]
        # For each point and cover: its size, the outputs over all its parts, their quantity, and whether all keep it.
        self._covers: dict[int, list[tuple[int, list[Interval], Interval, bool]]] = defaultdict(list)
        for cover in self._stored["covers"]:
            parts = list(proof.cover(cover))
            for i in parts[0]:
                own, each = [bounds[i] for bounds in parts], self._targets[i]
                outputs = list(map(hull, zip(*own, strict=True)))
                self._covers[i].append(
                    (cover["size"], outputs, hull(map(each.quantity, own)), all(map(each.keeps, own)))
                )

    def _kept(self, i: int, size: int) -> bool:
        return self._agrees[i] and any(kept for own, _, _, kept in self._covers[i] if own >= size)

    def _inside(self, i: int, size: int) -> list[list[Interval]]:
        return [bounds[i] for bounds, changes in self._members if changes is not None and changes <= size]

    def _check_ends(self, i: int, entry: Record, size: int) -> None:
        findings, stated = self._findings, _stated(entry["range"])
        values = list(map(self._targets[i].quantity, self._inside(i, size)))
        found = Interval(-2 * FAR, 2 * FAR)
        for own, _, quantity, _ in self._covers[i]:
            found &= quantity if own >= size else found
        findings.require(not any(map(stated.misses, values)), "range: a member lies outside it")
        findings.require(stated.holds(found) or None, f"range: it states {stated}, and {found} is proved")
        if entry.get("reached"):
            low, high = Interval.read(entry["reached"])
            between = any(value.high <= low for value in values) and any(value.low >= high for value in values)
            single = low == high and _stated(self._document["points"][i]["value"]).holds(around(low))
            findings.require(between or single or None, "reached: it does not lie between two members")

    def check_point(self, i: int, entry: Record) -> None:
        findings, target, size = self._findings, self._targets[i], self.proof.size
        findings.knows(entry, _OF_A_POINT.split())
        value = target.quantity(self._members[0][0][i])
        findings.encloses("value", entry["value"], value, _stated)
        self._check_ends(i, entry, size)
        if entry.get("class") is not None:
            findings.require(self._name(target.winner) == entry["class"], "class: it is not the fitted one")
        for claim, rows in (
            ("stable", size if entry["status"] == "stable" else None),
            ("survives", entry.get("survives") or None),
        ):
            if rows is not None:
                findings.require(not any(map(target.breaks, self._inside(i, rows))), f"{claim}: a member breaks it")
                findings.require((rows <= size and self._kept(i, rows)) or None, f"{claim}: no cover keeps it")
        if entry["status"] == "fragile" or entry.get("breaks") is not None:
            witness = entry["witness"]
            matches = (
                found
                for found, own in zip(self._members, self._stored["members"], strict=True)
                if self._is(own, witness)
            )
            bounds, changes = next(matches, (None, None))
            if bounds is None or changes is None:
                raise Unchecked("its witness is no member inside the neighbourhood")
            findings.encloses("witness", witness["value"], target.quantity(bounds[i]))
            findings.require(not target.keeps(bounds[i]) and (target.breaks(bounds[i]) or None), "its witness keeps it")
            findings.require(entry.get("breaks") in (None, changes), "breaks: it is not the size of the witness")
            if witness.get("class") is not None:
                winner = target.class_of(bounds[i])
                findings.require(
                    None if winner is None else self._name(winner) == witness["class"], "witness: its class"
                )

    def _name(self, label: Any) -> Any:
        return (self._stored["classes"] or [-1, 1])[label]

    def _is(self, member: Record, witness: Record) -> bool:
        places, model = self._stored["places"] or range(len(self.proof.model.labels)), self.proof.model
        same = all([places[j] for j in member[key]] == witness[key] for key in ("drop", "flip"))
        others = [self._name(1 - model.labels[j]) for j in member["flip"] if model.classes == 2]
        tau = [self.proof.tau(witness[key]) for key in ("C", "lambda", "alpha") if key in witness] or [1]
        width = point([witness[key] for key in ("width", "gamma") if key in witness])
        same &= list(map(self._name, member["labels"])) == witness.get("labels", others)
        return (
            same and tau == [exact(member["tau"])] and width == point([member["width"]] * (member["width"] is not None))
        )

    def check_stage(self, stage: Record) -> None:
        size, points = stage["rows"], range(len(self._targets))
        for entry in stage["points"]:
            with self._findings.at(f"point {entry['point']}"):
                self._check_ends(entry["point"], entry, size)
        stable = sum(self._kept(i, size) for i in points)
        fragile = sum(any(map(self._targets[i].breaks, self._inside(i, size))) for i in points)
        shown = stage["stable"] <= stable and stage["fragile"] <= fragile and size <= self.proof.size
        self._findings.require(shown or None, f"only {stable} are proved stable, and {fragile} fragile")

    def check_guarantee(self, stated: Record) -> None:
        self._findings.knows(stated, ("correct", "mean_squared_error"))
        if not stated:
            return
        outputs, points = len(self.proof.model.outputs), range(len(self._targets))
        truth = matrix(self._document["target"]["truth"], 1 if "correct" in stated else outputs)
        whole = [[own for size, own, _, _ in self._covers[i] if size >= self.proof.size] for i in points]
        if "correct" in stated:
            threshold = exact(self._document["target"]["threshold"])
            fitted = [
                int(self._members[0][0][i][0].low > threshold) if outputs == 1 else self._targets[i].winner
                for i in points
            ]
            correct = sum(self._kept(i, self.proof.size) and fitted[i] == truth[0][i] for i in points)
            self._findings.require(stated["correct"] <= correct or None, f"only {correct} are proved correct")
        if stated.get("mean_squared_error", "inf") != "inf":
            misses = (
                min((abs(own[k] - around(truth[k][i])).high for own in whole[i]), default=FAR)
                for i in points
                for k in range(outputs)
            )
            error = total(miss**2 for miss in misses) / (len(points) * outputs)
            self._findings.require(
                error <= min(exact(stated["mean_squared_error"]), FAR) or None, "its error is not proved"
            )
