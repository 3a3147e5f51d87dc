"""A row of the table, and how it is worked out from times."""

import dataclasses
from collections.abc import Callable, Mapping

WARPGLASS = "Warpglass"


@dataclasses.dataclass
class Row:
    work: str
    ours: str = ""
    peer: str = ""
    ratio: float | None = None
    goal: str = ""
    met: bool | None = None

    def to_markdown(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        cells = [self.work, self.ours, self.peer, ratio, self.goal, verdict]
        return "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"


def not_measured(work: str, goal: str, reason: str) -> Row:
    return Row(work, ours="not measured", peer=reason, goal=goal)


def show_seconds(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        # From here on, three digits round to 1 of this unit.
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def compare(
    work: str, seconds: Mapping[str, float], goal: float, show: Callable[[float], str] = show_seconds
) -> Row:
    """Warpglass against the fastest of the others. Above 1, Warpglass is faster."""
    peer = min((name for name in seconds if name != WARPGLASS), key=seconds.__getitem__)
    ratio = seconds[peer] / seconds[WARPGLASS]
    return Row(
        work,
        ours=show(seconds[WARPGLASS]),
        peer=f"{peer}, {show(seconds[peer])}",
        ratio=ratio,
        goal=f"{goal:.2g}",
        met=ratio >= goal,
    )


def without_goal(row: Row) -> Row:
    return dataclasses.replace(row, goal="", met=None)


def show_gflops(side: int, seconds: float) -> str:
    rate = 2 * side**3 / seconds / 1e9
    return f"{rate:.{1 if rate < 100 else 0}f} GFLOP/s"
