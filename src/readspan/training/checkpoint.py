"""One file that resumes a run exactly."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from readspan.errors import ReadspanError
from readspan.files import write_atomically
from readspan.training.learner import Learner
from readspan.training.schedule import Position

CHECKPOINT_FORMAT = 2
CHECKPOINT = "checkpoint.safetensors"


def save_checkpoint(path: Path, run: dict[str, Any], learner: Learner, position: Position) -> None:
    tensors, scaler = learner.state()
    header = {
        "format": CHECKPOINT_FORMAT,
        "run": run,
        "position": asdict(position),
        "scaler": scaler,
    }
    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    header["sha256"] = _checksum(header, tensors)
    write_atomically(path, safetensors.torch.save(tensors, {"readspan": json.dumps(header)}))


def stored_run(path: Path) -> dict[str, Any]:
    with _reading(path) as header:
        return dict(header["run"])


def load_checkpoint(path: Path, run: dict[str, Any], learner: Learner) -> Position:
    """Restore the learner, provided that the checkpoint is of this very run."""
    with _reading(path) as header:
        tensors = safetensors.torch.load(path.read_bytes())
        # Format 1 has no checksum.
        if header["format"] > 1 and header.pop("sha256") != _checksum(header, tensors):
            raise KeyError("sha256")
        check_same_run(path.parent, header["run"], run)
        learner.restore(tensors, header["scaler"])
        return Position(**header["position"])


@contextmanager
def _reading(path: Path) -> Iterator[dict[str, Any]]:
    """Give the header, and take any failure to make sense of the file for damage."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["readspan"])
        if header["format"] > CHECKPOINT_FORMAT:
            raise ReadspanError(f"{path} is from a newer readspan. Upgrade readspan.")
        yield header
    except (
        safetensors.SafetensorError,
        json.JSONDecodeError,
        KeyError,
        TypeError,
        RuntimeError,
    ) as error:
        raise ReadspanError(f"{path} is damaged. Delete it to start the run again.") from error


def _checksum(header: dict[str, Any], tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(tensors[name].flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()


def check_same_run(folder: Path, stored: dict[str, Any], run: dict[str, Any]) -> None:
    """Compare what `stored` has, so that a setting added since does not orphan an older run."""
    for key, value in stored.items():
        if run.get(key) != value:
            raise ReadspanError(
                f"{folder} holds another run: its {key} is {value}, not {run.get(key)}. "
                "Repeat that run's command, or choose another --out."
            )
