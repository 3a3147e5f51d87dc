"""The window's rows and the GPU's, and the list of all the groups of rows."""

import functools
import json
import pathlib
import statistics
from collections.abc import Callable, Iterator

import cpu_rows
import file_rows
from contenders import Arena, Unavailable
from table import US, Row, compare, not_measured, show_gflops, without_goal


def window_program(arena: Arena, name: str) -> pathlib.Path:
    program = arena.build / "tests" / name
    if not program.exists():
        raise Unavailable(f"tests/{name} was not built")
    return program


def first_frame(arena: Arena) -> Iterator[Row]:
    programs = {
        US: window_program(arena, "first-frame"),
        "An empty window": window_program(arena, "first-frame-empty"),
        "page": window_program(arena, "first-frame-page"),
    }

    def turn(program: pathlib.Path) -> float:
        """Each exits when its first frame is painted. The display starts before the clock."""
        timed = 'for turn in 1 2 3; do start=$EPOCHREALTIME; "$0" || exit; echo "$start $EPOCHREALTIME"; done'
        printed = arena.output_of([arena.root / "tests/app/with-display", "bash", "-c", timed, program])
        spans = [[float(word) for word in line.split()] for line in printed.replace(",", ".").splitlines()]
        return statistics.median(end - start for start, end in spans)

    seconds = arena.alternate({name: functools.partial(turn, program) for name, program in programs.items()})
    with_page = seconds.pop("page")
    yield compare("First frame", seconds, 1 / 1.5)
    yield without_goal(compare("First frame with a page in it", seconds | {US: with_page}, 0))


def pan(arena: Arena) -> Iterator[Row]:
    program, path = window_program(arena, "bench-pan"), arena.scratch / "large.npy"
    file_rows.make_file(arena, "make_large_matrix", path)
    folders = [f"G_TEST_SRCDIR={arena.root / 'tests'}", f"G_TEST_BUILDDIR={arena.build / 'tests'}"]
    command = ["env", *folders, str(arena.root / "tests/app/with-display"), str(program), str(path)]
    runs = [json.loads(arena.output_of(command).splitlines()[-1]) for _ in range(file_rows.FILE_ROUNDS)]
    path.unlink()

    def row(work: str, key: str, pick: Callable[[list[float]], float]) -> Row:
        return compare(work, {US: pick([run[key] for run in runs]) / 1000, "A frame at 60 Hz": 1 / 60}, 1)

    work = "Pan and zoom on 1 GiB during a scan: the UI thread's longest task"
    yield row(work, "longest_busy_ms", max)
    yield without_goal(row("The same, in the median run", "longest_busy_ms", statistics.median))
    yield without_goal(row("The same, in CPU time", "longest_cpu_ms", max))


def gpu_product(arena: Arena, work: str, goal: float) -> Row:
    points = arena.bench(
        "matmul", "cuda", 4096, "--dtype", "float32", "--variant", "registers,warp-tiles,cublas"
    )
    ours = [point["seconds"] for point in points if point["variant"] != "cublas"]
    theirs = [point["seconds"] for point in points if point["variant"] == "cublas"]
    if not ours or not theirs:
        raise Unavailable("cuBLAS did not run" if ours else "none of Warpglass's kernels ran")
    return compare(work, {US: min(ours), "cuBLAS": min(theirs)}, goal, functools.partial(show_gflops, 4096))


def gpu_bandwidth(workload: str, arena: Arena, work: str, goal: float) -> Row:
    def turn(name: str) -> float:
        return 1 / max(float(point["gbps"]) for point in arena.bench(name, "cuda", 8192))

    inverses = arena.alternate(
        {US: functools.partial(turn, workload), "Device copy": functools.partial(turn, "copy")}, rounds=1
    )
    return compare(work, inverses, goal, lambda inverse: f"{1 / inverse:.0f} GB/s")


def gpu_script(side: int, expression: str, arena: Arena, work: str, goal: float) -> Row:
    return compare(work, arena.alternate(cpu_rows.torch_turns(arena, side, expression, "cuda")), goal)


def require_gpu(arena: Arena) -> None:
    names = [device["name"] for device in arena.devices if device["id"].startswith("cuda:")]
    if not names:
        raise Unavailable("no GPU")
    if "(simulated)" in names[0]:
        raise Unavailable("the GPU is simulated")


def gpu(arena: Arena) -> Iterator[Row]:
    measurements: list[tuple[str, float, Callable[[Arena, str, float], Row]]] = [
        ("GPU: best float32 matmul kernel, 4096", 0.95, gpu_product),
        ("GPU: `@` in a script, 4096", 0.97, functools.partial(gpu_script, 4096, "x @ y")),
        ("GPU: add, 8192", 0.9, functools.partial(gpu_bandwidth, "add")),
        ("GPU: sum, 8192", 0.9, functools.partial(gpu_bandwidth, "sum")),
        ("GPU: `x + x` in a loop, 1x1", 2, functools.partial(gpu_script, 1, "x + x")),
    ]
    for work, goal, measure in measurements:
        try:
            require_gpu(arena)
            yield measure(arena, work, goal)
        except Unavailable as reason:
            yield not_measured(work, f"{goal:.2g}", str(reason))


GROUPS: dict[str, Callable[[Arena], Iterator[Row]]] = {
    "matmul": cpu_rows.matmul,
    "peak": cpu_rows.peak,
    "bfloat16": cpu_rows.bfloat16,
    "operations": cpu_rows.operations,
    "more-operations": cpu_rows.more_operations,
    "loop": cpu_rows.loop,
    "busy": cpu_rows.busy,
    "stats": file_rows.stats,
    "diff": file_rows.diff,
    "heatmap": file_rows.heatmap,
    "first-frame": first_frame,
    "pan": pan,
    "gpu": gpu,
}
