"""Whatever Babel writes, in any of many locales, is parsed rightly or not at all."""

import datetime
import random
from decimal import Decimal

import pytest
from babel.dates import format_date, format_interval
from babel.numbers import format_compact_currency, format_currency, format_decimal

from readspan.text.blocks import Context
from readspan.values.meanings import find_values, readings
from readspan.values.wholes import widened

ENGLISH = ["en_US", "en_GB", "en_IN", "en_CA", "en_AU", "en_ZA", "en_IE", "en_CH", "en_SG", "en_DE"]
OTHERS = "de_DE de_CH de_AT fr_FR fr_CA fr_CH es_ES es_MX it_IT nl_NL pt_BR pt_PT sv_SE nb_NO da_DK"
LOCALES = [*ENGLISH, *OTHERS.split(), "fi_FI", "pl_PL", "cs_CZ", "tr_TR", "ru_RU", "hi_IN", "he_IL"]
CURRENCIES = ["USD", "EUR", "GBP", "CHF", "INR", "CAD", "BRL", "SEK", "PLN", "ZAR", "JPY"]


def parsed(kind, words, day_first=None):
    """List the cells that would reach a sheet unflagged."""
    text = f"The answer is {words}; no other."
    read = [readings(kind, text[start:end], day_first) for start, end in find_values(kind, text)]
    return [values[0].cell for values in read if len(values) == 1]


def amounts(locale):
    rng = random.Random(locale)
    for _ in range(40):
        currency, form = rng.choice(CURRENCIES), rng.choice(["standard", "accounting"])
        cents = rng.choice([1, -1]) * rng.randrange(1, 10 ** rng.randint(1, 11))
        amount = Decimal(cents) / (1 if currency == "JPY" else 100)
        words = format_currency(amount, currency, locale=locale, format_type=form)
        yield amount, currency, rng.choice([words, " ".join(words.split())])


@pytest.mark.parametrize("locale", LOCALES)
def test_an_amount_is_right_or_flagged_and_right_if_it_has_cents(locale):
    for amount, currency, words in amounts(locale):
        allowed = [[float(amount)], []] if currency in ("JPY", "ZAR") else [[float(amount)]]
        assert parsed("money", words) in allowed, words


@pytest.mark.parametrize("locale", LOCALES)
def test_an_answer_of_one_digit_of_an_amount_is_widened_to_its_value(locale):
    for amount, currency, words in amounts(locale):
        text = f"The answer is {words}; no other."
        digit = max(at for at, character in enumerate(text) if character.isdigit())
        start, end = widened("How much?", Context(text), digit, digit + 1)
        if currency not in ("JPY", "ZAR"):
            assert [value.cell for value in readings("money", text[start:end])] == [float(amount)]


@pytest.mark.parametrize("locale", LOCALES)
def test_a_number_is_right_or_flagged(locale):
    for power in range(13):
        number = Decimal("-1.25").scaleb(power) + Decimal("0.01")
        assert parsed("number", format_decimal(number, locale=locale)) in ([float(number)], [])


# Not in every language: nothing tells a Turkish "15 B", which is thousands, from English.
@pytest.mark.parametrize("locale", [*ENGLISH, "de_DE", "de_CH", "pt_BR", "ru_RU", "hi_IN"])
def test_a_shortened_amount_is_right_or_flagged(locale):
    for amount in (15 * 10**power for power in range(13)):
        currency = "INR" if locale.endswith("IN") else "EUR"
        words = format_compact_currency(amount, currency, locale=locale, fraction_digits=1)
        is_plain = locale in ENGLISH and currency == "EUR"
        assert parsed("money", words) in [[amount]] + [[]] * (not is_plain), words


@pytest.mark.parametrize("locale", LOCALES)
def test_a_date_is_right_or_flagged_and_a_range_is_flagged(locale):
    rng = random.Random(locale)
    for _ in range(12):
        day = datetime.date(1950, 1, 1) + datetime.timedelta(rng.randrange(80 * 365))
        for form in ("short", "medium", "long", "full"):
            words = format_date(day, form, locale)
            may_be_flagged = form == "short" or locale not in ENGLISH or "." in words
            assert parsed("date", words) in [[str(day)]] + [[]] * may_be_flagged, words
        if locale in ENGLISH:
            later = day + datetime.timedelta(rng.randint(1, 40))
            words = format_interval(day, later, "yMMMd", locale=locale)
            assert parsed("date", words) in ([], [str(day), str(later)]), words
