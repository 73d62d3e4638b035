"""Answer a data set's questions behind a progress bar."""

from collections.abc import Sequence

from readspan.datasets.examples import Example
from readspan.reading.answer import Answer
from readspan.reading.evaluation import answer_examples
from readspan.reading.reader import Reader


def answer_with_progress(reader: Reader, examples: Sequence[Example]) -> dict[str, Answer]:
    # Imported here to keep it out of the start-up time of `ask`.
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    answers = track(
        answer_examples(reader, examples),
        "Answering",
        len(examples),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    return {example.id: answer for example, answer in zip(examples, answers, strict=True)}
