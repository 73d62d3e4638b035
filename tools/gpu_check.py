"""Train, stop, resume and export each architecture, and print its examples a second.

It makes up its data, and runs on the CPU where there is no GPU. Arguments go to `readspan train`.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from readspan import Reader
from readspan.models.manifest import Model
from readspan.parallel.threads import count_cores

RECIPES = ("compact", "bidaf", "bidaf-char", "qanet", "qanet-conv")
BUDGET = ("--minutes", "0.3", "--set", "checkpoint_seconds=5", "--set", "threads=1")


def write_questions(path: Path, count: int) -> None:
    """Of about SQuAD's lengths, so that the speeds are those of a real run."""
    words = [word for word in Model.open("fast").table().words[:2000] if word.isalpha()]
    rng, rows = random.Random(count), []
    for _ in range(count):
        text = " ".join(rng.choices(words, k=rng.randint(90, 190)))
        asked = rng.choices(text.split(), k=12)
        answers = asked[:1] * (rng.random() < 0.7)
        rows.append({"question": " ".join(asked[1:]), "context": text, "answers": answers})
    path.write_text(json.dumps(rows))


def check(folder: Path, recipe: str) -> str:
    out = folder / recipe
    command = [sys.executable, "-m", "readspan", "train", recipe, "--out", str(out), *BUDGET]
    command += ["--train", str(folder / "train.json"), "--dev", str(folder / "dev.json")]
    command += sys.argv[1:]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
        while first.poll() is None and not (out / "checkpoint.safetensors").exists():
            time.sleep(0.05)
        first.kill()
    second = subprocess.run(command, capture_output=True, text=True, check=False)
    if second.returncode or "Resuming" not in second.stderr:
        raise SystemExit(f"{recipe} did not resume and finish:\n{second.stderr}")
    if not Reader.load(out).answers("When did it open?", "It opened in 1890."):
        raise SystemExit(f"{recipe} gives no span.")
    record = Model.open(out).networks[0].training[-1]
    rate = record["steps"] * record["run"]["batch_size"] / (60 * record["minutes"])
    return f"{recipe:12}{rate:8,.0f} examples a second ({record['hardware']})"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(count_cores()) as pool:
        write_questions(Path(scratch, "train.json"), 1_000)
        write_questions(Path(scratch, "dev.json"), 20)
        for line in pool.map(partial(check, Path(scratch)), RECIPES):
            print(line, flush=True)
