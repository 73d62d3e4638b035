"""Measure readspan beside transformers: the same questions, two cores, text in to answers out."""

import argparse
import math
import random
import sys
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from statistics import harmonic_mean

import numpy as np
from arithmetic import matrix_speed, operations_a_question, under_torch
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter
from measure import print_table, process_cost, use_two_cores
from rivals import Layout, prepare
from sizes import installed_megabytes
from systems import RIVALS, SYSTEMS, System, open_system

from readspan import Reader
from readspan.datasets.examples import Example
from readspan.datasets.loading import read_examples
from readspan.evaluation.metrics import official_scores
from readspan.reading.backends.kernel import chosen_path

BASELINE = "roberta-int8"
LAYOUTS = [Layout(size, workers) for size in (1, 4, 8) for workers in (1, 2)]
# The systems take turns, so that a machine whose speed drifts treats them alike.
TURNS = 6
SINGLE_CALLS = 200


def timed(system: System, examples: Sequence[Example]) -> tuple[float, list[str]]:
    pairs = [(example.question, example.context) for example in examples]
    began = time.perf_counter()
    answers = system(pairs)
    return time.perf_counter() - began, answers


def at_its_best(name: str, examples: Sequence[Example]) -> System:
    # Of like length, as the batches of a long run are.
    trial = sorted(examples, key=lambda example: len(example.context))[len(examples) // 2 :][:32]
    if name not in RIVALS:
        timed(system := open_system(name), trial)  # It pays for what is loaded on first use.
        return system
    seconds = dict.fromkeys(LAYOUTS, math.inf)
    for layout in LAYOUTS * 3:  # A slow spell of the machine must not cost a rival its best one.
        system = open_system(name, layout)
        timed(system, trial[:2])
        seconds[layout] = min(seconds[layout], timed(system, trial)[0])
    best = min(seconds, key=seconds.__getitem__)
    print(f"{name} is fastest with {best}", flush=True)
    return open_system(name, best)


def throughput(
    names: Sequence[str], examples: Sequence[Example]
) -> tuple[dict[str, tuple[float, float]], list[float]]:
    """Give each system's F1 and questions a second, and the machine's speed at matrix products."""
    peaks = []
    systems = {name: at_its_best(name, examples) for name in names}
    seconds = dict.fromkeys(names, 0.0)
    answers: dict[str, dict[str, str]] = {name: {} for name in names}
    for turn in range(TURNS):
        part = examples[turn * len(examples) // TURNS : (turn + 1) * len(examples) // TURNS]
        peaks.append((matrix_speed(int8=False), matrix_speed(int8=True)))
        for name, system in systems.items():
            spent, texts = timed(system, part)
            seconds[name] += spent
            answers[name].update(zip((example.id for example in part), texts, strict=True))
    rates = {
        name: (official_scores(examples, answers[name])["f1"], len(examples) / seconds[name])
        for name in names
    }
    return rates, list(map(harmonic_mean, zip(*peaks, strict=True)))


def latencies(names: Sequence[str], examples: Sequence[Example]) -> dict[str, list[float]]:
    """Time single calls in milliseconds, each on a paragraph that the system has not seen."""
    systems = {name: open_system(name) for name in names}
    spent: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(TURNS):
        for name, system in systems.items():
            spent[name] += [1000 * timed(system, [example])[0] for example in examples[turn::TURNS]]
    return spent


def plot(rates: dict[str, tuple[float, float]], questions: int, path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, (f1, rate) in rates.items():
        axes.plot(rate, f1, "o", color="tab:gray" if name in RIVALS else "tab:blue")
        lift = -14 if name.endswith("torch") else 7
        axes.annotate(name, (rate, f1), (0, lift), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="questions a second, on two cores")
    axes.set(ylabel=f"F1 on {questions:,} dev questions")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.margins(0.12, 0.15)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


def print_arithmetic(rate: float, peaks: Sequence[float], examples: Sequence[Example]) -> None:
    operations = operations_a_question("fast", examples)
    print(f"\nfast: {operations / 1e6:.0f} million operations a question")
    for name, peak in zip(("float32", "int8"), peaks, strict=True):
        share = operations * rate / peak
        print(f"{name} products: {peak / 1e9:.0f} billion a second, of which fast has {share:.1%}")


def print_scaling(examples: Sequence[Example]) -> None:
    reader, pairs = Reader.load(), [(example.question, example.context) for example in examples]
    alone, together = np.median(
        [
            (
                timed(lambda _: [reader.answer(*pair).text for pair in pairs], [])[0],
                timed(lambda _: [answer.text for answer in reader.answer_many(pairs)], [])[0],
            )
            for _ in range(TURNS)
        ],
        axis=0,
    )
    print(f"Two threads answer {alone / together:.2f} times as many questions as one")


def print_rounding(examples: Sequence[Example]) -> None:
    for name, reader in ((chosen_path(), Reader.load()), ("torch", under_torch("fast"))):
        answers = {e.id: reader.answer(e.question, e.context).text for e in examples}
        print(f"F1 on all of dev under {name}: {official_scores(examples, answers)['f1']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 2.0's dev set")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument(
        "--paragraphs", type=int, help="a seeded sample of this many (default: all)"
    )
    parser.add_argument("--plot", type=Path, help="draw F1 against speed into this image")
    parser.add_argument("--torch", action="store_true", help="also score fast under torch")
    arguments = parser.parse_args()
    names = list(dict.fromkeys([*arguments.systems, BASELINE]))
    use_two_cores()
    for name in set(names) & set(RIVALS):
        prepare(name.split("-")[0])

    paragraphs = [
        list(group) for _, group in groupby(read_examples(arguments.dev), lambda e: e.context)
    ]
    random.Random(0).shuffle(paragraphs)
    examples = [example for group in paragraphs[: arguments.paragraphs] for example in group]
    print(f"{len(examples):,} questions; kernel: {chosen_path()}", flush=True)
    rates, peaks = throughput(names, examples)
    firsts = [group[0] for group in paragraphs[-SINGLE_CALLS:]]
    single = latencies(names, firsts)

    rows = []
    for name in names:
        f1, rate = rates[name]
        median, worst = np.percentile(single[name], [50, 99])
        command = (sys.executable, Path(__file__).with_name("systems.py"), name)
        seconds, megabytes = np.median([process_cost(*command) for _ in range(3)], axis=0)
        rows.append(
            [
                name,
                f"{f1:.1f}",
                f"{rate:,.0f} ({rate / rates[BASELINE][1]:.1f}×)",
                f"{median:.2f} ms ({np.median(single[BASELINE]) / median:.1f}×)",
                f"{worst:.1f} ms",
                f"{seconds:.2f} s",
                f"{megabytes:.0f} MB",
                f"{installed_megabytes(name):,.0f} MB",
            ]
        )
    header = ["system", "F1", "questions a second", "median call", "99th", "cold start", "memory"]
    print_table([*header, "installed"], rows)
    if "fast" in names:
        print_arithmetic(rates["fast"][1], peaks, firsts)
        print_scaling(examples)
    if arguments.torch:
        print_rounding([example for group in paragraphs for example in group])
    if arguments.plot:
        plot(rates, len(examples), arguments.plot)


if __name__ == "__main__":
    main()
