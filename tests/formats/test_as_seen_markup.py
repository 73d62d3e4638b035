"""HTML, Markdown and CSV give what a person sees of them."""

import pytest

from readspan.errors import UnreadableError
from readspan.formats.parsing import parse

MENU = "<a href=/>Home</a><a href=/a>About</a><a href=/c>Contact</a>"


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ("It is $750<sup>1</sup> a month.", ["It is $750 a month."]),
        ("It is 750<sup><a href=#n>2</a></sup> in all.", ["It is 750 in all."]),
        ("Up to 10<sup>6</sup> cells in 4 m<sup>2</sup>.", ["Up to 10⁶ cells in 4 m²."]),
        ("Only $24<sup>99</sup> now.", ["Only $24⁹⁹ now."]),
        ("<b>$24</b>\n<sup>99</sup> or 1.299<sup>00</sup> €", ["$24⁹⁹ or 1.299⁰⁰ €"]),
        ("At (<i style='display:inline-block'>six</i>).", ["At (six)."]),
        (
            "<table><tr><td>Name<td colspan=2>Ann<tr><td>Town<td>Leeds<td>UK<tr><td>Job<td>Clerk",
            ["Name: Ann", "Town; Leeds; UK", "Job: Clerk"],
        ),
        ("At <sup>$</sup><b>1,299</b><sup>00</sup>", ["At $1,299⁰⁰"]),
        ("<style>.c{vertical-align:top}</style>£24<span class=c>99</span>", ["£24⁹⁹"]),
        ("<p style='display:flex'><i>$</i><i>24</i><sup>99</sup><i>each</i>", ["$24⁹⁹ each"]),
        (
            "<span style='display:block'>Owner: Ann</span><span style='display: block'>Tenant: Tom",
            ["Owner: Ann", "Tenant: Tom"],
        ),
        ("<style>p > .l{display:block}</style><p><b class=l>Ann.</b>Tom", ["Ann.", "Tom"]),
        ("<p style='display:flex;flex-direction:column'><i>Ann</i><i>Tom</i>", ["Ann", "Tom"]),
        ("<i style='display:inline-block'>Ann</i><i style='float:right'>Tom</i>", ["Ann Tom"]),
        ("<ol><li><a href=#q>Quorum</a> 2</ol><h2 id=q>Quorum</h2>Four.", ["Quorum", "Four."]),
        ("<p><a href=#q>1.2 Quorum</a><h2><a href=#q>Quorum</a></h2>", ["Quorum"]),
        ("<p>Four make a <a href=#q>quorum</a>.<h2>Quorum</h2>", ["Four make a quorum.", "Quorum"]),
        ("On the 3<sup>rd</sup> of May.", ["On the 3rd of May."]),
        ("Within <del>30</del>60 days.", ["Within 60 days."]),
        ("Within <i style='text-decoration: line-through'>30</i>60 days.", ["Within 60 days."]),
        ("<style>.old { display: none }</style><p class=old>No.<p>Yes.", ["Yes."]),
        ("<p style='display:none'>No.<dialog>No.</dialog><p>Yes.", ["Yes."]),
        ("Pay by <select><option>cash<option selected>card</select>", ["Pay by card"]),
        ("Name: <input value=Ada placeholder=Surname><input type=hidden value=7>", ["Name: Ada"]),
        ("<ol type=a start=2><li>One<li>Two</ol>", ["b. One", "c. Two"]),
        ('<script src="a.js"/><p>The rest.', ["The rest."]),
        (f"<nav>{MENU}</nav><div class=top-menu>{MENU}</div><p>The article.", ["The article."]),
        (f"<p>{MENU}", ["Home About Contact"]),
        ("<dl><dt>Rent<dd>£900</dl>", ["Rent: £900"]),
        ('<meta charset="iso-8859-2"><p>Łódź'.encode("iso-8859-2"), ["Łódź"]),
        (
            "<table><tr><th>Site<th>Room<th>Rent<tr><td rowspan=2>Mill<td>A<td>£9<tr><td>B<td>£8",
            ["Site; Room; Rent", "Site: Mill; Room: A; Rent: £9", "Site: Mill; Room: B; Rent: £8"],
        ),
    ],
)
def test_html(blocks, page, seen):
    assert blocks(page, "html") == seen


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        ("Add a <script> tag.\n\nThe rest.", ["Add a <script> tag.", "The rest."]),
        ("<style> is a tag.\n\nThe rest.", ["<style> is a tag.", "The rest."]),
        ("- [Quorum](#quorum)\n  - [Votes](#votes)\n\n# Quorum\nFour.", ["Quorum", "Four."]),
        ("- [Ann](https://example.org)\n- [Tom](tom.md)", ["Ann", "Tom"]),
        ("Within ~~30~~60 days.<!-- or 90 -->", ["Within 60 days."]),
        (
            "---\ntitle: Lease\nrent: 010\ntags: [a, b]\n---\nIt.",
            ["Lease", "rent: 010", "tags: a, b", "It."],
        ),
    ],
)
def test_markdown(blocks, source, seen):
    assert blocks(source, "markdown") == seen


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_a_no_break_space_after_a_marker_counts_as_a_space(space):
    document = parse(f"##{space}Fees\n\n*{space}Hall\n  1.{space}Deposit\n".encode(), "markdown")
    assert document.text == "Fees\nHall\n1. Deposit"
    assert [(block.kind.name, block.level) for block in document.blocks] == [
        ("HEADING", 2),
        ("ITEM", 1),
        ("ITEM", 2),
    ]


@pytest.mark.parametrize("tag", [b"<div>", b"<label>", b"<my-box a=b>", b"<q></span>"])
def test_deep_nesting_is_refused_by_its_limit(tag):
    with pytest.raises(UnreadableError, match="the limit is 4,000 unclosed"):
        parse(tag * 56_000 + b"Deep", "html")


def test_tags_that_need_no_end_are_not_nesting(blocks):
    assert blocks("<p><a name=x><br><label/><script>a<b>c</script>" * 4100 + "End", "html") == [
        "End"
    ]


@pytest.mark.parametrize("opening", [lambda n: "  " * n + "- ", lambda n: "> " * 2 * n])
def test_markdown_loses_nothing_in_or_after_deep_nesting(opening):
    source = "".join(f"{opening(n)}item{n}\n" for n in range(60)) + "\n# Rent\nIt is £900."
    text = parse(source.encode(), "markdown").text
    assert all(f"item{n}" in text for n in range(60))
    assert text.endswith("\nRent\nIt is £900.")


@pytest.mark.parametrize(
    "text",
    [
        "Part,Maker,Price\nBolt,Acme,£2\n",
        "Part;Maker;Price\r\nBolt;Acme;£2",
        "Part,Maker,Price\r\r\nBolt,Acme,£2\r\r\n",
        'sep=|\nPart|Maker|Price\nBolt|"Acme"|£2',
        "Part\tMaker\tPrice\nBolt\tAcme\t£2".encode("utf-16"),
    ],
)
def test_csv_is_a_table_however_it_was_saved(blocks, text):
    assert blocks(text, "delimited")[1:] == ["Part: Bolt; Maker: Acme; Price: £2"]


@pytest.mark.parametrize(
    ("rows", "seen"),
    [
        ('Pipe\t"Big" sale\t£2\nNut\tAcme\t£1', 'Maker: "Big" sale; Price: £2'),
        ('Pipe\t"Big sale\t£2\nNut\tAcme\t£1', 'Maker: "Big sale; Price: £2'),
        ('Pipe\t"Big sale\t£2\nNut\t5"\t£1', 'Maker: "Big sale; Price: £2'),
        ('Pipe\t"Big\nsale"\t£2\nNut\tAcme\t£1', "Maker: Big sale; Price: £2"),
        ('Pipe,"Big sale,£2\nNut,"A, B",£1', 'Maker: "Big sale; Price: £2'),
        ('Pipe, "Big, red", £2\nNut,Acme,£1', "Maker: Big, red; Price: £2"),
    ],
)
def test_a_stray_quote_swallows_no_row(blocks, rows, seen):
    _, first, second = blocks(rows[4].join(["Part", " Maker", " Price\n"]) + rows, "delimited")
    assert first == f"Part: Pipe; {seen}"
    assert second.endswith("Price: £1")
