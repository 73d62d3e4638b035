import pytest

from readspan import Documents
from readspan.documents.answering import Query, weigh_candidates
from readspan.documents.index.store import Entry, Index
from readspan.documents.index.updating import index_texts, passages_of
from readspan.documents.sources import kind_of
from readspan.documents.timeliness import Timeliness

BODY = "The council agreed to buy a bench for the green."


def dates(name, text, folder):
    _, passages = passages_of(text.encode(), kind_of(name, is_named=True), name)
    documents = Documents.from_entries([Entry(str(folder / name), "", "", passages)])
    return [place.date for place in documents.search("bench")]


@pytest.mark.parametrize(
    ("name", "date"),
    [
        *(("minutes 2026-01-14", "2026-01-14"), ("2026_01_14_minutes", "2026-01-14")),
        *(("scan20260114", "2026-01-14"), ("IMG_20260114_093000", "2026-01-14")),
        *(("minutes-14-jan-2026", "2026-01-14"), ("14th January 2026", "2026-01-14")),
        *(("14.01.2026", "2026-01-14"), ("Minutes14Jan26", "2026-01-14")),
        *(("minutes_jan2026", "2026-01"), ("2026-01 minutes", "2026-01")),
        *(("2026 January", "2026-01"), ("minutes-january-2026", "2026-01")),
        *(("minutes 01-2026", "2026-01"), ("Budget 2024", "2024"), ("tax 2011-12", "2011")),
        *(("minutes 03-04-2024", None), ("24-03-15", None), ("release 1.13.20", None)),
        *(("invoice 2019", None), ("FA-2017-0008", None), ("2001", None), ("bill Oct 23", None)),
        ("2020-05-01/notes", None),
    ],
)
def test_a_date_in_a_name(name, date, tmp_path):
    assert dates(f"{name}.txt", BODY, tmp_path) == [date]


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ("---\ntitle: Minutes\ndate: 2026-01-14T19:00:00Z\n---", "2026-01-14"),
        ("# Minutes, 14 January 2026", "2026-01-14"),
        ("# Newsletter\n\nJanuary 2026", "2026-01"),
        (
            "Minutes of the meeting held in the hall on Wednesday 14th January 2026 at 7 pm.",
            "2026-01-14",
        ),
        (
            "Ada Byron\n\n1 Mill Lane\n\nLeeds\n\nLS1 4AB\n\nUK\n\nJanuary 14, 2026\n\nDear Sir,",
            "2026-01-14",
        ),
        ("Due date: 1 March 2026\n\nInvoice date: 14 Jan 2026", "2026-01-14"),
        ("Date: 03/04/2024\n\nPay by 25/04/2024.", "2024-04-03"),
        ("Date: 03/04/2024", None),
        ("Date of birth: 14 January 1980", None),
        ("Start date: 14 January 2026", None),
        ("The lease starts on 1 March 2025 and runs for two years.", None),
        ("Reply by 1 March 2025", None),
        ("| Date | Sum |\n|---|---|\n| 2024-01-15 | 5 |\n| 2024-02-15 | 6 |", None),
    ],
)
def test_a_date_that_heads_a_document(head, date, tmp_path):
    assert dates("a.md", f"{head}\n\n{BODY}", tmp_path) == [date]


def test_a_head_makes_a_name_s_date_finer_but_does_not_overrule_it(tmp_path):
    text = f"Date: 14 January 2026\n\n{BODY}"
    assert dates("Jan 2026.txt", text, tmp_path) == ["2026-01-14"]
    assert dates("2026-02-11.txt", text, tmp_path) == ["2026-02-11"]


def test_each_message_of_a_mailbox_has_its_own_date(tmp_path):
    headers = "Date: Tue, 1 Mar 2016 23:30:00 -0800\n", "", "Date: Sat Apr  2 10:00:00 2016\n"
    mailbox = "".join(f"From a\nFrom: a@b.org\nSubject: Hi\n{h}\n{BODY}\n\n" for h in headers)
    assert dates("list.mbox", mailbox, tmp_path) == ["2016-03-01", None, "2016-04-02"]


@pytest.fixture(scope="module")
def series():
    """More minutes than are retrieved, of which the newest say least and the last does not say."""
    texts = {
        f"minutes {2020 + n // 12}-{n % 12 + 1:02}-14": f"The clerk's salary is £{500 + n}."
        + " A bench was bought." * (n // 20)
        for n in range(60)
    }
    index_texts(index := Index(), texts | {"minutes 2025-01-14": BODY})
    return index


def favoured(reader, index, question, name):
    spans, evidence = weigh_candidates(reader, index, Query(question))
    return {s.hit.date for s, each in zip(spans, evidence, strict=True) if each.get(name, 0) > 0.5}


@pytest.mark.parametrize(
    "when",
    [
        "in November 2024",
        "in Nov 2024",
        "on 14/11/2024",
        "in 2024-11",
        "in 11/2024",
        "in the November meeting of 2024",
    ],
)
def test_the_document_of_a_question_s_date_is_read_and_favoured(reader, series, when):
    question = f"What was the clerk's salary {when}?"
    assert favoured(reader, series, question, "date_matches") == {"2024-11-14"}


def test_the_newest_document_that_answers_is_read_and_favoured(reader, series):
    question = "What is the clerk's current salary?"
    assert favoured(reader, series, question, "is_newest") == {"2024-12-14"}


def test_an_ordinary_question_has_no_evidence_from_dates(reader, series):
    _, evidence = weigh_candidates(reader, series, Query("May the clerk's salary be £2020?"))
    names = "date_matches", "date_differs", "date_is_absent", "is_newest", "is_superseded"
    assert {each.get(name, 0) for each in evidence for name in names} == {0}


@pytest.mark.parametrize(
    ("question", "read_as"),
    [
        ("What is the clerk's current salary?", "What is the clerk's salary?"),
        ("Who is the chair now?", "Who is the chair?"),
        ("When is the next meeting?", None),
        ("What is the rated current of the fuse?", None),
        ("What is the current account balance?", None),
        ("What is the latest date to cancel?", None),
    ],
)
def test_only_a_word_that_just_says_when_is_left_out(series, question, read_as):
    when = Timeliness.of(question)
    assert (when.timeless(series, question) if when else question) == (read_as or question)
