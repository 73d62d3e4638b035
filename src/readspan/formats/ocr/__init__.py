"""Recognise the words in pictures of pages, each page once."""

import hashlib
from collections.abc import Callable, Sequence
from importlib.util import find_spec

from readspan.formats.ocr.kept import Pixels, Scan, keep_scan, kept_scan
from readspan.parallel.processes import report_steps

NEEDS_EXTRA = "needs the ocr extra. In readspan's source folder, run: pip install '.[ocr]'"
# A page is recognised from a picture with about this many pixels: A4 at 200 dpi.
PIXELS = 4_000_000


def can_recognise() -> bool:
    return find_spec("rapidocr") is not None


def scans_of(data: bytes, pages: Sequence[int], draw: Callable[[int], Pixels]) -> dict[int, Scan]:
    """Recognise these pages of a file. Without the extra, give only those recognised before."""
    if not pages:
        return {}
    key = hashlib.sha256(data).hexdigest()
    scans = {page: scan for page in pages if (scan := kept_scan(key, page))}
    if (left := [page for page in pages if page not in scans]) and can_recognise():
        report_steps(planned=len(left))
        from readspan.formats.ocr.recognition import recognise

        for page in left:
            scans[page] = recognise(draw(page))
            keep_scan(key, page, scans[page])
            report_steps(done=1)
    return scans
