"""Mail: one message or a mailbox. Each stands under its subject, with its headers as labels."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage

from readspan.formats import html_tree
from readspan.formats.document import Document
from readspan.formats.html import markup_parts
from readspan.formats.parts import Part, document_of, plain_parts
from readspan.formats.plain import decode
from readspan.text.blocks import Kind

_HEADERS = ("From", "To", "Cc", "Reply-To", "Date")
# In a mailbox, this line and then a header begin a message. `mailbox` reads only from a path.
_SEPARATOR = re.compile(rb"^From [^\r\n]*\r?\n(?=[\w-]+:)", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)


def parse(data: bytes) -> Document:
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):  # Saved by a text editor.
        data = decode(data).encode()
    data = data.lstrip()
    sources = _SEPARATOR.split(data)[1:] if _SEPARATOR.match(data) else [data]
    messages = (email.message_from_bytes(s, policy=email.policy.default) for s in sources)
    return document_of(part for message in messages for part in _parts(message))


def _parts(message: EmailMessage) -> Iterator[Part]:
    yield Part(Kind.TITLE, str(message["Subject"] or "").strip() or "(no subject)")
    # As they were written: parsing an address would drop a name that stands in brackets.
    written = {name.lower(): value for name, value in message.raw_items()}
    for name in _HEADERS:
        if value := written.get(name.lower()):
            shown = email.policy.default.header_fetch_parse("Comments", value)
            yield Part(Kind.LABEL, name, cells=(("", str(shown)),))
    attachments = list(message.iter_attachments())
    if names := list(filter(None, (part.get_filename() for part in attachments))):
        yield Part(Kind.LABEL, "Attachments", cells=(("", ", ".join(names)),))
    yield from _body(message)
    for part in attachments:
        if part.get_content_type() == "message/rfc822":
            yield from _parts(part.get_content())


def _body(message: EmailMessage) -> Iterator[Part]:
    body = message.get_body(("html", "plain"))
    if body is None:
        return
    try:
        text = body.get_content() if body.get_content_charset() else None
    except LookupError:
        text = None
    text = text or decode(bytes(body.get_payload(decode=True)))
    if body.get_content_subtype() == "html":
        parts = markup_parts(html_tree.from_text(text))
        yield from (part for part in parts if part.kind is not Kind.TITLE)
        return
    if str(body.get_param("format", "")).lower() == "flowed":
        joint = "" if str(body.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!--) \r?\n(?:> ?)*(?=\S)", joint, text)
    yield from plain_parts(_QUOTE_MARKS.sub("", text))
