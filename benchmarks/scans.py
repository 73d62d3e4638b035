"""Ask folders whose PDFs and Word files are drawn as pictures, beside the originals.

Word files are drawn by LibreOffice. Each page is a grey JPEG at 150 dpi, skewed by up to a degree.
"""

import argparse
import io
import os
import random
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import pypdfium2
from measure import print_table
from PIL import Image

from readspan import Reader
from readspan.datasets.document_questions import QuestionSet
from readspan.datasets.labelled_data import read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.evaluation.folders import ScoredReply, ask_folder
from readspan.formats.parsing import parse

DPI = 150


def as_pdf(file: Path, scratch: Path) -> pypdfium2.PdfDocument:
    if file.suffix == ".docx":
        profile = f"-env:UserInstallation={(scratch / 'office').as_uri()}"
        command = "soffice", profile, "--convert-to", "pdf", "--outdir", scratch, file
        subprocess.run(command, check=True, capture_output=True)
        file = scratch / f"{file.stem}.pdf"
    return pypdfium2.PdfDocument(file.read_bytes())


def scanned(pdf: pypdfium2.PdfDocument, rng: random.Random) -> bytes:
    drawn = (page.render(DPI / 72).to_pil().convert("L") for page in pdf)
    first, *rest = (
        page.rotate(rng.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255) for page in drawn
    )
    options = {"resolution": DPI, "creationDate": None, "modDate": None}
    first.save(file := io.BytesIO(), "PDF", save_all=True, append_images=rest, **options)
    return file.getvalue()


def sample(files: list[Path], pages: int, scratch: Path) -> dict[Path, bytes]:
    """Take files in a seeded order. With a budget of pages, none may use over a tenth of it."""
    rng, scans, left = random.Random(0), {}, pages
    for file in rng.sample(files, len(files)):
        with as_pdf(file, scratch) as pdf:
            if not pages or len(pdf) <= min(left, pages / 10):
                scans[file], left = scanned(pdf, rng), left - len(pdf)
    return scans


def replies(
    reader: Reader, each: QuestionSet, scans: dict[Path, bytes], scratch: Path
) -> list[list[ScoredReply]]:
    """Ask the sample's questions of the whole folder: as it is, and with scans in their place."""
    folder = Path(shutil.copytree(each.folder, Path(tempfile.mkdtemp(dir=scratch), "docs")))
    asked = [q for q in each.questions if q.answers and q.file and each.folder / q.file in scans]
    for name in {str(question.file) for question in asked}:
        (folder / name).unlink()
        (folder / name).with_suffix(".pdf").write_bytes(scans[each.folder / name])
    renamed = [replace(q, file=str(Path(str(q.file)).with_suffix(".pdf"))) for q in asked]
    sets = replace(each, questions=asked), replace(each, folder=folder, questions=renamed)
    return [list(ask_folder(reader, questions, print)) for questions in sets]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", help="each beside its docs folder")
    parser.add_argument("--pages", type=int, default=0, help="scan a sample of this many at most")
    parser.add_argument("--model", default="fast")
    options = parser.parse_args()
    reader = Reader.load(options.model)
    sets = read_labelled(options.questions, Use.SCORING, LoadOptions(), None, print).sets
    named = {each.folder / q.file for each in sets for q in each.questions if q.answers and q.file}
    files = sorted(file for file in named if file.suffix in (".pdf", ".docx"))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": scratch, "LOKY_MAX_CPU_COUNT": "1"}
        scans, seconds = sample(files, options.pages, Path(scratch)), list[float]()
        for data in scans.values():
            began, pages = time.process_time(), len(pypdfium2.PdfDocument(data))
            parse(data, "pdf")
            seconds += [(time.process_time() - began) / pages] * pages
        both = [replies(reader, each, scans, Path(scratch)) for each in sets]
    print(f"{len(scans)} of {len(files)} files, {len(seconds)} pages. Processor seconds a page:")
    print(
        f"mean {fmean(seconds):.1f}, median {median(seconds):.1f}, slowest file {max(seconds):.1f}"
    )
    rows = []
    for name, *lists in zip(("originals", "scans"), *both, strict=True):
        every = [reply for each in lists for reply in each]
        given = [reply.is_right for reply in every if reply.answer]
        rows.append([name, sum(given), len(given) - sum(given), sum(r.is_right for r in every)])
    print_table([f"{len(every)} questions", "found", "wrong", "right as best guess"], rows)


if __name__ == "__main__":
    main()
