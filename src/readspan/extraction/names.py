"""Names: runs of capitalised words, which may be a text field's value."""

import re
from collections.abc import Iterator

_SHORTENED = r"(?i:inc|ltd|co|corp|jr|sr|st|mr|mrs|ms|dr|bros)|[A-Z]|\w+(?:\.\w+)+"
_WORD = rf"(?=[A-ZÀ-Þ\d])(?:(?:{_SHORTENED})\.(?!\w)|\w+(?:[-'’./]\w+)*¢?)"
_JOINS = r"(?i:of|and|the|for|de|van|von)\b"
_PART = re.compile(rf"(?<![\w'’-])(?!{_JOINS}){_WORD}(?:[^\S\t]{{1,2}}(?!{_JOINS}){_WORD}){{0,9}}")
_LINK = re.compile(rf",\s?|\s?&\s?|\s(?:{_JOINS}\s){{1,2}}")
# A comma sets off the end of a name, as in "Acme, Inc.".
_SUFFIX = r"(?:[A-Z][A-Za-z]{0,3}\.|[A-Z]{2,4}\b|Inc\b|Ltd\b)"
_BETWEEN = re.compile(rf"\s*;\s*(?:and\s+)?|,?\s+and\s+|,\s+(?!{_SUFFIX})")
_COMPANY = (
    r"(?i:inc|incorporated|ltd|limited|l\.?l\.?[cp]|l\.?p|plc|corp|corporation|co|company|gmbh"
    r"|ag|[bn]\.?v|s\.a)\b\.?"
)
_WITHIN = re.compile(rf"\s?&\s?|\s(?:de|van|von)\s|,\s?(?={_COMPANY})")
_ENDING = re.compile(r"\s(?:plc|incorporated)\b")
_MOST_PARTS = 4


def find_names(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield every reading: "Bank of Leith, Inc." also gives "Bank of Leith" and "Leith"."""
    chain: list[tuple[int, int]] = []
    for part in _PART.finditer(text, start, end):
        if chain and not _LINK.fullmatch(text, chain[-1][1], part.start()):
            chain = []
        chain = [*chain[1 - _MOST_PARTS :], part.span()]
        yield from ((first, part.end()) for first, _ in chain)


def split_series(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the members of "A, B and C", but not descriptions such as "a Maine company"."""
    masked = re.sub(r"\([^()]*\)", lambda match: " " * len(match[0]), text[start:end])
    edges = [
        0,
        *(edge for match in _BETWEEN.finditer(masked) for edge in match.span()),
        len(masked),
    ]
    pieces = [(a, masked[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True)]
    has_names = sum(piece.strip()[:1].isupper() for _, piece in pieces) > 1
    for at, piece in pieces:
        words, first = piece.strip(), start + at + len(piece) - len(piece.lstrip())
        if words and not (has_names and re.match(r"an? |with |having |whose |as ", words)):
            yield first, first + len(words)


def series_around(text: str, start: int, end: int, limits: tuple[int, int]) -> tuple[int, int]:
    """Widen a name to the series of names that it is in, within `limits`."""
    runs: list[tuple[int, int]] = []
    for part in _PART.finditer(text, *limits):
        between = re.sub(r"\s*\([^()]*\)", "", text[runs[-1][1] : part.start()]) if runs else ""
        is_next = between and re.fullmatch(r"[,;]?\s(?:and\s|&\s)?", between) and between.strip()
        runs.append((runs.pop()[0] if is_next else part.start(), part.end()))
    touched = [run for run in runs if run[0] < end and start < run[1]]
    return min([start, *(a for a, _ in touched)]), max([end, *(b for _, b in touched)])


def whole_names(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Give each name once, with what "&", "van" or a company's ending joins to it."""
    names: list[tuple[int, int]] = []
    for part in _PART.finditer(text, start, end):
        is_joined = (
            names and (link := _WITHIN.match(text, names[-1][1])) and link.end() == part.start()
        )
        names.append((names.pop()[0] if is_joined else part.start(), part.end()))
    return [(a, ending.end() if (ending := _ENDING.match(text, b, end)) else b) for a, b in names]


def is_company(name: str) -> bool:
    return bool(re.search(rf"\w[\s,]+{_COMPANY}\Z", name)) and not re.match(
        r"(?i:the)\s\w+\Z", name
    )
