"""PNG, JPEG and TIFF: each picture is read as a scanned page."""

import io
import math
from typing import TYPE_CHECKING

import numpy as np

from readspan.errors import UnreadableError
from readspan.formats.document import Document
from readspan.formats.ocr import NEEDS_EXTRA, PIXELS, can_recognise, scans_of
from readspan.formats.ocr.kept import Pixels
from readspan.formats.pdf.scanned import USUAL_SIZE, scanned_pages
from readspan.formats.pdf.tracing import Traced

if TYPE_CHECKING:
    from PIL.Image import Image

# A picture's ending is often not its format. Some of Pillow's other formats start programs.
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")


def parse(data: bytes) -> Document:
    return trace(data).document


def trace(data: bytes) -> Traced:
    if not can_recognise():
        raise UnreadableError(f"a picture: reading it {NEEDS_EXTRA}")
    picture = _opened(data)
    # The further frames of other formats are previews, or an animation.
    pages = range(1, 1 + (getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1))
    scans = scans_of(data, pages, lambda page: draw(data, page, PIXELS))
    found = scanned_pages(scans, USUAL_SIZE)
    return Traced([found[page] for page in pages])


def draw(data: bytes, page: int, pixels: int) -> Pixels:
    """Give a page as a viewer shows it, in no more than so many pixels."""
    from PIL import Image, ImageOps

    picture = _opened(data)
    picture.seek(page - 1)
    across, down = map(float, picture.info.get("dpi", (1, 1)))
    stretch = across / down if down > 0 and 0.4 < across / down < 2.5 else 1  # As in a fax.
    scale = min(math.sqrt(pixels / (picture.width * picture.height * stretch)), 1)
    size = math.ceil(picture.width * scale), math.ceil(picture.height * scale * stretch)
    picture.draft("RGB", size)
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these deep greys to white.
        grey = np.asarray(picture)
        picture = Image.fromarray((grey / max(grey.max(), 1) * 255).astype(np.uint8))
    picture = ImageOps.exif_transpose(picture.convert("RGBA").resize(size))
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return np.array(on_white.convert("RGB"))


def _opened(data: bytes) -> "Image":
    from PIL import Image, UnidentifiedImageError

    try:
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError as error:
        raise UnreadableError("damaged: not a picture in PNG, JPEG or TIFF") from error
    except Image.DecompressionBombError as error:
        most = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 10**6
        raise UnreadableError(f"too large: the limit is {most} million pixels") from error
