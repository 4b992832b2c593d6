"""The small network in PyTorch. `quatsal.methods.gaze.network` runs the same layers on numba."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from quatsal.methods.gaze.layers import LAYERS, PATCH, Layer

HINTED = "scene"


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
    """A layer before its skip and rectifier. The weights are a matrix, as Muon needs."""

    def __init__(self, layer: Layer, inputs: int, step: int) -> None:
        super().__init__()
        self.layer, self.ratio = layer, layer.step / step
        self.size = PATCH if step == 1 else layer.size
        self.matrix = nn.Parameter(torch.empty(layer.channels, self.size**2 * inputs))
        nn.init.kaiming_uniform_(self.matrix, 5**0.5)
        self.norm = nn.BatchNorm2d(layer.channels)
        self.context = nn.Linear(inputs, layer.channels, bias=False) if layer.context else None

    def kernel(self) -> Tensor:
        return self.matrix.unflatten(1, (self.size, self.size, -1)).permute(0, 3, 1, 2)

    def forward(self, x: Tensor) -> Tensor:
        margin = self.layer.size // 2 * self.layer.dilation
        padded = _RepeatEdges.apply(x, margin) if margin else x
        stride = max(int(self.ratio), 1)
        y = self.norm(
            functional.conv2d(padded, self.kernel(), None, stride, 0, self.layer.dilation)
        )
        if self.context:
            y = y + self.context(x.mean((2, 3)))[..., None, None]
        return functional.interpolate(y, scale_factor=2) if self.ratio < 1 else y

    def export(self) -> dict[str, Tensor]:
        """With the normalisation folded in, and each filter as bytes times a scale."""
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        unit = self.matrix.abs().amax(1) / 127
        weights = (self.kernel() / unit[:, None, None, None]).round().to(torch.int8)
        return {
            "weights": weights.reshape(len(weights), -1, self.layer.size, self.layer.size),
            "scale": gain * unit,
            "bias": self.norm.bias - gain * self.norm.running_mean,
        } | ({"context": self.context.weight.half()} if self.context else {})


class Network(nn.Module):
    """Takes standardised pictures to log maps and, as a second task, the teacher's hints."""

    def __init__(self, hints: int) -> None:
        super().__init__()
        sources = [(3, 1), *((layer.channels, layer.step) for layer in LAYERS[:-1])]
        self.blocks = nn.ModuleList(
            Block(layer, *source) for layer, source in zip(LAYERS, sources, strict=True)
        )
        channels = {layer.name: layer.channels for layer in LAYERS}
        self.readout = nn.Conv2d(LAYERS[-1].channels, 1, 1, bias=False)
        self.hint = nn.Conv2d(channels[HINTED], hints, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        done: dict[str, Tensor] = {}
        for layer, block in zip(LAYERS, self.blocks, strict=True):
            x = block(x) + done[layer.skip] if layer.skip else block(x)
            x = done[layer.name] = x.relu_()
        return self.readout(x), self.hint(done[HINTED])

    @torch.no_grad()
    def export(self) -> dict[str, np.ndarray]:
        arrays = {"readout": self.readout.weight.flatten()}
        for block in self.blocks:
            arrays |= {f"{block.layer.name}.{key}": part for key, part in block.export().items()}
        return {name: array.detach().contiguous().numpy() for name, array in arrays.items()}
