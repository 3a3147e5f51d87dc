#!/usr/bin/env python3
"""usage: count-tests.py BUILD_FOLDER...

Prints how many test cases passed, failed and were skipped in the last `meson test` of the folders.
"""

import json
import pathlib
import re
import sys
from collections import Counter


def get_outcome(line: str) -> str:
    """Reads one result line of the Test Anything Protocol."""
    if line.startswith("not"):
        return "failed"
    return "skipped" if "# SKIP" in line else "passed"


def count_program(result: str, output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in re.findall(r"^(?:not )?ok \d+.*", output, flags=re.MULTILINE):
        counts[get_outcome(line)] += 1
    if result not in ("OK", "SKIP"):
        # A crash reports no case of its own.
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["passed" if result == "OK" else "skipped"] = 1
    return counts


def main() -> None:
    total: Counter[str] = Counter()
    for folder in sys.argv[1:]:
        for line in pathlib.Path(folder, "meson-logs", "testlog.json").read_bytes().splitlines():
            program = json.loads(line)
            total += count_program(program["result"], program.get("stdout") or "")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")


if __name__ == "__main__":
    main()
