"""Common ways of asking, and common kinds of value. The matcher learns which goes with which.

Model folders store weights for both lists, so their order and length never change.
"""

import re

_NUMBER = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|[fs]\w+ty|hundred|half|once|twice|no|none|free|unlimited)\b"
)
_TIME = (
    r"\b(?:\w*day|hour|minute|week|month|year|quarter|annual|dail|night|morning|noon|spring|summer"
    r"|fall|autumn|winter|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_FORMS = [
    re.compile(asks, re.IGNORECASE)
    for asks in (
        r"\be-?mail\b",
        r"\b(?:url|link|website|web address)\b",
        r"\bhow (?:many|much|big|large|old)\b|\b(?:price|cost|total|amount|fee|phone)\b",
        r"^(?:by )?when\b|\bhow (?:long|often|soon)\b|\b(?:date|deadline|what time)\b",
        r"^who",
        r"^(?:is|are|was|were|do|does|did|can|will|must|should|am|has)\b",
        *(r"\bwhere\b", r"\bwhy\b", r"\bhow (?:do|can|to|should)\b", r"\bwhich\b", r"\bwhat\b"),
        r"\b(?:i|my|we|our)\b",
        r"\b(?:what|which) (?:are|were|\w+[^\Ws]s)\b",
    )
]
_KINDS = [
    re.compile(has, re.IGNORECASE)
    for has in (r"\d", _NUMBER, _TIME, r"[$€£¥%]", "@", r"://|www\.", r"\d[-/:]\d|\b[12]\d{3}\b")
]


def forms_of(question: str) -> list[bool]:
    return [bool(form.search(question.strip())) for form in _FORMS]


def kinds_in(text: str) -> list[bool]:
    return [bool(kind.search(text)) for kind in _KINDS]
