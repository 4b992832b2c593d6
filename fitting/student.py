"""The small network in PyTorch. `quatsal.methods.gaze.network` runs the same layers on numba."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from quatsal.methods.gaze.layers import LAYERS, Layer

HINTED = next(layer for layer in LAYERS if layer.name == "4.1")
ACTIVATIONS = {"none": nn.Identity, "relu": nn.ReLU, "hardswish": nn.Hardswish}


class _RepeatEdges(torch.autograd.Function):
    """Replicate padding that stays channels-last, in both directions."""

    @staticmethod
    def forward(context: Any, x: Tensor, margin: int) -> Tensor:
        context.margin = m = margin
        batch, channels, rows, cols = x.shape
        out = x.new_empty(batch, rows + 2 * m, cols + 2 * m, channels).permute(0, 3, 1, 2)
        out[..., m:-m, m:-m] = x
        out[..., m:-m, :m], out[..., m:-m, -m:] = x[..., :1], x[..., -1:]
        out[..., :m, :], out[..., -m:, :] = out[..., m : m + 1, :], out[..., -m - 1 : -m, :]
        return out

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, None]:
        m = context.margin
        for k in range(m):
            slope[..., m, :] += slope[..., k, :]
            slope[..., -m - 1, :] += slope[..., -k - 1, :]
        for k in range(m):
            slope[..., m] += slope[..., k]
            slope[..., -m - 1] += slope[..., -k - 1]
        return slope[..., m:-m, m:-m].contiguous(memory_format=torch.channels_last), None


class Block(nn.Module):
    """One `Layer`, which follows the layer `before`."""

    def __init__(self, layer: Layer, before: Layer) -> None:
        super().__init__()
        self.layer, self.doubles = layer, layer.step < before.step
        stride, groups = max(layer.step // before.step, 1), layer.channels if layer.depthwise else 1
        self.conv = nn.Conv2d(
            before.channels, layer.channels, layer.size, stride, 0, layer.dilation, groups, False
        )
        self.norm = nn.BatchNorm2d(layer.channels)
        self.activation = ACTIVATIONS[layer.activation]()
        if layer.gate:
            self.squeeze = nn.Linear(layer.channels, layer.gate)
            self.excite = nn.Linear(layer.gate, layer.channels)

    def forward(self, x: Tensor, skip: Tensor | None) -> Tensor:
        if self.doubles:
            x = functional.interpolate(x, scale_factor=2).to(x.dtype)
        margin = self.layer.size // 2 * self.layer.dilation
        x = self.norm(self.conv(_RepeatEdges.apply(x, margin) if margin else x))
        x = self.activation(x if skip is None else x + skip)
        if self.layer.gate:
            gains = functional.hardsigmoid(self.excite(self.squeeze(x.mean((2, 3))).relu()))
            x = x * gains[..., None, None]
        return x

    def export(self) -> dict[str, Tensor]:
        """With the normalisation folded in."""
        name, norm = self.layer.name, self.norm
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        weights = self.conv.weight * gain[:, None, None, None]
        arrays = _as_bytes(name, weights, norm.bias - gain * norm.running_mean)
        for part in ("squeeze", "excite") if self.layer.gate else ():
            linear = getattr(self, part)
            arrays |= _as_bytes(f"{name}.{part}", linear.weight[..., None, None], linear.bias)
        return arrays


def _as_bytes(name: str, weights: Tensor, bias: Tensor) -> dict[str, Tensor]:
    """Each filter as bytes times a scale."""
    scale = weights.abs().amax((1, 2, 3), keepdim=True).clamp(min=1e-12) / 127
    rounded = (weights / scale).round().to(torch.int8)
    return {f"{name}.weights": rounded, f"{name}.scale": scale, f"{name}.bias": bias}


class Student(nn.Module):
    """Takes standardised pictures to two log maps and, as a second task, the teacher's hints."""

    def __init__(self, hints: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(map(Block, LAYERS, (Layer("picture", 3, 1), *LAYERS)))
        self.hint = nn.Conv2d(HINTED.channels, hints, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        done: dict[str | None, Tensor] = {}
        for block in self.blocks:
            x = done[block.layer.name] = block(x, done.get(block.layer.skip))
        return x, self.hint(done[HINTED.name])


@torch.no_grad()
def export(blocks: nn.ModuleList) -> dict[str, np.ndarray]:
    arrays = {name: array for block in blocks for name, array in block.export().items()}
    return {name: array.detach().cpu().contiguous().numpy() for name, array in arrays.items()}
