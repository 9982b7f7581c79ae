"""python -m tests.checker.forgeries COUNT: seeded edits of audits, results and references, before both checkers.

Each edit makes a statement false, by what the true file certifies, and may then tamper with the proof to hide that.
Where it changes a datum instead, whatever a checker passes is held against a new solution of the changed problem.
"""

import json
import random
import sys
from collections import Counter
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

from tests.checker.audits import KINDS, document
from tests.reference.documents import sealed
from verify import InputError, Interval, Problem, checker, compare, minimize
from verify.check.audit import check_audit
from verify.check.reference import check_document
from verify.check.results import check_results, summary_of
from verify.checker.audit.part import numbers
from verify.schema_audit import parse_audit
from verify.testing.selection import CORPUS

BUILT_IN = Path(__file__).parents[2] / "reports/results.json"
# The quickest to check come up most often.
QUICK = ("drop at one lambda", "flip", "groups", "C", "tolerance", "balanced", "refitted step")
AUDITS = [*QUICK * 20, *(kind for kind in KINDS if kind not in ("reference", "kernel box", "stretched"))]


def text(value):
    return f"{Fraction(value) * 10**130 // 1}e-130"


def beside(ends, draw):
    """An interval next to this one, and apart from it."""
    low, high = map(Fraction, ends)
    step = (high - low + Fraction(1, 10 ** draw.choice([1, 9, 40]))) * draw.choice([-1, 1])
    return [text(low + step), text(high + step)]


def nodes(node):
    yield node
    for child in node.get("children", ()):
        yield from nodes(child)


def changed(stored, draw):
    values = [str(value) for value in numbers(stored)]
    place = draw.randrange(len(values))
    values[place] = str(Fraction(values[place]) + Fraction(draw.choice([-1, 1]), 10 ** draw.randrange(6)))
    return values


def false_claim(audit, draw):
    point = draw.choice(audit["points"])
    kind = draw.choice(["status", "status", "range", "value"])
    fragile = [each for each in audit["points"] if each["status"] == "fragile"]
    if kind == "status" and fragile:
        point = draw.choice(fragile)
        point.update(status="stable", **({"breaks": None} if "breaks" in point else {}))
        del point["witness"]
    elif kind == "status" and point["status"] == "stable":
        member = draw.choice(audit["proof"]["members"])
        point.update(
            status="fragile", witness={"drop": member["drop"], "flip": member["flip"], "value": point["value"]}
        )
    elif kind == "range" and len(set(point["reached"])) == 2:
        low, high = map(Fraction, point["reached"])
        side = draw.randrange(2)
        point["range"][side] = text((low, high)[side] + (1 - 2 * side) * (high - low) / 10 ** draw.randrange(1, 5))
    else:
        kind, point["value"] = "value", beside(point["value"], draw)
    counts = Counter(each["status"] for each in audit["points"])
    audit["summary"] = {status: counts[status] for status in audit["summary"]}
    return kind


def strip(audit, claim):
    """Whatever else would give the lie away goes, so that the cover alone must refuse it."""
    audit["growth"] = []
    audit.pop("guaranteed", None)
    if "fragile" not in [each["status"] for each in audit["points"]] or claim == "range":
        del audit["proof"]["members"][1:]
    for point in audit["points"]:
        point["reached"] = []
        if point["status"] == "fragile" and claim == "range":
            point.update(status="undecided", **({"breaks": None} if "breaks" in point else {}))
            audit["summary"]["fragile"] -= 1
            audit["summary"]["undecided"] += 1
            del point["witness"]


def forged_audit(draw):
    audit = document(draw.choice(AUDITS))
    claim, proof = false_claim(audit, draw), audit["proof"]
    strip(audit, claim)
    cover = draw.choice(proof["covers"])
    node = draw.choice([each for each in nodes(cover["tree"]) if each.get("children")] or [cover["tree"]])
    tampering = draw.choice(["nothing", "leaf", "branch", "subtree", "size", "coefficient", "other leaf"])
    victim = draw.choice(list(nodes(node)))
    if tampering == "leaf":
        victim.pop("leaves", None)
    elif tampering == "branch" and "children" in node:
        place = draw.randrange(len(node["children"]))
        del node["children"][place], node.get("moves", [])[place : place + 1]
    elif tampering == "subtree":
        [node.pop(key, None) for key in ("children", "moves", "tau", "width")]
    elif tampering == "size":
        proof["covers"] = [{**each, "size": cover["size"] + 1} for each in proof["covers"]]
    elif tampering == "other leaf":
        victim["leaves"] = proof["members"][0]["leaves"]
    elif tampering == "coefficient":
        for leaf in (leaf for leaves in victim.get("leaves", ()) for leaf in leaves):
            ((kind, own),) = leaf.items()
            key = kind if kind == "gap" else draw.choice([key for key in own if isinstance(own[key], str)])
            (leaf if kind == "gap" else own)[key] = changed((leaf if kind == "gap" else own)[key], draw)
    return f"audit: {claim}, {tampering}", audit, lambda: False


def audit_of_other_data(draw):
    audit = document(draw.choice(["drop", "flip", "groups", "C", "width"]))
    model = audit["proof"]["model"]
    model[key] = changed(model[key := draw.choice(["x", "at"])], draw)

    def still_true():
        x, at = (np.array(list(map(float, numbers(model[key])))).reshape(-1, 2) for key in ("x", "at"))
        y = [2 * int(label) - 1 for label in numbers(model["labels"])]
        values = minimize(Problem(x, y, loss=model["loss"], kernel=model["kernel"], C=1, intercept=True), 20).enclose(
            at
        )
        return all(
            value.lower in Interval.read(point["value"]) for value, point in zip(values, audit["points"], strict=True)
        )

    return "audit: datum", audit, still_true


@cache
def built_in():
    """Each small experiment as a file of its own."""
    whole = json.loads(BUILT_IN.read_text(), parse_float=str)
    del whole["audits"]
    small = [each for each in whole["experiments"] if each["problems"][0]["rows"] < 9 and each["features"] == 1]
    large = {entry["problem"]["data"] for entry in whole["minimizers"] if len(entry["coefficients"]) > 9}
    whole["data"] = [{} if place in large else data for place, data in enumerate(whole["data"])]
    whole["minimizers"] = [{**each, "coefficients": each["coefficients"][:9]} for each in whole["minimizers"]]
    return [json.dumps({**whole, "experiments": [each]}) for each in small]


def forged_results(draw):
    results = json.loads(draw.choice(built_in()))
    (record,) = results["experiments"]
    check = draw.choice([each for each in record["checks"] if each.get("rhs")])
    link = draw.choice(record["evidence"].get("links", [record["evidence"]]))
    minimizer, still_true = results["minimizers"][draw.choice(link["minimizers"])], lambda: False
    kind = draw.choice(["symbols", "quantities", "side", "verdict", "coefficient", "datum"])
    if kind in ("symbols", "quantities"):
        name = draw.choice(list(record[kind]))
        record[kind][name] = beside(record[kind][name], draw)
    elif kind == "side":
        check[side] = beside(check[side := draw.choice(["lhs", "rhs"])], draw)
    elif kind == "verdict":
        check["verdict"] = draw.choice(["violated", "not-applicable"])
    elif kind == "coefficient":
        minimizer["coefficients"] = [text(a) for a in changed(minimizer["coefficients"], draw)]
    else:
        data = results["data"][minimizer["problem"]["data"]]
        data["y"] = changed(data["y"], draw)

        def still_true():
            specs = [results["minimizers"][place]["problem"] for place in link["minimizers"]]
            first, second = (Problem.from_spec({**spec, "data": results["data"][spec["data"]]}) for spec in specs)
            fresh = compare(first, second, digits=20, p=link["p"])
            return all(
                0 in Interval.read(ends) - {**fresh.symbols, **fresh.quantities}[name]
                for name, ends in {**record["symbols"], **record["quantities"]}.items()
                if name in ("tv", "ymax", "lp", "risk")
            )

    results["summary"] = summary_of([record])
    return f"results: {kind}", results, still_true


def forged_reference(draw):
    reference = json.loads(draw.choice(sorted(CORPUS.glob("*.json"))).read_text())
    kind = draw.choice(["fitted", "predictions", "datum"])
    if kind != "datum":
        place = draw.randrange(len(reference[kind]))
        reference[kind][place] = beside(reference[kind][place], draw)
        return f"reference: {kind}", reference, lambda: False
    row = draw.choice(reference["problem"]["data"]["x"])
    row[:] = changed(row, draw)

    def still_true():
        values = minimize(Problem.from_spec(reference["problem"]), 40).enclose()
        return all(0 in Interval.read(ends) - value for ends, value in zip(reference["fitted"], values, strict=True))

    return "reference: datum", reference, still_true


def first_passes(file):
    try:
        if "neighbourhood" in file:
            return parse_audit(file) and not check_audit(file)
        (check_results if "experiments" in file else check_document)(file)
    except InputError:
        return False
    return True


def second_passes(file):
    try:
        return checker.check(file).status == 0
    except checker.Malformed:
        return False


def outcome(seed):
    """The kind of edit, and `refused`, `true` or the checkers that passed a false statement."""
    draw = random.Random(seed)
    forge = draw.choices([forged_audit, audit_of_other_data, forged_results, forged_reference], [12, 1, 2, 5])[0]
    kind, file, still_true = forge(draw)
    passed = [passes.__name__ for passes in (first_passes, second_passes) if passes(sealed(file))]
    return kind, "refused" if not passed else "true" if still_true() else " and ".join(passed)


if __name__ == "__main__":
    counts = Counter()
    for seed in range(*map(int, sys.argv[1:])):
        kind, word = outcome(seed)
        counts[kind.partition(":")[0], word] += 1
        if word not in ("refused", "true") or seed % 100 == 99:
            print(seed, kind, word, dict(counts), flush=True)
    print(dict(counts))
    sys.exit(any(word not in ("refused", "true") for _, word in counts))
