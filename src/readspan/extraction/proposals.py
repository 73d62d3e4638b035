"""Everything in a document that might be a learned field's value, and what is known of each.

Model folders store weights under the names of these features, so a name never changes its meaning.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from readspan.documents.index.store import Hit
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import Filling, OneDocument, plain_words
from readspan.extraction.fields import Field
from readspan.extraction.names import find_names, split_series
from readspan.extraction.pooling import fill_by_pooling
from readspan.models.manifest import Whereabouts
from readspan.reader import Reader
from readspan.text.checkboxes import without_unticked
from readspan.text.comparing import content_stems, words_f1
from readspan.text.layout import words_start

_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_CODE = re.compile(r"\b(?=[\w/-]*\d{3})\w[\w/-]{3,}\w")  # Such as an invoice's number.
_CUED_PASSAGES, _SPANS_FOLLOWED, _NEIGHBOURS = 4, 4, 6
_LEAST = 1e-3
# Stored models may weigh these. New ones do not: "pooled" says the same, and fits more steadily.
RETIRED = "reader touches", "reader agrees", "reader's score", "reader's passage"
# Each feature's number in this process, given when its name is first used.
FEATURES: defaultdict[str, int] = defaultdict(count().__next__)

_stems_of = lru_cache(256)(content_stems)

_Replies = Sequence[Sequence[Mention]]  # Each phrasing's spans.
_Described = tuple[Hashable, NDArray[np.int32], NDArray[np.float32]]  # A meaning, and features.


class Weights:
    """Weights by name, as an array that features' numbers index."""

    def __init__(self, named: Mapping[str, float]) -> None:
        self.numbers, self.values = _numbered(named)


@dataclass(frozen=True)
class Proposals:
    """One document's, for one field. Their features are a sparse matrix, with a row for each."""

    mentions: Sequence[Mention]
    meanings: NDArray[np.intp]  # The same number for each mention of one value.
    rows: NDArray[np.int32]
    features: NDArray[np.int32]
    values: NDArray[np.float32]

    def merits(self, weights: Weights) -> NDArray[np.float64]:
        dense = np.zeros(len(FEATURES))
        dense[weights.numbers] = weights.values
        terms = self.values * dense[self.features]
        return np.bincount(self.rows, terms, len(self.mentions)).astype(float)


def propose(document: OneDocument, field: Field, reader: Reader, where: Whereabouts) -> Proposals:
    """Look in the passages that the reader liked, and in those with the learned cue words.

    The document caches all that does not depend on `where`, so that learning again is quick.
    """
    last: dict[str, Proposals] = document.once(("proposals", field), dict)
    if (key := repr(where)) not in last:
        last.clear()
        last[key] = _propose(document, field, reader, where)
    return last[key]


def _propose(document: OneDocument, field: Field, reader: Reader, where: Whereabouts) -> Proposals:
    replies = document.spans(reader, field)
    pooled = fill_by_pooling(document, field, reader)
    cued = document.index.search(" ".join(where.cues), _CUED_PASSAGES) if where.cues else []
    # Any name may be a text's value, so only the likeliest passages are searched for those.
    most = _SPANS_FOLLOWED if field.type == "text" else None
    read = (m.hit for spans in (*replies, pooled.given) for m in spans[:most])
    hits = {hit.passage.start: hit for hit in (*cued, *document.ends, *read)}
    found: dict[tuple[int, int], tuple[Mention, dict[str, float]]] = {}
    for start, hit in hits.items():
        usual = document.once(
            ("mentions", field, start), partial(_usual, document, hit, field, replies, pooled)
        )
        for source, mention in (*usual, *_anchored(document, hit, field, where)):
            if (
                field.type != "text"
                or source == "pooling"
                or len(mention.text.split()) <= where.longest
            ):
                found.setdefault(mention.place, (mention, {}))[1][f"from {source}"] = 1.0
    known: dict[tuple[int, int], _Described] = document.once(("features", field), dict)
    for place in found.keys() - known.keys():
        mention = found[place][0]
        own = _numbered(_features(mention, document, field, replies) | _of_pooling(mention, pooled))
        known[place] = document.meaning(field, mention.text), *own
    places = sorted(found)
    counts, seen = Counter(known[place][0] for place in places), dict[Hashable, int]()
    rows, names, values = list[int](), list[int](), list[float]()
    for row, place in enumerate(places):
        meaning = known[place][0]
        features = found[place][1] | {
            "mentions": math.log(counts[meaning]),
            "first mention": float(meaning not in seen),
            "values before": math.log1p(len(seen)) / 2,
        }
        seen.setdefault(meaning, len(seen))
        rows += [row] * len(features)
        names += map(FEATURES.__getitem__, features)
        values += features.values()
    fixed = [known[place] for place in places]
    repeated = np.repeat(np.arange(len(places)), [len(each[1]) for each in fixed])
    return Proposals(
        [found[place][0] for place in places],
        np.array([seen[each[0]] for each in fixed], np.intp),
        np.concatenate([np.array(rows, np.int32), repeated], dtype=np.int32),
        np.concatenate([np.array(names, np.int32), *(each[1] for each in fixed)]),
        np.concatenate([np.array(values, np.float32), *(each[2] for each in fixed)]),
    )


def neighbours(mention: Mention) -> tuple[list[str], list[str]]:
    """Give the tokens before a mention and those after it, the nearest first."""
    text = mention.context.text
    before = _tokens(text[max(mention.start - 80, 0) : mention.start])[::-1]
    after = _tokens(text[mention.end : mention.end + 80])
    first, last = mention.blocks[0], mention.blocks[-1]
    before = ["¶"] * (mention.start <= first.start) + before + ["¶"] * 2
    return before, ["¶"] * (mention.end >= last.end) + after + ["¶"] * 2


def _numbered(named: Mapping[str, float]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    numbers = [*map(FEATURES.__getitem__, named)]
    return np.array(numbers, np.int32), np.array([*named.values()], np.float32)


def _usual(
    document: OneDocument, hit: Hit, field: Field, replies: _Replies, pooled: Filling
) -> list[tuple[str, Mention]]:
    """Give a passage's typed values, or else its spans, names, codes, cells and lines."""
    if field.type != "text":
        return [("type", value) for value in document.values(hit, field)]
    text = without_unticked(hit.passage.context).text
    named = [("reader", s) for spans in replies for s in spans] + [
        ("pooling", m) for m in pooled.given
    ]
    found = [(n, (m.start, m.end)) for n, m in named if m.hit.passage.start == hit.passage.start]
    for block in hit.passage.context.blocks or ():
        found += [("name", span) for span in find_names(text, block.start, block.end)]
        found += [("code", code.span()) for code in _CODE.finditer(text, block.start, block.end)]
        found += [("cell", cell[:2]) for cell in block.cells]
        found.append(("line", (words_start(text, block), block.end)))
    return _as_mentions(hit, field, found)


def _anchored(
    document: OneDocument, hit: Hit, field: Field, where: Whereabouts
) -> list[tuple[str, Mention]]:
    """Give stretches between tokens that came before and after the value in other documents."""
    if field.type != "text" or not where.openers:
        return []
    found = []
    for matches, tokens, pairs in document.once(("tokens", hit.passage.start), lambda: _split(hit)):
        for first in (first for opener in where.openers for first in pairs.get(opener, ())):
            ends = range(first + 1, min(first + 2 * where.longest, len(matches)) + 1)
            closed = [stop for stop in ends if tokens[stop] in where.closers]
            found += [("anchor", (matches[first][0], matches[stop - 1][1])) for stop in closed[:3]]
    return _as_mentions(hit, field, found)


def _split(hit: Hit) -> list[tuple[list[tuple[int, int]], list[str], dict[str, list[int]]]]:
    """For each block: its tokens' places, its tokens, and which tokens follow each pair of them."""
    text, blocks = without_unticked(hit.passage.context).text, []
    for block in hit.passage.context.blocks or ():
        matches, pairs = list(_TOKEN.finditer(text, block.start, block.end)), defaultdict(list)
        tokens = [*(_token(match[0]) for match in matches), "¶"]
        for first in range(2, len(matches)):
            pairs[f"{tokens[first - 2]} {tokens[first - 1]}"].append(first)
        blocks.append(([match.span() for match in matches], tokens, dict(pairs)))
    return blocks


def _as_mentions(
    hit: Hit, field: Field, found: list[tuple[str, tuple[int, int]]]
) -> list[tuple[str, Mention]]:
    text, mentions = hit.passage.text, []
    if field.many:
        whole = [span for source, span in found if source in ("reader", "cell", "anchor")]
        found += [("series", piece) for span in whole for piece in split_series(text, *span)]
    for source, (start, end) in found:
        if any(map(str.isalnum, words := text[start:end].strip())):
            start = text.index(words, start)
            mentions.append((source, Mention(hit, start, start + len(words))))
    return [(source, mention) for source, mention in mentions if mention.blocks]


def _features(
    mention: Mention, document: OneDocument, field: Field, replies: _Replies
) -> dict[str, float]:
    asked, last = _stems_of(" ".join(field.ask)), document.passages[-1]
    introduced = [each for each in document.introductions if each.name.overlaps(mention)]
    features = {
        "bias": 1.0,
        "in sentence": len(asked & _sentence_stems(mention)) / max(len(asked), 1),
        "unparsed": float(field.type != "text" and not document.readings(field, mention.text)),
    }
    for each in introduced:
        features["party" if each.is_party else "introduced"] = _likeness(mention, each.name)
    features |= _of_reading(mention, replies) | _of_place(mention, last.start + len(last.text))
    return features | _of_words(mention)


def _of_pooling(mention: Mention, pooled: Filling) -> dict[str, float]:
    """Give the score that it has with nothing learned, as log odds from -6, halved."""
    alike = (_likeness(mention, m) * m.score for m in pooled.ranked if m.overlaps(mention))
    score = max(alike, default=0.0)
    return {"pooled": max(math.log((score + 1e-9) / (1.01 - score)) + 6, 0.0) / 2}


def _likeness(one: Mention, other: Mention) -> float:
    return words_f1(plain_words(one.text), plain_words(other.text)) ** 2


def _of_reading(mention: Mention, replies: _Replies) -> dict[str, float]:
    start = mention.hit.passage.start
    touched, alike, passage = [0.0] * len(replies), [0.0] * len(replies), 0.0
    for at, spans in enumerate(replies):
        for span in (span for span in spans if span.hit.passage.start == start):
            passage = max(passage, span.score)
            if span.overlaps(mention):
                touched[at] = max(touched[at], span.score)
                alike[at] = max(alike[at], _likeness(mention, span) * span.score)

    def scaled(score: float) -> float:
        return math.log1p(score / _LEAST) / 2

    means = sum(touched) / len(replies), sum(alike) / len(replies)
    return dict(zip(RETIRED, (*map(scaled, means), 2 * max(touched), scaled(passage)), strict=True))


def _of_place(mention: Mention, length: int) -> dict[str, float]:
    offset, block = mention.place[0], mention.blocks[0]
    features = {
        "offset": math.log1p(offset / 300) / 2,
        f"fifth {5 * offset // length}": 0.5,
        f"in {block.kind.name.lower()}": 0.5,
    }
    features |= _bag("label", content_stems(mention.label), 1.5)
    features |= _bag("heading", content_stems(" ".join([*mention.headings[-1:], mention.lead])), 1)
    return features | _bag("sentence", _sentence_stems(mention), 1.5)


def _of_words(mention: Mention) -> dict[str, float]:
    (before, after), own = neighbours(mention), _tokens(mention.text)
    words = mention.text.split()
    shape = re.sub(r"(.)\1+", r"\1", "".join(_shape(word[0]) for word in words))
    text = mention.context.text
    edges = text[: mention.start].split()[-1:], text[mention.end :].split()[:1]
    named = (
        f"before {before[0]}",
        f"before {before[1]} {before[0]}",
        f"after {after[0]}",
        f"after {after[0]} {after[1]}",
        f"first {own[0]}",
        f"last {(plain_words(mention.text) or own)[-1]}",
        f"words {min(len(words), 6)}",
        f"shape {shape[:5]}",
        *(f"edge {at} {_shape(edge[0][0])}" for at, edge in enumerate(edges) if edge),
    )
    features = dict.fromkeys(named, 0.7) | _bag("word", set(own), 1)
    features |= _bag("earlier", set(before[:_NEIGHBOURS]), 1.3)
    return features | _bag("later", set(after[:_NEIGHBOURS]), 1.3)


def _bag(name: str, words: set[str], length: float) -> dict[str, float]:
    return {f"{name} {word}": length / math.sqrt(len(words)) for word in sorted(words)}


def _sentence_stems(mention: Mention) -> set[str]:
    first, last = mention.sentence
    return _stems_of(
        mention.context.text[max(first, mention.start - 200) : min(last, mention.end + 200)]
    )


def _tokens(text: str) -> list[str]:
    return [*map(_token, _TOKEN.findall(text))]


def _token(word: str) -> str:
    return "0" if word[0].isdigit() else '"' if word in "“”" else word.lower()


def _shape(character: str) -> str:
    kinds = ("0", character.isdigit()), ("X", character.isupper()), ("x", character.isalpha())
    return next((shape for shape, fits in kinds if fits), ".")
