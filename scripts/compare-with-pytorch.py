#!/usr/bin/env python3
"""Runs seeded random calls of every operation in docs/operations.md under the console and under real
PyTorch. Compares types, shapes, values, strides, shared memory, changes to the inputs, and gradients.
Exits with 1 if the two ever answer differently.
"""

import argparse
import collections
import importlib
import os
import pathlib
import subprocess
import sys
import warnings
from collections.abc import Callable

from differential.cases import PRELUDE, Case, find_uncovered, make_cases, read_spellings
from differential.verdicts import Verdict, is_known_change, compare_answers

PAGE = pathlib.Path(__file__).resolve().parent.parent / "docs" / "operations.md"

# The console parses a whole batch again after a refusal that a script cannot catch.
CONSOLE_BATCH = 250

# Gives a line for each case that ended, and the message of a refusal that ended the rest.
Runner = Callable[[list[Case]], tuple[list[str], str | None]]


def run_console(cli: str, cases: list[Case]) -> tuple[list[str], str | None]:
    script = PRELUDE + "".join(case.source() for case in cases)
    done = subprocess.run([cli, "run", "-"], input=script, capture_output=True, text=True, check=False)
    is_refusal = done.returncode == 1 and done.stderr.startswith("<stdin>:")
    # A refusal is given as the prelude prints one: a list that holds the message.
    refusal = str([done.stderr.splitlines()[0]]) if is_refusal else None
    return done.stdout.splitlines(), refusal


def run_pytorch(cases: list[Case]) -> tuple[list[str], str | None]:
    """Runs the cases in a child process, since a few calls crash PyTorch."""
    reader, writer = os.pipe()
    child = os.fork()
    if child != 0:
        os.close(writer)
        with open(reader, encoding="utf-8") as pipe:
            lines = pipe.read().splitlines()
        os.waitpid(child, 0)
        return lines, None

    sys.stdout = open(writer, "w", buffering=1, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    try:
        names: dict[str, object] = {}
        exec(PRELUDE, names)
        for case in cases:
            exec(case.source(), names)
    finally:
        os._exit(0)


def run_all(run: Runner, cases: list[Case], batch_size: int) -> list[str | None]:
    """Starts again after each case that ends its process."""
    answers: list[str | None] = []
    while len(answers) < len(cases):
        batch = cases[len(answers) : len(answers) + batch_size]
        lines, refusal = run(batch)
        answers += lines
        if len(lines) < len(batch):
            answers.append(refusal)
    return answers


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the path of warpglass-cli")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=25000, help="the number of calls")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="call only these operations")
    parser.add_argument("--refusals", action="store_true", help="also show what only one side refuses")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    spellings = read_spellings(PAGE)
    uncovered = find_uncovered(spellings)
    if uncovered:
        sys.exit(f"Add these to scripts/differential/calls.py: {' '.join(uncovered)}")

    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    # Each child would otherwise spend seconds on this in its first backward pass.
    importlib.import_module("torch.fx.experimental.symbolic_shapes")
    warnings.simplefilter("ignore")
    cases = make_cases(options.seed, options.count, spellings, options.only)
    ours = run_all(lambda batch: run_console(options.cli, batch), cases, CONSOLE_BATCH)
    theirs = run_all(run_pytorch, cases, len(cases))

    failures = [Verdict.DIFFERENT, Verdict.CRASHED]
    shown = failures + ([Verdict.REFUSED, Verdict.ACCEPTED] if options.refusals else [])
    counts: collections.Counter[Verdict] = collections.Counter()
    examples = collections.defaultdict(list)
    for case, our_answer, their_answer in zip(cases, ours, theirs, strict=True):
        verdict, part = compare_answers(case, our_answer, their_answer)
        if verdict is Verdict.DIFFERENT and is_known_change(case, part, torch.__version__):
            verdict = Verdict.OTHER_VERSION
        counts[verdict] += 1
        if verdict in shown:
            text = "\n".join([*case.lines, f"Warpglass: {our_answer}", f"PyTorch:   {their_answer}"])
            examples[verdict.name.lower(), case.name, part].append(text)

    for kind, texts in sorted(examples.items()):
        print(f"=== {' '.join(kind)} ({len(texts)}), of which the shortest is\n{min(texts, key=len)}\n")
    print(f"Of {len(cases)} calls with seed {options.seed}, against PyTorch {torch.__version__}:")
    for verdict in Verdict:
        print(f"{counts[verdict]:8} {verdict.value}")
    return 1 if any(counts[verdict] for verdict in failures) else 0


if __name__ == "__main__":
    sys.exit(main())
