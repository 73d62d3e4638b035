import pytest
from hypothesis import given
from hypothesis import strategies as st

from readspan.datasets.examples import Example, Reference
from readspan.datasets.labels import Label
from readspan.datasets.placing import Repair, place
from readspan.datasets.unanswerable import unanswerable_twins

COUNTS = {
    "characters": len,
    "UTF-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "without CR": lambda text: len(text.replace("\r", "")),
}


def test_an_offset_that_is_off_moves_to_the_nearest_occurrence():
    context = "red car, red car, red car"
    assert place(Label("red car", 11), "?", context) == (Reference("red car", 9), Repair.MOVED)
    assert place(Label(" red car ", 8), "?", context) == (Reference("red car", 9), None)
    assert place(Label("blue", 0), "?", context) == (None, None)


@pytest.mark.parametrize("count", COUNTS.values(), ids=COUNTS)
def test_another_way_of_counting_wins_over_a_nearer_occurrence(count):
    before = "😀" * 7 + "\r\n" * 20 + "cat, dog "
    context = before + "cat and a cat"
    assert place(Label("cat", count(before)), "?", context)[0].start == len(before)


def test_offsets_without_a_text_are_counted_the_way_that_gives_whole_words():
    assert place(Label(None, 14, 18), "?", "😀😀 lives in Oslo today")[0] == Reference("Oslo", 12)
    assert place(Label(None, 12, 16), "?", "😀😀 lives in Oslo today")[0] == Reference("Oslo", 12)


def test_without_an_offset_the_occurrence_that_fits_the_question_wins():
    context = "The mill was built in 1890. The bridge opened in 1890. The inn closed in 1890."
    assert place(Label("1890"), "When did the bridge open?", context) == (
        Reference("1890", 49),
        Repair.CHOSEN,
    )


@pytest.mark.parametrize(
    ("typed", "context", "found"),
    [
        ("art", "Start with art.", (11, "art")),
        ("tenant", "Two tenants.", (4, "tenant")),
        ("12", "In 2012, 12.5 or 1,12.", None),
        ("the king's\nmen", "All The King’s  men.", (4, "The King’s  men")),
        ("café", "A cafe\u0301.", (2, "cafe\u0301")),
        ("2026-05-12", "Due on May 12th, or later.", (7, "May 12th")),
        ("2026-05-12", "Due on 12 May 1990.", None),
        ("2024-05-01", "Since May 2024.", (6, "May 2024")),
        ("3/14/2019", "Signed 2019-03-14.", (7, "2019-03-14")),
        ("14.03.2019 00:00", "Signed March 14, 2019.", (7, "March 14, 2019")),
        ("14-Mar-19", "Signed 2019-03-14.", (7, "2019-03-14")),
        ("3/4/19", "Signed 3 April 2019.", (7, "3 April 2019")),
        ("3/4/2019", "From 4 March 2019 to 3 April 2019.", None),
        ("3/14/2019", "Signed 2018-03-14.", None),
        ("3/1/2019", "Signed 14 March 2019.", None),
        ("43538", "Signed 14 March 2019.", (7, "14 March 2019")),
        ("14-Mar", "Due on March 14th.", (7, "March 14th")),
        ("Mar-19", "Since March 2019.", (6, "March 2019")),
        ("2:30:00 PM", "Come at 14:30.", (8, "14:30")),
        ("東京", "首都は東京です", (3, "東京")),
    ],
)
def test_an_answer_is_found_as_its_context_spells_it(typed, context, found):
    reference, _ = place(Label(typed), "?", context)
    assert (reference and (reference.start, reference.text)) == found


@given(
    st.text("aA1., \r\n😀é'", max_size=30),
    st.none() | st.text("aA1., \n😀é’", min_size=1, max_size=4).filter(str.strip),
    st.integers(0, 40),
    st.integers(0, 40),
)
def test_a_placed_answer_is_always_the_context_s_own_words(context, text, start, end):
    if reference := place(Label(text, start, end), "a?", context)[0]:
        assert reference.text.strip()
        assert context.startswith(reference.text, reference.start)


def test_made_up_unanswerable_questions_never_get_a_text_that_answers_them():
    leases = [
        Example(
            "", "Who is the tenant?", f"Rent is due. The tenant is {n}.", (Reference(n, 27),), n
        )
        for n in ("Ada", "Boris", "Chen")
    ]
    twins = unanswerable_twins(leases)
    assert len(twins) == 6
    assert not any(twin.answers or "tenant" in twin.context for twin in twins)
