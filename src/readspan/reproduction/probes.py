"""Model-written questions that provoke the report's two kinds of error.

They come in pairs, with nearly the same words and another answer. A reader that only takes the
nearest candidate gets one of each pair right.
"""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from readspan.datasets.loading import read_examples
from readspan.evaluation.contexts import answer_examples
from readspan.evaluation.metrics import is_right
from readspan.reader import Reader

PROBES = Path(__file__).with_name("probes.jsonl")


def probe_scores(reader: Reader) -> dict[str, float]:
    """Give the percentage of each kind of probe whose best span is right."""
    probes, rights = read_examples(PROBES), defaultdict(list)
    for probe, answer in zip(probes, answer_examples(reader, probes), strict=True):
        rights[probe.article].append(is_right((answer.best_guess or answer).text, probe))
    return {kind: 100 * fmean(each) for kind, each in rights.items()}
