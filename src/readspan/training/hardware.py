"""Choose the device and the precision to train in."""

import os
from dataclasses import dataclass

import torch

from readspan.errors import ReadspanError
from readspan.training.recipe import Recipe


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # Of the arithmetic; weights stay in float32.


def prepare_hardware(recipe: Recipe) -> Hardware:
    name = recipe.device
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    available = ["cpu", *(["cuda"] if gpus else []), *gpus]
    if name not in available:
        raise ReadspanError(f"There is no device {name} here. Use {' or '.join(available)}.")
    if recipe.threads:
        torch.set_num_threads(recipe.threads)
    # oneDNN builds a kernel for each shape, and by default keeps fewer than a run goes through.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32768")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "32768")
    device = torch.device(name)
    precision = _fastest_precision(device) if recipe.precision == "auto" else recipe.precision
    return Hardware(device, getattr(torch, precision))


def _fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    return "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
