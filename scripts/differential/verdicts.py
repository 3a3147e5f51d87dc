"""Compares what the two sides reported for a case."""

import ast
import math
import re
from dataclasses import dataclass
from enum import Enum
from typing import Any

from .cases import Case

# Relative to the value itself. Where terms may cancel, as in every gradient, relative to the largest
# value of the tensor, or to 1. The coarsest type in a case decides.
TOLERANCES = {"bfloat16": 2.4e-2, "float16": 3e-3, "float32": 1e-5}
FLOAT64_TOLERANCE = 1e-12

GRADIENTS = ["after_change", "gradients"]


class Verdict(Enum):
    SAME = "give the same answer"
    BOTH_REFUSE = "are refused by both"
    REFUSED = "are refused only by Warpglass"
    ACCEPTED = "are refused only by PyTorch"
    CRASHED_PYTORCH = "crash PyTorch"
    OTHER_VERSION = "differ where Warpglass follows another version of PyTorch"
    DIFFERENT = "differ silently"
    CRASHED = "crash Warpglass"


@dataclass
class Change:
    """An answer that differs between versions of PyTorch. docs/operations.md lists them."""

    followed: str  # the version whose answer Warpglass gives
    source: str  # a pattern that the case's text contains
    part: str  # a pattern that the path to the difference starts with


CHANGES = [
    Change(followed="2.13", source=r"(?s)^(?=.*torch\.int64).*arange\([^)]*\d\.\d", part=""),
    Change(followed="2.16", source=r"clamp|clip", part="|".join(GRADIENTS)),
]


def is_known_change(case: Case, part: str, version: str) -> bool:
    """Against the version that Warpglass follows, no difference is excused."""
    return any(
        not version.startswith(change.followed + ".")
        and re.search(change.source, case.source())
        and re.match(change.part, part)
        for change in CHANGES
    )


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


def find_difference(got: Any, wanted: Any, tolerance: float, least_size: float) -> str | None:
    """Gives the path to the first part that differs, or None.

    A float may be off by @tolerance times its own size, or times @least_size if that is larger."""
    if type(got) is not type(wanted):
        return "type"
    if isinstance(wanted, float):
        size = max(abs(wanted), least_size) if math.isfinite(wanted) else 0
        return None if is_close(got, wanted, tolerance * size) else ""
    if isinstance(wanted, dict):
        for key in wanted:
            least = 1 if key in GRADIENTS else least_size
            inside = find_difference(got.get(key), wanted[key], tolerance, least)
            if inside is not None:
                return f"{key} {inside}".strip()
        return None
    if isinstance(wanted, list) and len(got) == len(wanted):
        sizes = [abs(item) for item in wanted if isinstance(item, float) and abs(item) < 1e4]
        least = max([least_size, *sizes]) if least_size > 0 else 0
        for ours, theirs in zip(got, wanted, strict=True):
            inside = find_difference(ours, theirs, tolerance, least)
            if inside is not None:
                return inside
        return None
    return None if got == wanted else ""


def settle_refused_gradients(got: Any, wanted: Any) -> Verdict:
    """Finds gradients that only one side refuses, and changes @wanted so that the rest can be compared."""
    verdict = Verdict.SAME
    for key in GRADIENTS:
        if key not in wanted or (got[key] == "refused") == (wanted[key] == "refused"):
            continue
        verdict = Verdict.REFUSED if got[key] == "refused" else Verdict.ACCEPTED
        if verdict is Verdict.ACCEPTED and wanted["gradients"] != "refused":
            # A change that only PyTorch refuses must leave the gradients as they were.
            wanted[key] = wanted["gradients"]
        elif verdict is Verdict.ACCEPTED and key == "after_change":
            wanted[key] = got["gradients"]
        else:
            del wanted[key]
    return verdict


def compare_answers(case: Case, ours: str | None, theirs: str | None) -> tuple[Verdict, str]:
    """Each side gives a dict, a list with the message of its refusal, or None after a crash."""
    if ours is None:
        return Verdict.CRASHED, ""
    we_refuse = ours.startswith("[")
    if theirs is None:
        return Verdict.CRASHED_PYTORCH, ""
    if theirs.startswith("["):
        return (Verdict.BOTH_REFUSE if we_refuse else Verdict.ACCEPTED), ""
    if we_refuse:
        return Verdict.REFUSED, ""
    if ours == theirs:
        return Verdict.SAME, ""

    got = parse(ours)
    wanted = parse(theirs)
    verdict = settle_refused_gradients(got, wanted)
    tolerance = find_tolerance(case.source() + theirs)
    difference = find_difference(got, wanted, tolerance, least_size=1 if case.may_cancel else 0)
    if difference is not None:
        return Verdict.DIFFERENT, difference
    return verdict, "" if verdict is Verdict.SAME else "gradients"
