"""Find every place that has some words: a sentence, a row, or a few sentences of one paragraph."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from readspan.documents.index.store import Hit, Index
from readspan.documents.replies import Place
from readspan.errors import ReadspanError
from readspan.text.blocks import Kind
from readspan.text.comparing import STOP_WORDS, folded, folded_words, origins, stems_of
from readspan.text.limits import LONGEST_QUESTION
from readspan.text.tokens import sentence_ends

QUOTED = re.compile(r"""["“”„]([^"“”„]*)["“”„]|(?<!\S)['‘](\S.*?)['’](?!\S)""")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
# A sentence without an end is shown this far on either side of its marks.
_REACH = 400

_Span = tuple[int, int]


class _Term:
    """A phrase as it is written, or a word with any plain ending: "repair" finds "repairs"."""

    def __init__(self, text: str, *, is_quoted: bool) -> None:
        self.words = folded_words(text if is_quoted else _POSSESSIVE.sub("", text))
        self._may_cross_sentences = bool(re.search(r"[.!?]\W*\s\w", text))
        source, self._stem = r"[\W_]+".join(map(re.escape, self.words)), None
        if not is_quoted and len(self.words) == 1 and source.isalpha() and len(source) > 2:
            root = re.sub(r"(?<=...)(?:ies|es|s|y|e)$", "", source)
            source = rf"{root}(?:e|y|s|es|ies|ied|{root[-1]}?(?:ed|ing))?"
            self._stem = stems_of(self.words)
        self._pattern = re.compile(rf"{source}(?![^\W_])")

    def find(self, text: str, plain: str, at: Sequence[int]) -> Iterator[_Span]:
        """`plain` is the text folded, and `at` the origins of its characters."""
        start = 0
        while match := self._pattern.search(plain, start):
            start, span = match.start() + 1, (at[match.start()], at[match.end() - 1] + 1)
            if plain[max(start - 2, 0) : start - 1].isalnum():
                continue
            if self._stem and match[0] != self.words[0] and stems_of([match[0]]) != self._stem:
                continue
            if self._may_cross_sentences or not any(sentence_ends(text, *span)):
                start = match.end()
                yield span[0], max(span[1], at[match.end()])  # With an accent that follows.


def find_places(index: Index, words: str) -> tuple[list[Place], list[str]]:
    """Give the places, and the other files that have all of several words, but apart."""
    places: dict[tuple[str, str, int], Place] = {}
    files: set[str] = set()
    for terms in _alternatives(words):
        every = [word for term in terms for word in term.words]
        runs, having = index.near_each_other([w for w in every if w not in STOP_WORDS] or every)
        if len(terms) > 1:
            files.update(having)
        for run in runs:
            for place in _places_in(run, terms):
                places.setdefault((place.file, place.sentence, place.start), place)
    return list(places.values()), list(files - {place.file for place in places.values()})


def _alternatives(words: str) -> list[list[_Term]]:
    """Split at each "or" that is not in quotes."""
    if not isinstance(words, str):
        raise TypeError(f"The words must be a str, not {type(words).__name__}.")
    if len(words) > LONGEST_QUESTION:
        raise ReadspanError(
            f"The search has {len(words):,} characters; the limit is {LONGEST_QUESTION:,}."
        )
    pieces = list(re.finditer(rf"{QUOTED.pattern}|[^\s\"“”„]+", words))
    groups: list[list[_Term]] = [[]]
    for piece in pieces:
        if piece[0].lower() == "or" and groups[-1] and piece is not pieces[-1]:
            groups.append([])
        elif (term := _Term(piece[0], is_quoted=bool(piece.lastindex))).words:
            groups[-1].append(term)
    if not groups[0]:
        raise ReadspanError("There is no word or number to search for.")
    return list(filter(None, groups))


def _places_in(run: Sequence[Hit], terms: Sequence[_Term]) -> Iterator[Place]:
    base, text = run[0].passage.start, ""
    for passage in (hit.passage for hit in run):
        text = text[: passage.start - base].ljust(passage.start - base) + passage.text
    plain, at = folded(text), origins(text)
    marks = sorted((span, n) for n, term in enumerate(terms) for span in term.find(text, plain, at))
    if len({n for _, n in marks}) < len(terms):
        return
    blocks, in_blocks = _whole_blocks(run), defaultdict[int, list[tuple[_Span, int]]](list)
    for span, n in marks:
        first, last = (
            bisect_right(blocks, x, key=lambda b: b[0]) - 1 for x in (span[0], span[1] - 1)
        )
        # A phrase may go on in the next line, but not out of a heading or a row.
        if first == last or not any(
            stands_alone for _, _, stands_alone in blocks[first : last + 1]
        ):
            in_blocks[first].append((span, n))
    for number, own in in_blocks.items():
        start, end, stands_alone = blocks[number]
        end = blocks[bisect_right(blocks, max(s[1] for s, _ in own) - 1, key=lambda b: b[0]) - 1][1]
        edges = [start, *(() if stands_alone else sentence_ends(text, start, end)), end]
        for shown, spans in _shortest_stretches(edges, own, len(terms)):
            hit = run[bisect_right(run, base + spans[0][0], key=lambda h: h.passage.start) - 1]
            yield _place(hit, text, base, shown, spans)


def _whole_blocks(run: Sequence[Hit]) -> list[tuple[int, int, bool]]:
    """Join the pieces of a block that passages cut. Say of each if it is a heading or a row."""
    blocks: list[tuple[int, int, bool]] = []
    for hit in run:
        shift = hit.passage.start - run[0].passage.start
        for block in hit.passage.context.blocks or ():
            start = block.start + shift
            if blocks and start <= blocks[-1][1]:
                start = blocks.pop()[0]
            blocks.append((start, block.end + shift, block.is_heading or block.kind is Kind.ROW))
    return blocks


def _shortest_stretches(
    edges: Sequence[int], marks: Sequence[tuple[_Span, int]], terms: int
) -> Iterator[tuple[_Span, list[_Span]]]:
    """Yield each run of sentences that has a mark of every term, with its marks."""
    seen: dict[int, int] = {}  # The last sentence of each term.
    by_sentence = defaultdict[int, list[tuple[_Span, int]]](list)
    for mark in marks:
        by_sentence[bisect_right(edges, mark[0][0]) - 1].append(mark)
    for last, own in by_sentence.items():
        seen |= {n: last for _, n in own}
        if len(seen) == terms:
            first, seen = min(seen.values()), {}
            spans = [
                span for each in range(first, last + 1) for span, _ in by_sentence.get(each, ())
            ]
            end = edges[bisect_right(edges, max(end for _, end in spans) - 1)]
            yield (edges[first], end), spans


def _place(hit: Hit, text: str, base: int, shown: _Span, spans: Sequence[_Span]) -> Place:
    cuts = [max(shown[0], spans[0][0] - _REACH)]
    for start, end in spans:
        if start < cuts[-1]:  # Two terms may mark the same word.
            cuts[-1] = max(cuts[-1], end)
        else:
            cuts += start, end
    cuts.append(min(shown[1], cuts[-1] + _REACH))
    pieces = [re.sub(r"\s+", " ", text[start:end]) for start, end in pairwise(cuts)]
    pieces[0], pieces[-1] = pieces[0].lstrip(), pieces[-1].rstrip()
    ends = list(accumulate(map(len, pieces)))
    start, end, pages = base + cuts[1], base + cuts[-2], hit.passage.pages
    return Place(
        hit.path,
        pages.at(start) or None,
        "".join(pieces),
        tuple(zip(ends[:-1:2], ends[1::2], strict=True)),
        start,
        end,
        hit.date or None,
        hit.passage.title,
        pages.recognition(start, end) is not None,
        hit.path,
    )
