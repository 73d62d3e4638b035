"""The processes that torchrun starts for one run. Alone, a process is a group of one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import distributed, nn

Item = TypeVar("Item")


@dataclass(frozen=True)
class ProcessGroup:
    """Every process draws the same batch, and takes its own part. The first alone writes."""

    rank: int = 0
    size: int = 1

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def part_of(self, batch: Sequence[Item]) -> Sequence[Item]:
        return batch[self.rank :: self.size]

    def share_gradients(self, network: nn.Module) -> nn.Module:
        """Wrap the network so that a backward pass leaves the mean of the group's gradients."""
        return nn.parallel.DistributedDataParallel(network) if self.size > 1 else network

    def mean(self, values: torch.Tensor) -> torch.Tensor:
        if self.size > 1:
            distributed.all_reduce(values)
        return values / self.size

    def broadcast(self, seconds: float) -> float:
        """Give the first rank's clock, so that all take the same steps at the same rates."""
        agreed = [seconds]
        if self.size > 1:
            distributed.broadcast_object_list(agreed)
        return agreed[0]


@contextmanager
def join_process_group(device: torch.device) -> Iterator[ProcessGroup]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ProcessGroup()
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield ProcessGroup(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
