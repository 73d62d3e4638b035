"""Score models on folders' labelled questions, and time them beside RoBERTa on 12 passages."""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

from measure import print_table, use_two_cores
from rivals import Layout, Rival, prepare

from readspan import Reader
from readspan.datasets.document_questions import QuestionSet
from readspan.datasets.labelled_data import read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.documents.answering import PASSAGES_READ, find_answers
from readspan.evaluation.folders import ask_folder, folder_scores, format_folder_scores
from readspan.evaluation.labelled_folder import LabelledFolder


def print_times(name: str, questions: QuestionSet, count: int) -> None:
    reader = Reader.load(name)
    prepare("roberta")
    folder, roberta = LabelledFolder(questions), Rival("roberta", "int8", Layout(1, 2))
    seconds: Counter[str] = Counter()
    sample = random.Random(0).sample([q for q in questions.questions if not q.alone], count + 1)
    for asked in (sample[-1], *sample[:-1]):
        if asked is sample[0]:
            seconds.clear()  # The question before has paid for what is loaded on first use.
        index, began = folder.index_for(asked), time.perf_counter_ns()
        hits = index.search(asked.question, PASSAGES_READ)
        roberta([(asked.question, hit.passage.text) for hit in hits])
        seconds["roberta-int8"] += time.perf_counter_ns() - began
        began = time.perf_counter_ns()
        find_answers(reader, index, asked.question)
        seconds[name] += time.perf_counter_ns() - began
    rows = (
        [name, f"{spent / count / 1e6:,.1f} ms", f"{seconds['roberta-int8'] / spent:.1f}×"]
        for name, spent in seconds.items()
    )
    print_table(["a question on a folder", "time", "speed"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", help="each beside its docs folder")
    parser.add_argument("--models", nargs="+", default=["fast", "accurate", "best"])
    parser.add_argument("--timed", type=int, help="time the first model on so many questions")
    arguments = parser.parse_args()
    use_two_cores()
    sets = read_labelled(arguments.questions, Use.SCORING, LoadOptions(), None, print).sets
    if arguments.timed:  # Only the first model: another would find its passages in the caches.
        print_times(arguments.models[0], sets[0], arguments.timed)
        return
    for name in arguments.models:
        reader = Reader.load(name)
        replies = [reply for each in sets for reply in ask_folder(reader, each, print)]
        print(f"\n{name}\n{format_folder_scores(folder_scores(replies))}", flush=True)


if __name__ == "__main__":
    main()
