"""Found against precision: on short texts, as strings and as files, and on folders.

It uses only public names, so an earlier release can be measured by putting it on PYTHONPATH.
"""

import argparse
import gzip
import json
import re
import string
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from measure import print_table

from readspan import Answer, Documents, Reader

BINS = 5


class Reply(NamedTuple):
    score: float  # Of the best guess.
    is_right: bool
    is_given: bool
    is_answerable: bool
    kind: str


def words(text: str) -> Counter[str]:
    plain = text.lower().translate(str.maketrans("", "", string.punctuation))
    return Counter(re.sub(r"\b(?:a|an|the)\b", " ", plain).split())


def judged(answer: Answer, truths: Sequence[str], kind: str = "") -> Reply:
    guess = answer.best_guess
    said = words(guess.text if guess else "")
    is_right = any(4 * (said & t).total() >= (said + t).total() > 0 for t in map(words, truths))
    return Reply(guess.score if guess else 0.0, is_right, bool(answer), bool(truths), kind)


def on_texts(reader: Reader, path: Path, *, as_files: bool) -> Iterator[Reply]:
    with gzip.open(path) as lines, tempfile.TemporaryDirectory() as folder:
        for row in map(json.loads, lines):
            (file := Path(folder, "note.txt")).write_text(row["context"], "utf-8")
            answer = (
                Documents(file, reader).answer(row["question"])
                if as_files
                else reader.answer(row["question"], row["context"])
            )
            yield judged(answer, row["answers"]["text"])


def on_folder(reader: Reader, path: Path) -> Iterator[Reply]:
    whole = Documents(folder := path.with_name("docs"), reader)
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        asked = Documents(folder / row["file"], reader) if row.get("alone") else whole
        yield judged(asked.answer(row["question"]), row["answers"], row["kind"])


def figures(replies: Sequence[Reply]) -> list[str]:
    gaps = [0.0] * BINS
    for each in replies:
        gaps[min(int(each.score * BINS), BINS - 1)] += each.score - each.is_right
    shares = (
        [each.is_right for each in replies if each.is_answerable],
        [each.is_right and each.is_given for each in replies if each.is_answerable],
        [each.is_right for each in replies if each.is_given],
        [each.is_given for each in replies if not each.is_answerable],
    )
    error = sum(map(abs, gaps)) / len(replies)
    return [*(f"{fmean(each):.0%}" if each else "" for each in shares), f"{error:.3f}"]


def plot(now: dict[str, list[Reply]], before: dict[str, list[Reply]], out: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.8), layout="constrained")
    for axes, data in zip(figure.subplots(1, 2, sharey=True), ("strings", "folders"), strict=True):
        for colour, name in enumerate(name for name in now if name.endswith(data)):
            for replies, style, when in ((now[name], "-", ""), (before.get(name), ":", ", before")):
                if not replies:
                    continue
                ranked, total = sorted(replies, reverse=True), sum(r.is_answerable for r in replies)
                counts = [sum(r.is_right for r in ranked[:at]) for at in range(1, len(ranked) + 1)]
                points = [(100 * n / total, 100 * n / at) for at, n in enumerate(counts, 1)]
                label = name.partition(",")[0] + when
                axes.plot(*zip(*points[20:], strict=True), f"C{colour}{style}", label=label)
                axes.plot(*points[sum(r.is_given for r in replies) - 1], f"C{colour}o")
        title = "short texts" if data == "strings" else data
        axes.set(title=title, xlabel="answers found, %", ylabel="precision, %", ylim=(35, 100))
        axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(out, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="Hugging Face's rows, gzipped")
    parser.add_argument("questions", type=Path, nargs="+", help="each beside its docs folder")
    parser.add_argument("--models", nargs="+", default=["fast", "accurate", "best"])
    parser.add_argument("--save", type=Path, help="write the replies, for a later --before")
    parser.add_argument("--before", type=Path, help="replies to draw beside these")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    replies: dict[str, list[Reply]] = {}
    for model in arguments.models:
        reader, name = Reader.load(model), Path(model).name
        strings, files = (
            list(on_texts(reader, arguments.texts, as_files=f)) for f in (False, True)
        )
        folders = [each for path in arguments.questions for each in on_folder(reader, path)]
        replies |= {f"{name}, strings": strings, f"{name}, files": files}
        replies[f"{name}, folders"] = folders
        for kind in ("yesno", "list", "table"):
            replies[f"{name}, folders: {kind}"] = [each for each in folders if each.kind == kind]
        same = fmean(a.is_given == b.is_given for a, b in zip(strings, files, strict=True))
        print(f"{name}: a string and a file get the same verdict on {same:.0%}")
    header = ["", "best guess", "found", "precision", "unanswerable answered", "calibration error"]
    print_table(header, ([name, *figures(each)] for name, each in replies.items() if each))
    if arguments.save:
        arguments.save.write_text(json.dumps(replies))
    if arguments.plot:
        saved = json.loads(arguments.before.read_text()) if arguments.before else {}
        plot(replies, {name: [Reply(*r) for r in saved[name]] for name in saved}, arguments.plot)


if __name__ == "__main__":
    main()
