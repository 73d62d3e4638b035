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
        ("date", "14 Mar 24", "2024-03-14"),
        ("date", "14-Mar-24", "2024-03-14"),
        ("date", "Mar 14, '24", "2024-03-14"),
        ("date", "9/23/88", "1988-09-23"),
        ("date", "14MAR2024", "2024-03-14"),
        ("date", "14. 3. 2024", "2024-03-14"),
        ("date", "03/2024", "2024-03"),
        ("date", "May 3,2020", "2020-05-03"),
        ("date", "March the third, 2020", "2020-03-03"),
        ("date", "1 st day of June, 2004", "2004-06-01"),
        ("date", "Mar '24", "2024-03"),
        ("money", "23 400,75 EUR", 23400.75),
        ("money", "€8 300", 8300),
        ("money", "CHF 48’000", 48000),
        ("money", "€0.125", 0.125),
        ("money", "1.250 €", 1250),
        ("money", "₹12,34,567.50", 1234567.5),
        ("money", "Rs. 5,000/-", 5000),
        ("money", "CHF 50.–", 50),
        ("money", "1 200 kr", 1200),
        ("money", "$.99", 0.99),
        ("money", "$1.5B", 1_500_000_000),
        ("money", "$2 trillion", 2 * 10**12),
        ("money", "₹42 lakh", 4_200_000),
        ("money", "₹3.5 Cr", 35_000_000),
        ("money", "15k", 15_000),
        ("money", "£2.5m", 2_500_000),
        ("money", "$3MM", 3_000_000),
        ("money", "1,5 Mio. €", 1_500_000),
        ("money", "15 k€", 15_000),
        ("money", "$1.250 billion", 1_250_000_000),
        ("money", "($1,200)", -1200),
        ("money", "$(1,200)", -1200),
        ("money", "(1,200.00)", -1200),
        ("money", "($1.2 million)", -1_200_000),
        ("money", "$64.20 CR", -64.2),
        ("money", "$64.20 DR", 64.2),
        ("money", "–$64.20", -64.2),
        ("money", "$-64.20", -64.2),
        ("money", "64.20-", -64.2),
        ("money", "-64,20 €", -64.2),
        ("money", "minus $5", -5),
        ("money", "$0.00", 0),
        ("money", "$24⁹⁹", 24.99),
        ("money", "$1½ million", 1_500_000),
        ("money", "half a million dollars", 500_000),
        ("money", "a hundred and ten euros", 110),
        ("money", "five dollars and twenty cents", 5.2),
        ("money", "Two Thousand, Five Hundred Dollars ($2,500.00)", 2500),
        ("money", "$500 (five hundred dollars)", 500),
        ("money", "One Thousand and 50/100 Dollars", 1000.5),
        ("number", "12.5%", 12.5),
        ("number", "−3", -3),
        ("number", "(4.5%)", -4.5),
        ("number", "3 1/2", 3.5),
        ("number", "¾", 0.75),
        ("number", "1.250", 1.25),
        ("number", "1.5M", 1_500_000),
        ("number", "12 500", 12_500),
        ("number", "ten percent (10%)", 10),
        ("number", "two dozen", 24),
        ("number", "two point five million", 2_500_000),
        ("number", "one and a half million", 1_500_000),
        ("duration", "3 1/2 years", "3.5 years"),
        ("duration", "2½ hours", "2.5 hours"),
        ("duration", "1 year 6 months", "1 year 6 months"),
        ("duration", "1 hr 30 min", "1 hour 30 minutes"),
        ("duration", "two years, three months and 5 days", "2 years 3 months 5 days"),
        ("duration", "a year and a half", "1.5 years"),
        ("duration", "half an hour", "0.5 hours"),
        ("duration", "two and one-half (2.5) years", "2.5 years"),
        ("duration", "30 (thirty) days", "30 days"),
        ("duration", "one hundred and eighty (180) days", "180 days"),
        ("duration", "(30) days", "30 days"),
        ("date", "Mar-14-2024", "2024-03-14"),
        ("email", "jo@maple.example.org", "jo@maple.example.org"),
        ("url", "https://example.org/a?b=1", "https://example.org/a?b=1"),
    ],
)
def test_a_value_is_found_whole_and_parsed(kind, words, cell):
    text = f"It is said to be {words}, and no other."
    assert [text[start:end] for start, end in find_values(kind, text)] == [words]
    assert [value.cell for value in readings(kind, words)] == [cell]


@pytest.mark.parametrize(
    ("kind", "all_words"),
    [
        ("money", "$10-15 million|$10 – $15|$10 to $15|10–15 €|£30k-£35k|$10—15|$5 ± 2"),
        ("money", "$50+|>$100|~$5|$1.5x|$24¹|$1,23,4|£500pcm|12€50|50 cents|R$ 2 mil|$5.50⁹⁹"),
        ("money", "$24.⁹⁹"),
        ("money", "$3.459|KWD 1,250|₹1,200.00 Cr|₹2 crore 50 lakh|five dollars ($50)|USD 5 EUR"),
        ("number", "10-15|5m|15kg|10⁶|1.5 × 10⁶|1e6|24/7|10:30|1.2.3.4|INV-2024-001|three (4)"),
        ("duration", "2-3 weeks|two to three years|6 months to 1 year|three (4) years"),
        (
            "duration",
            "1h 30|5+ years|1:30 hours",
        ),
        ("date", "12 to 14 March 2024|March 12–14, 2024|12 and 14 March 2024|12.–14.03.2024"),
        ("date", "28 February – 3 March 2024|January to March 2024|March 2024/25|14 March|Mar-24"),
        ("date", "31/02/2024|9/23/58|14 Mar 58"),
    ],
)
def test_what_has_no_one_meaning_is_found_whole_and_not_parsed(kind, all_words):
    for words in all_words.split("|"):
        text = f"It is said to be {words}, and no other."
        assert [text[start:end] for start, end in find_values(kind, text)] == [words]
        assert len(readings(kind, words)) != 1, words


@pytest.mark.parametrize(
    ("kind", "text", "cells"),
    [
        ("money", "It costs between 10 and 15 million dollars.", [None]),
        ("money", "The rent rose from $1,200 to $1,300.", [1200, 1300]),
        ("money", "Sales rose from $10 to $15 million.", [None]),
        ("money", "The deposit ($1,200) is due.", [1200]),
        ("money", "Deluxe room ($120)", [None]),
        ("money", "Net: ($1,200) ($900)", [-1200, -900]),
        ("money", "Item 3 - $15, and the fee–$20", [15, 20]),
        ("money", "Balance: - $64.20", [None]),
        ("money", "Only $50- a bargain", [None]),
        ("money", "Pay 1.250,50 € 30 days after, or 2 USD 50.00", [1250.5, 50]),
        ("money", "Bolts 2 150.00", [None]),
        ("money", "A $5 T-shirt, $50/month, 12.50% and a $2 million-a-year deal", [5, 50, 2e6]),
        ("money", "Pay the $20 bill to Dr. Rao, or $30 Dr. Lee", [20, 30]),
        ("number", "(3) On 3 May 2020 the 50-year plan (2019) had 200 pages.", [3, 50, 2019, 200]),
        ("duration", "It takes between 2 and 3 years.", [None]),
        ("duration", "Work 5 days a week on a 12-month term.", ["5 days", "1 week", "12 months"]),
        ("date", "From 1 May 2024 to 30 June 2025.", ["2024-05-01", "2025-06-30"]),
        ("date", "13/01/2024-31/12/2024", ["2024-01-13", "2024-12-31"]),
        ("date", "On 14 March 24 people came, and on 14 Mar 10:30.", [None, None]),
        ("date", "Sent 2024-03-14T10:00:00Z; 5 may go.", ["2024-03-14"]),
    ],
)
def test_the_words_around_a_value_say_what_belongs_to_it(kind, text, cells):
    read = [readings(kind, text[start:end]) for start, end in find_values(kind, text)]
    assert [values[0].cell if len(values) == 1 else None for values in read] == cells


@pytest.mark.parametrize(
    ("words", "currency"),
    [
        ("CAD $1,200", "CAD"),
        ("$1,200 CAD", "CAD"),
        ("$1,200 (AUD)", "AUD"),
        ("SEK1200", "SEK"),
        ("HK$1,200", "HK$"),
        ("1,200 Canadian dollars", "Canadian dollars"),
    ],
)
def test_the_currency_is_the_most_exact_one_written(words, currency):
    assert [(value.cell, value.currency) for value in readings("money", words)] == [
        (1200, currency)
    ]


def test_a_date_in_figures_has_two_readings_until_something_settles_it():
    assert [value.cell for value in readings("date", "03/04/2024")] == ["2024-03-04", "2024-04-03"]
    assert [value.cell for value in readings("date", "03/04/2024", True)] == ["2024-04-03"]
    texts = "03/04/2024", "25/12/2023", "12/25/2023", "25/12/2023 or 12/25/2023"
    assert list(map(order_of_dates, texts)) == [None, True, False, None]


def test_one_length_of_time_has_one_meaning():
    year, months, days = (readings("duration", t)[0] for t in ("a year", "12 months", "12 days"))
    assert year.meaning == months.meaning != days.meaning
    assert readings("duration", "1 year 6 months")[0].meaning == (
        readings("duration", "18 months")[0].meaning
    )
