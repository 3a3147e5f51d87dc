#!/usr/bin/env python3
"""Check the error that `diff` allows each GGUF type against GGML's own quantisers.

usage: scripts/measure-quantisers.py PATH/TO/warpglass-cli PATH/TO/libggml-base.so [FOLDER]

Every type quantises several kinds of weights, with and without an importance matrix, and each
result must match its original. Each must also differ from a zeroed, a negated, a halved and a
shuffled original. The files are kept in FOLDER, if it is given, and not made again.
Needs numpy and the gguf package from llama.cpp.
"""

import ctypes
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np

SHAPE = (128, 1024)
RANDOM = np.random.default_rng(2)
UNUSED = {"BF16", "F8_E4M3"}


def make_weights() -> dict[str, Any]:
    normal = RANDOM.normal(size=SHAPE)
    weights = {
        "normal": normal,
        "small": normal * 0.02,
        "tiny": normal * 0.002,
        "uniform": RANDOM.uniform(-1, 1, SHAPE),
        "laplace": RANDOM.laplace(size=SHAPE) * 0.02,
        "outliers": RANDOM.standard_t(4, SHAPE) * 0.02,
        "columns": normal * RANDOM.lognormal(-4, 0.7, SHAPE[1]),
        "pruned": normal * (RANDOM.random(SHAPE) < 0.5),
        "positive": 1 + normal * 0.1,
    }
    return {name: value.astype(np.float32) for name, value in weights.items()}


def quantise(ggml: ctypes.CDLL, kind: Any, weights: Any, importance: Any) -> Any:
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.zeros((SHAPE[0], SHAPE[1] // elements * size), np.uint8)
    extents = [ctypes.c_int64(n) for n in (0, *SHAPE)]
    ggml.ggml_quantize_chunk(
        int(kind), weights.ctypes, blocks.ctypes, *extents, None if importance is None else importance.ctypes
    )
    return blocks


def write_files(folder: Path, library: str) -> None:
    ggml = ctypes.CDLL(library)
    ggml.ggml_quantize_requires_imatrix.restype = ctypes.c_bool
    importances = {"plain": None, "weighted": RANDOM.lognormal(0, 1, SHAPE[1]).astype(np.float32)}
    originals = {}
    all_weights = make_weights()
    (folder / "quantised").mkdir()
    for way, importance in importances.items():
        writer = gguf.GGUFWriter(folder / "quantised" / f"{way}.gguf", "test")
        if importance is not None:
            writer.add_string("quantize.imatrix.file", "random")
        for kind in gguf.quants._type_traits:
            if kind.name in UNUSED or (importance is None and ggml.ggml_quantize_requires_imatrix(int(kind))):
                continue
            for label, weights in all_weights.items():
                name = f"{kind.name}.{way}.{label}"
                writer.add_tensor(name, quantise(ggml, kind, weights, importance), raw_dtype=kind)
                originals[name] = weights
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    np.savez(folder / "original.npz", **originals)


def find_matches(cli: str, folder: Path, reference: Path) -> dict[str, bool]:
    command = [cli, "diff", str(folder / "quantised"), str(reference), "--json"]
    tensors = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["tensors"]
    return {tensor["name"]: tensor["status"] == "match" for tensor in tensors}


def count_wrong_verdicts(cli: str, folder: Path) -> int:
    matches = find_matches(cli, folder, folder / "original.npz")
    wrong = [f"{name} differs from its original" for name, matched in matches.items() if not matched]
    faults: dict[str, Callable[[Any], Any]] = {
        "zeroed": np.zeros_like,
        "negated": np.negative,
        "halved": lambda weights: weights / 2,
        "shuffled": lambda weights: weights.mean() + RANDOM.permutation(weights - weights.mean()),
    }
    for label, fault in faults.items():
        originals = np.load(folder / "original.npz")
        np.savez(folder / "faulty.npz", **{name: fault(value) for name, value in originals.items()})
        for name, matched in find_matches(cli, folder, folder / "faulty.npz").items():
            # With few bits, weights that are all near 1 look alike in any order.
            if matched and not (label == "shuffled" and name.endswith("positive")):
                wrong.append(f"{name} matches a {label} original")
    print(*sorted(wrong), f"{len(matches)} tensors, {len(wrong)} misjudged", sep="\n")
    return len(wrong)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[3] if len(sys.argv) == 4 else scratch)
        if not (kept / "original.npz").exists():
            write_files(kept, sys.argv[2])
        sys.exit(1 if count_wrong_verdicts(sys.argv[1], kept) else 0)
