"""Find a sheet's true values in their documents, and learn where such values tend to stand."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from readspan.documents.index.store import Hit
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import OneDocument, letters, plain_words
from readspan.extraction.fields import Field
from readspan.extraction.learned import SAME_F1
from readspan.extraction.names import find_names
from readspan.extraction.proposals import neighbours
from readspan.extraction.tallies import likeness
from readspan.models.manifest import Whereabouts
from readspan.text.comparing import content_words

_WORD = re.compile(r"[^\W_]+|&")
_CUES, _OPENERS, _REACH = 12, 12, 120


def mentions_of(truth: str, field: Field, document: OneDocument) -> list[Mention]:
    """Find a value by its meaning, else by its letters, else as the name that is most like it."""
    return document.once(("truth", field, truth), lambda: _look_for(truth, field, document))


def _look_for(truth: str, field: Field, document: OneDocument) -> list[Mention]:
    hits = document.hits
    if field.type != "text":
        values = (value for hit in hits for value in document.values(hit, field))
        return [value for value in values if likeness(field, value.text, truth) >= SAME_F1]
    if spelled := [m for hit in hits for m in _spelled(truth, hit) if m.blocks]:
        return spelled
    words = set(plain_words(truth))
    names = [
        (likeness(field, name.text, truth), name)
        for hit in hits
        if words & set(plain_words(hit.passage.text))
        for span in find_names(hit.passage.text, 0, len(hit.passage.text))
        if (name := Mention(hit, *span)).blocks
    ]
    best = max([SAME_F1, *(alike for alike, _ in names)])
    return [name for alike, name in names if alike == best]


def learn_whereabouts(
    documents: Sequence[OneDocument], found: Sequence[Sequence[Mention]]
) -> Whereabouts:
    """Learn the words that stand near the true values, `found`, in at least two documents."""
    near, openers, closers = Counter[str](), Counter[str](), Counter[str]()
    for mentions in found:
        near.update({word for mention in mentions for word in _words_near(mention)})
        around = [*map(neighbours, mentions)]
        openers.update({f"{before[1]} {before[0]}" for before, _ in around})
        closers.update({after[0] for _, after in around})
    passages = [passage for document in documents for passage in document.passages]
    anywhere = Counter[str]()
    for document in documents:
        anywhere.update(document.once("words", partial(_count_words, document)))

    def telling(word: str) -> tuple[float, str]:
        return -near[word] * math.log(len(passages) / max(anywhere[word], 1)), word

    cues, opening, closing = (
        sorted(key for key, count in counts.items() if count > 1)
        for counts in (near, openers, closers)
    )
    longest = max((len(m.text.split()) for mentions in found for m in mentions), default=0)
    opening = sorted(opening, key=lambda pair: -openers[pair])[:_OPENERS]
    return Whereabouts(sorted(cues, key=telling)[:_CUES], opening, closing, 2 * longest + 4)


def _count_words(document: OneDocument) -> Counter[str]:
    return Counter(word for passage in document.passages for word in content_words(passage.text))


def _spelled(truth: str, hit: Hit) -> Iterator[Mention]:
    wanted, text = letters(truth), hit.passage.text
    if not wanted or wanted not in letters(text):
        return
    words = [(letters(match[0]), *match.span()) for match in _WORD.finditer(text)]
    for first, (_, start, _) in enumerate(words):
        spelled = ""
        for word, _, end in words[first:]:
            if not wanted.startswith(spelled := spelled + word):
                break
            if spelled == wanted:
                yield Mention(hit, start, end + (truth[-1] == "." == text[end : end + 1]))
                break


def _words_near(mention: Mention) -> list[str]:
    text, start, end = mention.context.text, mention.start, mention.end
    around = text[max(start - _REACH, 0) : start], text[end : end + _REACH], mention.label
    return content_words(" ".join([*around, *mention.headings[-1:]]))
