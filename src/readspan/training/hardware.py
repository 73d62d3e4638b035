"""Choose the device and the precision to train in."""

import os
import platform
import sys
from dataclasses import dataclass, field

import torch

from readspan.errors import ReadspanError
from readspan.parallel.threads import count_cores
from readspan.training.distributed import ProcessGroup
from readspan.training.recipe import Recipe

_WORKERS = 3


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # Of the arithmetic; weights stay in float32.
    group: ProcessGroup = field(default_factory=ProcessGroup)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32)

    def describe(self) -> str:
        precision = str(self.dtype).removeprefix("torch.")
        if self.device.type == "cuda":
            return f"{torch.cuda.get_device_name(self.device)}, {precision}"
        name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
        threads = torch.get_num_threads()
        return f"{name}, {threads} thread{'s' * (threads > 1)}, {precision}"

    def workers(self, recipe: Recipe) -> int:
        """Count the processes that make batches. On a CPU they would take the network's cores."""
        if recipe.workers >= 0:
            return recipe.workers
        return min(count_cores() - 1, _WORKERS) if self.device.type == "cuda" else 0

    def peak_megabytes(self) -> int | None:
        """Give the most memory that this process has had: the GPU's, if it uses one."""
        if self.device.type == "cuda":
            return round(torch.cuda.max_memory_allocated(self.device) / 1e6)
        if sys.platform == "win32":
            return None
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)


def prepare_hardware(recipe: Recipe) -> Hardware:
    name = recipe.device
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and "LOCAL_RANK" in os.environ:  # Under torchrun, a GPU for each process.
        name = f"cuda:{os.environ['LOCAL_RANK']}"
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
    if device.index is not None:
        torch.cuda.set_device(device)
    precision = _fastest_precision(device) if recipe.precision == "auto" else recipe.precision
    return Hardware(device, getattr(torch, precision))


def _fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    return "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
