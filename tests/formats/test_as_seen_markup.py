"""HTML, Markdown, mail and CSV give what a person sees of them."""

from email.message import EmailMessage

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
        ("Within ~~30~~60 days.<!-- or 90 -->", ["Within 60 days."]),
        (
            "---\ntitle: Lease\nrent: 010\ntags: [a, b]\n---\nIt.",
            ["Lease", "rent: 010", "tags: a, b", "It."],
        ),
    ],
)
def test_markdown(blocks, source, seen):
    assert blocks(source, "markdown") == seen


def test_deep_nesting_is_refused_by_its_limit():
    with pytest.raises(UnreadableError, match="the limit is 4,000 unclosed"):
        parse(b"<div>" * 56_000 + b"Deep", "html")


@pytest.mark.parametrize(
    "text",
    [
        "Part,Maker,Price\nBolt,Acme,£2\n",
        "Part;Maker;Price\r\nBolt;Acme;£2",
        'sep=|\nPart|Maker|Price\nBolt|"Acme"|£2',
        "Part\tMaker\tPrice\nBolt\tAcme\t£2".encode("utf-16"),
    ],
)
def test_csv_is_a_table_however_it_was_saved(blocks, text):
    assert blocks(text, "delimited")[1:] == ["Part: Bolt; Maker: Acme; Price: £2"]


def test_each_message_of_a_mailbox_stands_under_its_subject(blocks):
    data = b""
    for subject, body, kind in (("Café", "It opens at 9.", "plain"), ("Gym", "<p>At 7.", "html")):
        message = EmailMessage()
        message["From"], message["Subject"] = "Zoë <zoe@example.org>", subject
        message.set_content(body, subtype=kind, cte="base64")
        data += b"From zoe Mon Jan  1 00:00:00 2024\n" + message.as_bytes() + b"\n"
    sender = "From: Zoë <zoe@example.org>"
    assert blocks(data, "mail") == ["Café", sender, "It opens at 9.", "Gym", sender, "At 7."]
    assert blocks(message.as_bytes(), "mail") == ["Gym", sender, "At 7."]
