"""Refits the weights of `gaze`: ``python -m fitting.gaze -o weights.npz``.

It is seeded, and uses a GPU if there is one. docs/gaze.md describes the method.
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from huggingface_hub import hf_hub_download

from fitting.data import FOLDS
from fitting.distilling import distil
from fitting.faces import DETECTOR, fit_faces
from fitting.head import fit_head
from fitting.pretrained import MODEL
from fitting.student import export
from fitting.teacher import BACKBONE, teach
from fitting.views import make_views

STEPS = {"cuda": 6000, "cpu": 3000}
"""A processor takes fewer, so that two ordinary cores finish within two hours."""


def fit_network(without: int | None, steps: int | None, seed: int) -> dict[str, np.ndarray]:
    for name in BACKBONE, MODEL, DETECTOR:  # Now, so that a failed download wastes no fitting.
        hf_hub_download(name, "model.safetensors")
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    with torch.device("cuda" if torch.cuda.is_available() else "cpu") as device:
        lessons = teach(make_views(without, random))
        return export(distil(lessons, steps or STEPS[device.type], random).blocks)


def main(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .npz file.")],
    without: Annotated[
        int | None, typer.Option(min=1, max=len(FOLDS), help="A fold of the clips to leave out.")
    ] = None,
    network: Annotated[
        Path | None, typer.Option(exists=True, help="Keep this file's network; fit the rest.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="By default, more with a GPU.")] = None,
    seed: int = 0,
) -> None:
    """Fit the teacher, distil it into the small network, and fit faces and the video head on it."""
    if output.suffix != ".npz" or output.exists() or not output.parent.is_dir():
        raise typer.BadParameter(f"{output} must be a new .npz file in a folder that exists")
    arrays = dict(np.load(network)) if network else fit_network(without, steps, seed)
    if "faces.bias" not in arrays:
        arrays |= fit_faces(arrays, seed)
    np.savez_compressed(output, **arrays | fit_head(arrays, without, seed))


if __name__ == "__main__":
    typer.run(main)
