"""Fits the small network to the teacher's maps, as distributions, and to its hints."""

import numpy as np
import torch
from rich.progress import track
from torch import Tensor
from torch.nn import functional

from fitting.batches import draw_batch, standardize
from fitting.pretrained import load_pretrained
from fitting.student import Student
from fitting.teacher import HINTS, Lessons

BATCH = 32
WARM_UP, COOL_DOWN = 100, 0.7


class _RelativeMuon(torch.optim.Optimizer):
    """Muon, with steps that are a share of each matrix's size, as pretrained ones differ in it.

    PyTorch's own also needs bfloat16. The matrices are padded with zeros and treated as one stack.
    """

    def __init__(self, matrices: list[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})
        counts = np.cumsum([0, *(each.numel() for each in matrices)])
        sides = np.sort([each.shape[:2] for each in matrices])
        self._places = torch.full((len(matrices), *sides.max(0)), int(counts[-1]))
        for place, each, first, (rows, cols) in zip(
            self._places, matrices, counts, sides, strict=False
        ):
            numbers = torch.arange(each.numel()).view(len(each), -1) + first
            place[:rows, :cols] = numbers if len(each) == rows else numbers.T
        self._back = self._places.flatten().argsort()[: counts[-1]]
        self._ranks = torch.tensor(sides[:, :1, None]).float()
        self._momentum = torch.zeros(self._places.shape)

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        weights = [each.view(-1) for each in group["params"]]
        values, slopes = (
            torch.cat([*parts, torch.zeros(1)])[self._places]
            for parts in (weights, [each.grad.flatten() for each in group["params"]])
        )
        x = slopes.lerp(self._momentum.lerp_(slopes, 0.1), 0.9)
        # Newton-Schulz steps bring all singular values near 1.
        x /= x.norm(dim=(1, 2), keepdim=True) + 1e-7
        for _ in range(5):
            gram = x @ x.mT
            x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
        x *= group["lr"] * values.norm(dim=(1, 2), keepdim=True) / self._ranks.sqrt()
        torch._foreach_sub_(weights, x.flatten()[self._back].split([len(w) for w in weights]))


def distil(lessons: Lessons, steps: int, random: np.random.Generator) -> Student:
    student = Student(HINTS).to(memory_format=torch.channels_last)
    load_pretrained(student)
    matrices = [block.conv.weight for block in student.blocks[:-1] if block.layer.size == 1]
    others = [each for each in student.parameters() if all(each is not m for m in matrices)]
    optimizers = (
        _RelativeMuon(matrices, 0.01),
        torch.optim.AdamW(others, 4e-3, (0.9, 0.99), weight_decay=0.02, fused=True),
    )

    def pace(step: int) -> float:
        return min((step + 1) / WARM_UP, 1, (1 - step / steps) / COOL_DOWN)

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, pace) for each in optimizers]
    on_gpu = lessons.maps.is_cuda
    precision = torch.autocast("cuda", torch.bfloat16, enabled=on_gpu, cache_enabled=False)
    if on_gpu:
        with precision:
            sample = standardize(draw_batch(lessons, BATCH, random).pictures)
            torch.cuda.make_graphed_callables(student, (sample,))
    for step in track(range(1, steps + 1), "Fitting the network"):
        batch = draw_batch(lessons, BATCH, random)
        with precision:
            maps, hints = student(standardize(batch.pictures))
        ours, theirs = (each.float().flatten(2).log_softmax(2) for each in (maps, batch.maps))
        divergence = functional.kl_div(ours, theirs, reduction="batchmean", log_target=True) / 2
        student.zero_grad()
        (divergence + functional.mse_loss(hints.float(), batch.hints)).backward()
        for each in (*optimizers, *schedules):
            each.step()
        if step % 1000 == 0:
            print(f"step {step}: {divergence.item():.3f} nats from the teacher", flush=True)
    return student
