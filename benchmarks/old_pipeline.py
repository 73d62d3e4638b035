"""Compare `readspan.pipeline` with that of transformers 4.57: shapes of results, and F1."""

import argparse
import random
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import transformers
from measure import print_table, use_two_cores
from rivals import MODELS

import readspan
from readspan.datasets.loading import read_examples
from readspan.scoring.metrics import f1

Q, C = "When did the bridge open?", "The Forth Bridge, west of Edinburgh, opened in 1890."
ITEM = {"question": Q, "context": C}
CALLS: dict[str, Callable[[Any], Any]] = {
    "by name": lambda ask: ask(**ITEM),
    "by position": lambda ask: ask(Q, C),
    "a dict": lambda ask: ask(ITEM),
    "two dicts": lambda ask: ask(ITEM, ITEM),
    "a list of one": lambda ask: ask([ITEM]),
    "a list": lambda ask: ask([ITEM, ITEM], batch_size=2),
    "a generator": lambda ask: ask(item for item in [ITEM, ITEM]),
    "questions": lambda ask: ask(question=[Q, Q], context=C),
    "two lists": lambda ask: ask(question=[Q, Q], context=[C, C]),
    "top_k": lambda ask: ask(**ITEM, top_k=2),
    "top_k of a list": lambda ask: ask([ITEM, ITEM], top_k=2),
    "top_k of one word": lambda ask: ask(question=Q, context="Paris", top_k=2),
    "impossible": lambda ask: ask(question="Who won?", context=C, handle_impossible_answer=True),
    "impossible, top_k": lambda ask: ask("Who won?", C, handle_impossible_answer=True, top_k=2),
    "windows": lambda ask: ask(question=Q, context=C * 9, max_seq_len=64, doc_stride=16),
    "top_k of 0": lambda ask: ask(**ITEM, top_k=0),
    "no question": lambda ask: ask(question="", context=C),
    "a missing key": lambda ask: ask({"question": Q}),
}


def shape(result: Any) -> Any:
    if isinstance(result, dict):
        return {key: type(value) for key, value in result.items()}, bool(result["answer"])
    return isinstance(result, Iterator), [shape(item) for item in result]


def outcome(call: Callable[[Any], Any], ask: Any) -> Any:
    try:
        return shape(call(ask))
    except (ValueError, KeyError) as error:
        return isinstance(error, ValueError)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 2.0's dev set")
    parser.add_argument("--questions", type=int, default=1_000)
    arguments = parser.parse_args()
    use_two_cores()
    warnings.simplefilter("ignore", FutureWarning)
    makers = {"transformers": transformers.pipeline, "readspan": readspan.pipeline}
    asks = {name: make("question-answering", MODELS["roberta"]) for name, make in makers.items()}
    old, new = asks.values()
    differing = [name for name, call in CALLS.items() if outcome(call, old) != outcome(call, new)]
    print(f"Of {len(CALLS)} kinds of call, these differ in shape: {', '.join(differing) or 'none'}")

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
