"""Plain text. Its offsets are those of the file's own characters."""

from readspan.errors import ReadspanError, UnreadableError
from readspan.files import decode_text
from readspan.formats.document import Document
from readspan.text.layout import find_blocks
from readspan.text.limits import LONGEST_CONTEXT

TOO_LONG = f"too long: the limit is {LONGEST_CONTEXT:,} characters of text. Split it"


def check_length(characters: int) -> None:
    if characters > LONGEST_CONTEXT:
        raise UnreadableError(TOO_LONG)


def decode(data: bytes) -> str:
    try:
        return decode_text(data, "it")
    except ReadspanError as error:
        raise UnreadableError("not plain text in UTF-8, UTF-16 or Windows-1252") from error


def parse(data: bytes) -> Document:
    text = decode(data)
    check_length(len(text))
    return Document(text, list(find_blocks(text)))
