import pytest

from readspan.text.blocks import Context
from readspan.values.wholes import widened


@pytest.mark.parametrize(
    ("words", "span", "whole"),
    [
        ("$1.5B", "1.5", "$1.5B"),
        ("23 400,75 EUR", "400,75", "23 400,75 EUR"),
        ("CAD $1,200", "$1,200", "CAD $1,200"),
        ("($1,200)", "$1,200", "($1,200)"),
        ("a deposit ($1,200)", "1,200", "$1,200"),
        ("$64.20 CR", "$64.20", "$64.20 CR"),
        ("$24⁹⁹", "$24", "$24⁹⁹"),
        ("$10-15 million", "$10", "$10-15 million"),
        ("from $10 to $15", "$15", "$15"),
        ("1990–1995", "1995", "1995"),
        ("two hundred and ten", "two hundred", "two hundred and ten"),
        ("3 1/2 years", "2 years", "3 1/2 years"),
        ("1 year 6 months", "1 year", "1 year 6 months"),
        ("12 to 14 March 2024", "14 March", "12 to 14 March 2024"),
        ("14 Mar 24", "14 Mar", "14 Mar 24"),
    ],
)
def test_a_span_takes_in_the_value_that_it_cuts(words, span, whole):
    text = f"It was {words}, they said."
    start, end = widened(
        "What was it?", Context(text), text.index(span), text.index(span) + len(span)
    )
    assert text[start:end] == whole


def test_a_plain_answer_keeps_its_scale(reader):
    answer = reader.answer("How much did the deal cost?", "The deal cost $1.5B, the firm said.")
    assert answer.text == "$1.5B"
