"""The systems that `speed.py` compares. Run with a system's name, it answers one question."""

import sys
from collections.abc import Callable, Sequence

from rivals import MODELS, Layout, Rival

RIVALS = [f"{model}-{runtime}" for model in MODELS for runtime in ("int8", "torch")]
SYSTEMS = ["fast", "accurate", "best", *RIVALS]

System = Callable[[Sequence[tuple[str, str]]], list[str]]


def open_system(name: str, layout: Layout | None = None) -> System:
    if name in RIVALS:
        model, runtime = name.split("-")
        # DistilBERT learned from SQuAD 1.1, where every question has an answer.
        return Rival(model, runtime, layout or Layout(), always_answers=model == "distilbert")
    from readspan import Reader

    reader = Reader.load(name)

    def answer(pairs: Sequence[tuple[str, str]]) -> list[str]:
        answers = reader.answer_many(pairs) if len(pairs) > 1 else [reader.answer(*pairs[0])]
        return [answer.text for answer in answers]

    return answer


if __name__ == "__main__":
    print(open_system(sys.argv[1])([("When did it open?", "The Forth Bridge opened in 1890.")]))
