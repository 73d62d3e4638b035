"""Measure the PDF reader beside pdfplumber: how many labelled answers come out whole, how fast."""

import argparse
import io
import time
from collections import defaultdict
from pathlib import Path

import pdfplumber
from measure import print_table

from readspan.datasets.labelled_data import read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.formats.parsing import parse
from readspan.text.comparing import compared_words


def by_readspan(data: bytes) -> str:
    return parse(data, "pdf").text


def by_pdfplumber(data: bytes) -> str:
    with pdfplumber.open(io.BytesIO(data)) as pdf:
        return "\n".join(page.extract_text(x_tolerance_ratio=0.15) for page in pdf.pages)


def plain(text: str) -> str:
    return f" {' '.join(compared_words(text))} "


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", help="each beside its docs folder")
    paths, answers = parser.parse_args().questions, defaultdict(list)
    for each in read_labelled(paths, Use.SCORING, LoadOptions(), None, print).sets:
        for asked in each.questions:
            if asked.answers and asked.file and asked.file.endswith(".pdf"):
                answers[each.folder / asked.file].append(plain(asked.answers[0]))
    rows = []
    for read in (by_readspan, by_pdfplumber):
        began = time.process_time()
        texts = {path: plain(read(path.read_bytes())) for path in answers}
        whole = [answer in texts[path] for path in answers for answer in answers[path]]
        rows.append(
            [read.__name__, f"{sum(whole)} of {len(whole)}", f"{time.process_time() - began:.1f} s"]
        )
    print_table([f"{len(answers)} PDFs", "answers whole", "time"], rows)


if __name__ == "__main__":
    main()
