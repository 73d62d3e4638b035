import random

import pytest

from readspan.text.blocks import Context
from readspan.text.tokens import find_tokens
from readspan.values import wholes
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


VALUES = """5 May 2024|the 3rd day of June, 2021|twenty-first of March|1 to 3 Sept.|Jan '24
|2024-03-15|a hundred and ten|two and a half million|minus four|one point five|3 per cent
|half a dozen|two thirds
|5 Hong Kong dollars|ten pounds sterling|US $4|Rs. 20 lakh|7 zł|12,50 kr|€3 bn|8 mio. €|50p|(£20) CR
|six dollars and five cents|ten (10) business days|an hour and 5 min|1 year plus 2 full months
|between $1 and 2 billion|5 through 9 thousand EUR|9:30 p.m.|4 pm|(020) 7946 0958|3 x 10^8
|10:45|1 & 2 May"""


def test_the_quick_look_beside_an_edge_misses_no_value_that_the_grammar_finds(monkeypatch):
    rng, values = random.Random(0), VALUES.replace("\n", "").split("|")
    texts = [
        f"{rng.choice(['It was', 'Cost:', 'In the', *values])} {value}"
        f"{rng.choice(['', *',.:;', ' and', ' of the'])} {rng.choice(['rent', 'Leeds', *values])}"
        for value in values * 4
    ]
    edges = [(text, edge) for text in texts for token in find_tokens(text) for edge in token.span()]
    spans = [(Context(text), edge, edge) for text, edge in edges]
    monkeypatch.setattr(wholes, "_LONGEST_REMEMBERED", 0)
    quick = [widened("What?", *span) for span in spans]
    monkeypatch.setattr(wholes, "_may_cut", lambda *_: True)
    assert quick == [widened("What?", *span) for span in spans]
    assert sum(found != span[1:] for found, span in zip(quick, spans, strict=True)) > len(texts)


def test_a_plain_answer_keeps_its_scale(reader):
    answer = reader.answer("How much did the deal cost?", "The deal cost $1.5B, the firm said.")
    assert answer.text == "$1.5B"
