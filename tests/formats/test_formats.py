"""files/handbook.pdf and .docx are LibreOffice's conversions of files/handbook.fodt."""

import gzip
import io
import zipfile
from pathlib import Path

import docx
import pytest

from readspan.errors import UnreadableError
from readspan.formats.parsing import parse
from readspan.formats.parts import document_of
from readspan.formats.pdf.page_lines import Line
from readspan.formats.pdf.reflow import reflow

FILES = Path(__file__).parent / "files"
POLICY = Path("/usr/share/doc/debian-policy/policy.pdf.gz")
PARAGRAPH = (
    "Visitors may climb the tower on almost any international holiday. Its lamp is a very, very "
    "well-known landmark for the boats of the whole coast, and the fishing fleet still steers by "
    "it in winter, when the fog comes in from the sea. After many years of argument about the "
    "cost, the lighthouse was built in 1874 from local granite."
)


def test_a_pdf_s_paragraph_is_whole_across_lines_hyphens_and_pages(blocks):
    data = (FILES / "handbook.pdf").read_bytes()
    found = blocks(data, "pdf")
    assert found[found.index(PARAGRAPH) - 1] == "The Lighthouse and the Old Harbour Wall"
    assert "The door is red." in found
    document = parse(data, "pdf")
    words = ("Visitors", "1874", "Page 1", "Mooring")
    assert [document.pages.at(document.text.index(word)) for word in words] == [1, 2, 1, 3]


@pytest.mark.skipif(not POLICY.exists(), reason="Debian's package debian-policy is not installed")
def test_a_pdf_from_tex_has_its_headings_apart_and_its_lines_joined(blocks):
    found = blocks(gzip.decompress(POLICY.read_bytes()), "pdf")
    assert found[found.index("3.1 The package name") + 1].startswith("Every package must have")
    assert any("all packages in the Debian distribution must be provided in" in b for b in found)


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("an exam-", "ple of it", "an example of it"),
        ("a well-", "known one", "a well-known one"),
        ("the Anglo-", "Saxon one", "the Anglo-Saxon one"),
        ("in 1914-", "1918 it", "in 1914-1918 it"),
        ("to Zorb-", "lax and back", "to Zorblax and back"),
        ("both left-", "and right-handed", "both left- and right-handed"),
    ],
)
def test_a_hyphen_at_a_line_s_end_goes_unless_it_belongs_to_the_word(first, second, joined):
    font = frozenset({(10.0, "Serif")})
    lines = [
        Line(text, 1, 0, 300, 700 - 12 * n, 10, font) for n, text in enumerate((first, second))
    ]
    assert document_of(reflow([lines], [])).text == joined


def test_a_docx_gives_tables_notes_and_headers_and_follows_tracked_changes(blocks):
    found = blocks((FILES / "handbook.docx").read_bytes(), "word")
    assert found[1:5] == [PARAGRAPH, "Fees", "Mooring fee: £45 a night", "The door is red."]
    assert {"Harbour handbook", "It is painted each May."} < set(found)


def test_a_table_s_values_stand_with_their_headings_in_every_format(blocks):
    rows = [["Part", "Maker", "Price"], ["Bolt", "Acme", "£2"], ["Nut", "", "£1"]]
    word, file = docx.Document(), io.BytesIO()
    for row, values in zip(word.add_table(3, 3).rows, rows, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    word.save(file)
    html = "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows)
    markdown = "\n".join(f"|{'|'.join(row)}|" for row in (rows[0], ["-"] * 3, *rows[1:]))
    expected = ["Part; Maker; Price", "Part: Bolt; Maker: Acme; Price: £2", "Part: Nut; Price: £1"]
    assert blocks(file.getvalue(), "word") == expected
    assert blocks(html, "html") == blocks(markdown, "markdown") == expected


def test_html_gives_what_a_browser_shows(blocks):
    page = (
        "<style>p {}</style><h1>Title</h1>It is <b>bo</b>ld &amp;\n Brief.<script>x</script>"
        "<!-- no --><p hidden>No</p><ul><li>One<li>Two</ul>Name: Ada<br>Town: Lima"
    )
    expected = ["Title", "It is bold & Brief.", "One", "Two", "Name: Ada", "Town: Lima"]
    assert blocks(page, "html") == expected
    assert blocks("<div>" * 3000 + "Deep", "html") == ["Deep"]


def test_markdown_loses_its_markup(blocks):
    source = "# Title\nSee **the** [map](http://example.org) of\nLima.\n\n- One\n- Two"
    assert blocks(source, "markdown") == ["Title", "See the map of Lima.", "One", "Two"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_keeps_its_offsets_and_joins_only_wrapped_lines(blocks, encoding, line_end):
    wrapped = ["Zoë’s café was opened in the spring of 1890 by her aunt Ada", "Lovelace, for £5."]
    text = line_end.join(["History", *wrapped, "", "Owner: Zoë", "Town: Lima", ""])
    data = text.encode(encoding)
    assert blocks(data, "plain") == ["History", " ".join(wrapped), "Owner: Zoë", "Town: Lima"]
    assert parse(data, "plain").text == text


def zip_of(name, megabytes):
    file = io.BytesIO()
    archive = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open(name, "w") as entry:
        for _ in range(megabytes):
            entry.write(b" " * 10**6)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "kind", "reason"),
    [
        ((FILES / "encrypted.pdf").read_bytes, "pdf", "encrypted"),
        (lambda: (FILES / "handbook.pdf").read_bytes()[:900], "pdf", "damaged"),
        (lambda: (FILES / "handbook.docx").read_bytes()[:900], "word", "damaged"),
        (lambda: zip_of("other.xml", 0), "word", "damaged"),
        (lambda: zip_of("word/document.xml", 201), "word", "too large unpacked"),
        (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "word", "encrypted"),
        (lambda: b"", "pdf", "empty"),
        (lambda: b" \r\n", "plain", "empty"),
        (lambda: b"<script>x</script>", "html", "empty"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "plain", "not plain text"),
        (lambda: b"x" * 10_000_001, "plain", "limit is 10,000,000"),
    ],
)
def test_a_bad_file_gives_its_reason(make, kind, reason):
    with pytest.raises(UnreadableError, match=reason):
        parse(make(), kind)
