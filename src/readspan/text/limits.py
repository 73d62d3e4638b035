"""What a reader accepts. Anything beyond is refused, never cut."""

import operator

from readspan.errors import ReadspanError
from readspan.text.tokens import find_tokens

LONGEST_QUESTION = 1_000
LONGEST_CONTEXT = 10_000_000
# No encoding takes more than four bytes for a character, or for its byte order mark.
MOST_TEXT_BYTES = 4 * (LONGEST_CONTEXT + 1)
MOST_ANSWERS = 1_000


def check_top_k(top_k: int) -> None:
    if not 1 <= operator.index(top_k) <= MOST_ANSWERS:
        raise ReadspanError(f"top_k must be from 1 to {MOST_ANSWERS:,}, not {top_k}.")


def check_pair(question: str, context: str) -> None:
    for name, text in (("question", question), ("context", context)):
        if not isinstance(text, str):
            raise TypeError(f"The {name} must be a str, not {type(text).__name__}.")
    if len(question) > LONGEST_QUESTION:
        raise ReadspanError(
            f"The question has {len(question):,} characters; the limit is {LONGEST_QUESTION:,}. "
            "Check that the question comes first, and the context second."
        )
    if next(find_tokens(question), None) is None:
        raise ReadspanError("The question is empty.")
    if len(context) > LONGEST_CONTEXT:
        raise ReadspanError(
            f"The context has {len(context):,} characters; the limit is {LONGEST_CONTEXT:,}. "
            "Split it, and ask each part."
        )
