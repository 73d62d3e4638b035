"""Questions that ask for a list of places: "Which documents mention X?", or a bare name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from readspan.documents.index.store import Index
from readspan.documents.replies import Listing, Place
from readspan.documents.searching import QUOTED
from readspan.documents.spelling import is_known, is_ordinary, respell
from readspan.text.comparing import STOP_WORDS, folded_words
from readspan.values.grammar import pattern

_FILES = r"(?:documents|docs|files|e-?mails|messages|letters|minutes|papers|reports|pdfs|pages)"
_LIST = r"(?:(?:list|show|find|give)(?:\ me)?(?:\ all|\ every)?(?:\ of)?(?:\ the|\ my)?)"
_WHICH = rf"""(?:which|what|how\ many|(?:do|does|are\ there)\ any|any|all|{_LIST})
    (?:\ of)?(?:\ the|\ my|\ our)?(?!\ (?:section|clause|article|paragraph)\b)"""
# In each, the group holds the words. "Which file contains the key?" is an ordinary question.
_ASKS_FOR_MENTIONS = (
    rf"""{_WHICH}(?:\ [\w-]+){{1,3}}?\ (?:mention(?:s|ing|ed)?|makes?\ mention)(?:\ of)?
        (?<!\ is\ mentioned)(?<!\ are\ mentioned)\ (?!(?:in|by|as|about)\b)(.+)""",
    rf"""{_WHICH}\ {_FILES}(?:\ that|\ which)?\ (?:contain(?:ing)?|refer(?:ring)?\ to|cite
        |referenc(?:e|ing)|(?:talk(?:ing)?\ |are\ )?about|discuss(?:ing)?|nam(?:e|ing))\ (.+)""",
    r"""(?:where(?:\ else)?|(?:in\ )?(?:which|what)\ \w+)\ (?:is|are|was|were)
        \ (.+)\ mentioned(?:\ in)?""",
    r"where\ do(?:es)?\ the\ (?:word|name|phrase)\ (.+)\ appear",
    rf"(?:in\ )?(?:which|what)\ {_FILES}\ do(?:es)?\ (.+)\ appear(?:\ in)?",
    r"(?:is|are|was|were)\ (.+)\ mentioned\ anywhere",
    rf"""(?:(?:{_LIST}|all|every|(?:(?:is|are)\ there\ )?any)\ )?
        (?:mentions?\ of|references\ to)\ (.+)""",
)
_JOINTS = frozenset(("of", "and", "the", "de", "van", "von"))
_IS_BLANK = re.compile(r"\W*").fullmatch
_LONGEST_NAME = 5  # Words.


def as_a_search(
    index: Index, question: str, search: Callable[[str], Listing[Place]]
) -> Listing[Place] | None:
    """Give the places that the question asks for, or None if it wants an answer."""
    if (sought := _mentioned_words(question)) and folded_words(sought):
        return search(sought)
    if not _looks_like_a_name(question):
        return None
    name, changes = respell(index, question, is_question=False)
    if not (_looks_like_a_name(name) and (words := folded_words(name))):
        return None
    found = search(f'"{" ".join(words)}"')
    found.notes = replace(found.notes, respelled=changes)
    # Words that the documents have, but not side by side, are a question in short.
    is_unknown = not (any(map(index.count, words)) or all(map(is_ordinary, words)))
    return found if (_is_used_as_a_name(found) if found else is_unknown) else None


def _mentioned_words(question: str) -> str | None:
    """Give the words to search for, if the question asks where they are mentioned."""
    text = " ".join(question.split()).rstrip("?.! ")
    if QUOTED.fullmatch(text) and len(text.split()) <= _LONGEST_NAME and "?" not in text:
        return text
    if not pattern("mention|refer|contain|about|discuss|nam[ei]|cite|appear").search(text):
        return None
    match = next(filter(None, (pattern(form).fullmatch(text) for form in _ASKS_FOR_MENTIONS)), None)
    if not match:
        return None
    words = re.sub(r"^the (?:word|name|phrase|term)s? | anywhere$|\bboth ", "", match[1])
    pieces = (piece[0] for piece in re.finditer(rf"{QUOTED.pattern}|\S+", words))
    return " ".join(p for p in pieces if p == "or" or p not in STOP_WORDS) or words


def _looks_like_a_name(question: str) -> bool:
    """Whether it is only a few words, each with a capital, a figure or a rare spelling."""
    words = [word for word in re.findall(r"\w[\w'’@.-]*", question) if word.lower() not in _JOINTS]
    if not 0 < len(words) <= _LONGEST_NAME or re.search(r"['’]s \w", question):
        return False
    if any(re.split("['’]", word.lower())[0] in STOP_WORDS for word in words if len(word) > 1):
        return False
    return all(not word.islower() or not is_ordinary(word) for word in words)


def _is_used_as_a_name(places: Sequence[Place]) -> bool:
    """Not so "Deposit" or "Invoice Number", which documents use as plain words or as labels."""
    uses = [
        (p.sentence[:a], p.sentence[a:b], p.sentence[b:]) for p in places for a, b in p.highlights
    ]
    words = re.findall(r"[^\W_]+", uses[0][1])
    if not all(map(is_known, words)) or uses[0][1][0].isdigit():
        return True
    if any(own.islower() or (_IS_BLANK(a) and re.match(r"\W*:", b)) for a, own, b in uses):
        return False
    # A common word may have its capital from starting a line, or as a contract's "the Tenant".
    is_in_prose = any(re.search(r"\b(?!the )[a-z]+,? $", before) for before, _, _ in uses)
    return is_in_prose or len(words) > 1 or not is_ordinary(words[0])
