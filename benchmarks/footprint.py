"""Build the wheel, install it alone, and measure `readspan ask` from a cold start."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import print_table, process_cost, use_two_cores

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
FILLER = "Bees gather nectar from many flowers, and carry it home to their hives. "


def main(folder: Path) -> None:
    use_two_cores()
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    pip, ask = folder / "env/bin/pip", (folder / "env/bin/readspan", "ask", QUESTION)
    project = Path(__file__).parents[1]
    subprocess.run([pip, "wheel", "-q", "--no-deps", "-w", folder, project], check=True)
    wheel = next(folder.glob("*.whl"))
    empty = megabytes_in(folder / "env/lib")
    subprocess.run([pip, "install", "-q", wheel], check=True)
    print(f"Wheel: {wheel.stat().st_size / 1e6:.1f} MB")
    print(f"Installed, with its dependencies: {megabytes_in(folder / 'env/lib') - empty:.0f} MB")
    subprocess.run([*ask, "--text", BRIDGE], check=True, cwd=folder)

    rows = []
    for model in ("fast", "accurate"):
        costs = [process_cost(*ask, "--text", BRIDGE, "--model", model) for _ in range(7)]
        seconds, memory = zip(*costs, strict=True)
        rows.append([model, f"{median(seconds):.2f} s", f"{max(memory):.0f} MB"])
    print_table(["one ask", "median of 7", "peak memory"], rows)

    rows = []
    for characters in (100_000, 1_000_000, 10_000_000):
        (folder / "long.txt").write_text(FILLER * (characters // len(FILLER)))
        # Of a named file only the likeliest passages are read, but of standard input every window.
        spent, peak = process_cost("sh", "-c", '"$@" < "$0"', folder / "long.txt", *ask)
        rows.append([f"{characters:,}", f"{spent:.2f} s", f"{peak:.0f} MB"])
    print_table(["characters of context", "one ask", "peak memory"], rows)


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
