"""Whether a span is the kind of thing that a question asks for."""

import re
from collections.abc import Callable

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
_YES_OR_NO = re.compile(r"\s*(?:is|are|was|were|do|does|did|can|will|must|should|am|has)\b", re.I)


def expected_answer(question: str) -> Callable[[str], dict[str, float]]:
    """Give a function from a span's text to its evidence."""
    expected = next((has for asks, has in _EXPECTED if asks.search(question.strip())), None)
    is_yes_or_no = bool(_YES_OR_NO.match(question))

    def fits(text: str) -> dict[str, float]:
        is_fit = bool(expected and expected.search(text))
        return {
            "is_expected_kind": float(is_fit),
            "is_other_kind": float(bool(expected) and not is_fit),
            "is_yes_or_no": float(is_yes_or_no),
            "is_clause_for_yes_or_no": float(is_yes_or_no and len(text.split()) > 3),
        }

    return fits
