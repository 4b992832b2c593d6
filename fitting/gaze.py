"""Refits the weights of `gaze`: ``python -m fitting.gaze -o weights.npz``.

It is seeded and runs on one thread. docs/gaze.md describes the method.
"""

from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from rich.progress import track
from torch.nn import functional

from fitting.batches import draw_batch
from fitting.network import Network
from fitting.teacher import HINTS, Lessons, center_prior, teach

STEPS, BATCH = 22_000, 32
WARM_UP, COOL_DOWN = 100, 0.7
HINT_WEIGHT = 2.0


def distil(lessons: Lessons, steps: int, random: np.random.Generator) -> Network:
    """Fit the small network to the teacher's maps, as distributions, and to its hints."""
    network = Network(HINTS)
    matrices = [block.matrix for block in network.blocks]
    others = [value for name, value in network.named_parameters() if not name.endswith("matrix")]
    optimizers = (
        torch.optim.Muon(matrices, 0.012, weight_decay=0.05, momentum=0.9),
        torch.optim.AdamW(others, 4e-3, (0.9, 0.99), weight_decay=0.05, fused=True),
    )

    def pace(step: int) -> float:
        return min((step + 1) / WARM_UP, 1, (1 - step / steps) / COOL_DOWN)

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, pace) for each in optimizers]
    for step in track(range(1, steps + 1), "Fitting the network"):
        batch = draw_batch(lessons, BATCH, random)
        with torch.autocast("cpu"):
            maps, hints = network(batch.pictures)
        ours, theirs = (each.float().flatten(1).log_softmax(1) for each in (maps, batch.maps))
        divergence = functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
        network.zero_grad()
        (divergence + HINT_WEIGHT * functional.mse_loss(hints.float(), batch.hints)).backward()
        for each in (*optimizers, *schedules):
            each.step()
        if step % 1000 == 0:
            print(f"step {step}: {divergence.item():.3f} nats from the teacher", flush=True)
    return network.eval()


def main(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .npz file.")],
    steps: Annotated[int, typer.Option(min=1)] = STEPS,
    seed: int = 0,
) -> None:
    """Fit the teacher on OSIE and Crowd, distil it, and save the small network's weights."""
    if output.suffix != ".npz" or output.exists() or not output.parent.is_dir():
        raise typer.BadParameter(f"{output} must be a new .npz file in a folder that exists")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = distil(teach(random), steps, random)
    np.savez_compressed(output, prior=center_prior().astype(np.float16), **network.export())


if __name__ == "__main__":
    typer.run(main)
