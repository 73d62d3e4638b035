"""Office 97, OpenDocument and Rich Text. LibreOffice saved each of the files in files/.

Their hidden, struck-out and deleted words, comments, rows, columns, sheets and slides all say
"Secret", and the lease opens with a table of contents.
"""

import gzip
import io
import zipfile
from pathlib import Path

import pytest

from readspan.errors import UnreadableError
from readspan.formats.kinds import kind_of
from readspan.formats.parsing import parse

FILES = Path(__file__).parent / "files"
LEASE = [
    "Lease of the Mill",
    "Rent",
    "Zoë pays €24⁹⁹ for 4 m² in Łódź.",
    "Notice is 60 days.",
    "1. Rent is due.",
    "2. Pets are welcome.",
    "Keys are lent.",
    "Rooms",
    "Site; Room; Rent",
    "Site: Mill; Room: A; Rent: £9",
    "Site: Mill; Room: B; Rent: £8",
    "Signed: Ada Byron",
    "Mill Estates",
]


def file(name):
    path = FILES / name
    data = path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes())
    return data, kind_of(name, is_named=False)


@pytest.mark.parametrize("name", ["lease.odt", "lease.rtf"])
def test_a_text_is_read_as_it_is_seen(blocks, name):
    assert blocks(*file(name)) == LEASE


@pytest.mark.parametrize(
    ("style", "numbers"),
    [("01, 02, 03, ...", ["01", "02"]), ("1st, 2nd, 3rd, ...", ["1", "2"]), ("I", ["I", "II"])],
)
def test_an_odt_s_list_is_numbered_in_its_style(blocks, style, numbers):
    level = f'<list-level-style-number num-format="{style}" num-suffix="."/>'
    items = "<list-item><p>Pay</p></list-item><list-item><p>Leave</p></list-item>"
    content = (
        f'<document-content><list-style name="L">{level}</list-style>'
        f'<body><text><list style-name="L">{items}</list></text></body></document-content>'
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    assert blocks(data.getvalue(), "opendocument") == [f"{numbers[0]}. Pay", f"{numbers[1]}. Leave"]


def test_a_doc_is_read_as_it_is_seen_but_for_its_numbering(blocks):
    assert blocks(*file("lease.doc")) == [line.lstrip("12. ") for line in LEASE]


@pytest.mark.parametrize("name", ["leases.xls", "leases.ods"])
def test_a_workbook_is_read_as_it_is_seen(blocks, name):
    assert blocks(*file(name)) == [
        "Leases",
        "Site; Rent; Rise; Start; Term; Total",
        "Site: Mill; Rent: £1,200.00; Rise: 3.5%; Start: 3 April 2024; Term: 36:00; Total: 14400",
        "Site: Café; Rent: 900.5; Start: Mar-23",
        "Site: Café; Rent: 75; Rise: 10%; Total: TRUE",
    ]


@pytest.mark.parametrize("name", ["plan.ppt", "plan.odp"])
def test_slides_are_pages_with_their_notes(blocks, name):
    assert blocks(*file(name))[:4] == ["New plan", "Hire two", "Open in May", "Ask Ada first."]
    document = parse(*file(name))
    assert [document.pages.at(document.text.index(word)) for word in ("Hire", "$24⁹⁹")] == [2, 3]


@pytest.mark.parametrize("name", ["lease.rtf", "handbook.docx", "leases.ods"])
def test_another_kind_of_file_under_an_old_ending_is_read(blocks, name):
    assert blocks(file(name)[0], "office97") == blocks(*file(name))


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        (rb"a \v hidden \v0 b {\strike\par c}\deleted d\plain  e", ["a b", "e"]),
        (rb"{\fonttbl{\f1\fcharset204 Arial;}}\f1\'c4\'e0 \uc0\u-10179\u-8704", ["Да 😀"]),
        (rb"{\pict\bin2 }}}{\*\unknown x}{\field{\*\fldinst HYPERLINK x}{\fldrslt map}}", ["map"]),
        (rb"\titlepg{\headerf Letterhead}Body", ["Body", "Letterhead"]),
        (rb"{\headerf Unused}Body", ["Body"]),
    ],
)
def test_rich_text(blocks, source, seen):
    assert blocks(rb"{\rtf1 " + source + b"}", "rtf") == seen


@pytest.mark.parametrize("name", ["lease.doc", "lease.odt", "leases.xls", "plan.ppt", "quote.msg"])
def test_a_file_that_was_cut_short_is_named_as_damaged(name):
    data, kind = file(name)
    with pytest.raises(UnreadableError, match="damaged"):
        parse(data[:900], kind)


def test_a_doc_with_a_password_is_named_as_encrypted():
    data = bytearray(file("lease.doc")[0])
    data[data.index(b"\xec\xa5") + 11] |= 1  # The flag fEncrypted, in the document's header.
    with pytest.raises(UnreadableError, match=r"^encrypted"):
        parse(bytes(data), "office97")


def test_rich_text_has_a_limit_on_nesting():
    with pytest.raises(UnreadableError, match="the limit is 1,000 open braces"):
        parse(rb"{\rtf1 " + b"{" * 10**6, "rtf")
