"""Find the strips of a picture that hold a line of text, and the direction in which they run."""

import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from readspan.formats.ocr.kept import Pixels
from readspan.parallel.threads import count_cores

# The detector sees a page at about 100 dpi, and again at twice that if its print is tiny.
_PIXELS, _TINY = 1_000_000, 4.0
_TEXT, _SURE_TEXT = 0.3, 0.5
# The detector marks the core of a line. Its margin is this times the core's area over its outline.
_MARGIN = 1.6
_THINNEST = 100  # A picture this many times longer than it is wide is a rule or a border.
_MOST_STRIPS = 3_000
_MOST_THREADS = 4


class Strip(NamedTuple):
    x: float  # Of its middle.
    y: float
    length: float
    height: float
    angle: float  # In radians clockwise.


@cache
def network(job: str) -> Any:
    """Open a network from rapidocr's wheel. Its own code, which can download, is never run."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(count_cores(), _MOST_THREADS)
    # Other files are being read at the same time, so a waiting thread gives up its core.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    folder = Path(str(getattr(find_spec("rapidocr"), "origin", ""))).with_name("models")
    if not (found := sorted(folder.glob(f"*_{job}_*.onnx"))):
        raise ImportError("rapidocr's models are missing. Install it again")
    return onnxruntime.InferenceSession(found[-1], options, ["CPUExecutionProvider"])


def infer(job: str, pixels: Pixels) -> NDArray[np.float32]:
    planes = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32) / 127.5 - 1  # Blue first.
    output: NDArray[np.float32] = network(job).run(None, {"x": planes})[0][0]
    return output


def find_strips(pixels: Pixels) -> tuple[list[Strip], float]:
    """Give the strips of text and the page's angle, which may be wrong by half a turn."""
    if max(pixels.shape[:2]) > _THINNEST * min(pixels.shape[:2]):
        return [], 0.0
    scale = min(math.sqrt(_PIXELS / pixels[..., 0].size), 1.5)
    cores = _cores(pixels, scale)
    if len(cores) > 20 and np.median([core.height for core in cores]) * scale < _TINY:
        cores = _cores(pixels, min(2 * scale, 1.5))
    if not cores:
        return [], 0.0
    # Each core votes for its angle, the longer the more. Doubling makes opposite angles agree.
    angles = np.array([core.angle for core in cores])
    votes = np.array([core.length / core.height - 1 for core in cores]) ** 2 + 1e-6
    agreeing = np.cos(2 * (angles[:, None] - angles)) > 0.99
    near = agreeing[np.argmax(agreeing @ votes)]
    angle = float(np.angle(votes[near] @ np.exp(2j * angles[near])) / 2)
    return [strip for core in cores if (strip := _along(core, angle))], angle


def _cores(pixels: Pixels, scale: float) -> list[Strip]:
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    padding = ((0, -small.shape[0] % 32), (0, -small.shape[1] % 32), (0, 0))
    likelihood = infer("det", np.pad(small, padding, "edge"))[0]
    is_text = (likelihood > _TEXT).astype(np.uint8)
    labels = np.asarray(cv2.connectedComponents(is_text)[1], np.int32)
    means = np.bincount(labels.ravel(), likelihood.ravel()) / np.bincount(labels.ravel()).clip(1)
    outlines, _ = cv2.findContours(is_text, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cores = []
    for outline in outlines[:_MOST_STRIPS]:
        (x, y), (length, height), degrees = cv2.minAreaRect(outline)
        if height > length:
            length, height, degrees = height, length, degrees + 90
        column, row = outline.reshape(-1, 2)[0]
        if height >= 1 and means[labels[row, column]] > _SURE_TEXT:
            sizes = np.array([x + 0.5, y + 0.5, length + 1, height + 1]) / scale
            cores.append(Strip._make([*sizes.tolist(), math.radians(degrees)]))
    return cores


def _along(core: Strip, angle: float) -> Strip | None:
    """Turn a core the page's way and give it its margin. Text across the page is left out."""
    turn = math.remainder(core.angle - angle, math.pi)
    length, height = core.length, core.height
    if abs(turn) > math.pi / 4:
        if length > 4 * height:
            return None
        length, height = height, length
    margins = _MARGIN * length * height / (length + height)
    # Only a long line shows its own angle, which in a photograph differs from the page's.
    return Strip(
        core.x, core.y, length + margins, height + margins, angle + turn * (length > 12 * height)
    )
