"""Find the names that a contract defines at its start: Tom Reed, of Leith (the "Tenant")."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from readspan.documents.index.store import Hit
from readspan.documents.passages import Passage
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.names import is_company, whole_names
from readspan.text.comparing import content_stems

_TERM = r"[A-Z][\w&.'-]*(?:\s[A-Z][\w&.'-]*){0,3}"
_DEFINITION = re.compile(
    rf"""\( [^()]{{0,200}}? ["“] \s? (?P<quoted>{_TERM}|you|we) [^()]{{0,200}} \)
       | \( (?:(?i:hereinafter)[^()A-Z]{{0,30}}|the\s)? (?P<bare>{_TERM}) (?:\sor\s{_TERM})? \)
       | hereinafter [^()"“]{{0,40}} ["“] (?P<unbracketed>{_TERM}) [,.]? ["”]""",
    re.VERBOSE,
)
_BETWEEN = re.compile(r"\b(?:between|among)\b", re.IGNORECASE)
# After these words a name is that of a thing or a place.
_OF_A_THING = re.compile(r"(?:\b(?:the|this|that|an?|at|in|its|your|certain)|\d,?)\s+\Z", re.I)
# In characters: a document's opening, a name's description, and what joins two introductions.
_OPENING, _DESCRIPTION, _JOINT = 3_000, 300, 50


@dataclass(frozen=True)
class Introduction:
    name: Mention
    role: set[str]  # The stems of its defined term.
    is_party: bool  # It is the first name, or comes straight after another party.


def find_introductions(passages: Sequence[Passage], text: str) -> list[Introduction]:
    """Find the defined names. A word that the document's `text` has in lower case is no name."""
    own = set(re.findall(r"this(?<!\wthis)\s+[\"“]?(\w+)", text.lower()))  # As in "this Agreement".
    found, end = list[Introduction](), 0
    for passage in (passage for passage in passages if passage.start < _OPENING):
        for name, term, after in _defined(Hit("", passage, 0.0), text, own):
            if all(name.text.lower() != each.name.text.lower() for each in found):
                joint = passage.text[max(end - passage.start, 0) : name.start]
                follows = name.place[0] - end < _JOINT and not re.match(r"\s*[.:]", joint)
                is_party = not found or (found[-1].is_party and follows)
                found.append(Introduction(name, content_stems(term), is_party))
                end = passage.start + after
    return found


def _defined(hit: Hit, whole: str, own: set[str]) -> Iterator[tuple[Mention, str, int]]:
    """Yield each defined term's name, the term, and where its definition ends."""
    text, last = hit.passage.text, 0
    for definition in _DEFINITION.finditer(text):
        end, term = definition.start(), definition[definition.lastgroup or 0]
        start = max(last, end - _DESCRIPTION)
        between = _BETWEEN.search(text, start, end)
        spans = whole_names(text, between.end() if between else start, end)
        names = [n for span in spans if (n := Mention(hit, *span)).blocks]
        names = [name for name in names if _is_someone(name, whole, own)]
        # Without "between" to show where an introduction starts, a letterhead could pass for it.
        if not between and (not last or end - last > _DESCRIPTION // 2):
            names = [n for n in names if is_company(n.text) or n.end >= end - 2][-1:] or names[-1:]
        if names and term.lower() not in own - {"company"}:
            yield names[0], term, definition.end()
        last = definition.end()


def _is_someone(name: Mention, whole: str, own: set[str]) -> bool:
    words = re.findall(r"[^\W_]+", name.text.lower())
    if is_company(name.text):
        return True
    is_thing = _OF_A_THING.search(name.context.text[max(name.start - 12, 0) : name.start])
    if len(words) < 2 or is_thing or re.search(r"\d", name.text) or {"this", *own} & {*words}:
        return False
    return not all(_has_in_lower_case(whole, word) for word in words[-2:])


def _has_in_lower_case(text: str, word: str) -> bool:
    # A pattern that begins with the word itself is found far sooner.
    return bool(word in text and re.search(rf"{word}(?<![\w@.]{word})\b(?![@.]\w)", text))
