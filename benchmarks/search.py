"""Time a search of 10,000 text files with a warm index, beside `grep -r` over the same files."""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from measure import print_table, use_two_cores

from readspan import Documents
from readspan.datasets.loading import read_examples

PARAGRAPHS_A_FILE = 3
# Each is planted in so many files.
SENTENCES = {"Alamy was paid for the picture.": 10, "The boiler is serviced by Hartley.": 100}
SEARCHES = (
    "Alamy",
    "Alamay",
    "Zorblax",
    "Hartley",
    "Hartley serviced",
    '"serviced by Hartley"',
    "Normans",
)


def milliseconds(work: Callable[[], object], runs: int = 5) -> float:
    """Give the median processor time, with that of child processes."""

    def used() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once() -> float:
        began = used()
        work()
        return 1000 * (used() - began)

    return median(once() for _ in range(runs))


def write_files(folder: Path, paragraphs: list[str], count: int) -> None:
    rng = random.Random(0)
    texts = [rng.sample(paragraphs, PARAGRAPHS_A_FILE) for _ in range(count)]
    for sentence, files in SENTENCES.items():
        for text in rng.sample(texts, files):
            text[1] += f" {sentence}"
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number:06}.txt").write_text("\n\n".join(text), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squad", type=Path, help="its paragraphs fill the files")
    parser.add_argument("--files", type=int, default=10_000)
    arguments = parser.parse_args()
    use_two_cores()
    paragraphs = list(dict.fromkeys(example.context for example in read_examples(arguments.squad)))
    run = partial(subprocess.run, stdout=subprocess.PIPE, check=False)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        write_files(folder := Path(scratch, "files"), paragraphs, arguments.files)
        with Documents(folder) as documents:
            rows = [
                [
                    words,
                    len(documents.search(words)),
                    f"{milliseconds(partial(documents.search, words)):.1f} ms",
                    f"{milliseconds(partial(run, ['grep', '-rni', pattern, folder]), 3):.0f} ms",
                ]
                for words in SEARCHES
                for pattern in [words.strip('"') if '"' in words else words.split()[0]]
            ]
        print_table(["words", "places", "`Documents.search`", "`grep -rni`"], rows)
        command = partial(run, [sys.executable, "-m", "readspan", "search", "Alamy", folder])
        print(
            f"\nThe command, which also looks for changed files: {milliseconds(command, 1):.0f} ms"
        )


if __name__ == "__main__":
    main()
