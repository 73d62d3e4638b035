"""Score models on questions about a date or "the latest", made by script from labelled folders."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from readspan import Reader
from readspan.datasets.document_questions import read_question_set
from readspan.datasets.loading import LoadOptions
from readspan.evaluation.folders import ask_folder, folder_scores, format_folder_scores

TOOL = Path(__file__).parents[1] / "tools" / "dated_questions.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", help="each beside its docs folder")
    parser.add_argument("--models", nargs="+", default=["fast", "accurate", "best"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, TOOL, *arguments.questions, "--out", scratch], check=True)
        labels, folder = Path(scratch, "questions.jsonl"), Path(scratch, "docs")
        questions = read_question_set(labels, folder, LoadOptions(), print)
        for name in arguments.models:
            replies = list(ask_folder(Reader.load(name), questions, print))
            print(f"\n{name}\n{format_folder_scores(folder_scores(replies))}")
            guesses = [(r.guess.hit.path, r.question.file) for r in replies if r.guess]
            is_own = [Path(path).name == file for path, file in guesses if file]
            print(f"The best guess is from the right file: {fmean(is_own):.0%}", flush=True)


if __name__ == "__main__":
    main()
