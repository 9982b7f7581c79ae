"""python -m tests.checker.recheck FOLDER: both checkers on the files that conftest.py kept from the tests.

It fails if either finds a statement false. Files that would take the second checker long are counted and left out.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from verify import checker
from verify.check.audit import check_audit
from verify.check.cost import independent_seconds
from verify.check.reference import check_document
from verify.check.results import check_results

MOST_SECONDS = 5


def outcome(document):
    if document.get("digits") == 0 or independent_seconds(document) > MOST_SECONDS:
        return "left out", ""
    if "neighbourhood" not in document:
        (check_results if "experiments" in document else check_document)(document)
    elif faults := check_audit(document):
        return "FAILED", faults
    findings = checker.check(document)
    return {0: "borne out", 1: "FAILED", 3: "partly open"}[findings.status], findings


if __name__ == "__main__":
    counts = Counter()
    for path in sorted(Path(sys.argv[1]).glob("*.json")):
        test, document = json.loads(path.read_text(), parse_float=str)
        try:
            word, findings = outcome(document)
        except Exception as error:
            word, findings = "FAILED", repr(error)
        counts[word] += 1
        if word in ("FAILED", "partly open"):
            print(f"{word}: {path.name[:8]} of {test}: {findings}")
    print(dict(counts))
    sys.exit(counts["FAILED"] > 0 or not counts["borne out"])
