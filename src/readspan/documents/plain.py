"""Plain text from a file or a stream."""

from pathlib import Path
from typing import BinaryIO

from readspan.errors import ReadspanError
from readspan.files import decode_text
from readspan.reading.limits import LONGEST_CONTEXT

# No encoding takes more than four bytes for a character, or for its byte order mark.
_MOST_BYTES = 4 * (LONGEST_CONTEXT + 1)
# Some of these decode as text, but their markup would be read as words.
_NOT_PLAIN = frozenset({".pdf", ".doc", ".docx", ".odt", ".rtf", ".xlsx", ".pptx", ".zip", ".gz"})


def read_stream(stream: BinaryIO, name: str) -> str:
    data = stream.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ReadspanError(
            f"{name} is over the limit of {LONGEST_CONTEXT:,} characters. "
            "Split it, and ask each part."
        )
    return decode_text(data, name)


def read_file(path: Path) -> str:
    if path.suffix.lower() in _NOT_PLAIN:
        raise ReadspanError(f"{path} is not a plain text file. Save it as text first.")
    with path.open("rb") as stream:
        return read_stream(stream, str(path))
