"""Measure questions asked of folders: accuracy, false answers, long papers, and scale."""

import argparse
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from measure import print_table, process_cost, use_two_cores
from rivals import Layout, Rival, prepare

from readspan import Documents, Reader
from readspan.datasets.examples import Example
from readspan.datasets.loading import read_examples
from readspan.evaluation.metrics import f1

SAMPLE = 100
PARAGRAPHS_A_FILE = 10


def write_folder(folder: Path, texts: Iterable[str]) -> Path:
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number:06}.txt").write_text(text, "utf-8")
    return folder


def paragraphs_of(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(example.context for example in examples))


def mean_f1(examples: Sequence[Example], texts: Iterable[str]) -> float:
    return 100 * fmean(map(f1, texts, examples))


def accuracy(dev: Sequence[Example], scratch: Path) -> None:
    always, answerable = Reader.load(min_score=0), [e for e in dev if e.references]
    handed = mean_f1(answerable, (always.answer(e.question, e.context).text for e in answerable))
    with Documents(write_folder(scratch / "dev", paragraphs_of(dev)), always) as documents:
        found = mean_f1(answerable, (documents.answer(e.question).text for e in answerable))
    print(
        f"\nF1 {found:.1f} from the folder, {handed:.1f} from the paragraph: {found / handed:.1%}"
    )

    half = sorted({example.article for example in dev})[::2]
    folder = write_folder(scratch / "half", paragraphs_of([e for e in dev if e.article in half]))
    with Documents(folder) as documents:
        strays = fmean(bool(documents.answer(e.question)) for e in dev if e.article not in half)
        own = fmean(bool(documents.answer(e.question)) for e in answerable if e.article in half)
    print(f"Answered by half of the articles: {strays:.1%} of the other half's questions, ", end="")
    print(f"{own:.1%} of its own answerable ones")


def papers(covid: Sequence[Example], scratch: Path) -> None:
    examples, always = random.Random(0).sample(covid, SAMPLE), Reader.load(min_score=0)
    pairs = [(example.question, example.context) for example in examples]
    files = sorted(write_folder(scratch / "papers", (e.context for e in examples)).iterdir())
    prepare("roberta")
    roberta = Rival("roberta", "int8", Layout(1, 2), always_answers=True)
    systems: dict[str, Callable[[], list[str]]] = {
        "fast, the paper as a file": lambda: [
            Documents(file, always).answer(example.question).text
            for file, example in zip(files, examples, strict=True)
        ],
        "fast, every window": lambda: [answer.text for answer in always.answer_many(pairs)],
        "roberta-int8, every window": lambda: roberta(pairs),
    }
    rows = []
    for name, system in systems.items():
        began = time.perf_counter()
        score = mean_f1(examples, system())
        rows.append([name, f"{score:.1f}", f"{time.perf_counter() - began:.1f} s"])
    print_table([f"{SAMPLE} questions on whole papers", "F1", "time"], rows)


def scale(train: Sequence[Example], scratch: Path) -> None:
    paragraphs, rows = paragraphs_of(train), []
    questions = [example.question for example in random.Random(0).sample(train, 300)]
    files = [
        "\n\n".join(paragraphs[at : at + PARAGRAPHS_A_FILE])
        for at in range(0, len(paragraphs), PARAGRAPHS_A_FILE)
    ]
    for layout, texts in (("one", paragraphs), (str(PARAGRAPHS_A_FILE), files)):
        for copies in (1, 10):
            folder = write_folder(scratch / f"scale-{layout}-{copies}", texts * copies)
            ask = sys.executable, "-m", "readspan", "ask", questions[0], folder
            (first, memory), (again, _) = process_cost(*ask), process_cost(*ask)
            spent = []
            with Documents(folder) as documents:
                for question in questions:
                    began = time.perf_counter()
                    documents.answer(question)
                    spent.append(1000 * (time.perf_counter() - began))
            waits = (f"{wait:.0f} ms" for wait in np.percentile(spent, [50, 99]))
            count = f"{len(paragraphs) * copies:,}"
            rows.append(
                [count, layout, f"{first:.1f} s", f"{memory:.0f} MB", f"{again:.1f} s", *waits]
            )
    header = ["paragraphs", "a file", "first ask", "memory", "next ask", "median question", "99th"]
    print_table(header, rows)


def main() -> None:
    parts = {"dev": accuracy, "covid": papers, "train": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    for name, part in parts.items():
        parser.add_argument(f"--{name}", type=Path, help=f"the data for {part.__name__}")
    paths = vars(parser.parse_args())
    use_two_cores()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for name, part in parts.items():
            if paths[name]:
                part(read_examples(paths[name]), Path(scratch))


if __name__ == "__main__":
    main()
