"""Compares what the two sides reported for a case."""

import ast
import math
import re
from enum import Enum
from typing import Any

# Relative to the largest value of a result, or to 1. The coarsest type in a case decides.
TOLERANCES = {"bfloat16": 6e-2, "float16": 8e-3, "float32": 2e-5}
FLOAT64_TOLERANCE = 1e-7


class Verdict(Enum):
    SAME = "give the same answer"
    BOTH_REFUSE = "are refused by both"
    REFUSED = "are refused only by Warpglass"
    ACCEPTED = "are refused only by PyTorch"
    DIFFERENT = "differ silently"
    CRASHED = "crash Warpglass"


class SpecialFloats(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(float(node.id))


def parse(line: str) -> Any:
    return ast.literal_eval(SpecialFloats().visit(ast.parse(line, mode="eval")))


def find_tolerance(text: str) -> float:
    used = [tolerance for dtype, tolerance in TOLERANCES.items() if re.search(rf"\b{dtype}\b", text)]
    return max(used, default=FLOAT64_TOLERANCE)


def is_close(got: float, wanted: float, allowed: float) -> bool:
    if math.isnan(got) or math.isnan(wanted):
        return math.isnan(got) and math.isnan(wanted)
    return got == wanted or abs(got - wanted) <= allowed


def find_difference(got: Any, wanted: Any, tolerance: float, scale: float = 1) -> str | None:
    """The path to the first part that differs."""
    if type(got) is not type(wanted):
        return "type"
    if isinstance(wanted, float):
        return None if is_close(got, wanted, tolerance * scale) else ""
    if isinstance(wanted, dict):
        for key in wanted:
            if (inside := find_difference(got.get(key), wanted[key], tolerance)) is not None:
                return f"{key} {inside}".strip()
        return None
    if isinstance(wanted, list) and len(got) == len(wanted):
        sizes = [abs(item) for item in wanted if isinstance(item, float) and abs(item) < 1e4]
        for ours, theirs in zip(got, wanted, strict=True):
            own_size = abs(theirs) if isinstance(theirs, float) and math.isfinite(theirs) else 1
            if (inside := find_difference(ours, theirs, tolerance, max(1, own_size, *sizes))) is not None:
                return inside
        return None
    return None if got == wanted else ""


def judge(source: str, ours: str | None, theirs: str | None) -> tuple[Verdict, str]:
    """Each side gives a dict, a list with the message of its refusal, or None after a crash."""
    if ours is None:
        return Verdict.CRASHED, ""
    we_refuse = ours.startswith("[")
    if theirs is None or theirs.startswith("["):
        return (Verdict.BOTH_REFUSE if we_refuse else Verdict.ACCEPTED), ""
    if we_refuse:
        return Verdict.REFUSED, ""
    if ours == theirs:
        return Verdict.SAME, ""

    got, wanted = parse(ours), parse(theirs)
    verdict = Verdict.SAME
    if (got["gradients"] == "refused") != (wanted["gradients"] == "refused"):
        verdict = Verdict.REFUSED if got["gradients"] == "refused" else Verdict.ACCEPTED
        del wanted["gradients"]
    difference = find_difference(got, wanted, find_tolerance(source + theirs))
    if difference is not None:
        return Verdict.DIFFERENT, difference
    return verdict, "" if verdict is Verdict.SAME else "gradients"
