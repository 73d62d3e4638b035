"""Everything in a document that might be a learned field's value, and what is known of each.

Model folders store weights under the names of these features, so a name never changes its meaning.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from readspan.documents.index.store import Hit
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import OneDocument, plain_words, values_in
from readspan.extraction.fields import Field
from readspan.extraction.names import find_names, split_series
from readspan.models.manifest import Whereabouts
from readspan.reader import Reader
from readspan.text.agreement import words_f1
from readspan.text.checkboxes import without_unticked
from readspan.text.layout import words_start
from readspan.text.stems import content_stems

_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_CUED_PASSAGES, _NEIGHBOURS = 6, 6
_LEAST = 1e-3


@dataclass(frozen=True)
class Proposal:
    mention: Mention
    meaning: Hashable
    features: dict[str, float]


def propose(
    document: OneDocument, field: Field, reader: Reader, where: Whereabouts
) -> list[Proposal]:
    """Read what the phrasings retrieve, both ends, and the passages with the learned cues."""
    ends = [*document.passages[:2], *document.passages[-1:]]
    cued = document.index.search(" ".join(where.cues), _CUED_PASSAGES) if where.cues else []
    also = [Hit("", passage, 0.0) for passage in (*ends, *(hit.passage for hit in cued))]
    heard = document.hear(reader, field, also)
    spans = [span for each in heard for span in each]
    hits = {hit.passage.start: hit for hit in (*also, *(span.hit for span in spans))}
    found: dict[tuple[int, int], tuple[Mention, set[str]]] = {}
    for start, hit in sorted(hits.items()):
        own = [span for span in spans if span.hit.passage.start == start]
        for source, mention in _mentions(hit, field, own, where):
            if mention.blocks and any(map(str.isalnum, mention.text)):
                found.setdefault(mention.place, (mention, set()))[1].add(source)
    mentions = [found[place] for place in sorted(found)]
    meanings = [document.meaning(field, mention.text) for mention, _ in mentions]
    counts, seen, proposals = Counter(meanings), set[Hashable](), []
    length, asked = max(hit.passage.start + len(hit.passage.text) for hit in also), _stems(field)
    for (mention, sources), meaning in zip(mentions, meanings, strict=True):
        features = {f"from {source}": 1.0 for source in sources} | {
            "mentions": math.log(counts[meaning]),
            "first mention": float(meaning not in seen),
            "values before": math.log1p(len(seen)) / 2,
            "in sentence": len(asked & _sentence_stems(mention)) / max(len(asked), 1),
            "unparsed": float(field.type != "text" and not document.readings(field, mention.text)),
        }
        seen.add(meaning)
        features |= _of_reading(mention, heard) | _of_place(mention, length) | _of_words(mention)
        proposals.append(Proposal(mention, meaning, features))
    return proposals


def neighbours(mention: Mention) -> tuple[list[str], list[str]]:
    """Give the tokens before a mention and those after it, the nearest first."""
    text = mention.context.text
    before = _tokens(text[max(mention.start - 80, 0) : mention.start])[::-1]
    after = _tokens(text[mention.end : mention.end + 80])
    first, last = mention.blocks[0], mention.blocks[-1]
    before = ["¶"] * (mention.start <= first.start) + before + ["¶"] * 2
    return before, ["¶"] * (mention.end >= last.end) + after + ["¶"] * 2


def _mentions(
    hit: Hit, field: Field, spans: Sequence[Mention], where: Whereabouts
) -> Iterator[tuple[str, Mention]]:
    if field.type != "text":
        yield from (("type", value) for value in values_in(hit, field))
        return
    text = without_unticked(hit.passage.context).text
    stretches = [("reader", (span.start, span.end)) for span in spans]
    for block in hit.passage.context.blocks or ():
        stretches += [("name", span) for span in find_names(text, block.start, block.end)]
        stretches += [("cell", cell[:2]) for cell in block.cells]
        stretches += [("anchor", span) for span in _anchored(text, block.start, block.end, where)]
        stretches.append(("line", (words_start(text, block), block.end)))
    if field.many:
        whole = [span for source, span in stretches if source in ("reader", "cell", "anchor")]
        stretches += [("series", piece) for span in whole for piece in split_series(text, *span)]
    for source, (start, end) in stretches:
        words = text[start:end].strip()
        if words and len(words.split()) <= where.longest:
            start = text.index(words, start)
            yield source, Mention(hit, start, start + len(words))


def _anchored(text: str, start: int, end: int, where: Whereabouts) -> Iterator[tuple[int, int]]:
    """Yield what stands between tokens that have opened the value and those that have closed it."""
    matches = list(_TOKEN.finditer(text, start, end)) if where.openers else []
    tokens = [*map(_token, (match[0] for match in matches)), "¶"]
    for first in range(2, len(matches)):
        if f"{tokens[first - 2]} {tokens[first - 1]}" in where.openers:
            ends = range(first + 1, min(first + 2 * where.longest, len(matches)) + 1)
            closed = [stop for stop in ends if tokens[stop] in where.closers]
            yield from ((matches[first].start(), matches[stop - 1].end()) for stop in closed[:3])


def _of_reading(mention: Mention, heard: Sequence[Sequence[Mention]]) -> dict[str, float]:
    start, words = mention.hit.passage.start, plain_words(mention.text)
    touched, alike, passage = [0.0] * len(heard), [0.0] * len(heard), 0.0
    for at, spans in enumerate(heard):
        for span in (span for span in spans if span.hit.passage.start == start):
            passage = max(passage, span.score)
            if span.overlaps(mention):
                likeness = words_f1(words, plain_words(span.text))
                touched[at] = max(touched[at], span.score)
                alike[at] = max(alike[at], likeness**2 * span.score)

    def scaled(score: float) -> float:
        return math.log1p(score / _LEAST) / 2

    return {
        "reader touches": scaled(sum(touched) / len(heard)),
        "reader agrees": scaled(sum(alike) / len(heard)),
        "reader's score": 2 * max(touched),
        "reader's passage": scaled(passage),
    }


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


def _stems(field: Field) -> set[str]:
    return content_stems(" ".join(field.ask))


def _sentence_stems(mention: Mention) -> set[str]:
    first, last = mention.sentence
    return content_stems(
        mention.context.text[max(first, mention.start - 200) : min(last, mention.end + 200)]
    )


def _tokens(text: str) -> list[str]:
    return [*map(_token, _TOKEN.findall(text))]


def _token(word: str) -> str:
    return "0" if word[0].isdigit() else '"' if word in "“”" else word.lower()


def _shape(character: str) -> str:
    kinds = ("0", character.isdigit()), ("X", character.isupper()), ("x", character.isalpha())
    return next((shape for shape, fits in kinds if fits), ".")
