"""Mail gives all of its text, and its attachments under "subject > attachment"."""

import base64
from email.message import EmailMessage
from email.mime.image import MIMEImage
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import Path

import pytest

from readspan.documents.passages import split_passages
from readspan.documents.sources import find_sources
from readspan.formats.parsing import parse

FILES = Path(__file__).parent / "files"
OPENING = b"From zoe Mon Jan  1 00:00:00 2024\n"


def mail_of(subject, body="See this.", **attachments):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body)
    for ending, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=f"file.{ending}")
    return message


def titles_of(words, data, kind="mail"):
    passages = split_passages(parse(data, kind), "inbox")
    return next((p.title, *p.context.headings) for p in passages if words in p.text)


def test_each_message_of_a_mailbox_stands_under_its_subject(blocks):
    data = b""
    for subject, body, kind in (("Café", "It opens at 9.", "plain"), ("Gym", "<p>At 7.", "html")):
        message = EmailMessage()
        message["From"], message["Subject"] = "Zoë <zoe@example.org>", subject
        message.set_content(body, subtype=kind, cte="base64")
        data += OPENING + message.as_bytes() + b"\n"
    sender = "From: Zoë <zoe@example.org>"
    assert blocks(data, "mail") == ["Café", sender, "It opens at 9.", "Gym", sender, "At 7."]
    assert blocks(message.as_bytes(), "mail") == ["Gym", sender, "At 7."]


@pytest.mark.parametrize("kind", ["plain", "html"])
def test_text_after_an_inline_picture_is_read_once(blocks, kind):
    picture = MIMEImage(b"\x89PNG", "png")
    picture["Content-ID"] = "<logo>"
    mixed = MIMEMultipart(_subparts=[MIMEText("Before.", kind), picture, MIMEText("After.", kind)])
    both = MIMEMultipart("alternative", _subparts=[MIMEText("Before. After."), mixed])
    for message in (mixed, both):
        assert blocks(message.as_bytes(), "mail")[1:] == ["Before.", "After."]


def test_a_file_inside_the_html_version_is_read_though_that_has_no_words():
    file = MIMEText("It costs £90.", _charset="utf-8")
    file.add_header("Content-Disposition", "inline", filename="quote.txt")
    mixed = MIMEMultipart(_subparts=[MIMEText("<p>", "html"), file])
    both = MIMEMultipart("alternative", _subparts=[MIMEText("Hello."), mixed])
    assert titles_of("It costs £90.", both.as_bytes()) == ("(no subject) > quote.txt",)


def test_a_forwarded_message_is_read_however_it_is_wrapped():
    inner = mail_of("Quote", "It costs £90.")
    wrapped = MIMEMultipart(_subparts=[MIMEMultipart(_subparts=[MIMEMessage(inner)])])
    encoded = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    for data in (wrapped.as_bytes(), encoded + base64.encodebytes(inner.as_bytes())):
        assert titles_of("It costs £90.", b"Subject: Fwd\n" + data) == ("Fwd > Quote",)


@pytest.mark.parametrize("label", ["iso-8859-1", "us-ascii", "utf-8", "unknown-8bit", "cp1252"])
def test_windows_characters_are_read_under_any_label(blocks, label):
    header = f"Subject: =?iso-8859-1?Q?=8045?=\nContent-Type: text/plain; charset={label}\n\n"
    assert blocks((header + "Zoë’s €45").encode("cp1252"), "mail") == ["€45", "Zoë’s €45"]


def test_a_bad_message_is_named_and_the_others_are_read():
    bad = b"Content-Type: text/html\n\n" + b"<div>" * 5000
    messages = (mail_of("A", "One.").as_bytes(), bad, mail_of("B", "Two.").as_bytes())
    document = parse(b"".join(OPENING + each + b"\n" for each in messages), "mail")
    assert document.text.split() == ["A", "One.", "B", "Two."]
    assert document.warning.startswith("partly read: message 2: too deeply nested")


def test_mail_is_known_without_an_ending(tmp_path):
    message = mail_of("Gym").as_bytes()
    files = {"1712345678.M4.host": message, "Inbox": OPENING + message, "memo": b"From: A\nTo: B\n"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    assert [source.kind for source in find_sources([tmp_path])] == ["mail", "mail", "plain"]


def test_an_attachment_is_named_after_the_subject_under_its_own_headings_too():
    notes = f"Notes\n\n{'Words. ' * 40}\n\nFEES\n\nMooring is £45.".encode()
    data = mail_of("A long subject " * 9, txt=notes, docx=(FILES / "handbook.docx").read_bytes())
    for words, name in (("Mooring is £45", "file.txt"), ("The door is red", "file.docx")):
        assert titles_of(words, data.as_bytes())[0].endswith(f"subject A > {name}")


def test_an_attachment_keeps_its_pages_and_a_bad_one_is_named():
    files = {
        "pdf": (FILES / "handbook.pdf").read_bytes(),
        "docx": b"PK",
        "zip": b"PK",
        "txt": b"End",
    }
    document = parse(mail_of("Fees", **files).as_bytes(), "mail")
    pages = [document.pages.at(document.text.index(word)) for word in ("See", "Mooring", "End")]
    assert [page or None for page in pages] == [None, 3, None]
    assert "file.docx: damaged" in document.warning
    assert "file.zip: unsupported" in document.warning


def test_attachments_in_attachments_stop_at_the_limit():
    data = mail_of("Deep").as_bytes()
    for depth in reversed(range(12)):
        data = mail_of("Fwd", f"depth{depth}.", eml=data).as_bytes()
    document = parse(data, "mail")
    assert ("depth10." in document.text, "depth11." in document.text) == (True, False)
    assert "the limit is 10 files in files" in document.warning


def test_outlook_s_message_with_a_file_and_a_message_attached(blocks):
    data = (FILES / "quote.msg").read_bytes()
    assert blocks(data, "outlook")[:6] == [
        "Café roof",
        "From: Zoë Pike <zoe@example.org>",
        "To: Tom Reed",
        "Date: Wed, 03 Apr 2024 09:30:00 +0000",
        "Attachments: prices.csv",
        "Work starts in May, for €45.",
    ]
    assert titles_of("Part: Slate; Maker: Acme", data, "outlook") == ("Café roof > prices.csv",)
    assert titles_of("It’s £900.", data, "outlook") == ("Café roof > First quote",)
