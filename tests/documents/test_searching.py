import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readspan import Documents, ReadspanError


def marked(texts, words, **filters):
    found = Documents.from_texts(texts).search(words, **filters)
    return [[place.sentence[a:b] for a, b in place.highlights] for place in found]


@pytest.mark.parametrize(
    ("text", "words", "marks"),
    [
        ("Zoë met ZOE and Zoe\u0308 at noon.", "zoe", [["Zoë", "ZOE", "Zoe\u0308"]]),
        ("Ask Søren, of Straße 5.", "soren strasse", [["Søren", "Straße"]]),
        ("The ofﬁce of Acme™ is shut.", "office acme", [["ofﬁce", "Acme"]]),
        (
            "It is main\xadtained by Alamy’s staff.",
            "maintained Alamy's",
            [["main\xadtained", "Alamy"]],
        ),
        ("One repair. Two repairs. Repaired.", "repair", [["repair"], ["repairs"], ["Repaired"]]),
        ("One policy. Two policies.", "policies", [["policy"], ["policies"]]),
        ("One repair. Two repairs.", '"repair"', [["repair"]]),
        ("The current parent is hard to please.", "rent or Harding", []),
        ("The universe is large.", "university", []),
        ("Give the notice\nperiod in days.", '"notice period"', [["notice period"]]),
        ("Give notice. Period two begins.", '"notice period"', []),
        ("# Notice\n\nPeriod two begins.", "“notice period”", []),
        ("We met at St. Mary's hall.", '"St Mary"', [["St. Mary"]]),
        ("To be or not to be.", '"be or not"', [["be or not"]]),
        ("Pay INV-0087 now. INV 9 and 0087 wait.", "inv-0087", [["INV-0087"]]),
        ("The boiler is old. It leaks. Call Ada.", "boiler Ada", [["boiler", "Ada"]]),
        ("A cat. A dog. A hen.", "cat or hen", [["cat"], ["hen"]]),
        ("| Who | Fee |\n|---|---|\n| Ada | 5 |\n| Ben | 7 |\n| Ada | 9 |", "ada", [["Ada"]] * 2),
        ("| Who | Fee |\n|---|---|\n| Ada | 5 |\n| Ben | 7 |", "ada 7", []),
        ("他住在北京市。", "北京", [["北京"]]),
    ],
)
def test_what_a_search_marks(text, words, marks):
    assert marked([text], words) == marks


@pytest.mark.parametrize("full_stop_every", [9, 150, 10_000])
def test_no_cut_between_passages_hides_or_doubles_a_phrase(full_stop_every):
    text = " ".join(f"w{n}" + "." * (n % full_stop_every == 0) for n in range(1, 520))
    documents = Documents.from_texts([text])
    for first in (n for n in range(1, 518) if n % full_stop_every):
        phrase = f"w{first} w{first + 1}"
        for words in (f'"{phrase}"', phrase):
            (place,) = documents.search(words)
            assert text[place.start : place.end] == phrase


SENTENCES = st.lists(st.sampled_from(["oak", "Élm", "ash", "fir"] + ["and so on"] * 9), min_size=1)


@given(st.lists(st.tuples(SENTENCES, st.sampled_from([" ", " ", " ", "\n\n"])), max_size=60))
def test_every_sentence_with_a_word_is_listed_once(sentences):
    text = "".join(f"Then {' '.join(words)} grew.{gap}" for words, gap in sentences)
    found = Documents.from_texts([text]).search("elm")
    assert [p.sentence for p in found] == re.findall(r"Then [^.]*Élm[^.]*\.", text)


@given(st.text(st.sampled_from("\"'*^:()-\0\ud800 aORNE\u0301½"), max_size=12))
def test_a_search_is_never_query_syntax(words):
    try:
        found = Documents.from_texts(["Quick quiz."]).search(words)
    except ReadspanError as error:
        found = [] if "no word" in str(error) else None
    assert found == []


def test_a_file_whose_words_are_far_apart_is_named():
    texts = {"a": "The boiler leaks.\n\nCall Ada.", "b": "Ada's boiler.", "c": "A boiler."}
    found = Documents.from_texts(texts).search("boiler Ada")
    assert ([place.file for place in found], found.notes.apart) == (["b"], ["a"])


@pytest.fixture(scope="module")
def parish(tmp_path_factory, reader):
    folder = tmp_path_factory.mktemp("parish")
    files = {
        "minutes/2024-03-12.txt": "The hall fee is £25 an hour. Alamy was paid £460 for a picture.",
        "minutes/Jan 2026.txt": "The hall fee is £40 an hour. The insurance is with Zurich.",
        "Notes [old].md": "Deposit: £90\n\nThe lesson is in the hall. Johnson has the address.",
        "film.mp4": "?",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    with Documents(folder, reader) as documents:
        yield documents


@pytest.mark.parametrize(
    ("filters", "dates", "undated", "unread"),
    [
        ({}, [None, "2024-03-12", "2026-01"], 0, 1),
        ({"since": "2026-01-20"}, ["2026-01"], 1, 1),
        ({"until": "2024"}, ["2024-03-12"], 1, 1),
        ({"since": "12 March 2024", "until": "2024-03"}, ["2024-03-12"], 1, 1),
        ({"only": "*.MD"}, [None], 0, 0),
        ({"only": ["Notes [old].md", "jan*"]}, [None, "2026-01"], 0, 0),
        ({"only": "minutes/", "since": "2025"}, ["2026-01"], 0, 0),
        ({"only": "**/minutes/2*.txt"}, ["2024-03-12"], 0, 0),
        ({"only": "parish*"}, [], 0, 0),
    ],
)
def test_filters_narrow_a_search_and_say_what_they_left_out(
    parish, filters, dates, undated, unread
):
    found = parish.search("hall", **filters)
    assert [place.date for place in found] == dates
    assert (found.notes.undated, found.notes.unread) == (undated, unread)
    assert found.notes.is_empty == (not dates)


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"since": "03/04/2024"}, "may be 2024-03-04 or 2024-04-03"),
        ({"until": "2024-13"}, "is not a date"),
        ({"since": "2025", "until": "2024"}, "is after"),
    ],
)
def test_a_doubtful_date_is_refused(parish, filters, cause):
    with pytest.raises(ReadspanError, match=cause):
        parish.search("hall", **filters)


def test_filters_act_before_retrieval(reader):
    texts = {f"2025-01-01 {n}": "The hall fee is the hall fee: £40." for n in range(60)}
    texts["2020-01-01"] = "It was agreed, after a long talk, that the fee is £25."
    answer = Documents.from_texts(texts, reader).answers("What is the hall fee?", until="2024")[0]
    assert (answer.text, answer.date) == ("£25", "2020-01-01")


@pytest.mark.parametrize(
    ("question", "changes"),
    [
        ("What was Alamay paid?", {"Alamay": "Alamy"}),
        ("Who is the insurence with?", {"insurence": "insurance"}),
        ("Who has the adress?", {"adress": "address"}),
        ("What is the edposit?", {"edposit": "deposit"}),
        ("Who has the addres?", {"addres": "address"}),
        ("Who is the lessor?", {}),
        ("What is the ball fee?", {}),
        ("What does Jonson have?", {}),
        ("What was ALAMI paid?", {}),
        ("What was alamay@example.org paid?", {}),
    ],
)
def test_only_a_slip_is_respelled_in_a_question(parish, question, changes):
    assert parish.ask(question).notes.respelled == changes


@pytest.mark.parametrize(
    "question",
    [
        *("Alamy", "alamay?", '"Alamy"', "Which documents mention Alamy?"),
        *("where is Alamay mentioned", "List all the files that refer to Alamy"),
        *("Which minutes mention the name Alamy?", "Any mention of Alamy's picture?"),
    ],
)
def test_a_bare_name_or_a_question_about_mentions_lists_them(parish, question):
    reply = parish.ask(question)
    assert [place.sentence for place in reply.places] == ["Alamy was paid £460 for a picture."]
    assert not reply.answer
    assert bool(reply.notes.respelled) == ("lamay" in question)


@pytest.mark.parametrize(
    "question",
    [
        "Deposit",
        "hall fee",
        "Alamy payment",
        "Which firm is mentioned in the minutes?",
        "Who is Alamy",
    ],
)
def test_a_short_question_is_still_answered(parish, question):
    assert parish.ask(question).places is None


def test_a_name_that_no_file_has_is_not_found(parish):
    assert parish.ask("Zorblax").places == []


def test_a_changed_file_s_old_words_are_forgotten(tmp_path):
    for text in ("Alamy sent it.", "Getty sent it over."):
        (tmp_path / "a.txt").write_text(text)
        with Documents(tmp_path) as documents:
            found = documents.search("Alamay")
        assert (len(found), len(found.notes.respelled)) == (text.count("Alamy"),) * 2
