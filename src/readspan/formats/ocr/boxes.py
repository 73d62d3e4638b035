"""Find check boxes, which the networks pass over, so that an unticked option is no answer."""

import math
from collections.abc import Iterator
from statistics import median

import cv2
import numpy as np
from cv2.typing import MatLike

from readspan.formats.ocr.detection import Strip
from readspan.formats.ocr.kept import Pixels


def find_boxes(pixels: Pixels, text_size: float, angle: float) -> Iterator[tuple[Strip, bool]]:
    """Yield each check box, and whether it is ticked. The empty ones give the size to seek."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 20)
    if not (empty := list(_empty_squares(ink, text_size))):
        return
    side = median(side for _, _, side in empty)
    outline = _inked(cv2.dilate(ink, np.ones((3, 3), np.uint8)), side - 1, angle)
    is_box = (outline > 0.995) & (_inked(ink, side + 6, angle) < 0.2)
    found = np.asarray(cv2.connectedComponentsWithStats(is_box.astype(np.uint8))[3][1:]).tolist()
    boxes = empty + [(x, y, side) for x, y in found if _is_marked(ink, x, y, side)]
    middles = np.array(boxes)
    for at, (x, y, side) in enumerate(boxes):
        # A row of boxes that nearly touch is for writing in, a letter to each.
        if ((abs(middles[:, 0] - x) < 1.6 * side) & (abs(middles[:, 1] - y) < side / 2)).sum() == 1:
            yield Strip(x, y, side, side, angle), at >= len(empty)


def _empty_squares(ink: MatLike, text_size: float) -> Iterator[tuple[float, float, float]]:
    outlines, family = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for outline, (_, _, hole, _) in zip(outlines, family[0] if outlines else (), strict=True):
        (x, y), (width, height), _ = cv2.minAreaRect(outline)
        side, area = max(width, height), width * height
        # The letters O and D fill less of their square.
        is_square = area > 0.88 * side**2 and cv2.contourArea(outline) > 0.92 * area
        is_hollow = hole >= 0 and cv2.contourArea(outlines[hole]) > 0.55 * area
        is_sized = 0.55 * text_size < side < 2.5 * text_size
        if is_square and is_hollow and is_sized and not _is_marked(ink, x, y, side):
            yield x, y, side


def _is_marked(ink: MatLike, x: float, y: float, side: float) -> bool:
    return bool(np.mean(cv2.getRectSubPix(ink, (round(side / 2), round(side / 2)), (x, y))) > 0.04)


def _inked(ink: MatLike, side: float, angle: float) -> MatLike:
    """Give, for every place, the inked share of a square's outline around it."""
    middle = round(side)
    corners = cv2.boxPoints(((middle, middle), (side, side), math.degrees(angle)))
    square = np.zeros((2 * middle + 1, 2 * middle + 1), np.float32)
    cv2.polylines(square, [corners.round().astype(np.int32)], True, [1])
    return cv2.filter2D(ink, cv2.CV_32F, square / square.sum())
