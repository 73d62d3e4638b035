"""Time this tree beside an earlier commit, in turns: a cold ask, whole papers, and indexing."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import print_table, process_cost, use_two_cores

PROJECT = Path(__file__).parents[1]
# Each prints its own seconds, without starting up and loading its data.
PAPERS = """
import gzip, json, sys, time, readspan
papers = [p for a in json.load(gzip.open(sys.argv[1]))["data"] for p in a["paragraphs"]][::6]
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


def seconds_of(source: Path, code: str, data: Path | None) -> float:
    os.environ["PYTHONPATH"] = str(source)
    if data is None:
        ask = "ask", "When did the bridge open?", "--text", "The Forth Bridge opened in 1890."
        return process_cost(sys.executable, "-m", "readspan", *ask)[0]
    return float(subprocess.check_output([sys.executable, "-c", code, data]))


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--covid", type=Path, help="COVID-QA, gzipped; every sixth paper is asked")
    parser.add_argument("--folders", type=Path, nargs="+", default=[], help="to index")
    arguments = parser.parse_args()
    use_two_cores()
    archive = subprocess.check_output(["git", "archive", arguments.commit, "src"], cwd=PROJECT)
    subprocess.run(["tar", "x"], input=archive, cwd=scratch, check=True)
    jobs: list[tuple[str, str, Path | None, int]] = [("a cold ask", "", None, 15)]
    jobs += [("whole papers", PAPERS, arguments.covid, 1)] * bool(arguments.covid)
    jobs += [(f"indexing {folder}", INDEXING, folder, 3) for folder in arguments.folders]
    rows = []
    for name, code, data, turns in jobs:
        sources = scratch / "src", PROJECT / "src"
        times = [[seconds_of(source, code, data) for source in sources] for _ in range(turns)]
        then, now = map(median, zip(*times, strict=True))
        rows.append([name, f"{then:.2f} s", f"{now:.2f} s", f"{then / now:.2f}×"])
    print_table(["job", arguments.commit, "now", "speed"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
