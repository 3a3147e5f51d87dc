"""Runs in the peers' environment: makes the large files, and does with them what a user's script would.

usage: file_jobs.py JOB FILE [PICTURE]"""

import sys


def make_checkpoint(path: str, error: float = 0) -> None:
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(1)
    tensors = {f"layers.{i}.weight": (torch.randn(4096, 4096) * (1 + error)).bfloat16() for i in range(32)}
    save_file(tensors, path)


def make_rounded_checkpoint(path: str) -> None:
    """About a third of its elements round to the next bfloat16 after make_checkpoint()'s."""
    make_checkpoint(path, 2**-9)


def make_matrix(path: str, side: int = 8192) -> None:
    import numpy as np

    np.save(path, np.random.default_rng(1).standard_normal((side, side), np.float32))


def make_large_matrix(path: str) -> None:
    make_matrix(path, 16384)


def stats(path: str) -> None:
    import torch
    from safetensors.torch import load_file

    for name, stored in load_file(path).items():
        x = stored.float()
        finite = torch.isfinite(x)
        values = x if finite.all() else x[finite]
        counts = [int(mask.count_nonzero()) for mask in (x.isnan(), x.isposinf(), x.isneginf(), x == 0)]
        figures = [values.min(), values.max(), values.mean(), values.std(correction=0)]
        print(name, *map(float, figures), *counts)


def heatmap(path: str, picture: str) -> None:
    import matplotlib
    import numpy as np

    matplotlib.use("agg")
    import matplotlib.pyplot as plt

    plt.figure(figsize=(10, 8), dpi=100)
    plt.colorbar(plt.imshow(np.load(path)))
    plt.savefig(picture)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
