"""Compare `readspan.pipeline` with that of transformers 4.57: shapes of results, and F1."""

import argparse
import random
import runpy
import tempfile
import time
import warnings
from pathlib import Path
from statistics import fmean
from typing import Any

import transformers
from measure import print_table, use_two_cores
from rivals import CACHE, prepare

import readspan
from readspan.datasets.loading import read_examples
from readspan.evaluation.metrics import f1

FORMS = runpy.run_path(str(Path(__file__).parents[1] / "tests/integrations/forms.py"))


def works(make: Any, kind: Any, model: str) -> dict[str, bool]:
    """Try each form that the tests hold readspan to."""
    ask, outcomes = make("question-answering", model), {}
    for name, (call, shape) in FORMS["CALLS"].items():
        outcomes[f"called: {name}"] = FORMS["shape_of"](call(ask)) == shape
    for name, making in FORMS["MAKINGS"].items():
        with tempfile.TemporaryDirectory() as folder:
            made = making(make, kind, model, Path(folder))
            outcomes[f"made: {name}"] = made(FORMS["ITEM"])["answer"] == "1890"
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 2.0's dev set")
    parser.add_argument("--questions", type=int, default=1_000)
    arguments = parser.parse_args()
    use_two_cores()
    warnings.simplefilter("ignore")
    prepare("roberta")
    model, asks = str(CACHE / "roberta"), {}
    library: Any
    for library in (transformers, readspan):
        outcomes = works(library.pipeline, library.QuestionAnsweringPipeline, model)
        failed = ", ".join(name for name, is_right in outcomes.items() if not is_right)
        print(f"{library.__name__}: of {len(outcomes)} forms, these fail: {failed or 'none'}")
        asks[library.__name__] = library.pipeline("question-answering", model)

    examples, rows = random.Random(0).sample(read_examples(arguments.dev), arguments.questions), []
    for name, ask in asks.items():
        began = time.perf_counter()
        replies = [
            ask(question=e.question, context=e.context, handle_impossible_answer=True)
            for e in examples
        ]
        score = fmean(f1(reply["answer"], e) for reply, e in zip(replies, examples, strict=True))
        rows.append([name, f"{100 * score:.2f}", f"{time.perf_counter() - began:.0f} s"])
    print_table(["pipeline", "F1", "time"], rows)


if __name__ == "__main__":
    main()
