"""A PDF gives what its page shows, in whatever order it was drawn."""

import io

import pytest
from reportlab.pdfgen.canvas import Canvas

LEFT = "The mill stands beside the river and|grinds the corn of all the farms in|"
LEFT += "the valley, as it has since 1802."
RIGHT = "The quay was built for the boats that|carry the flour down to the coast and|"
RIGHT += "bring back coal in the winter."


@pytest.fixture
def page():
    canvas = Canvas(io.BytesIO())
    canvas.setFont("Helvetica", 12)
    return canvas


@pytest.fixture
def seen(blocks, page):
    return lambda: blocks(page.getpdfdata(), "pdf")


@pytest.mark.parametrize(
    ("before", "shown"), [("It is $750", "It is $750"), ("It is 10", "It is 10⁶")]
)
def test_a_raised_figure_is_a_note_s_mark_or_a_power(page, seen, before, shown):
    text = page.beginText(72, 700)
    for words, size, rise in ((before, 12, 0), ("6", 7, 5), (" in all.", 12, 0)):
        text.setFont("Helvetica", size)
        text.setRise(rise)
        text.textOut(words)
    page.drawText(text)
    assert seen() == [f"{shown} in all."]


def test_struck_out_words_go_and_underlined_ones_stay(page, seen):
    page.drawString(72, 700, "Pay within 30 60 days.")
    edges = [72 + page.stringWidth("Pay within 30 60"[:end]) for end in (11, 13, 14, 16)]
    page.line(edges[0], 704, edges[1], 704)
    page.line(edges[2], 698, edges[3], 698)
    assert seen() == ["Pay within 60 days."]


def test_an_accent_drawn_over_a_letter_joins_it(page, seen):
    page.drawString(72, 700, "The caf")
    at = 72 + page.stringWidth("The caf")
    page.drawString(at + 1.3, 700, "´")
    page.drawString(at, 700, "e is open.")
    assert seen() == ["The café is open."]


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_table_gives_rows_with_their_headings(page, seen, is_ruled):
    rows = ["Part,Maker,Price", "Bolt,Acme Works,£2", "Nut,,£1", "Washer,Brix,£3"]
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.split(",")):
            page.drawString(72 + 130 * across, 700 - 20 * down, cell)
    if is_ruled:
        page.grid(range(66, 457, 130), range(714, 633, -20))
    assert seen()[1:3] == ["Part: Bolt; Maker: Acme Works; Price: £2", "Part: Nut; Price: £1"]


def test_two_columns_drawn_row_by_row_are_read_down(page, seen):
    for down, lines in enumerate(zip(LEFT.split("|"), RIGHT.split("|"), strict=True)):
        page.drawString(72, 700 - 14 * down, lines[0])
        page.drawString(300, 700 - 14 * down, lines[1])
    assert " ".join(seen()) == f"{LEFT} {RIGHT}".replace("|", " ")


def test_a_form_s_values_stand_with_their_labels(page, seen):
    page.drawString(72, 700, "Tenant:")
    page.acroForm.textfield(value="Ada Byron", x=200, y=695, height=18)
    for at, name in enumerate(("Cheque", "Card")):
        page.acroForm.checkbox(checked=at == 1, x=72 + 80 * at, y=648, size=12)
        page.drawString(88 + 80 * at, 650, name)
    assert " ".join(seen()) == "Tenant: Ada Byron ☐ Cheque ☒ Card"


def side_by_side(page, columns, *, by_rows=True):
    cells = [(a, d, text) for a, column in enumerate(columns) for d, text in enumerate(column)]
    for across, down, text in sorted(cells, key=lambda cell: cell[1] * by_rows):
        page.drawString(72 + 170 * across, 700 - 15 * down, text)


@pytest.mark.parametrize("by_rows", [True, False])
@pytest.mark.parametrize(
    "columns",
    [
        "Present,Ann Pike,Tom Reed,Priya Shah|Apologies,Joe Bloggs,Eva Lind,Sam Okoro",
        "Present,Ann Pike (Chair),Tom Reed,Mark Green,Li Wei|Absent,Cllr J. Wood,Eva de Groot",
        "Ann Pike,Tom Reed|Joe Bloggs,Eva Lind|Sam Okoro,Mary O'Neil",
        "From:,Acme Works,Leeds|To:,Brix Ltd,York",
        "Bring,• Boots,• A map|Leave,• Dogs,• Radios",
    ],
)
def test_lists_side_by_side_are_read_one_after_the_other(page, seen, columns, by_rows):
    lists = [column.split(",") for column in columns.split("|")]
    side_by_side(page, lists, by_rows=by_rows)
    assert seen() == [line for column in lists for line in column]


@pytest.mark.parametrize(
    "labels",
    ["Parish Clerk,Fire Warden", "Chair,Clerk,Treasurer", "North Ward,Town Ward"],
)
def test_roles_beside_names_stay_their_labels(page, seen, labels):
    rows = list(zip(labels.split(","), ["Ann Pike", "Tom Reed", "Eva Lind"], strict=False))
    side_by_side(page, zip(*rows, strict=True))
    assert seen() == [f"{label}: {name}" for label, name in rows]


def with_layers(content, state):
    """Layer A is on, and B as `state` says. The form X is in B."""
    form = b"BT /F 12 Tf 72 600 Td (Old rent: 400) Tj ET"
    stream = b"<< %s /Length %d >> stream\n%s\nendstream"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [5 0 R 6 0 R] /D << %s >> >> >>"
        % state,
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources << /Font"
        b" << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> /XObject << /X 7 0 R >>"
        b" /Properties << /A 5 0 R /B 6 0 R >> >> >>",
        stream % (b"", len(content), content),
        b"<< /Type /OCG /Name (Layer) >>",
        b"<< /Type /OCG /Name (Layer) >>",
        stream % (b"/Subtype /Form /BBox [0 0 600 800] /OC 6 0 R", len(form), form),
    ]
    body = b"".join(b"%d 0 obj %s endobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.5\n" + body + b"trailer << /Root 1 0 R >>"


@pytest.mark.parametrize(
    "old", [b"/OC /B BDC %s EMC", b"/OC /B BDC /OC /A BDC %s EMC EMC", b"/X Do %% %s"]
)
def test_a_layer_that_is_off_is_left_out(blocks, old):
    content = b"/OC /A BDC BT /F 12 Tf 72 700 Td (Rent: 460) Tj ET EMC "
    content += old % b"BT /F 12 Tf 72 600 Td (Old rent: 400) Tj ET"
    for off in (b"/OFF [6 0 R]", b"/BaseState /OFF /ON [5 0 R]"):
        assert blocks(with_layers(content, off), "pdf") == ["Rent: 460"]
    assert blocks(with_layers(content, b""), "pdf") == ["Rent: 460", "Old rent: 400"]
