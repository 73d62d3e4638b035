"""Store one of everything with the readspan on the path: make_fixtures.py COMMIT.tar.xz

Run it with a release's source first on PYTHONPATH.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from readspan import Reader
from readspan.models.manifest import Model, Pretrained
from readspan.models.storing import store_model

sys.path.append(str(Path(__file__).parents[1]))
from conftest import save_tiny_transformer, write_towns

SETTINGS = ["network.width=16", "network.heads=2", "network.blocks=1", "batch_size=4", "threads=1"]
SETTINGS += ["evaluations=0", "precision=float32", "int8=false", "checkpoint_seconds=0"]
DATA = ["--train", "train.json", "--dev", "dev.json"]
TRAIN = ["train", "compact", *DATA, "--vectors", "glove.txt", "--steps", "30"]
TRAIN += [part for setting in SETTINGS for part in ("--set", setting)]
EXTRACT = ["extract", "docs", "--fields", "fields.toml", "-o", "table.jsonl"]
ADAPT = ["train", "fine-tune", "--from", "cascade", *DATA, "--steps", "30"]
ADAPT += ["--set", "checkpoint_seconds=0", "--set", "int8=false", "--set", "precision=float32"]
OFFLINE = {"HF_HUB_CACHE": "hub", "HF_HUB_OFFLINE": "1"}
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


def store_transformers():
    """Put tiny ones into a cache of the hub client's, and make models of them."""
    named = {}
    for role, kind, head, settings in (
        ("reader", "Roberta", "ForQuestionAnswering", {}),
        ("reranker", "Bert", "ForSequenceClassification", {"num_labels": 1}),
    ):
        cached, revision = Path(f"hub/models--tiny--{role}"), "a" * 40
        snapshot = cached / "snapshots" / revision
        save_tiny_transformer(kind, snapshot, head, max_position_embeddings=514, **settings)
        (cached / "refs").mkdir()
        (cached / "refs/main").write_text(revision)
        named[role] = Pretrained(f"tiny/{role}", revision)
    best = Model.open("best")
    cascade = replace(best.cascade, **named, adapter=None, training=[])
    store_model(replace(Model.open("tuned"), cascade=cascade, ranker=best.ranker), Path("cascade"))
    run(*ADAPT, "--out", "adapter")
    run(*ADAPT, "--out", "cut-adapter", until=Path("cut-adapter/checkpoint.safetensors").exists)
    run("calibrate", "tiny/reader", "--dev", "dev.json", "--out", "calibrated")


def store_fields():
    Path("bills").mkdir()
    rows = ["file,total"]
    for number in range(8):
        Path(f"bills/{number}.txt").write_text(f"Net: ${100 + number}\nGross: ${120 + number}\n")
        rows.append(f"bills/{number}.txt,{120 + number}")
    Path("corrected.csv").write_text("\n".join(rows[:-2]))
    Path("bills.toml").write_text('[total]\nask = "What is the total?"\ntype = "money"\n')
    fields = "--fields", "bills.toml"
    run(
        "train",
        "fine-tune",
        "--from",
        "tuned",
        "--train",
        "corrected.csv",
        *fields,
        "--out",
        "learned",
    )
    for sheet in ("bills.xlsx", "bills.csv", "bills.jsonl"):
        run("extract", "bills", *fields, "--model", "learned", "-o", sheet)


def store():
    write_towns(Path())
    run(*TRAIN, "--out", "whole")
    run(*TRAIN, "--out", "cut", until=Path("cut/checkpoint.safetensors").exists)
    run("train", "fine-tune", "--from", "whole", *DATA, "--steps", "60", "--out", "tuned")
    for name, method in (("ensemble", "mean"), ("vote", "vote")):
        run("ensemble", "whole", "tuned", "--dev", "dev.json", "--method", method, "--out", name)
    store_transformers()
    store_fields()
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
    ask = [sys.executable, "-m", "readspan", "ask", ASKED[0][0], "--text", ASKED[0][1], "--json"]
    calibrated = json.loads(subprocess.check_output([*ask, "--model", "calibrated"]))
    said |= {"adapt": ADAPT, "environment": OFFLINE, "calibrated": calibrated}
    Path("said.json").write_text(json.dumps(said))


def anonymous(entry):
    is_kept = "logs" not in entry.name and not entry.name.endswith((".partial", "-shm"))
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry if is_kept else None


if __name__ == "__main__":
    archive = tarfile.open(Path(sys.argv[1]).resolve(), "w:xz")  # noqa: SIM115
    with archive, tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ |= OFFLINE
        store()
        archive.add(".", filter=anonymous)
