"""Fine-tune on four fifths of COVID-QA's papers and score on the rest; and time the loader."""

import argparse
import random
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from measure import print_table, process_cost, use_two_cores

from readspan.datasets.examples import Example
from readspan.datasets.loading import read_examples
from readspan.datasets.writing import write_examples
from readspan.evaluation.contexts import answer_examples, reader_of
from readspan.evaluation.metrics import f1
from readspan.models.manifest import Model

READSPAN = sys.executable, "-m", "readspan"


def scores(model: Model, unseen: Sequence[Example], paragraphs: Sequence[str]) -> list[str]:
    reader, rng = reader_of(model), random.Random(0)
    replies = list(zip(unseen, answer_examples(reader, unseen), strict=True))
    always = fmean(f1((answer.best_guess or answer).text, example) for example, answer in replies)
    own = fmean(f1(answer.text, example) for example, answer in replies)
    papers = [rng.choice([o for o in unseen if o.article != e.article]).context for e in unseen]
    strays = (
        reader.answer_many(zip((example.question for example in unseen), texts, strict=True))
        for texts in (rng.choices(paragraphs, k=len(unseen)), papers)
    )
    return [
        f"{100 * always:.1f}",
        f"{100 * own:.1f}",
        *(f"{fmean(map(bool, s)):.1%}" for s in strays),
    ]


def tune(covid: Sequence[Example], paragraphs: Sequence[str], seed: int, scratch: Path) -> None:
    articles = list(dict.fromkeys(example.article for example in covid))
    held = random.Random(seed).sample(articles, round(len(articles) / 5))
    unseen = [example for example in covid if example.article in held]
    write_examples(scratch / "labels.json", [e for e in covid if e.article not in held])
    seconds, megabytes = process_cost(
        *(*READSPAN, "train", "fine-tune", "--from", "fast"),
        *("--train", scratch / "labels.json", "--out", scratch / "tuned"),
    )
    print(f"Fine-tuning took {seconds:.0f} s and {megabytes:.0f} MB.")
    fast, tuned = Model.open("fast"), Model.open(scratch / "tuned")
    span = tuned.windowing.longest_span
    models = {
        "fast": fast,
        f"fast, spans of up to {span} tokens": replace(fast, windowing=tuned.windowing),
        "tuned": tuned,
    }
    header = ["F1, always answering", "F1", "answered from Wikipedia", "from another paper"]
    rows = ([name, *scores(model, unseen, paragraphs)] for name, model in models.items())
    print_table([f"{len(unseen)} questions on unseen papers", *header], rows)


def loading(train: Sequence[Example], original: Path, scratch: Path) -> None:
    files = {original: len(train)}
    for count in (len(train) // 10, len(train)):
        files[scratch / f"{count}.jsonl"] = count
        write_examples(scratch / f"{count}.jsonl", train[:count])
    rows = []
    for path, count in files.items():
        seconds, megabytes = process_cost(*READSPAN, "data", "check", path)
        rows.append(
            ["".join(path.suffixes), f"{count:,}", f"{seconds:.1f} s", f"{megabytes:.0f} MB"]
        )
    print_table(["data check", "questions", "time", "memory"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("covid", type=Path, help="COVID-QA")
    parser.add_argument("dev", type=Path, help="SQuAD 2.0's dev set, for unrelated text")
    parser.add_argument("--train", type=Path, help="SQuAD 2.0's training set, to time the loader")
    parser.add_argument("--seed", type=int, default=0, help="chooses the unseen papers")
    arguments = parser.parse_args()
    use_two_cores()
    paragraphs = list(dict.fromkeys(example.context for example in read_examples(arguments.dev)))
    with tempfile.TemporaryDirectory() as scratch:
        tune(read_examples(arguments.covid), paragraphs, arguments.seed, Path(scratch))
        if arguments.train:
            loading(read_examples(arguments.train), arguments.train, Path(scratch))


if __name__ == "__main__":
    main()
