"""Mail: each message under its subject, with its headers as labels, and then its attachments."""

import base64
import email
import email.policy
import mimetypes
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from functools import partial
from itertools import chain, compress
from textwrap import shorten
from typing import Any

from readspan.errors import UnreadableError
from readspan.formats import html_tree
from readspan.formats.document import Document, tidy
from readspan.formats.html import markup_parts
from readspan.formats.inner_files import listed, parse_inner, read_inner
from readspan.formats.kinds import kind_of
from readspan.formats.parts import Part, document_of, plain_parts
from readspan.formats.plain import check_length, decode
from readspan.text.blocks import Block, Kind, Pages
from readspan.text.layout import find_blocks

_HEADERS = ("From", "To", "Cc", "Reply-To", "Date")
# In a mailbox, this line and then a header begin a message. `mailbox` reads only from a path.
_SEPARATOR = re.compile(rb"^From [^\r\n]*\r?\n(?=[\w-]+:)", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
# Mail that is labelled Latin-1 is written in Windows-1252, which has "€" and quotes in its gaps.
_AS_WINDOWS = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
_MISLABELLED = re.compile(r"|(?:us-)?ascii|iso[-_]?8859[-_]1|latin-?1|utf-?8")
_NO_DOCUMENT = re.compile(r".*signature|.*/pgp-keys|message/(?!rfc822|global$).*|.*-headers")
# A title keeps its first fifteen words, and an attachment's name must be among them.
_SUBJECT_WORDS, _SUBJECT_LETTERS = 7, 80


def parse(data: bytes) -> Document:
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):  # Saved by a text editor.
        data = decode(data).encode()
    data = data.lstrip()
    if not _SEPARATOR.match(data):
        return _from_bytes(data)
    sources = enumerate(_SEPARATOR.split(data)[1:], 1)
    mailbox = _joined(read_inner(partial(_from_bytes, s), f"message {n}") for n, s in sources)
    if mailbox.warning and not mailbox.text:
        raise UnreadableError(mailbox.warning.removeprefix("partly read: "))
    return mailbox


def message_document(message: EmailMessage) -> Document:
    # As they were written: parsing an address would drop a name that stands in brackets.
    written = {name.lower(): value for name, value in message.raw_items()}
    subject = _header(written.get("subject", "")) or "(no subject)"
    labels = {name: _header(written.get(name.lower(), "")) for name in _HEADERS}
    leaves = list(_leaves(message))
    attachments = [leaf for leaf in leaves if not _is_body(leaf)]
    labels["Attachments"] = ", ".join(filter(None, map(_file_name, attachments)))
    parts = [Part(Kind.TITLE, subject)]
    parts += (Part(Kind.LABEL, name, cells=(("", text),)) for name, text in labels.items() if text)
    parts += (part for leaf in leaves if _is_body(leaf) for part in _body(leaf))
    short = shorten(" ".join(subject.split()[:_SUBJECT_WORDS]), _SUBJECT_LETTERS, placeholder="…")
    attached = (piece for each in attachments for piece in _attachment(each, short))
    return _joined(chain([document_of(parts)], attached))


def _from_bytes(data: bytes) -> Document:
    return message_document(email.message_from_bytes(data, policy=email.policy.default))


def _header(written: Any) -> str:
    text = str(email.policy.default.header_fetch_parse("Comments", written))
    return tidy(text.translate(_AS_WINDOWS))


def _file_name(part: EmailMessage) -> str:
    return tidy((part.get_filename() or "").translate(_AS_WINDOWS))


def _leaves(part: Any) -> Iterator[EmailMessage]:
    """Yield the texts and files that a mail program shows, in order, but not a page's pictures."""
    if part.get_content_maintype() != "multipart":
        is_inline = "Content-ID" in part and not part.is_attachment()
        is_decoration = is_inline and part.get_content_maintype() == "image"
        if not is_decoration and not _NO_DOCUMENT.fullmatch(part.get_content_type()):
            yield part
    elif not part.is_multipart():  # Its boundary is missing, so all of it is one text.
        yield part
    elif part.get_content_subtype() == "alternative":  # The richest comes last.
        versions = [list(_leaves(version)) for version in part.iter_parts()]
        yield from filter(_is_body, next(filter(_has_words, reversed(versions)), []))
        yield from (leaf for version in versions for leaf in version if _file_name(leaf))
    else:
        yield from (leaf for inner in part.iter_parts() for leaf in _leaves(inner))


def _has_words(version: list[EmailMessage]) -> bool:
    return any(_is_body(leaf) and next(_body(leaf), None) for leaf in version)


def _is_body(part: EmailMessage) -> bool:
    is_text = re.fullmatch(r"text/(?:plain|html)|multipart/.*", part.get_content_type())
    return bool(is_text) and not part.is_attachment() and not _file_name(part)


def _text(part: EmailMessage) -> str:
    data: Any = part.get_payload(decode=True) or b""
    if not _MISLABELLED.fullmatch(label := part.get_content_charset("")):
        with suppress(LookupError, ValueError):
            return str(data.decode(label, "replace")).translate(_AS_WINDOWS)
    if b"\0" in data:  # UTF-16, or no text at all.
        return decode(data)
    with suppress(UnicodeDecodeError):
        return str(data.decode())
    is_utf8 = "utf" in label and not data.decode("utf-8", "ignore").isascii()
    return str(data.decode("utf-8" if is_utf8 else "latin-1", "replace")).translate(_AS_WINDOWS)


def _body(body: EmailMessage) -> Iterator[Part]:
    text = _text(body)
    if body.get_content_subtype() == "html":
        parts = markup_parts(html_tree.from_text(text))
        return (part for part in parts if part.kind is not Kind.TITLE)
    if str(body.get_param("format", "")).lower() == "flowed":
        joint = "" if str(body.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!--) \r?\n(?:> ?)*(?=\S)", joint, text)
    text = _QUOTE_MARKS.sub("", text)
    return plain_parts(text, find_blocks(text))


def _attachment(part: Any, subject: str) -> Iterator[Document]:
    """Yield a title that reads "subject > attachment", and what stands under it."""
    name = _file_name(part)
    if not part.is_multipart():
        if "." not in name:
            ending = mimetypes.guess_extension(part.get_content_type()) or ".bin"
            name = (name or "attachment") + ending
        kind = kind_of(name, is_named=False)
        is_labelled = kind in ("plain", "delimited", "markdown") and part.get_content_charset()
        data = _text(part).encode() if is_labelled else part.get_payload(decode=True) or b""
        document = parse_inner(data, kind, name)
    elif str(part["Content-Transfer-Encoding"]).lower() == "base64":  # Against the standard.
        encoded = str(part.get_payload(0))
        document = read_inner(lambda: _from_bytes(base64.b64decode(encoded)), name or "a message")
    else:
        document = read_inner(partial(message_document, part.get_payload(0)), name or "a message")
    if document.text:
        name = name or document.text[: document.blocks[0].end]
        yield document_of([Part(Kind.TITLE, f"{subject} > {name}")])
    yield replace(document, blocks=list(map(_as_heading, document.blocks)))


def _as_heading(block: Block) -> Block:
    return block._replace(kind=Kind.HEADING, level=1) if block.kind is Kind.TITLE else block


def _joined(documents: Iterable[Document]) -> Document:
    """Put documents one after another. Where only some have pages, the others are on page 0."""
    texts, blocks, warnings, length = list[str](), list[Block](), list[str](), 0
    pages, scans, doubts = dict[int, int](), set[int](), list[tuple[int, int, float]]()
    for document in documents:
        warnings.append(document.warning)
        if document.text:
            own, starts = document.pages, [length + at for at in document.pages.starts]
            blocks += (block.moved(length) for block in document.blocks)
            pages |= {length: 0} | dict(zip(starts, own.numbers, strict=True))
            scans.update(compress(starts, own.scans))
            doubts += ((length + start, length + end, sure) for start, end, sure in own.doubts)
            texts.append(document.text)
            check_length(length := length + len(document.text) + 1)
    is_scan = tuple(start in scans for start in pages)
    paged = Pages(tuple(pages), tuple(pages.values()), is_scan, tuple(doubts))
    has_pages = any(pages.values())
    return Document("\n".join(texts), blocks, paged if has_pages else Pages(), listed(warnings))
