"""Time this tree beside an earlier commit, in turns: asking, indexing and extracting."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from statistics import median

from measure import print_table, process_cost, use_two_cores
from rivals import CACHE

PROJECT = Path(__file__).parents[1]
# Each prints its own seconds, without starting up and loading its data.
QUESTIONS = """
import gzip, json, sys, time, readspan
papers = [p for a in json.load(gzip.open(sys.argv[1]))["data"] for p in a["paragraphs"]]
papers = papers[:: int(sys.argv[2])]
pairs = [(asked["question"], paper["context"]) for paper in papers for asked in paper["qas"]]
reader, began = readspan.Reader.load(), time.perf_counter()
list(reader.answer_many(pairs))
print(time.perf_counter() - began)
"""
INDEXING = """
import os, sys, tempfile, time, readspan
with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
    Documents, reader, began = readspan.Documents, readspan.Reader.load(), time.perf_counter()
    Documents(sys.argv[1], reader).close()
    print(time.perf_counter() - began)
"""
EXTRACTING = """
import subprocess, sys, tempfile, time
with tempfile.TemporaryDirectory() as folder:
    command = "extract", "--fields", *sys.argv[1:], "--out", f"{folder}/sheet.csv"
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "readspan", *command], check=True, capture_output=True)
    print(time.perf_counter() - began)
"""


def installed(commit: str, scratch: Path) -> Path:
    """Install the commit once, with its own kernel and dependencies."""
    target = CACHE / commit
    if not target.exists():
        archive = scratch / "commit.tar.gz"
        subprocess.run(["git", "archive", commit, "-o", archive], cwd=PROJECT, check=True)
        pip = sys.executable, "-m", "pip", "install", "--quiet", "--target", target, archive
        subprocess.run(pip, check=True)
    return target


def copies(documents: Path, folder: Path, count: int) -> Path:
    """Fill a folder with the documents, over and over, each time under another name."""
    folder.mkdir()
    for number, file in zip(range(count), cycle(sorted(documents.iterdir()))):
        shutil.copy(file, folder / f"{number:04}{file.suffix}")
    return folder


def seconds_of(source: Path, code: str, arguments: list[Path | str]) -> float:
    os.environ["PYTHONPATH"] = str(source)
    if not code:
        ask = "ask", "When did the bridge open?", "--text", "The Forth Bridge opened in 1890."
        return process_cost(sys.executable, "-m", "readspan", *ask)[0]
    return float(subprocess.check_output([sys.executable, "-c", code, *arguments]))


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--dev", type=Path, help="SQuAD 2.0's dev set, gzipped")
    parser.add_argument("--covid", type=Path, help="COVID-QA, gzipped; every sixth paper is asked")
    parser.add_argument("--folders", type=Path, nargs="+", default=[], help="to index")
    parser.add_argument("--extract", type=Path, help="a fields file, beside its docs folder")
    parser.add_argument("--files", type=int, default=1000, help="to extract from")
    arguments = parser.parse_args()
    use_two_cores()
    os.environ["READSPAN_MODEL"] = "fast"  # Commands would use `best` where it is fetched.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    jobs: list[tuple[str, str, list[Path | str], int]] = [("a cold ask", "", [], 7)]
    jobs += [("dev questions", QUESTIONS, [arguments.dev, "1"], 3)] * bool(arguments.dev)
    jobs += [("whole papers", QUESTIONS, [arguments.covid, "6"], 3)] * bool(arguments.covid)
    jobs += [(f"indexing {folder}", INDEXING, [folder], 3) for folder in arguments.folders]
    if fields := arguments.extract:
        folder = copies(fields.with_name("docs"), scratch / "docs", arguments.files)
        jobs.append((f"extract, {arguments.files:,} files", EXTRACTING, [fields, folder], 3))
    sources, rows = (installed(arguments.commit, scratch), PROJECT / "src"), []
    for name, code, given, turns in jobs:
        times = [[seconds_of(source, code, given) for source in sources] for _ in range(turns)]
        print(name, *(f"{then:.2f} s and {now:.2f} s;" for then, now in times), flush=True)
        then, now = map(median, zip(*times, strict=True))
        rows.append([name, f"{then:.2f} s", f"{now:.2f} s", f"{then / now:.2f}×"])
    print_table(["job", arguments.commit, "now", "speed"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
