"""A second checker of stored files: slow, plain, and written from docs/formats.md. It imports nothing else of ours."""

import hashlib
import json
from typing import Any

from verify.checker.audit import check_audit
from verify.checker.findings import Findings
from verify.checker.reference import check_reference
from verify.checker.results import check_results

# What reading a file of another shape raises. None of them can end in a verdict.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, SyntaxError, RecursionError)


class Malformed(ValueError):
    pass


def check(document: Any) -> Findings:
    """Of parsed JSON whose decimals were kept as text."""
    findings = Findings()
    try:
        kind = (
            check_audit
            if "neighbourhood" in document
            else check_results
            if "experiments" in document
            else check_reference
        )
        if document["format"] not in (1, 2 if kind is check_audit else 1):
            raise ValueError(f"format {document['format']!r} is unknown")
        with findings.at(""):
            kind(document, findings)
        if "sha256" in document:
            content = {key: value for key, value in document.items() if key != "sha256"}
            digest = hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
            findings.require(digest == document["sha256"], "sha256: the file was changed after it was written")
    except _MALFORMED as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise Malformed(f"it is no well-formed reference, results or audit: {cause[:200]}") from error
    return findings
