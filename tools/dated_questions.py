"""Make questions about dates and about "the latest" from a folder's labelled questions.

Each labelled document becomes a series: copies with different dates, in which the answer differs.
The other documents stay as they are. The result is a folder with docs/ and questions.jsonl.
"""

import argparse
import json
import random
import re
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from email.utils import format_datetime, parsedate_to_datetime
from pathlib import Path

from readspan.datasets.document_questions import DocumentQuestion, read_question_set
from readspan.datasets.loading import LoadOptions
from readspan.documents.timeliness import Timeliness
from readspan.text.comparing import RIGHT_F1, compared_words, words_f1

NAMES = (
    *("{name} {d:%Y-%m-%d}", "{d:%Y%m%d}_{name}", "{name}_{d:%d_%b_%Y}", "{d:%Y-%m} {name}"),
    *("{name} {d:%B %Y}", "{name}-{d:%b%Y}", "{name} ({d.day} {d:%B %Y})"),
)
HEADS = (
    *(
        "---\ndate: {d:%Y-%m-%d}\n---\n",
        "Date: {d.day} {d:%B %Y}\n\n",
        "{d:%A, %B} {d.day}, {d:%Y}\n\n",
    ),
    *("Last updated {d.day} {d:%b %Y}\n\n", "Issued: {d:%Y/%m/%d}\n\n"),
)
DATES = (
    *("{q} in {d:%B %Y}?", "In {d:%b %Y}, {q}?", "{q}, according to the {d:%B %Y} version?"),
    *("{q} on {d.day} {d:%B %Y}?", "{q} ({d:%Y-%m-%d})?", "As of {d:%B} {d.day}, {d:%Y}, {q}?"),
    *("{q} in {d:%m/%Y}?", "{q} in the {d:%B} {d:%Y} document?"),
)
LATEST = (
    *("{q} now?", "{q} currently?", "{q}, according to the latest version?"),
    *("In the most recent one, {q}?", "{q} at the moment?"),
)
_OPENING = re.compile(r"(?i)^((?:what|who|when|where)(?: is| are|'s) the) ")
# How often the newest copy does not have the answer, and an old one calls its own current.
_SILENT, _STALE = 0.3, 0.2


def changed(answer: str, names: list[str], rng: random.Random) -> str:
    if not re.search(r"\d", answer):
        return rng.choice(names)
    return re.sub(
        r"(?<![\d,.:])(?!(?:19|20)\d\d\b)[1-9]\d?",
        lambda m: str(rng.randint(2, 9 + 19 * (len(m[0]) - 1))),
        answer,
    )


def dated_copy(text: str, file: Path, day: date, style: str, number: int) -> tuple[str, str]:
    """Give a copy's name and text."""
    if style in NAMES:
        return style.format(name=file.stem, d=day) + file.suffix, text
    name = f"{file.stem} {'abcdefgh'[number]}{file.suffix}"
    if file.suffix != ".eml":
        return name, style.format(d=day) + text
    sent = format_datetime(parsedate_to_datetime(f"{day:%d %b %Y} 09:30 +0000"))
    return name, f"Date: {sent}\n" + re.sub(r"(?m)^Date: .*\n", "", text, count=1)


def series(
    asked: DocumentQuestion, file: Path, names: list[str], docs: Path, rng: random.Random
) -> Iterator[dict[str, object]]:
    """Write the copies of one document and yield their questions, if its answer can be varied."""
    text, answer = file.read_text("utf-8"), min(asked.answers, key=len)
    whole = re.compile(rf"(?<![\w.,]){re.escape(answer)}(?!\w|[.,]\d)")
    values: list[str] = []
    for value in (changed(answer, names, rng) for _ in range(20)):
        if all(words_f1(compared_words(value), compared_words(v)) < RIGHT_F1 for v in values):
            values.append(value)
    values = values[: rng.randint(3, 7)]
    if len(values) < 3 or not 0 < len(whole.findall(text)) < 3:
        return
    first, step = date(2019, 1, 1) + timedelta(rng.randrange(1200)), rng.choice((35, 92, 200))
    days = [first + timedelta(step * at) for at in range(len(values) + 1)]
    heads = HEADS[file.suffix != ".md" :] * (file.suffix != ".html" and not text.startswith("---"))
    style = rng.choice(HEADS if file.suffix == ".eml" else (*NAMES, *heads))
    letters, files = rng.sample(range(8), 8), []
    for at, value in enumerate(values):
        is_stale = at < len(values) - 1 and rng.random() < _STALE
        copy = whole.sub(("currently " * is_stale + value).replace("\\", r"\\"), text)
        name, copy = dated_copy(copy, file, days[at], style, letters[at])
        (docs / name).write_text(copy, "utf-8")
        files.append(name)
    if rng.random() < _SILENT:
        silent = "\n".join(line for line in text.split("\n") if not whole.search(line))
        name, copy = dated_copy(silent, file, days[-1], style, letters[-1])
        (docs / name).write_text(copy, "utf-8")

    def labelled(question: str, at: int | None, kind: str) -> dict[str, object]:
        truth = {"answers": []} if at is None else {"answers": [values[at]], "file": files[at]}
        return {"question": question[0].upper() + question[1:], "file": None, **truth, "kind": kind}

    q = asked.question.rstrip("?. ") + f" in the {file.stem}" * asked.alone
    q = q[0].lower() + q[1:] if re.match(r"Wh|How", q) else q
    at = rng.randrange(len(values))
    yield labelled(rng.choice(DATES).format(q=q, d=days[at]), at, "date")
    adjective = _OPENING.sub(rf"\1 {rng.choice(('current', 'latest'))} ", q)
    latest = f"{adjective}?" if adjective != q else rng.choice(LATEST).format(q=q)
    yield labelled(latest, len(values) - 1, "latest")
    if rng.random() < 0.4:
        yield labelled(rng.choice(DATES).format(q=q, d=first - timedelta(70)), None, "none")


def make(labels: list[Path], out: Path, count: int, held_out: float | None, seed: int) -> None:
    rng, pool = random.Random(seed), []
    for path in labels:
        questions = read_question_set(path, path.parent / "docs", LoadOptions(), print)
        questions = questions.split(held_out)[1] if held_out else questions
        pool += [(q, questions.folder / q.file) for q in questions.questions if q.file]
    rng.shuffle(pool)
    is_name = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+").fullmatch
    people = [q for q, _ in pool if q.question.lower().startswith("who ") and q.answers]
    people = [q for q in people if is_name(min(q.answers, key=len))]
    names = [min(q.answers, key=len) for q in people]
    (docs := out / "docs").mkdir(parents=True)
    made: list[dict[str, object]] = []
    used: set[Path] = set()
    for asked, file in pool:
        when, answer = Timeliness.of(asked.question), min(asked.answers, key=len, default="")
        is_varied = asked in people or (re.search(r"\d", answer) and len(answer.split()) < 4)
        is_text = file.suffix in (".md", ".txt", ".eml", ".html")
        is_undated = not (when or re.search(r"\d\d", file.stem))
        is_wanted = len(made) < count and file not in used and "last" not in asked.question
        if is_wanted and is_varied and is_text and is_undated:
            made += (new := list(series(asked, file, names, docs, rng)))
            used |= {file} if new else set()
    for file in {file for _, file in pool} - used:
        shutil.copy(file, docs)
    (out / "questions.jsonl").write_text("".join(json.dumps(each) + "\n" for each in made))
    print(f"{len(made)} questions on {len(used)} series, in {out}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="+", help="each beside its docs folder")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--held-out", type=float, help="use only this share, as training holds out")
    parser.add_argument("--seed", type=int, default=0)
    make(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
