#!/usr/bin/env python3
"""Measures how often `compare` is wrong on this machine, and prints the table of docs/comparing.md.

It runs `bench` again and again with nothing changed, and with half the threads. Every ordered pair
of unchanged runs should pass. The same pairs should fail once the second run's times are multiplied
by 1.25, which keeps the machine's real noise. Leave the machine idle meanwhile.
"""

import argparse
import itertools
import json
import math
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[1]
TARGETS = {"quick": ["quick"], "single": ["matmul", "--variant", "simd", "--sizes", "512"]}
SLOWDOWN = 1.25
# The drift of the control above which `bench` says that the machine's speed varied.
QUIET_DRIFT = 0.1

Record = dict[str, Any]
Pair = tuple[pathlib.Path, pathlib.Path]


@dataclass
class Runs:
    unchanged: list[pathlib.Path]
    halved: list[pathlib.Path]


def read_lines(path: pathlib.Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_timed(path: pathlib.Path) -> list[Record]:
    return [line for line in read_lines(path) if "seconds" in line]


def record(cli: pathlib.Path, arguments: list[str], path: pathlib.Path) -> pathlib.Path:
    if not path.exists():
        print(f"Recording {path.name}", file=sys.stderr)
        command = [str(cli), "bench", *arguments, "--device", "cpu", "--no-history", "-o", str(path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return path


def record_all(cli: pathlib.Path, folder: pathlib.Path, count: int) -> dict[str, Runs]:
    half = ["--threads", str(len(os.sched_getaffinity(0)) // 2)]
    runs = {name: Runs([], []) for name in TARGETS}
    for number in range(count):
        for name, arguments in TARGETS.items():
            runs[name].unchanged.append(record(cli, arguments, folder / f"{name}-{number}.jsonl"))
            if number % 4 == 0:
                path = folder / f"{name}-half-{number}.jsonl"
                runs[name].halved.append(record(cli, arguments + half, path))
    return runs


def slow_down(path: pathlib.Path) -> pathlib.Path:
    lines = read_lines(path)
    for line in lines:
        if "seconds" in line:
            line["seconds"] *= SLOWDOWN
            for key in ("samples", "round_seconds"):
                line[key] = [seconds * SLOWDOWN for seconds in line[key]]
    slowed = path.with_suffix(".slowed.jsonl")
    slowed.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return slowed


def is_quiet(path: pathlib.Path) -> bool:
    drifts = [float(point["control_drift"]) for point in read_timed(path) if "control_drift" in point]
    return statistics.median(drifts) <= QUIET_DRIFT


def fails(cli: pathlib.Path, pair: Pair) -> bool:
    finished = subprocess.run([cli, "compare", *pair], check=False, stdout=subprocess.DEVNULL)
    if finished.returncode > 1:
        sys.exit(f"compare could not run on {pair[0]} and {pair[1]}")
    return finished.returncode == 1


def count_failures(cli: pathlib.Path, pairs: list[Pair]) -> str:
    return f"{sum(fails(cli, pair) for pair in pairs)} of {len(pairs)}" if pairs else "no such pair"


def count_confirmed(pairs: list[Pair]) -> str:
    """The share of points whose two times agree within their uncertainties."""
    agreements = []
    for first, second in pairs:
        for before, after in zip(read_lines(first)[1:], read_lines(second)[1:], strict=True):
            if "uncertainty" in before and "uncertainty" in after:
                change = abs(math.log(after["seconds"] / before["seconds"]))
                agreements.append(change <= before["uncertainty"] + after["uncertainty"])
    return f"{statistics.mean(agreements):.0%}"


def measure(cli: pathlib.Path, runs: Runs) -> dict[str, str]:
    same = list(itertools.permutations(runs.unchanged, 2))
    halved = list(itertools.product(runs.unchanged, runs.halved))
    slowed = {path: slow_down(path) for path in runs.unchanged}
    quiet = {path for path in runs.unchanged if is_quiet(path)}
    quiet_pairs = [(a, slowed[b]) for a, b in same if a in quiet and b in quiet]
    other_pairs = [(a, slowed[b]) for a, b in same if a not in quiet or b not in quiet]
    return {
        "Nothing changed: pairs that fail": count_failures(cli, same),
        "Half the threads: pairs found": count_failures(cli, halved),
        "25% slower, both runs quiet: pairs found": count_failures(cli, quiet_pairs),
        "25% slower, a run not quiet: pairs found": count_failures(cli, other_pairs),
        "Nothing changed: points whose intervals overlap": count_confirmed(same),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=pathlib.Path, default=ROOT / "build-run/src/cli/warpglass-cli")
    parser.add_argument("--runs", type=int, default=12, help="unchanged runs (default: %(default)s)")
    parser.add_argument(
        "--keep", type=pathlib.Path, help="keep the runs in this folder, and reuse those there"
    )
    options = parser.parse_args()
    if not options.cli.exists():
        parser.error(f"there is no {options.cli}: run scripts/run, or give --cli")
    if options.runs < 2 or len(os.sched_getaffinity(0)) < 2:
        parser.error("it takes at least two runs and two cores")

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or pathlib.Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        runs = record_all(options.cli, folder, options.runs)
        columns = [measure(options.cli, runs[name]) for name in TARGETS]
    print("| Second run | `quick` | One point |\n| --- | ---: | ---: |")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(column[row] for column in columns)} |")


if __name__ == "__main__":
    main()
