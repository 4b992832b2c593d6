"""Starts the small network from MobileNetV3, keeping each block's most telling inner channels."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from fitting.student import Student

MODEL = "timm/mobilenetv3_large_100.ra_in1k"
_ALL = slice(None)


@torch.no_grad()
def load_pretrained(network: Student) -> None:
    """Fill the blocks that MobileNetV3 has too."""
    stored = load_file(hf_hub_download(MODEL, "model.safetensors"))
    blocks = {block.layer.name: block for block in network.blocks}

    def fill(name: str, conv: str, norm: str, rows: Tensor | slice, cols: Tensor | slice) -> None:
        block = blocks[name]
        block.conv.weight.copy_(stored[f"{conv}.weight"][rows][:, cols])
        for part in ("weight", "bias", "running_mean", "running_var"):
            getattr(block.norm, part).copy_(stored[f"{norm}.{part}"][rows])

    fill("stem", "conv_stem", "bn1", _ALL, _ALL)
    fill("0.0.filter", "blocks.0.0.conv_dw", "blocks.0.0.bn1", _ALL, _ALL)
    fill("0.0", "blocks.0.0.conv_pw", "blocks.0.0.bn2", _ALL, _ALL)
    for name in (name.removesuffix(".widen") for name in blocks if name.endswith(".widen")):
        at, middle = f"blocks.{name}.", blocks[f"{name}.filter"]
        gain = stored[at + "bn3.weight"] / stored[at + "bn3.running_var"].sqrt()
        reach = (stored[at + "conv_pwl.weight"].flatten(1) * gain[:, None]).norm(dim=0)
        # A channel counts by how much it varies after its rectifier, and by how much it is read.
        levels = torch.linspace(-2, 2, 9, device="cpu")[:, None]
        spread = (stored[at + "bn2.bias"] + stored[at + "bn2.weight"] * levels).relu().std(0)
        kept = (spread * reach).topk(middle.layer.channels).indices
        fill(f"{name}.widen", at + "conv_pw", at + "bn1", kept, _ALL)
        fill(f"{name}.filter", at + "conv_dw", at + "bn2", kept, _ALL)
        fill(name, at + "conv_pwl", at + "bn3", _ALL, kept)
        if middle.layer.gate:
            squeeze = stored[at + "se.conv_reduce.weight"].flatten(1)[:, kept]
            excite = stored[at + "se.conv_expand.weight"].flatten(1)[kept]
            units = (squeeze.norm(dim=1) * excite.norm(dim=0)).topk(middle.layer.gate).indices
            middle.squeeze.weight.copy_(squeeze[units])
            middle.squeeze.bias.copy_(stored[at + "se.conv_reduce.bias"][units])
            middle.excite.weight.copy_(excite[:, units])
            middle.excite.bias.copy_(stored[at + "se.conv_expand.bias"][kept])
