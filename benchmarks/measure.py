"""What the benchmarks share: two cores, the cost of a process, and tables."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

# A child's peak memory counts its parent's at the fork, so a small process stands between them.
_TIMER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def use_two_cores() -> None:
    """Keep this process and its children to two cores, and say which kind. Linux only."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{len(os.sched_getaffinity(0))} cores of {name[1] if name else platform.machine()}")


def process_cost(*command: str | Path) -> tuple[float, float]:
    """Run a command, and give its seconds and its peak memory in MB."""
    seconds, kibibytes = subprocess.check_output([sys.executable, "-c", _TIMER, *command]).split()
    return float(seconds), int(kibibytes) * 1024 / 1e6


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
