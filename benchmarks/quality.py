"""Score a model on dev, on dev as people really ask, on other text, and for calibration."""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from measure import print_table

from readspan import Answer, Documents, Reader
from readspan.datasets.examples import Example, split_articles
from readspan.datasets.loading import read_examples
from readspan.evaluation.analysis import calibration_error
from readspan.evaluation.contexts import answer_examples
from readspan.evaluation.metrics import f1, is_right
from readspan.fitting.calibrating import CAUTION, calibrated
from readspan.models.manifest import Model
from readspan.models.opening import Opener
from readspan.text.tokens import sentence_edges

Replies = list[tuple[Example, Answer]]


def ask(reader: Reader, examples: Sequence[Example]) -> Replies:
    return list(zip(examples, answer_examples(reader, examples), strict=True))


def own_rule(replies: Replies) -> str:
    return f"{100 * fmean(f1(answer.text, example) for example, answer in replies):.1f}"


def guesses(replies: Replies) -> Replies:
    return [(example, answer.best_guess or answer) for example, answer in replies]


def robustness(reader: Reader, dev: list[Example], other: list[Example]) -> None:
    rng = random.Random(0)
    article_of = {example.context: example.article for example in dev}

    def unrelated(example: Example) -> str:
        return rng.choice([text for text, name in article_of.items() if name != example.article])

    def sentence_only(example: Example) -> Example:
        start, end = sentence_edges(example.context, *example.spans[0])
        return replace(example, context=example.context[start:end].strip())

    def buried(example: Example) -> Example:
        parts = [unrelated(example) for _ in range(10)]
        parts.insert(rng.randint(0, 10), example.context)
        return replace(example, context="\n\n".join(parts))

    answerable = [example for example in dev if example.references]
    sets = {
        "dev": dev,
        "dev, questions in lower case without a mark": [
            replace(example, question=example.question.lower().replace("?", "")) for example in dev
        ],
        "answerable dev": answerable,
        "answerable dev, the answer's sentence alone": list(map(sentence_only, answerable)),
        "answerable dev, among ten unrelated paragraphs": list(map(buried, answerable)),
        **({Path(other[0].source).name: other} if other else {}),
    }
    rows = []
    for name, examples in sets.items():
        replies = ask(reader, examples)
        always = own_rule(guesses([reply for reply in replies if reply[0].references]))
        rows.append([name, own_rule(replies), always])
    print_table(["questions", "F1", "F1 on the answerable, always answering"], rows)
    strays = ask(reader, [replace(example, context=unrelated(example)) for example in dev])
    print(f"\nAnswered from another article's paragraph: {fmean(bool(a) for _, a in strays):.1%}")


def among_siblings(reader: Reader, dev: list[Example]) -> None:
    """Ask every fifth answerable question of its own paragraph and four others of its article."""
    rng, scores = random.Random(0), []
    article_of = {example.context: example.article for example in dev}
    for asked in [example for example in dev if example.references][::5]:
        others = [
            t for t, name in article_of.items() if name == asked.article and t != asked.context
        ]
        texts = rng.sample(others, min(len(others), 4))
        texts.insert(rng.randint(0, len(texts)), asked.context)
        apart = Documents.from_texts(texts, reader).answer(asked.question)
        joined = reader.answer(asked.question, "\n\n".join(texts))
        scores.append([100 * f1(answer.text, asked) for answer in (apart, joined)])
    apart_f1, joined_f1 = map(fmean, zip(*scores, strict=True))
    print(
        f"\nAmong four of its article: F1 {apart_f1:.1f} by from_texts, {joined_f1:.1f} as one text"
    )


def trust(model: Model, dev: list[Example], also: list[Example]) -> None:
    """Fit on half of the articles and on `also`, and answer the others, both ways round."""
    opened, halves = Opener().opened(model), split_articles(dev)
    replies: Replies = []
    for fitted, measured in (halves, halves[::-1]):
        calibration = calibrated(opened, fitted + also, CAUTION).calibration
        replies += ask(Reader(opened.finder, calibration), measured)
    print(f"\nF1 with the threshold fitted on the other half of the articles: {own_rule(replies)}")
    given = [is_right(answer.text, example) for example, answer in replies if answer]
    unanswerable = [bool(answer) for example, answer in replies if not example.references]
    print(
        f"Found {sum(given) / (len(replies) - len(unanswerable)):.0%}, precision "
        f"{fmean(given):.0%}, unanswerable answered {fmean(unanswerable):.0%}"
    )
    spans = [(span.score, is_right(span.text, example)) for example, span in guesses(replies)]
    kinds = {
        "spans given": [(a.score, is_right(a.text, e)) for e, a in replies if a],
        '"no answer" given': [(a.score, not e.references) for e, a in replies if not a],
        "every best span": spans,
    }
    print_table(
        ["replies", "calibration error"],
        ([k, f"{calibration_error(v):.3f}"] for k, v in kinds.items()),
    )
    rows = []
    for least in (0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9):
        if given := [right for score, right in spans if score >= least]:
            found = sum(given) / sum(bool(example.references) for example in dev)
            rows.append(
                [least, f"{len(given) / len(spans):.0%}", f"{fmean(given):.0%}", f"{found:.0%}"]
            )
    print_table(["min score", "answered", "of those, right", "answers found"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 2.0's dev set")
    parser.add_argument("--other", type=Path, help="questions on another kind of text")
    parser.add_argument("--also", type=Path, nargs="+", default=[], help="more to calibrate on")
    parser.add_argument("--only-calibration", action="store_true")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    dev = read_examples(arguments.dev)
    other = read_examples(arguments.other) if arguments.other else []
    reader = Reader.load(arguments.model)
    if not arguments.only_calibration:
        robustness(reader, dev, other)
        among_siblings(reader, dev)
    also = [example for path in arguments.also for example in read_examples(path)]
    trust(Model.open(arguments.model), dev, also)


if __name__ == "__main__":
    main()
