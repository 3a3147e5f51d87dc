"""The rows that time the CPU's kernels, from a script."""

import contextlib
import functools
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator

from contenders import Arena, numpy_setup, openblas_setup, time_expression, torch_setup
from table import US, Row, compare, show_gflops, without_goal

MATMUL_SIDES = (16, 32, 64, 128, 256, 512, 1000, 1024, 2048)

# What Warpglass and PyTorch run, and what NumPy runs.
OPERATIONS = {
    "add": ("x + y", "x + y"),
    "exp": ("x.exp()", "np.exp(x)"),
    "tanh": ("x.tanh()", "np.tanh(x)"),
    "sum": ("x.sum()", "x.sum()"),
    "sum over dimension 0": ("x.sum(0)", "x.sum(0)"),
    "sum over dimension 1": ("x.sum(1)", "x.sum(1)"),
    "softmax": ("x.softmax(1)", "softmax(x)"),
    "transposed copy": ("x.t().contiguous()", "x.T.copy()"),
}

# Beside PyTorch alone: what to do first to the normal numbers x and y, and what to time.
MORE_OPERATIONS = {
    "gelu": ("", "torch.nn.functional.gelu(x)"),
    "pow, by 2.5": ("x = x.abs()", "x.pow(2.5)"),
    "pow, by a tensor": ("x = x.abs()", "x.pow(y)"),
    "gather": ("i = torch.randint(0, len(x), x.shape)", "x.gather(1, i)"),
    "flip of dimension 0": ("", "x.flip(0)"),
    "flip of dimension 1": ("", "x.flip(1)"),
    "tril": ("", "x.tril()"),
    "norm": ("", "x.norm()"),
    "unique": ("", "x.unique()"),
    "unique, of 1,000 int64 values": ("x = torch.randint(0, 1000, x.shape)", "x.unique()"),
    "add, float16": ("x, y = x.half(), y.half()", "x + y"),
    "add, bfloat16": ("x, y = x.bfloat16(), y.bfloat16()", "x + y"),
    "max, int8": ("x = (x * 20).to(torch.int8)", "x.max()"),
    "max, int32": ("x = (x * 20).int()", "x.max()"),
    "cast to int32": ("", "x.int()"),
    "cast to int64": ("", "x.long()"),
    "rand": ("", "torch.rand_like(x)"),
    "randn": ("", "torch.randn_like(x)"),
    "sin, float64": ("x = x.double()", "x.sin()"),
    "tan, float64": ("x = x.double()", "x.tan()"),
    "atan, float64": ("x = x.double()", "x.atan()"),
    "sinh, float64": ("x = x.double()", "x.sinh()"),
    "tanh, float64": ("x = x.double()", "x.tanh()"),
}

# A mean, since the median of short samples would leave out the stalls that this looks for.
BUSY_PROGRAM = """
import time
torch.set_num_threads({threads})
calls = 0
start = time.perf_counter()
while time.perf_counter() < start + 0.5:
    z = x @ x + x
    calls += 1
print((time.perf_counter() - start) / calls)
"""


def torch_turns(
    arena: Arena, side: int, expression: str, device: str = "cpu", prepare: str = ""
) -> dict[str, Callable[[], float]]:
    finish = "pass" if device == "cpu" else "torch.cuda.synchronize()"
    setup = torch_setup(side, device) + prepare + "\n"
    return {
        name: functools.partial(time_expression, run, setup, expression, finish)
        for name, run in ((US, arena.warpglass), ("PyTorch", arena.pytorch))
    }


def cpu_turns(arena: Arena, side: int, expression: str, for_numpy: str) -> dict[str, Callable[[], float]]:
    numpy_turn = functools.partial(time_expression, arena.numpy, numpy_setup(side), for_numpy)
    return torch_turns(arena, side, expression) | {"NumPy": numpy_turn}


def matmul(arena: Arena) -> Iterator[Row]:
    for side in MATMUL_SIDES:
        turns = cpu_turns(arena, side, "x @ y", "x @ y")
        turns["OpenBLAS"] = functools.partial(
            time_expression, arena.openblas, openblas_setup(side), "product()"
        )
        yield compare(f"matmul, {side}", arena.alternate(turns), 1.1, functools.partial(show_gflops, side))


def bfloat16(arena: Arena) -> Iterator[Row]:
    for side in (256, 1024):
        turns = torch_turns(arena, side, "x @ y", prepare="x, y = x.bfloat16(), y.bfloat16()")
        show = functools.partial(show_gflops, side)
        yield compare(f"matmul, bfloat16, {side}", arena.alternate(turns), 1, show)


def peak(arena: Arena) -> Iterator[Row]:
    points = [arena.bench("matmul", "cpu", 2048, "--variant", "simd")[0] for _ in range(3)]
    peaks = [2 * 2048**3 / point["peak_gflops"] / 1e9 for point in points]
    show = functools.partial(show_gflops, 2048)
    usual = {
        US: statistics.median(point["seconds"] for point in points),
        "FMA peak": statistics.median(peaks),
    }
    best = {US: min(min(point["samples"]) for point in points), "FMA peak": min(peaks)}
    yield compare("matmul, 2048", usual, 0.85, show)
    yield without_goal(compare("matmul, 2048, the fastest sample of each", best, 0, show))


def operations(arena: Arena) -> Iterator[Row]:
    ratios = []
    for side in (1000, 4096):
        for name, expressions in OPERATIONS.items():
            row = compare(f"{name}, {side}", arena.alternate(cpu_turns(arena, side, *expressions)), 1)
            ratios.append(row.ratio or 0)
            yield row
    mean = statistics.geometric_mean(ratios)
    yield Row(f"Geometric mean of those {len(ratios)}", "", "", mean, "1.5", mean >= 1.5)


def more_operations(arena: Arena) -> Iterator[Row]:
    for name, (prepare, expression) in MORE_OPERATIONS.items():
        yield compare(
            f"{name}, 1000", arena.alternate(torch_turns(arena, 1000, expression, prepare=prepare)), 1
        )


def loop(arena: Arena) -> Iterator[Row]:
    seconds = arena.alternate(cpu_turns(arena, 1, "x + x", "x + x"))
    for peer, goal in (("PyTorch", 5), ("NumPy", 2)):
        yield compare("`x + x` in a loop, 1x1", {US: seconds[US], peer: seconds[peer]}, goal)
    yield compare("`x + x` in a loop, 1000x1000", arena.alternate(torch_turns(arena, 1000, "x + x")), 1)


@contextlib.contextmanager
def every_core_busy() -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for process in loops:
            process.kill()
            process.wait()


def busy(arena: Arena) -> Iterator[Row]:
    def turn(threads: int) -> float:
        return float(arena.warpglass(torch_setup(256, "cpu"), BUSY_PROGRAM.format(threads=threads)))

    with every_core_busy():
        seconds = arena.alternate(
            {US: functools.partial(turn, arena.threads), "One thread": functools.partial(turn, 1)}
        )
    yield compare("`x @ x + x`, 256, with every core busy", seconds, 1 / 1.5)
