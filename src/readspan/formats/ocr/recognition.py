"""Read the strips of a picture: each word with its place, and each line's size and weight."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from readspan.formats.ocr.boxes import find_boxes
from readspan.formats.ocr.detection import Strip, find_strips, infer, network
from readspan.formats.ocr.kept import Pixels, Scan, ScannedLine, ScannedWord

# The network reads strips this high, and names a character or none for every 8 pixels along them.
_HEIGHT, _STEP = 48, 8
# Text's size as a share of its strip's height, and its capitals' and small letters' of its size.
_SIZE_IN_STRIP, _CAPITALS, _SMALL_LETTERS = 0.7, 0.7, 0.5
# Its time grows with a strip's length, so a long line is narrowed until a character has about this
# many pixels. With fewer, the network drops letters.
_PITCH, _NARROWEST = 12.2, 0.65
# In pixels of a strip: a gap that parts columns, and as much as shows which way up a line is.
_WIDE_GAP, _SAMPLE = 36, 250
# Mean probabilities. Below the first a line is a smudge or a drawing; above the second, upright.
_LEAST_SURE, _LEGIBLE = 0.6, 0.97
_SPELLINGS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # Full-width forms.
    | {"□": "☐", "口": "☐", "区": "☒", "￡": "£", "。": ".", "、": ",", "\u3000": " "}
)


class _Character(NamedTuple):
    text: str
    x: float  # In its strip.
    probability: float


def recognise(pixels: Pixels) -> Scan:
    strips, angle = find_strips(pixels)
    longest = sorted(strips, key=lambda strip: -strip.length / strip.height)[:4]
    upright = _legibility(pixels, longest, 0)
    if upright < _LEGIBLE * len(longest) and _legibility(pixels, longest, math.pi) > upright:
        strips, angle = [s._replace(angle=s.angle + math.pi) for s in strips], angle + math.pi
    pixels, pitches = pixels.copy(), list[float]()
    size = median([strip.height for strip in strips] or [0]) * _SIZE_IN_STRIP
    lines = list(_take_out_boxes(pixels, size, angle))
    lines += [line for strip in strips for line in _lines(pixels, strip, angle, pitches)]
    return Scan(pixels.shape[1], pixels.shape[0], angle, lines)


def _take_out_boxes(pixels: Pixels, size: float, angle: float) -> Iterator[ScannedLine]:
    """Yield each check box as a line, and paint it out, or it might be read as a letter too."""
    for box, is_ticked in find_boxes(pixels, size, angle):
        left, top = _levelled(pixels, box, angle)
        word = ScannedWord("☐☒"[is_ticked], left, left + box.length, 1.0)
        yield ScannedLine([word], top + (box.height + _CAPITALS * size) / 2, size, 0.0)
        around = cv2.boxPoints(((box.x, box.y), (box.length + 5,) * 2, math.degrees(angle)))
        paper = np.median(pixels[int(box.y)], axis=0).tolist()
        cv2.fillConvexPoly(pixels, around.astype(np.int32), paper)


def _legibility(pixels: Pixels, strips: Sequence[Strip], turn: float) -> float:
    cuts = (_cut_out(pixels, s._replace(angle=s.angle + turn))[:, :_SAMPLE] for s in strips)
    return sum(fmean([c.probability for c in _read(cut, 1)] or [0]) for cut in cuts)


def _cut_out(pixels: Pixels, strip: Strip) -> Pixels:
    scale = strip.height / _HEIGHT
    length, cos, sin = round(strip.length / scale), math.cos(strip.angle), math.sin(strip.angle)
    turn = np.array([[cos, -sin], [sin, cos]]) * scale
    corner = np.array([strip.x, strip.y]) - 0.5 - turn @ [(length - 1) / 2, (_HEIGHT - 1) / 2]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    matrix = np.column_stack([turn, corner])
    cut = cv2.warpAffine(pixels, matrix, (length, _HEIGHT), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(cut, np.uint8)


def _lines(
    pixels: Pixels, strip: Strip, angle: float, pitches: list[float]
) -> Iterator[ScannedLine]:
    """A strip may reach across several cells of a table, so it is parted at wide gaps.

    `pitches` collects the pixels for a character in each long line, by which the next is narrowed.
    """
    cut, scale = _cut_out(pixels, strip), strip.height / _HEIGHT
    grey = cut.mean(2, dtype=np.float32)
    ink = np.abs(grey - np.median(grey))
    ink = np.clip(ink / max(np.percentile(ink, 98), 1) * 1.25 - 0.15, 0, 1)
    left, top = _levelled(pixels, strip, angle)
    for start, end in _runs_of_ink(ink):
        first, is_long = max(start - 6, 0), end - start > 2 * _SAMPLE
        width = _PITCH / min(pitches[-3:], default=_PITCH) if is_long else 1
        read = _read(cut[:, first : end + 6], min(max(width, _NARROWEST), 1))
        characters = [character._replace(x=character.x + first) for character in read]
        if is_long and read:
            pitches.append((end - start) / len(read))
        text = "".join(character.text for character in characters)
        if text.strip() and fmean(c.probability for c in characters) >= _LEAST_SURE:
            words = [
                ScannedWord(word, round(left + a * scale, 1), round(left + b * scale, 1), sureness)
                for word, a, b, sureness in _words(characters, start, end)
            ]
            baseline, size, stroke = _measure(ink[:, start:end], text)
            yield ScannedLine(words, top + baseline * scale, size * scale, stroke / size)


def _levelled(pixels: Pixels, strip: Strip, angle: float) -> tuple[float, float]:
    """Give a strip's left and top, from the picture's middle, once the page is turned level."""
    x, y = strip.x - pixels.shape[1] / 2, strip.y - pixels.shape[0] / 2
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos + y * sin - strip.length / 2, y * cos - x * sin - strip.height / 2


def _runs_of_ink(ink: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    """Yield each run of marks that no wide gap parts. A table's upright rule is no mark."""
    is_inked = (ink[8:-8].max(0) > 0) & ((ink > 0.3).mean(0) < 0.95)
    edges = np.flatnonzero(np.diff(is_inked, prepend=False, append=False)).reshape(-1, 2)
    wide = np.flatnonzero(edges[1:, 0] - edges[:-1, 1] > _WIDE_GAP) + 1
    yield from ((int(run[0, 0]), int(run[-1, 1])) for run in np.split(edges, wide) if len(run))


def _read(cut: Pixels, width: float) -> list[_Character]:
    length = max(round(cut.shape[1] * width / _STEP), 2) * _STEP
    narrowed = cv2.resize(cut, (length, _HEIGHT), interpolation=cv2.INTER_AREA)
    likelihoods = infer("rec", np.asarray(narrowed, np.uint8))
    codes, step = likelihoods.argmax(1).tolist(), cut.shape[1] / len(likelihoods)
    # A character is named for one step or for several in a row, and 0 names none.
    runs = [list(run) for code, run in groupby(range(len(codes)), codes.__getitem__) if code]
    characters = []
    for steps, following in pairwise([*runs, [len(codes)]]):
        code = codes[steps[0]]
        # Another character may have been missed between this and the next.
        expected = list({0, len(_alphabet()) - 1, code, *codes[following[0] : following[0] + 1]})
        nothing = likelihoods[steps[-1] + 1 : following[0], expected].sum(1).min(initial=1)
        probability = float(min(likelihoods[steps, code].max(), nothing))
        characters.append(_Character(_alphabet()[code], (fmean(steps) + 0.5) * step, probability))
    return characters


@cache
def _alphabet() -> list[str]:
    listed = network("rec").get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.translate(_SPELLINGS).splitlines(), " "]


def _words(characters: Sequence[_Character], start: int, end: int) -> Iterator[ScannedWord]:
    words = [
        list(run)
        for is_space, run in groupby(characters, lambda c: c.text.isspace())
        if not is_space
    ]
    spaces = [(a[-1].x + b[0].x) / 2 for a, b in pairwise(words)]
    lefts, rights = [start, *(x + 3 for x in spaces)], [*(x - 3 for x in spaces), end]
    for word, left, right in zip(words, lefts, rights, strict=True):
        sureness = round(min(character.probability for character in word), 3)
        yield ScannedWord("".join(character.text for character in word), left, right, sureness)


def _measure(ink: NDArray[np.float32], text: str) -> tuple[float, float, float]:
    """Give a line's baseline, its size, and the thickness of its strokes."""
    rows = ink.mean(1)
    rows[(ink > 0.3).mean(1) > 0.9] = 0  # A rule, or an underline.
    # Ink thins out most sharply at the baseline, and ends at the top of the tallest letters.
    baseline = _HEIGHT // 2 + int(np.argmax((rows[:-3] - rows[3:])[_HEIGHT // 2 :])) + 2
    blank = np.flatnonzero(rows[: _HEIGHT // 2] < 0.04 * rows.max())
    height = baseline - (blank[-1] + 1 if len(blank) else 0)
    is_tall = any(not c.islower() or c in "bdfhijklt" for c in text if c.isalnum())
    outline = np.abs(np.diff(ink, axis=0)).sum() + np.abs(np.diff(ink, axis=1)).sum()
    return (
        baseline,
        float(max(height, 8) / (_CAPITALS if is_tall else _SMALL_LETTERS)),
        float(2 * ink.sum() / max(outline, 1)),
    )
