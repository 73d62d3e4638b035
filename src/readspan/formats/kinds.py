"""Tell a file's kind, which is the name of the module that reads it."""

import re
from pathlib import PurePath

from readspan.formats.plain import TOO_LONG
from readspan.text.limits import MOST_TEXT_BYTES

MOST_BYTES = 500_000_000
MOST_HTML_BYTES = 100_000_000
# Enough of a file to tell mail by its headers.
OPENING_BYTES = 4096
# How the files of Office 97 and Outlook begin, and any Office file that has a password.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
ENCRYPTED = "encrypted. Save a copy without its password"

_KINDS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    ".rtf": "rtf",
    ".msg": "outlook",
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    **dict.fromkeys((".doc", ".xls", ".ppt"), "office97"),
    **dict.fromkeys((".odt", ".ods", ".odp"), "opendocument"),
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".eml", ".mbox"), "mail"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "picture"),
    **dict.fromkeys((".txt", ".text", ".rst", ".log"), "plain"),
}
# Some of these decode as text, but their markup would be read as words.
_NEVER_TEXT = (".epub", ".zip", ".gz", ".ps")
# A mailbox's first line, or headers among which is one that only a mail program writes.
_MAIL = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:From .*\n[\w-]+:|(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?"
    rb"(?i:message-id|mime-version|received: from|return-path|delivered-to)\b)"
)
_OPENINGS = {
    "pdf": re.compile(rb"%PDF"),
    "rtf": re.compile(rb"\s*\{\\rtf"),
    "office97": re.compile(COMPOUND_FILE),
    "opendocument": re.compile(rb"PK.{28}mimetypeapplication/vnd\.oasis", re.DOTALL),
    "word": re.compile(rb"PK.*word/document", re.DOTALL),
    "workbook": re.compile(rb"PK.*xl/workbook", re.DOTALL),
    "slides": re.compile(rb"PK.*ppt/presentation", re.DOTALL),
    "mail": _MAIL,
    "html": re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe)?[\s\0]*<"),
}


def kind_of(name: str, *, is_named: bool, opening: bytes = b"") -> str:
    """Tell a file's kind by its ending, or give "" for one that is not supported.

    An unknown ending counts as text if the user named the file itself (`is_named`). `opening` is
    its first bytes, which tell a mailbox that has no ending.
    """
    suffix = PurePath(name).suffix.lower()
    if may_be_mail(name, is_named=is_named) and _MAIL.match(opening, 0, OPENING_BYTES):
        return "mail"
    may_be_text = not suffix or (is_named and suffix not in _NEVER_TEXT)
    return _KINDS.get(suffix, "plain" if may_be_text else "")


def may_be_mail(name: str, *, is_named: bool) -> bool:
    """Mail programs name their files "Inbox", or like "1712.M4.host:2,S"."""
    suffix = PurePath(name).suffix.lower()
    is_odd = not suffix[1:].isalpha() or PurePath(name).name[:9].isdigit() or suffix == ".mbx"
    return suffix not in _KINDS and (is_named or is_odd)


def kind_by_content(data: bytes) -> str:
    """For a file whose name is missing, or is not to be believed."""
    return next((kind for kind, opening in _OPENINGS.items() if opening.match(data)), "plain")


def problem_of(name: str, kind: str, size: int) -> str:
    """Say why a file cannot be read, if that is plain without opening it."""
    if not kind:
        suffix = PurePath(name).suffix.lower()
        return f"unsupported: {suffix} is not PDF, Office, CSV, HTML, mail, a picture or text"
    if kind in ("plain", "markdown", "delimited") and size > MOST_TEXT_BYTES:
        return TOO_LONG
    if size > (most := MOST_HTML_BYTES if kind == "html" else MOST_BYTES):
        return f"too large: the limit is {most // 10**6} MB. Split it"
    return ""
