import pytest

from readspan.values.meanings import find_values, order_of_dates, readings


@pytest.mark.parametrize(
    ("kind", "words", "cell"),
    [
        ("date", "3rd day of May, 1998", "1998-05-03"),
        ("date", "May 20, 2014", "2014-05-20"),
        ("date", "twenty-first of June 2020", "2020-06-21"),
        ("date", "4 Sept. 2021", "2021-09-04"),
        ("date", "25/03/2024", "2024-03-25"),
        ("date", "2024-03-04", "2024-03-04"),
        ("date", "March 2024", "2024-03"),
        ("money", "£1,250.50", 1250.5),
        ("money", "1.250,50 €", 1250.5),
        ("money", "USD 2.5 million", 2_500_000),
        ("money", "five hundred dollars", 500),
        ("number", "12,000", 12_000),
        ("number", "twenty-five", 25),
        ("number", "0.125", 0.125),
        ("duration", "three (3) years", "3 years"),
        ("duration", "10 business days", "10 business days"),
        ("duration", "eighteen months", "18 months"),
        ("email", "jo@maple.example.org", "jo@maple.example.org"),
        ("url", "https://example.org/a?b=1", "https://example.org/a?b=1"),
    ],
)
def test_a_value_is_found_whole_and_parsed(kind, words, cell):
    text = f"It is given as {words}, and no other."
    assert [text[start:end] for start, end in find_values(kind, text)] == [words]
    assert [value.cell for value in readings(kind, words)] == [cell]


def test_a_date_in_figures_has_two_readings_until_something_settles_it():
    assert [value.cell for value in readings("date", "03/04/2024")] == ["2024-03-04", "2024-04-03"]
    assert [value.cell for value in readings("date", "03/04/2024", True)] == ["2024-04-03"]
    texts = "03/04/2024", "25/12/2023", "12/25/2023", "25/12/2023 or 12/25/2023"
    assert list(map(order_of_dates, texts)) == [None, True, False, None]


def test_one_length_of_time_has_one_meaning():
    year, months, days = (readings("duration", t)[0] for t in ("a year", "12 months", "12 days"))
    assert year.meaning == months.meaning != days.meaning
