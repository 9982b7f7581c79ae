"""python -m tests.checker.recheck FOLDER: both checkers on the files that conftest.py kept from the tests.

It fails if either finds a statement false.
"""

import json
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from verify import checker
from verify.check.audit import check_audit
from verify.check.reference import check_document
from verify.check.results import check_results


def outcome(document):
    if document.get("digits") == 0:
        return "certifies no digit", ""
    if "neighbourhood" not in document:
        (check_results if "experiments" in document else check_document)(document)
    elif faults := check_audit(document):
        return "FAILED", faults
    findings = checker.check(document)
    return {0: "borne out", 1: "FAILED", 3: "partly open"}[findings.status], findings


def rechecked(path):
    test, document = json.loads(path.read_text(), parse_float=str)
    try:
        word, findings = outcome(document)
    except Exception as error:
        word, findings = "FAILED", repr(error)
    if word in ("FAILED", "partly open"):
        print(f"{word}: {path.name[:8]} of {test}: {findings}", flush=True)
    return word


if __name__ == "__main__":
    longest_first = sorted(Path(sys.argv[1]).glob("*.json"), key=lambda path: -path.stat().st_size)
    with ProcessPoolExecutor(2) as pool:
        counts = Counter(pool.map(rechecked, longest_first))
    print(dict(counts))
    sys.exit(counts["FAILED"] > 0 or not counts["borne out"])
