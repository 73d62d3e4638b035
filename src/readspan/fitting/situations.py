"""Ask labelled questions of smaller collections too: a few files, a few passages, or one text.

A ranker that was fitted only on large folders would misjudge those. It would also seldom have seen
a question whose document is missing.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from readspan.datasets.document_questions import DocumentQuestion, QuestionSet
from readspan.datasets.examples import Example
from readspan.documents.answering import PASSAGES_WEIGHED
from readspan.documents.index.store import Entry, Index
from readspan.documents.index.updating import index_texts
from readspan.evaluation.labelled_folder import LabelledFolder
from readspan.evaluation.locating import holds_answer

_MOST_TEXTS, _MOST_FILES, _MOST_OF_A_FILE = 8, 4, 450
_AS_TEXTS, _WITHOUT_ANSWER, _UNRELATED = 0.5, 0.2, 0.35


@dataclass(frozen=True)
class Situation:
    """A question with the index that it is asked of."""

    question: DocumentQuestion
    index: Index
    path: str | None  # Of the file that answers, where that is known.


def situations_of(
    sets: Iterable[QuestionSet], invalid: Callable[[str], None], small_collections: float = 0
) -> Iterator[Situation]:
    """Ask each question as it is labelled, and this share of them in a small collection too."""
    rng = random.Random(0)
    for folder in map(LabelledFolder, sets):
        for question in folder.usable(invalid, placed=False):
            yield Situation(question, folder.index_for(question), folder.path_of(question))
            is_drawn = rng.random() < small_collections
            if is_drawn and (small := _in_a_small_collection(folder, question, rng)):
                yield small


def among_siblings(examples: Sequence[Example]) -> Iterator[Situation]:
    """Make small collections from SQuAD-style examples: a context and others of its article."""
    rng, articles = random.Random(0), defaultdict[str, dict[str, None]](dict)
    for example in examples:
        articles[example.article][example.context] = None
    # Another context of its article might answer a question that its own does not.
    usable = (e for e in examples if e.references or len(articles[e.article]) == 1)
    for _, group in groupby(usable, lambda example: example.source):
        listed = list(group)
        for each in rng.sample(listed, min(len(listed), _MOST_OF_A_FILE)):
            others = [text for text in articles[each.article] if text != each.context]
            texts = rng.sample(others, min(len(others), rng.randrange(_MOST_TEXTS)))
            is_left_out = bool(texts) and rng.random() < _WITHOUT_ANSWER
            answers = () if is_left_out else tuple(answer.text for answer in each.references)
            named: dict[str | int, str] = dict(enumerate(texts))
            if not is_left_out:  # A text that stands alone is mostly a file, and has a name.
                is_file = not texts and rng.random() > _AS_TEXTS / 2
                named[each.article if is_file else len(texts)] = each.context
            index_texts(index := Index(), named)
            yield Situation(DocumentQuestion(each.id, each.question, answers, None), index, None)


def _in_a_small_collection(
    folder: LabelledFolder, question: DocumentQuestion, rng: random.Random
) -> Situation | None:
    """Ask it of a few passages or files, but not if it is asked of one file alone already."""
    if question.alone:
        return None
    hits = folder.index_for(question).search(question.question, PASSAGES_WEIGHED)
    path = folder.path_of(question)
    is_left_out = bool(question.answers) and rng.random() < _WITHOUT_ANSWER
    found = folder.locate(question) if question.answers and not is_left_out else None
    if rng.random() < _AS_TEXTS:
        others = [hit.passage for hit in hits if not holds_answer(question, hit.passage)]
        passages = [*others[: rng.randrange(_MOST_TEXTS)], *([found.passage] if found else [])]
        bare = (replace(p, context=replace(p.context, titles=(), headings=())) for p in passages)
        files = {str(at): [replace(p, start=0, title="")] for at, p in enumerate(bare)}
        path = None
    else:
        paths = list(dict.fromkeys(hit.path for hit in hits))
        if rng.random() < _UNRELATED:
            paths = rng.sample(folder.paths, len(folder.paths))
        paths = [each for each in paths if each != path][: rng.randint(1, _MOST_FILES)]
        files = {each: folder.passages_of(each) for each in paths}
        if found and path:
            files[path] = folder.passages_of(path)
    index = Index()
    index.change([Entry(name, "", "", passages) for name, passages in files.items()])
    if not (found and index.size()):
        question = replace(question, answers=())
    return Situation(question, index, path) if index.size() else None
