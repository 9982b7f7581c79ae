"""python -m verify.checker FILE.json"""

import json
import sys
import traceback
from pathlib import Path
from typing import Any

from verify.checker import check


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice in one object")
    return dict(pairs)


try:
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        raise ValueError(f"usage: {__doc__}")
    text = Path(sys.argv[1]).read_bytes()
    findings = check(json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats))
except (OSError, ValueError) as error:
    print("error", *sys.argv[1:], error, sep=": ", file=sys.stderr)
    sys.exit(2)
except Exception:  # Python's own status, 1, would say that the file is false.
    traceback.print_exc()
    sys.exit(70)
print(f"{sys.argv[1]}: {findings}")
sys.exit(findings.status)
