"""Load `readspan serve` with concurrent clients, which share its two cores. Linux only."""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from measure import print_table, use_two_cores

from readspan import Reader
from readspan.datasets.loading import read_examples

CLIENTS = 32
# The library and the server take turns, so that a machine whose speed drifts treats them alike.
TURNS, SECONDS_A_TURN = 3, 20

# A request's bytes, and the answer and score that the library gave.
Case = tuple[bytes, tuple[str, float]]


async def client(port: int, cases: Iterator[Case], until: float) -> list[bool]:
    """Ask on one connection, with no HTTP library: its cost would be charged to the server."""
    incoming, outgoing = await asyncio.open_connection("127.0.0.1", port)
    verdicts = []
    while time.perf_counter() < until:
        request, expected = next(cases)
        outgoing.write(request)
        head = await incoming.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"content-length: ")[2].split()[0])
        reply = json.loads(await incoming.readexactly(length))
        verdicts.append((reply.get("answer"), reply.get("score")) == expected)
    outgoing.close()
    return verdicts


async def load(port: int, cases: Iterator[Case]) -> list[bool]:
    until = time.perf_counter() + SECONDS_A_TURN
    each = await asyncio.gather(*(client(port, cases, until) for _ in range(CLIENTS)))
    return [verdict for verdicts in each for verdict in verdicts]


def request(question: str, context: str) -> bytes:
    body = json.dumps({"question": question, "context": context})
    head = f"POST /answer HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + body).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 2.0's dev set")
    pairs = [(e.question, e.context) for e in read_examples(parser.parse_args().dev)]
    use_two_cores()
    reader = Reader.load()
    serial = [reader.answer(*pair) for pair in pairs]
    cases = cycle((request(*p), (a.text, a.score)) for p, a in zip(pairs, serial, strict=True))
    command, rows = [sys.executable, "-m", "readspan", "serve", "--port", "0"], []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            port = int(server.stderr.readline().rpartition(":")[2])
            for turn in range(1, TURNS + 1):
                began = time.perf_counter()
                library = len(list(reader.answer_many(pairs))) / (time.perf_counter() - began)
                began = time.perf_counter()
                verdicts = asyncio.run(load(port, cases))
                served = len(verdicts) / (time.perf_counter() - began)
                status = Path(f"/proc/{server.pid}/status").read_text()
                memory = int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) * 1024 / 1e6
                rates = f"{library:.0f}", f"{served:.0f} ({served / library:.0%})"
                rows.append([turn, *rates, verdicts.count(False), f"{memory:.0f} MB"])
        finally:
            server.terminate()
    print_table(["turn", "library, a second", "server", "errors or other answers", "memory"], rows)


if __name__ == "__main__":
    main()
