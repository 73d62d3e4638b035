"""The one loader of labelled questions, behind every command that takes a data file."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path

from readspan.datasets.columns import parse_columns
from readspan.datasets.data_files import read_records
from readspan.datasets.examples import Example, Reference
from readspan.datasets.layouts import RawExample, entries_of
from readspan.datasets.placing import place
from readspan.errors import ReadspanError
from readspan.text.limits import check_pair
from readspan.text.tokens import find_tokens
from readspan.text.windows import LARGEST_WINDOW

# In tokens. A window must hold an answer whole, wherever the answer starts.
LONGEST_ANSWER = LARGEST_WINDOW // 2


class Use(IntEnum):
    """What examples are loaded for. Each use needs more of a record than the one before."""

    ASKING = 1  # A question and a context.
    SCORING = 2  # The answer's text.
    TRAINING = 3  # The answer's place.


@dataclass(frozen=True)
class LoadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # From role to name.
    skip_invalid: bool = False
    blank_is_no_answer: bool = False

    @classmethod
    def of(cls, columns: Sequence[str] | None, skip_invalid: bool, blank: bool) -> "LoadOptions":
        """Take the options as the command line has them."""
        return cls(parse_columns(columns or []), skip_invalid, blank)

    def on_invalid(self, notify: Callable[[str], None]) -> Callable[[str], None]:
        """Make a handler for invalid rows, which raises or, with `skip_invalid`, notifies."""

        def invalid(problem: str) -> None:
            if not self.skip_invalid:
                raise ReadspanError(f"{problem} Correct it, or pass --skip-invalid.")
            notify(f"{problem} Skipped.")

        return invalid


@dataclass(frozen=True)
class InvalidRecord:
    message: str  # The file, the place in it, and the cause.
    stops: Use  # The first use that it rules out.
    id: str | None = None  # Its example's, if one could be made.


@dataclass
class Dataset:
    path: Path
    examples: dict[str, Example] = field(default_factory=dict)
    problems: list[InvalidRecord] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    has_blanks: bool = False

    def usable(self, use: Use, *, skip_invalid: bool) -> list[Example]:
        """Give the examples that have no problem for this use, labelled or not."""
        stopping = [problem for problem in self.problems if problem.stops <= use]
        stopped = {problem.id for problem in stopping}
        examples = [example for example in self.examples.values() if example.id not in stopped]
        if stopping and not examples:
            raise ReadspanError(stopping[0].message)
        if stopping and not skip_invalid:
            others = f" and the {len(stopping) - 1:,} more that `readspan data check` lists"
            raise ReadspanError(
                f"{stopping[0].message} Correct it{others * (len(stopping) > 1)}, "
                "or pass --skip-invalid."
            )
        return examples

    def remarks(self, use: Use | None = None) -> list[str]:
        """Count what was repaired, and what a use leaves out."""
        skipped = sum(problem.stops <= use for problem in self.problems) if use else 0
        counts = {**self.repairs, "invalid, and skipped": skipped}
        if use is Use.SCORING:
            counts["scored by a text that is not in the context"] = len(self.problems) - skipped
        return [f"{name}: {count:,}" for name, count in counts.items() if count] + self.notes


def read_examples(
    path: Path,
    use: Use = Use.SCORING,
    options: LoadOptions | None = None,
    notify: Callable[[str], None] = lambda line: None,
) -> list[Example]:
    """Read a file of any layout. `notify` gets one line if anything was repaired or left out."""
    options = options or LoadOptions()
    dataset = load_dataset(path, options, labels=use > Use.ASKING)
    examples = dataset.usable(use, skip_invalid=options.skip_invalid)
    remarks = dataset.remarks(use)
    if use > Use.ASKING:
        count, examples = len(examples), [e for e in examples if e.answers is not None]
        if not examples:
            raise ReadspanError(
                f"{path} has no labels. If it has an answer column, pass --column answer=NAME."
            )
        if count > len(examples):
            advice = " (if a blank answer means that there is none, pass --blank-is-no-answer)"
            remarks.append(
                f"unlabelled, and left out: {count - len(examples):,}" + advice * dataset.has_blanks
            )
    if remarks:
        notify(f"{path}: {'; '.join(remarks)}.")
    return examples


def load_dataset(path: Path, options: LoadOptions, *, labels: bool = True) -> Dataset:
    """Read all that can be read, in order, and list every problem.

    A question without an id gets its number in the file; a repeated id gets "#" and that number.
    """
    dataset, number = Dataset(path), 0
    # Flat layouts repeat a context for each question. Without a title, it is its own article.
    contexts: dict[str, tuple[str, str]] = {}
    for record_place, record in read_records(path, options.columns, dataset.notes.append):
        for where, entry in entries_of(record, record_place, options.columns):
            number += 1
            if isinstance(entry, ReadspanError):
                dataset.problems.append(InvalidRecord(f"{path}, {where}: {entry}", Use.ASKING))
                continue
            name = given = entry.id.strip() or str(number)
            while name in dataset.examples:
                name = f"{name}#{number}"
            if name != given:
                dataset.repairs["repeated ids renamed"] += 1
            context, own = contexts.setdefault(entry.context, (entry.context, f"text {number}"))
            example = Example(
                name,
                entry.question.strip(),
                context,
                None,
                entry.article or own,
                entry.approximate,
                str(path),
            )
            where = f"{path}, {where}" + f", question {given}" * bool(entry.id)
            _add(dataset, example, entry if labels else None, where, options)
    if not number:
        raise ReadspanError(f"{path} has no questions.")
    return dataset


def _add(
    dataset: Dataset, example: Example, entry: RawExample | None, where: str, options: LoadOptions
) -> None:
    """Add the example. If it has a problem, record the first use that this rules out."""
    use = Use.ASKING
    try:
        check_pair(example.question, example.context)
        use = Use.SCORING
        if entry:
            answers = _references(dataset, example, entry, options)
            example = replace(example, answers=answers)
            use = Use.TRAINING
            _check_placed(answers or ())
    except ReadspanError as error:
        dataset.problems.append(InvalidRecord(f"{where}: {error}", use, example.id))
    dataset.examples[example.id] = example


def _references(
    dataset: Dataset, example: Example, entry: RawExample, options: LoadOptions
) -> tuple[Reference, ...] | None:
    labels = entry.labels()
    if labels is None:
        dataset.has_blanks |= entry.has_answer_field
        return () if options.blank_is_no_answer and entry.has_answer_field else None
    references = []
    for label in labels:
        reference, repair = place(label, example.question, example.context)
        if repair:
            dataset.repairs[repair] += 1
        if reference is None and label.text is None:
            raise ReadspanError(f"characters {label.start} to {label.end} are not in its context.")
        references.append(reference or Reference(label.text or ""))
    return tuple(references)


def _check_placed(references: tuple[Reference, ...]) -> None:
    """Training takes the first answer that is in the context; the others count only in scoring."""
    text = next((r.text for r in references if r.start is not None), None)
    if references and text is None:
        raise ReadspanError(f"the answer {references[0].text[:80]!r} is not in its context.")
    if text and len(text) > LONGEST_ANSWER and sum(1 for _ in find_tokens(text)) > LONGEST_ANSWER:
        raise ReadspanError(f"the answer is over the limit of {LONGEST_ANSWER:,} tokens.")
