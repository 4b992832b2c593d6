"""Fits the small network to the teacher's maps, as distributions, and to its hints."""

import numpy as np
import torch
from rich.progress import track
from torch import Tensor
from torch.nn import functional

from fitting.batches import draw_batch
from fitting.pretrained import load_pretrained
from fitting.student import Student
from fitting.teacher import HINTS, Lessons

BATCH = 32
WARM_UP, COOL_DOWN = 100, 0.7


class _RelativeMuon(torch.optim.Optimizer):
    """Muon, with steps that are a share of each matrix's size, as pretrained ones differ in it.

    PyTorch's own also needs bfloat16.
    """

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            slope = weights.grad.lerp(momentum.lerp_(weights.grad, 0.1), 0.9).flatten(1)
            size = group["lr"] * weights.norm() / min(slope.shape) ** 0.5
            weights.sub_(size * _orthogonal(slope)[..., None, None])


def _orthogonal(x: Tensor) -> Tensor:
    """`x` with all its singular values near 1, by Newton-Schulz steps."""
    if x.shape[0] > x.shape[1]:
        return _orthogonal(x.T).T
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = x.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def distil(lessons: Lessons, steps: int, random: np.random.Generator) -> Student:
    student = Student(HINTS).to(memory_format=torch.channels_last)
    load_pretrained(student)
    matrices = [block.conv.weight for block in student.blocks[:-1] if block.layer.size == 1]
    others = [each for each in student.parameters() if all(each is not m for m in matrices)]
    optimizers = (
        _RelativeMuon(matrices, {"lr": 0.01}),
        torch.optim.AdamW(others, 4e-3, (0.9, 0.99), weight_decay=0.02, fused=True),
    )

    def pace(step: int) -> float:
        return min((step + 1) / WARM_UP, 1, (1 - step / steps) / COOL_DOWN)

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, pace) for each in optimizers]
    on_gpu = lessons.maps.is_cuda
    precision = torch.autocast("cuda", torch.bfloat16, enabled=on_gpu, cache_enabled=False)
    if on_gpu:
        with precision:
            torch.cuda.make_graphed_callables(student, draw_batch(lessons, BATCH, random)[:1])
    for step in track(range(1, steps + 1), "Fitting the network"):
        batch = draw_batch(lessons, BATCH, random)
        with precision:
            maps, hints = student(batch.pictures)
        ours, theirs = (each.float().flatten(2).log_softmax(2) for each in (maps, batch.maps))
        divergence = functional.kl_div(ours, theirs, reduction="batchmean", log_target=True) / 2
        student.zero_grad()
        (divergence + functional.mse_loss(hints.float(), batch.hints)).backward()
        for each in (*optimizers, *schedules):
            each.step()
        if step % 1000 == 0:
            print(f"step {step}: {divergence.item():.3f} nats from the teacher", flush=True)
    return student
