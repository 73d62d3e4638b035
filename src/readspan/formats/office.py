"""The zip of XML parts that DOCX, PPTX, XLSX and OpenDocument files are."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from readspan.errors import UnreadableError
from readspan.formats.kinds import COMPOUND_FILE, ENCRYPTED

MOST_UNPACKED_BYTES = 1_000_000_000
MOST_XML_BYTES = 200_000_000

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
# The copy of a text box or an equation that is kept for old readers.
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"

# Strict Open XML has the same elements under other namespaces.
_STRICT = re.compile(rb'(?<==["\'])http://purl\.oclc\.org/ooxml/(\w+)/')
_PARSING = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}

Element = Any


class Package:
    """Parts are read only when they are asked for, so a missing picture does no harm."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise UnreadableError(ENCRYPTED)
            raise UnreadableError("unsupported: an Office 97 file. Rename it .doc, .xls or .ppt")
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {e.filename.replace("\\", "/").lower(): e for e in self._archive.infolist()}
        # A zip entry is never unpacked past its stated size, so these figures can be trusted.
        sizes = {name: entry.file_size for name, entry in self._entries.items()}
        xml = sum(size for name, size in sizes.items() if name.endswith((".xml", ".rels")))
        if xml > MOST_XML_BYTES or sum(sizes.values()) > MOST_UNPACKED_BYTES:
            raise UnreadableError(
                f"too large unpacked: the limits are {MOST_UNPACKED_BYTES // 10**6:,} MB in all "
                f"and {MOST_XML_BYTES // 10**6} MB of XML"
            )

    @property
    def main_part(self) -> str:
        for part in self.links("", "officeDocument").values():
            return part
        raise UnreadableError("damaged: it has no main part")

    @property
    def has_pictures(self) -> bool:
        return any("/media/" in name for name in self._entries)

    def has(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str) -> bytes:
        return self._archive.read(self._entries[part.lower()])

    def xml(self, part: str) -> Element:
        data = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self.read(part))
        return etree.fromstring(data, etree.XMLParser(**_PARSING))

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """Yield the elements with these tags as each ends, and keep none of them."""
        with self._archive.open(self._entries[part.lower()]) as file:
            for _, element in etree.iterparse(file, tag=tags, **_PARSING):
                yield element
                element.clear()
                element.getparent().remove(element)

    def links(self, part: str, *kinds: str) -> dict[str, str]:
        """Map the ids of a part's links to their targets. `kinds` keeps only, say, "styles"."""
        folder, name = posixpath.split(part)
        listing, found = posixpath.join(folder, "_rels", f"{name}.rels"), {}
        for link in self.xml(listing) if self.has(listing) else ():
            path = posixpath.join("/", folder, unquote(link.get("Target", "")))
            target = posixpath.normpath(path).lstrip("/")
            if self.has(target) and (not kinds or link.get("Type", "").split("/")[-1] in kinds):
                found[link.get("Id")] = target
        return found

    def linked(self, part: str, *kinds: str) -> list[Element]:
        return list(map(self.xml, self.links(part, *kinds).values()))


def name_of(element: Element) -> str:
    """Give an element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def is_on(value: str | None) -> bool:
    """Read one of the format's truth values."""
    return value not in (None, "0", "false", "off")
