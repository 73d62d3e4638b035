"""Store one of everything with the readspan on the path: make_fixtures.py COMMIT.tar.xz

Run it with a release's source first on PYTHONPATH.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from readspan import Reader

sys.path.append(str(Path(__file__).parents[1]))
from conftest import write_towns

SETTINGS = ["network.width=16", "network.heads=2", "network.blocks=1", "batch_size=4", "threads=1"]
SETTINGS += ["evaluations=0", "precision=float32", "int8=false", "checkpoint_seconds=0"]
DATA = ["--train", "train.json", "--dev", "dev.json"]
TRAIN = ["train", "compact", *DATA, "--vectors", "glove.txt", "--steps", "30"]
TRAIN += [part for setting in SETTINGS for part in ("--set", setting)]
EXTRACT = ["extract", "docs", "--fields", "fields.toml", "-o", "table.jsonl"]
ASKED = [
    ("Where does Ada live?", "Ada lives in Oslo. Hugo lives in Lima."),
    ("Where does Chen live?", "Towns\n\n- Ada lives in Oslo\n- Mail: jo@maple.example.org"),
    ("Where does Hugo live?", "Ada lives in Oslo. " * 150 + "Hugo lives in Lima."),
]


def run(*arguments, until=None):
    with subprocess.Popen([sys.executable, "-m", "readspan", *arguments]) as process:
        while until and not until():
            time.sleep(0.002)
        if until:
            process.kill()
    assert until or process.returncode == 0


def store():
    write_towns(Path())
    run(*TRAIN, "--out", "whole")
    run(*TRAIN, "--out", "cut", until=Path("cut/checkpoint.safetensors").exists)
    run("train", "fine-tune", "--from", "whole", *DATA, "--steps", "60", "--out", "tuned")
    for name, method in (("ensemble", "mean"), ("vote", "vote")):
        run("ensemble", "whole", "tuned", "--dev", "dev.json", "--method", method, "--out", name)
    Path("docs").mkdir()
    for number in range(200):
        Path(f"docs/{number:03}.txt").write_text(f"The lighthouse was built in {1600 + number}.")
    Path("fields.toml").write_text('built = ["When was it built?", "What year?"]\n')
    log = Path(".table.jsonl.progress-wal")
    run(*EXTRACT, until=lambda: log.exists() and log.stat().st_size > 100_000)

    answers = {
        name: [
            [bool(Reader.load(name).answer(*pair)), Reader.load(name).answers(*pair)[0].as_record()]
            for pair in ASKED
        ]
        for name in ("tuned", "ensemble", "vote")
    }
    said = {"train": TRAIN, "extract": EXTRACT, "asked": ASKED, "answers": answers}
    Path("said.json").write_text(json.dumps(said))


def anonymous(entry):
    is_kept = "logs" not in entry.name and not entry.name.endswith((".partial", "-shm"))
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry if is_kept else None


if __name__ == "__main__":
    archive = tarfile.open(Path(sys.argv[1]).resolve(), "w:xz")  # noqa: SIM115
    with archive, tempfile.TemporaryDirectory() as folder, chdir(folder):
        store()
        archive.add(".", filter=anonymous)
