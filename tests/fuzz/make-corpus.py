#!/usr/bin/env python3
"""Write the binary files of corpus/ with the libraries that define their formats.

The readers' tests use the same files. An array's values are RAMP's unless a comment says
otherwise. Needs torch, numpy, safetensors and gguf; the tests themselves do not.
"""

import argparse
import collections
import decimal
import os
import pickle
import zipfile
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from safetensors.torch import save_file

CORPUS = Path(__file__).parent / "corpus"
RAMP = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
Pair = collections.namedtuple("Pair", "left right")


class Trap:
    """Would make a folder if it were unpickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return os.mkdir, ("trap-was-sprung",)


def place(name: str) -> Path:
    (CORPUS / name).parent.mkdir(parents=True, exist_ok=True)
    return CORPUS / name


def write_numpy() -> None:
    np.save(place("npy/plain.npy"), RAMP)
    np.save(place("npy/fortran-big.npy"), np.asfortranarray(RAMP.astype(">f8")))
    np.save(place("npy/complex.npy"), (RAMP * 1j).astype(">c8"))
    np.save(place("npy/objects.npy"), np.array([decimal.Decimal("NaN")]))
    inner = np.dtype([("é", ">i2", (4,)), ("text", "U2")], align=True)
    records = np.zeros((2, 3), dtype=[("flag", "?"), (("title", "数"), inner)])
    records["数"]["é"] = RAMP
    np.save(place("npy/records.npy"), records)
    with place("npy/several.npy").open("wb") as out:
        np.save(out, RAMP.astype("u2"))
        np.lib.format.write_array(out, RAMP.astype("f2"), version=(2, 0))
    np.savez(place("npz/stored.npz"), a=RAMP, words=np.array(["x"]), records=records)
    large = np.broadcast_to(RAMP, (2000, 2, 3, 4))
    np.savez_compressed(place("npz/packed.npz"), a=RAMP, large=large)


def write_torch() -> None:
    ramp = torch.from_numpy(RAMP.copy())
    layer = torch.nn.Linear(1, 1, bias=False)
    layer.weight = torch.nn.Parameter(ramp)
    nested: dict[Any, Any] = {
        "epoch": 7,
        "trap": Trap(),
        "state": collections.OrderedDict(w=ramp.bfloat16()),
        "list": [ramp.permute(2, 0, 1).contiguous().permute(1, 2, 0), (None, ramp.long())],
        "window": torch.arange(-5.0, 30.0)[5:29].view(2, 3, 4),
        "pair": Pair(ramp.half(), 1.5),
        "options": argparse.Namespace(inside=ramp.to(torch.uint8), rate=np.float64(0.25)),
        "model": torch.nn.Sequential(layer),
        "numpy": np.asfortranarray(RAMP),
        "negated": (ramp * -1j).conj().imag,
        "sparse": ramp.to_sparse(),
        "meta": ramp.to("meta"),
    }
    nested["itself"] = nested
    torch.save(nested, place("npz/nested.pt"))
    torch.save(nested, place("pickle/legacy.pt"), _use_new_zipfile_serialization=False)
    place("pickle/plain.pkl").write_bytes(pickle.dumps(nested, protocol=5))
    torch.save(ramp.to(torch.uint16), place("npz/lone.pt"))

    # A checkpoint from a GPU differs only in its storages' device; this one is also deflated.
    with (
        zipfile.ZipFile(place("npz/lone.pt")) as source,
        zipfile.ZipFile(place("npz/gpu.pt"), "w", zipfile.ZIP_DEFLATED) as out,
    ):
        for name in source.namelist():
            out.writestr(name, source.read(name).replace(b"X\3\0\0\0cpu", b"X\6\0\0\0cuda:1"))


def write_safetensors() -> None:
    ramp = torch.from_numpy(RAMP.copy())
    names = "uint8 int8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64"
    tensors = {name: ramp.clone().to(getattr(torch, name)) for name in names.split()}
    save_file(tensors, place("safetensors/ramps.safetensors"), {"note": "<b>"})

    # Every code of each FP8 type, beside PyTorch's reading of it.
    tensors = {}
    for name in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu"):
        codes = torch.arange(256).to(torch.uint8).view(getattr(torch, f"float8_{name}"))
        tensors |= {f"float8_{name}": codes, f"float8_{name}.expected": codes.float()}
    save_file(tensors, place("safetensors/float8.safetensors"))
    place("safetensors/index.json").write_text(
        '{"metadata": {"total_size": 8}, "weight_map": {"a": "one", "b\\u00e9": "two"}}\n'
    )


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_gguf() -> None:
    # Two random blocks of each type, beside the gguf package's reading of them.
    random = np.random.default_rng(1)
    writer = gguf.GGUFWriter(place("gguf/quantised.gguf"), "test")
    for name in "Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K".split():
        kind = gguf.GGMLQuantizationType[name]
        blocks = random.integers(0, 256, (2, gguf.GGML_QUANT_SIZES[kind][1]), dtype=np.uint8)
        writer.add_tensor(name, blocks, raw_dtype=kind)
        writer.add_tensor(f"{name}.expected", gguf.dequantize(blocks, kind))
    finish(writer)

    writer = gguf.GGUFWriter(place("gguf/big.gguf"), "test", endianess=gguf.GGUFEndian.BIG)
    writer.add_custom_alignment(64)
    writer.add_float32("rate", 0.25)
    writer.add_array("tokens", list("abcdefghij"))
    writer.add_array("nested", [[1, -2], [3]])
    writer.add_tensor("other", np.zeros(66, np.uint8), raw_dtype=gguf.GGMLQuantizationType.IQ2_XXS)
    writer.add_tensor("half", RAMP.astype("f2"))
    writer.add_tensor("long", RAMP.astype("i8"))
    finish(writer)


if __name__ == "__main__":
    write_numpy()
    write_torch()
    write_safetensors()
    write_gguf()
