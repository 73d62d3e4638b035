"""Whether a span is the kind of thing that a question asks for."""

import re
from collections.abc import Callable

from readspan.values.grammar import CURRENCY, MONTH

_NUMBER = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|[fs]\w+ty|hundred|half|once|twice|no|none|free|unlimited)\b"
)
_TIME = (
    r"\b(?:\w*day|hour|minute|week|month|year|quarter|annual|dail|night|morning|noon|spring|summer"
    r"|fall|autumn|winter|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
# A question's words, and what its answer then has. The first that fits counts.
_EXPECTED = [
    (re.compile(asks, re.IGNORECASE), re.compile(has))
    for asks, has in (
        (
            r"\be-?mail address|\b(?:who|where) do (?:i|we) e-?mail|\b(?:contact|the) e-?mail",
            r"@|\bat\b",
        ),
        (r"\b(?:url|link|website|web address)\b", r"\w\.\w|/"),
        (
            r"\bhow (?:many|much|big|large|old)\b|\b(?:price|cost|total|amount|fee|phone)\b",
            f"(?i){_NUMBER}",
        ),
        (
            r"^(?:by )?when\b|\bhow (?:long|often|soon)\b|\b(?:date|deadline|what time)\b",
            f"(?i){_NUMBER}|{_TIME}",
        ),
        (r"^who", r"^(?:\w+ )?[A-Z@]"),
    )
]
# The same, more finely: a length of time, a frequency, a moment or limit, and a price.
_EXPECTED_FINELY = [
    (re.compile(asks, re.IGNORECASE), re.compile(has, re.IGNORECASE))
    for asks, has in (
        (
            r"\bhow (?:long|many (?:day|week|month|year|hour))",
            r"\b(?:(?:day|night|week|month|year|hour)s?\b|min|hr|sec|until|as long)",
        ),
        (
            r"\bhow (?:often|frequently)\b",
            r"\b(?:every|each|per|once|twice|times|a (?:day|week|month|year))\b|ly\b|annual",
        ),
        (
            r"^(?:by |until )?when\b|\b(?:date|deadline|due|what time)\b",
            rf"{MONTH}|\d[-/:.]\d|\b\d{{4}}\b|\d ?[ap]\.?m|\d(?:st|nd|rd|th)|[a-z]{{3}}day"
            r"|\b(?:within|by|before|after|until|later|once|when|if|at|on|end|start|prior|every"
            r"|during|next|last)\b",
        ),
        (
            r"\b(?:price|cost|fee|rent|salary)s?\b|\bhow much (?:is|are|was|do|does|did|will)\b",
            rf"{CURRENCY}|%|\d\.\d\d|dollar|pound|euro|free",
        ),
    )
]
_YES_OR_NO = re.compile(r"\s*(?:is|are|was|were|do|does|did|can|will|must|should|am|has)\b", re.I)
_FORMS = [
    *(asks for asks, _ in _EXPECTED),
    re.compile(f"^{_YES_OR_NO.pattern}", re.IGNORECASE),
    *(
        re.compile(rf"\b(?:{words})\b", re.IGNORECASE)
        for words in ("where", "why", "how (?:do|can|to|should)", "which", "what", "i|my|we|our")
    ),
    re.compile(r"\b(?:what|which) (?:are|were|\w+[^\Ws]s)\b", re.IGNORECASE),
]
_KINDS = [
    re.compile(has, re.IGNORECASE)
    for has in (r"\d", _NUMBER, _TIME, r"[$€£¥%]", "@", r"://|www\.", r"\d[-/:]\d|\b[12]\d{3}\b")
]


def forms_of(question: str) -> list[bool]:
    """Say which of some common ways of asking a question has."""
    return [bool(form.search(question.strip())) for form in _FORMS]


def kinds_in(text: str) -> list[bool]:
    """Say which of some common kinds of value a text has."""
    return [bool(kind.search(text)) for kind in _KINDS]


def expected_answer(question: str) -> Callable[[str], dict[str, float]]:
    """Give a function from a span's text to its evidence."""
    expected, finely = (
        next((has for asks, has in each if asks.search(question.strip())), None)
        for each in (_EXPECTED, _EXPECTED_FINELY)
    )
    is_yes_or_no = bool(_YES_OR_NO.match(question))

    def fits(text: str) -> dict[str, float]:
        is_fit = bool(expected and expected.search(text))
        return {
            "is_expected_kind": float(is_fit),
            "is_other_kind": float(bool(expected) and not is_fit),
            "fits_finely": 0.0 if finely is None else 1.0 if finely.search(text) else -1.0,
            "is_yes_or_no": float(is_yes_or_no),
            "is_clause_for_yes_or_no": float(is_yes_or_no and len(text.split()) > 3),
        }

    return fits
