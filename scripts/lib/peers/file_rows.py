"""The rows that time whole commands on large files that the system has cached."""

import functools
import os
import pathlib
from collections.abc import Iterator, Mapping, Sequence

from contenders import BEST_MEMORY, HERE, Arena
from table import US, Row, compare

MIB = 1 << 20
MOST_MEMORY = 128 * MIB
FILE_ROUNDS = 3
BLOCK_SIZES = (64 << 10, 128 << 10, 256 << 10, MIB)

Command = Sequence[str | pathlib.Path]


def make_file(arena: Arena, maker: str, path: pathlib.Path) -> None:
    """Waits for the disk too, so that writing does not go on during the timings."""
    arena.time_process([arena.python, HERE / "file_jobs.py", maker, path])
    with path.open("rb") as file:
        os.fsync(file.fileno())


def compare_with_script(arena: Arena, work: str, commands: Mapping[str, Command]) -> Row:
    memory = dict.fromkeys(commands, 0)

    def turn(name: str) -> float:
        seconds, resident = arena.time_process(commands[name], **({} if name == US else BEST_MEMORY))
        memory[name] = max(memory[name], resident)
        return seconds

    turns = {name: functools.partial(turn, name) for name in commands}
    row = compare(work, arena.alternate(turns, min(FILE_ROUNDS, arena.rounds)), 20)
    ours, theirs = (f", {resident / MIB:.0f} MiB" for resident in memory.values())
    return Row(
        work,
        row.ours + ours,
        row.peer + theirs,
        row.ratio,
        f"{row.goal}, in {MOST_MEMORY // MIB} MiB",
        row.met and memory[US] <= MOST_MEMORY,
    )


def compare_with_reading(
    arena: Arena, work: str, command: Command, paths: Sequence[pathlib.Path], most_times: float
) -> Row:
    """The other side only reads the files, in blocks of whichever size is fastest."""
    reader = arena.scratch / "read-files"
    if not reader.exists():
        arena.output_of(["cc", "-O2", "-pthread", HERE / "read-files.c", "-o", reader])

    def turn(command: Command) -> float:
        return arena.time_process(command)[0]

    turns = {US: functools.partial(turn, command)}
    for size in BLOCK_SIZES:
        reading: Command = [reader, str(arena.threads), str(size), *paths]
        turns[f"Reading in {size >> 10} KiB blocks"] = functools.partial(turn, reading)
    return compare(work, arena.alternate(turns), 1 / most_times)


def stats(arena: Arena) -> Iterator[Row]:
    work, path = "`stats`, 1 GiB of bfloat16", arena.scratch / "checkpoint.safetensors"
    command: Command = [arena.cli, "stats", path]
    make_file(arena, "make_checkpoint", path)
    yield compare_with_reading(arena, work, command, [path], 1.5)
    yield compare_with_script(
        arena, work, {US: command, "PyTorch": [arena.python, HERE / "file_jobs.py", "stats", path]}
    )
    path.unlink()


def diff(arena: Arena) -> Iterator[Row]:
    paths = [arena.scratch / "checkpoint.safetensors", arena.scratch / "rounded.safetensors"]
    make_file(arena, "make_checkpoint", paths[0])
    make_file(arena, "make_rounded_checkpoint", paths[1])
    work = "`diff`, two such files that differ by rounding"
    yield compare_with_reading(arena, work, [arena.cli, "diff", *paths], paths, 3)
    for path in paths:
        path.unlink()


def heatmap(arena: Arena) -> Iterator[Row]:
    work, path, picture = (
        "`heatmap`, 8192x8192 float32",
        arena.scratch / "matrix.npy",
        arena.scratch / "matrix.png",
    )
    command: Command = [arena.cli, "heatmap", path, "--size", "1000x800", "-o", picture]
    script: Command = [arena.python, HERE / "file_jobs.py", "heatmap", path, picture]
    make_file(arena, "make_matrix", path)
    yield compare_with_reading(arena, work, command, [path], 3)
    yield compare_with_script(arena, work, {US: command, "matplotlib": script})
    path.unlink()
