"""Train the matcher on folders' questions, less those that are held out for the rankers."""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from readspan.datasets.labelled_data import read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.documents.answering import PASSAGES_WEIGHED
from readspan.documents.ranking.matcher import (
    LAYERS,
    Asked,
    Matches,
    find_matches,
    line_logits,
    packed,
)
from readspan.documents.ranking.passage_lines import lines_of
from readspan.evaluation.locating import occurrences
from readspan.fitting.situations import Situation, situations_of
from readspan.models.manifest import Model
from readspan.models.storing import store_model
from readspan.training.recipe import load_recipe

HELD_OUT = load_recipe(str(Path(__file__).parent / "recipes" / "compact.toml")).held_out
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY, VECTOR_DROPOUT = 5, 16, 0.004, 0.03, 0.3
SMALL_COLLECTIONS = 0.7  # The share of questions that are asked in one as well.
# Most lines are plainly wrong. Every other epoch sees only those that the one before it liked.
RIVALS = 80


@dataclass
class Case:
    matches: Matches
    truths: np.ndarray  # Of each line, and last of there being none.
    rivals: np.ndarray | None = None


def case_of(situation: Situation) -> Iterator[Case]:
    """Yield none where retrieval loses the answer."""
    question, index = situation.question, situation.index
    hits = index.search(question.question, PASSAGES_WEIGHED)
    lines, truths = lines_of(tuple(hit.passage.context for hit in hits)), []
    for hit, edges in zip(hits, lines.edges, strict=True):
        answers = question.answers if situation.path in (None, hit.path) else ()
        found = (occurrences(answer, hit.passage.context, is_exact=False) for answer in answers)
        starts = [start for each in found for start, _ in each]
        truths += [any(first <= at < last for at in starts) for first, last in edges]
    if any(truths) or not question.answers:
        matches = find_matches(Asked(question.question, index, hits), hits, lines)
        halved = Matches(*(each.astype(np.float16) for each in matches))
        yield Case(halved, np.array([*truths, not question.answers]))


def loss_of(weights: dict[str, Tensor], case: Case, *, is_whole: bool) -> Tensor:
    matches, truths = case.matches, case.truths
    if not is_whole and (kept := case.rivals) is not None:
        matches = matches._replace(pairs=matches.pairs[kept], lines=matches.lines[kept])
        truths = truths[[*kept, -1]]
    tensors: dict[str, Any] = {k: torch.from_numpy(v).float() for k, v in matches._asdict().items()}
    tensors["vectors"] = torch.dropout(tensors["vectors"], VECTOR_DROPOUT, train=True)
    logits = line_logits(weights, Matches(**tensors), torch)
    if is_whole:
        liked = np.argsort(-logits.detach().numpy()[:-1])[:RIVALS]
        case.rivals = np.union1d(liked, np.flatnonzero(truths[:-1]))
    loss: Tensor = logits.logsumexp(0) - logits[torch.from_numpy(truths)].logsumexp(0)
    return loss


def train(cases: list[Case]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    weights = {
        layer: (torch.randn(inputs + 1, outputs) / (3 * inputs) ** 0.5).requires_grad_()
        for layer, (inputs, outputs) in LAYERS.items()
    }
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    for epoch in range(EPOCHS):
        random.Random(epoch).shuffle(cases)
        total = 0.0
        for at in range(0, len(cases), BATCH):
            left = 1 - (epoch + at / len(cases)) / EPOCHS
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 1.3 * left)
            optimiser.zero_grad()
            for case in cases[at : at + BATCH]:
                loss = loss_of(weights, case, is_whole=epoch % 2 == 0)
                torch.autograd.backward(loss)
                total += loss.item()
            optimiser.step()
        print(f"Epoch {epoch + 1}: loss {total / len(cases):.3f}", flush=True)
    return {layer: values.detach().numpy() for layer, values in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", help="each beside its docs folder")
    parser.add_argument(
        "--out", type=Path, required=True, help="a copy of fast with the new matcher"
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    sets = read_labelled(arguments.questions, Use.SCORING, LoadOptions(), None, print).sets
    kept = [each.split(HELD_OUT)[0] for each in sets]
    situations = situations_of(kept, print, SMALL_COLLECTIONS)
    matcher = packed(train([case for each in situations for case in case_of(each)]))
    fast = Model.open("fast")
    assert fast.ranker
    store_model(replace(fast, ranker=replace(fast.ranker, matcher=matcher)), arguments.out)


if __name__ == "__main__":
    main()
