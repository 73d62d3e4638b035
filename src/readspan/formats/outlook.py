"""Outlook's .msg, turned into ordinary mail. Its properties are numbered as in MS-OXPROPS."""

import codecs
import datetime
import io
import struct
from contextlib import suppress
from email.message import EmailMessage
from email.parser import HeaderParser
from email.utils import format_datetime
from typing import Any

import olefile

from readspan.errors import UnreadableError
from readspan.formats import mail
from readspan.formats.document import Document, tidy
from readspan.formats.kinds import COMPOUND_FILE

_SUBJECT, _SENT, _HEADERS, _TO, _CC = 0x0037, 0x0039, 0x007D, 0x0E04, 0x0E03
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
_BODY, _HTML, _HTML_CODE_PAGE, _CODE_PAGE = 0x1000, 0x1013, 0x3FDE, 0x3FFD
_ATTACHED, _SHORT_NAME, _LONG_NAME, _CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x3712
# The types of a property.
_UNICODE, _BYTES_OF_TEXT, _BYTES, _MESSAGE = 0x001F, 0x001E, 0x0102, 0x000D
_FIRST_MOMENT = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)


def parse(data: bytes) -> Document:
    if not data.startswith(COMPOUND_FILE):  # Other programs give ordinary mail this ending.
        return mail.parse(data)
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        if not file.exists("__properties_version1.0"):
            raise UnreadableError("damaged: it is not an Outlook message")
        return mail.message_document(_message(_Properties(file, file.root, "")))


class _Properties:
    """The properties of a message or an attachment, each of which is a folder in the file."""

    def __init__(self, file: olefile.OleFileIO, entry: Any, path: str) -> None:
        self._file, self._path = file, path
        self._entries = {inner.name.upper(): inner for inner in entry.kids}
        table = self._read("__properties_version1.0")
        # Its entries take 16 bytes each, after a header of 8, 24 or 32.
        entries = struct.iter_unpack("<2xH4xQ", table[len(table) % 16 :])
        self.numbers: dict[int, int] = dict(entries)

    def inside(self, prefix: str) -> list["_Properties"]:
        found = (e for name, e in sorted(self._entries.items()) if name.startswith(prefix.upper()))
        return [_Properties(self._file, entry, f"{self._path}{entry.name}/") for entry in found]

    def data(self, number: int, kind: int = _BYTES) -> bytes:
        return self._read(_stream(number, kind))

    def text(self, number: int) -> str:
        text = self.data(number, _UNICODE).decode("utf-16-le", "replace")
        return (text or self.decoded(self.data(number, _BYTES_OF_TEXT), _CODE_PAGE)).rstrip("\0")

    def decoded(self, data: bytes, code_page: int) -> str:
        page = self.numbers.get(code_page, self.numbers.get(_HTML_CODE_PAGE, 0)) & 0xFFFF
        with suppress(LookupError):
            name = f"iso8859-{page - 28590}" if 28591 < page < 28606 else f"cp{page}"
            return codecs.decode(data, name, "replace")
        return data.decode("cp1252", "replace")

    def _read(self, name: str) -> bytes:
        is_there = name.upper() in self._entries
        return bytes(self._file.openstream(self._path + name).read()) if is_there else b""


def _stream(number: int, kind: int) -> str:
    return f"__substg1.0_{number:04X}{kind:04X}"


def _message(own: _Properties) -> EmailMessage:
    message = EmailMessage()
    address = own.text(_SENDER_SMTP) or own.text(_SENDER_ADDRESS)
    sender = own.text(_SENDER_NAME) + f" <{address}>" * ("@" in address)
    ticks = own.numbers.get(_SENT, 0)
    sent = _FIRST_MOMENT + datetime.timedelta(seconds=ticks // 10**7)
    headers = {"Subject": own.text(_SUBJECT), "From": sender, "To": own.text(_TO)}
    headers |= {"Cc": own.text(_CC), "Date": format_datetime(sent) if ticks else ""}
    # Those of a message that was received also have the addresses, and the sender's time zone.
    received = HeaderParser().parsestr(own.text(_HEADERS).lstrip())
    for name, text in headers.items():
        message.set_raw(name, tidy(str(received.get(name) or text)))
    html = own.decoded(own.data(_HTML), _HTML_CODE_PAGE) or own.text(_HTML)
    message.set_content(html or own.text(_BODY), "html" if html else "plain", cte="base64")
    for attached in own.inside("__attach_version1.0_"):
        name = attached.text(_LONG_NAME) or attached.text(_SHORT_NAME)
        picture = attached.text(_CONTENT_ID)
        if inner := attached.inside(_stream(_ATTACHED, _MESSAGE)):
            message.add_attachment(_message(inner[0]))
        elif not (picture and f"cid:{picture}" in html):
            data = attached.data(_ATTACHED)
            message.add_attachment(data, "application", "octet-stream", filename=tidy(name))
    return message
