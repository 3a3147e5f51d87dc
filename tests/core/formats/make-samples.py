#!/usr/bin/env python3
"""Write sample files with the libraries that define their formats, for test-library-files.

usage: make-samples.py [FOLDER [SCALE]]

Beside each file goes NAME.expected.npz, with every tensor in it as its library reads it. A name
that starts with "=" is a plain number's. FOLDER is tests/data/readers by default. A SCALE of 100
makes the arrays large enough to be read in many pieces; run the test on such a folder by setting
WG_READER_SAMPLES. Needs torch, numpy, scipy, pandas, joblib, lz4, zstandard, ml_dtypes, jax, and the
gguf package from llama.cpp; the tests themselves do not.
"""

import array
import bz2
import collections
import decimal
import gzip
import io
import lzma
import pickle
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import gguf
import jax.numpy as jnp
import joblib
import ml_dtypes
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
import zstandard
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Replicate, Shard, distribute_tensor

FOLDER = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "data/readers"
SCALE = int(sys.argv[2]) if sys.argv[2:] else 1
ROWS, COLUMNS = 4 * SCALE, 6 * SCALE
RANDOM = np.random.default_rng(1)
Result = collections.namedtuple("Result", "output loss")


def normal(*shape):
    return RANDOM.normal(size=shape or (ROWS, COLUMNS)).astype("f4")


def tensor(*shape):
    return torch.from_numpy(normal(*shape))


def widen(value):
    if isinstance(value, torch.Tensor):
        value = value.detach().to(torch.complex128 if value.is_complex() else torch.float64)
    value = np.asarray(value)
    return value.astype("c16" if value.dtype.kind == "c" else "f8")


def expect(name, tensors):
    arrays = {key: widen(value) for key, value in tensors.items()}
    np.savez_compressed(FOLDER / f"{name}.expected.npz", **arrays)
    return FOLDER / name


def objects(*values):
    result = np.empty(len(values), object)
    for i, value in enumerate(values):
        result[i] = value
    return result


def write_gguf():
    writer = gguf.GGUFWriter(FOLDER / "types.gguf", "test")
    wanted = {}
    for kind, (_, size) in gguf.GGML_QUANT_SIZES.items():
        if kind not in gguf.quants._type_traits or kind.name == "BF16":
            continue
        blocks = RANDOM.integers(0, 256, (SCALE, size * (256 if size == 1 else SCALE)), np.uint8)
        writer.add_tensor(kind.name, blocks, raw_dtype=kind)
        wanted[kind.name] = gguf.dequantize(blocks, kind)

    # The package has no decoder for the two types of intermediate results.
    for name, count, scale, before, after in ("Q8_1", 32, "f2", 2, 0), ("Q8_K", 256, "f4", 0, 32):
        codes = RANDOM.integers(-127, 128, count, np.int8)
        block = np.array(0.5, scale).tobytes() + b"?" * before + codes.tobytes() + b"?" * after
        kind = gguf.GGMLQuantizationType[name]
        writer.add_tensor(name, np.frombuffer(block, np.uint8), raw_dtype=kind)
        wanted[name] = codes * 0.5
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    expect("types.gguf", wanted)


def write_sparse():
    dense = tensor(2, ROWS, COLUMNS, 2) * (tensor(1, ROWS, COLUMNS, 1) > 0)
    matrix = dense[0, :, :, 0].clone()
    matrix[1, 2] = float("nan")
    places = torch.from_numpy(RANDOM.integers(0, ROWS, (2, 3 * ROWS * ROWS)))
    whole = (tensor(places.shape[1]) * 9).round()
    saved = {
        "coo": matrix.to_sparse(),
        "hybrid": dense.to_sparse(3),
        "scalar": torch.tensor(2.5).to_sparse(),
        "empty": torch.zeros(3, 2).to_sparse(),
        "parameter": torch.nn.Parameter(matrix.to_sparse()),
        "narrow": torch.sparse_csr_tensor(
            torch.tensor([0, 1, 1]).int(), torch.tensor([2]).int(), tensor(1), (2, 3)
        ),
    }
    for name in "float16 bfloat16 float64 complex64 int8 int16 int32 int64 bool".split():
        values = whole.to(getattr(torch, name))
        saved[f"repeated_{name}"] = torch.sparse_coo_tensor(places, values, (ROWS, COLUMNS))
    for name, block in ("csr", None), ("csc", None), ("bsr", (2, 3)), ("bsc", (2, 3)):
        layout = getattr(torch, f"sparse_{name}")
        saved[name] = matrix.to_sparse(layout=layout, blocksize=block)
        saved[f"batch_{name}"] = dense.to_sparse(layout=layout, blocksize=block, dense_dim=1)
    wanted = {name: value.to_dense() for name, value in saved.items()}
    saved["vast"] = torch.sparse_coo_tensor([[5], [7]], [float("nan")], (10**6, 10**6))
    wanted |= {"vast.indices": [[5], [7]], "vast.values": [np.nan]}
    torch.save(saved, expect("sparse.pt", wanted))


def write_quantised():
    x = tensor(ROWS, COLUMNS, 4)
    saved = {}
    for name in "qint8 quint8 qint32 quint4x2 quint2x4".split():
        saved[name] = torch.quantize_per_tensor(x, 0.3, 2, getattr(torch, name))
    for axis, size in enumerate(x.shape):
        scales, zero_points = tensor(size).abs().double() / 9 + 0.01, torch.arange(size) % 5
        saved[f"axis{axis}"] = torch.quantize_per_channel(x, scales, zero_points, axis, torch.qint8)
    for name in "quint8", "quint4x2":
        scales, zero_points = tensor(ROWS).abs() + 0.1, tensor(ROWS)
        saved[f"float_{name}"] = torch.quantize_per_channel(x, scales, zero_points, 0, getattr(torch, name))
    saved["view"] = saved["qint8"][1:].transpose(0, 2)
    wanted = {name: value.dequantize() for name, value in saved.items()}

    pairs = torch.from_numpy(RANDOM.integers(0, 256, (ROWS, COLUMNS), np.uint8))
    saved["float4"] = pairs.view(torch.float4_e2m1fn_x2)[1:, 1:]
    codes = torch.stack([pairs & 15, pairs >> 4], -1)[1:, 1:].flatten(1)
    wanted["float4"] = codes.numpy().view(ml_dtypes.float4_e2m1fn)
    torch.save(saved, expect("quantised.pt", wanted))


def write_nested():
    parts = [tensor(n, COLUMNS) for n in (2, 5, 3)]
    strided = torch.nested.nested_tensor(parts)
    jagged = torch.nested.nested_tensor(parts, layout=torch.jagged)
    holes = torch.nested.narrow(tensor(2, 5, 3), 1, torch.tensor([1, 0]), torch.tensor([2, 4]), torch.jagged)
    saved = {"strided": strided, "turned": strided.transpose(1, 2), "jagged": jagged, "holes": holes}
    saved["jagged_turned"] = jagged.transpose(1, 2)
    wanted = {f"{name}.{i}": part for name, value in saved.items() for i, part in enumerate(value.unbind())}
    torch.save(saved, expect("nested.pt", wanted))


def write_checkpoints():
    x, y = tensor(), tensor(3)
    marked = torch.nn.Parameter(y.clone())
    marked.main_grad, marked.stage = x, 3
    saved = {
        "loss": float("nan"),
        "history": [1, 2.5, np.float32(4)],
        "steps": (2**40, -1),
        "done": True,
        "root": complex(1, float("inf")),
        "mixed": ["word", 0.5],
        "best": np.float16(0.25),
        "result": Result(y, 1.5),
        "device": torch.device("cuda", 1),
        "marked": marked,
        "by_tensor": {x + 1: "word"},
    }
    wanted = {"=loss": np.nan, "=history": [1, 2.5, 4], "=steps": saved["steps"], "=done": 1}
    wanted |= {"=root": saved["root"], "=mixed.1": 0.5, "=best": 0.25, "=result.1": 1.5, "result.0": y}
    wanted |= {"marked": y, "marked.main_grad": x, "storage.3": (x + 1).flatten()}
    torch.save(saved, expect("numbers.pt", wanted))

    with expect("appended.pt", {"appended.0": x, "appended.1.y": y, "appended.2": -x}).open("wb") as out:
        for value in x, {"y": y}, -x:
            torch.save(value, out)
    with expect("legacy.pt", {f"legacy.{i}": x + i for i in range(3)}).open("wb") as out:
        for i, protocol in enumerate((2, 4, 1)):
            torch.save(x + i, out, pickle_protocol=protocol, _use_new_zipfile_serialization=False)
    with expect("appended.npz", {"appended.0.a": x, "appended.1.a": y}).open("wb") as out:
        np.savez(out, a=x)
        np.savez(out, a=y)

    layer = torch.nn.Linear(2, 3)
    model = torch.nn.Sequential(layer, torch.nn.Sequential(layer))
    layer.__dict__["owner"] = model
    torch.save(model, expect("shared.pt", model.state_dict()))


def save_rank(rank, rendezvous, state):
    dist.init_process_group("gloo", init_method=f"file://{rendezvous}", rank=rank, world_size=4)
    mesh = init_device_mesh("cpu", (2, 2))
    placements = {
        "rows": [Shard(0), Shard(0)],
        "tiles": [Shard(0), Shard(1)],
        "inner": [Shard(2), Replicate()],
    }
    shards = {name: distribute_tensor(state[name], mesh, how) for name, how in placements.items()}
    dcp.save(state | shards, checkpoint_id=FOLDER / "distributed")
    if rank == 3:
        torch.save(shards, expect("rank.pt", {name: value.to_local() for name, value in shards.items()}))
    dist.destroy_process_group()


def write_distributed():
    state = {"rows": tensor(5 * SCALE + 1, COLUMNS), "tiles": tensor(ROWS + 1, COLUMNS + 1).bfloat16()}
    state |= {"inner": tensor(ROWS, COLUMNS, 3), "scale": torch.tensor(2.0)}
    expect("distributed", state | {"=run.loss": np.nan})
    state["run"] = {"loss": float("nan")}
    with tempfile.TemporaryDirectory() as scratch:
        torch.multiprocessing.spawn(save_rank, (Path(scratch, "rendezvous"), state), 4)


def numpy_objects():
    """Everything that NumPy pickles in a way of its own, and what it should be read as."""
    x, cube = normal(), normal(ROWS, COLUMNS, 3)
    inner = np.dtype([("n", ">i2"), ("word", "U2")], align=True)
    records = np.zeros(ROWS, [(("title", "x"), "f4", (COLUMNS,)), ("inner", inner)])
    records["x"], records["inner"]["n"] = x, np.arange(ROWS)
    tagged = np.array([(i / 4, f"tag{i}") for i in range(ROWS)], [("value", "f4"), ("tag", "O")])
    plain = {
        "every_byte": np.arange(256, dtype="u1"),
        "fortran": np.asfortranarray(x.astype(">f8")),
        "permuted": cube.transpose(2, 0, 1),
        "empty": np.zeros((0, 3)),
        "long": x.astype(np.longdouble) / 3,
        "long_complex": x.astype(np.clongdouble) * (1 + 2j),
        "objects": np.asfortranarray(x.astype(object)),
    }
    saved = plain | {"records": records, "record": records[1], "tagged": tagged}
    saved |= {"ragged": objects(x[0], [1, 2.5]), "words": objects("a", None), "gaps": objects(1, None)}
    saved["sheet"] = pd.DataFrame({"name": ["a", "b"], "score": [0.5, np.nan]}).to_numpy()
    wanted = plain | {"records.x": x, "records.inner.n": range(ROWS), "record.x": x[1], "record.inner.n": 1}
    wanted |= {"tagged.value": tagged["value"], "ragged.0": x[0], "ragged.1": [1, 2.5]}
    return saved, wanted | {"gaps": [1, np.nan], "sheet.1": [0.5, np.nan]}


def write_pickles():
    saved, wanted = numpy_objects()
    for protocol in range(6):
        expect(f"protocol{protocol}.pkl", wanted).write_bytes(pickle.dumps(saved, protocol))
    joblib.dump(saved, expect("plain.joblib", wanted))
    np.save(expect("dict.npy", wanted), saved)
    np.savez(expect("objects.npz", wanted), **saved)

    x = normal()
    masked = np.ma.masked_less(np.asfortranarray(x), 0)
    counts = np.ma.masked_equal([1, 2, 3], 2)
    saved = {"masked": masked, "counts": counts, "jax": jnp.asarray(x), "half": jnp.asarray(x, "bfloat16")}
    saved |= {"python": array.array("h", [1, -2]), "matrix": np.matrix(x)}
    wanted = saved | {"masked": masked.filled(np.nan), "counts": [1, np.nan, 3]}
    for name in dir(ml_dtypes):
        if name.startswith(("float4", "float6", "float8", "int2", "int4", "uint2", "uint4")):
            kind = getattr(ml_dtypes, name)
            bits = (ml_dtypes.finfo if name[0] == "f" else ml_dtypes.iinfo)(kind).bits
            saved[name] = wanted[name] = np.arange(2**bits, dtype="u1").view(kind)
    expect("libraries.pkl", wanted).write_bytes(pickle.dumps(saved))

    with expect("pickler.pkl", {f"pickler.{i}.x": x + i for i in range(3)}).open("wb") as out:
        pickler = pickle.Pickler(out)
        for i in range(3):
            pickler.dump({"x": x + i})
    expect("lone1.pkl", {"lone1": x}).write_bytes(pickle.dumps(x, 1))
    expect("tuple0.pkl", {"=0": 7, "1": x}).write_bytes(pickle.dumps((7, x), 0))
    with expect("several.npy", {"several.0.x": x, "several.1": x}).open("wb") as out:
        np.save(out, {"x": x})
        np.save(out, x)

    # As Python 2 writes an instance of an old-style class that holds an array.
    data = "".join(repr(bytes([byte]))[2:-1].replace("'", "\\'") for byte in range(256))
    expect("python2.pkl", {"w": range(256)}).write_text(
        "(i__main__\nNet\np1\n(dp2\nS'w'\np3\ncnumpy.core.multiarray\n_reconstruct\np4\n"
        "(cnumpy\nndarray\np5\n(I0\ntS'b'\ntRp6\n(I1\n(I256\ntcnumpy\ndtype\np7\n(S'u1'\nI0\nI1\ntRp8\n"
        f"(I3\nS'|'\nNNNI-1\nI-1\nI0\ntbI00\nS'{data}'\ntbsb."
    )


class Attributed(dict):
    pass


class Labelled(np.ndarray):
    def __reduce__(self):
        function, arguments, state = super().__reduce__()
        return function, arguments, (*state, self.label)


def saved_bytes(save, *arguments):
    out = io.BytesIO()
    save(out, *arguments)
    return out.getvalue()


def write_hiding_places():
    """Arrays and numbers in places other than a container's items."""
    x, y = normal(), normal(3)
    ordered, attributed, labelled = collections.OrderedDict(y=y), Attributed(y=y), y.view(Labelled)
    ordered.x = attributed.x = labelled.label = x
    attributed.y = y
    records = np.ma.array([(1, (2, 3), 4), (5, (6, 7), 8)], [("a", "f4"), ("b", "f8", 2), ("c", "i2")])
    records.mask = np.array([(1, (0, 0), 0), (0, (1, 0), 1)], records.mask.dtype)
    saved = {"ordered": ordered, "attributed": attributed, "labelled": labelled, "records": records}
    saved |= {"npy": saved_bytes(np.save, x), "pickle": bytearray(pickle.dumps({"x": x}))}
    saved["torch"] = saved_bytes(lambda out: torch.save(torch.from_numpy(x), out))
    saved |= {"decimal": decimal.Decimal("NaN"), "hash": bytes(range(32))}
    saved["text_type"] = pd.StringDtype("python", np.nan)
    wanted = {"ordered.y": y, "ordered.x": x, "attributed.y": y, "attributed.x": x, "labelled": y}
    wanted |= {"labelled.0": x, "records.a": [np.nan, 5], "records.b": [[2, 3], [np.nan, 7]]}
    wanted |= {"records.c": [4, np.nan], "npy": x, "pickle.x": x, "torch": x}
    wanted |= {"=decimal": np.nan}
    for protocol in 2, 4:
        expect(f"hidden{protocol}.pkl", wanted).write_bytes(pickle.dumps(saved, protocol))

    joblib.dump({"x": x}, expect("old.joblib", {"x": x}), protocol=1, compress=3)
    wanted = {"y": y, "run/x": x, "run/model.w": x, "run/table": [[1, 2], [3, np.nan]]}
    with zipfile.ZipFile(expect("packed.zip", wanted), "w") as archive:
        archive.writestr("run/data.pkl", pickle.dumps({"y": y}))
        archive.writestr("run/x.npy", saved["npy"])
        archive.writestr("run/model.pkl", pickle.dumps({"w": x}))
        archive.writestr("run/table.csv", "1,2\n3,nan\n")
        archive.writestr("run/config.json", '{"layers": 12}')
        archive.comment = b"A comment is no data."


def write_compressed():
    x = normal()
    for method in "zlib gzip bz2 lzma xz lz4".split():
        joblib.dump({"x": x}, expect(f"{method}.joblib", {"x": x}), compress=(method, 3))
    saved = io.BytesIO()
    np.save(saved, x)
    start, rest = saved.getvalue()[:100], saved.getvalue()[100:]
    for extension, module in ("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstandard):
        expect(f"x.npy.{extension}", {"x": x}).write_bytes(module.compress(start) + module.compress(rest))


def write_matrix_market():
    x = normal(ROWS, ROWS).astype("f8") * (normal(ROWS, ROWS) > 0)
    z = x + 1j * x.T * 2
    matrices = {
        "general": (normal().astype("f8"), {}),
        "symmetric": (x + x.T, {"symmetry": "symmetric"}),
        "skew": ((9 * (x - x.T)).astype("i8"), {"symmetry": "skew-symmetric"}),
        "hermitian": (z + z.conj().T, {"symmetry": "hermitian"}),
    }
    for name, (matrix, options) in matrices.items():
        for form, value in ("array", matrix), ("coordinate", scipy.sparse.coo_array(matrix)):
            scipy.io.mmwrite(expect(f"{name}-{form}.mtx", {f"{name}-{form}": matrix}), value, **options)
    scipy.io.mmwrite(expect("pattern.mtx", {"pattern": x != 0}), scipy.sparse.coo_array(x), field="pattern")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.manual_seed(1)
    FOLDER.mkdir(exist_ok=True)
    write_gguf()
    write_sparse()
    write_quantised()
    write_nested()
    write_checkpoints()
    write_pickles()
    write_compressed()
    write_matrix_market()
    write_distributed()
    write_hiding_places()
