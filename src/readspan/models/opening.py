"""From a model's name or folder to the finder that reads with it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from readspan.models.hub import check_unchanged, is_hugging_face, load_transformer, pretrained_of
from readspan.models.manifest import BUNDLED, Model, StoredNetwork
from readspan.reading.backends import Backend
from readspan.reading.backends.mean import MeanBackend
from readspan.reading.backends.runtime import OnnxNetwork
from readspan.reading.backends.words import WordBackend
from readspan.reading.calibration import Calibration
from readspan.reading.finder import Finder
from readspan.reading.vote import Vote
from readspan.reading.windowed import WindowedFinder
from readspan.text.lexicon import Lexicon
from readspan.text.windows import Windowing

# By their tables' checksums, so that a table is in memory once however many networks use it.
_lexicons: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()


@dataclass(frozen=True)
class OpenModel:
    model: Model
    finder: Finder

    @property
    def calibration(self) -> Calibration | None:
        """None for a Hugging Face model that has had none fitted."""
        return None if self.model.pretrained and not self.model.scores else self.model.calibration


def open_model(name: str | os.PathLike[str]) -> OpenModel:
    if is_hugging_face(name):
        return open_transformer(name)
    return Opener().opened(Model.open(name))


def open_transformer(name: Any, *arguments: Any, **options: Any) -> OpenModel:
    """Make a model of a Hugging Face one, from the arguments of `load_transformer`."""
    backend = load_transformer(name, bundled_lexicon, *arguments, **options)
    named = pretrained_of(backend.network)
    model = Model(Path(), None, backend.windowing, [], Calibration(), pretrained=named)
    return OpenModel(model, WindowedFinder(backend, model.prior_weight))


def lexicon_of(model: Model, network: StoredNetwork | None = None) -> Lexicon:
    vectors = model.vectors_of(network or model.networks[0])
    if (lexicon := _lexicons.get(vectors.sha256)) is None:
        lexicon = _lexicons[vectors.sha256] = Lexicon(model.table(network))
    elif not (model.folder / vectors.path).resolve().is_relative_to(BUNDLED.resolve()):
        model.read(vectors)  # A damaged copy is still named.
    return lexicon


@cache
def bundled_lexicon() -> Lexicon:
    """What knows how rare and how alike English words are, whichever model reads."""
    return lexicon_of(Model.open("fast"))


class Opener:
    """Opens a model's networks, and puts them together."""

    def opened(self, model: Model) -> OpenModel:
        return OpenModel(model, self.open(model))

    def open(self, model: Model) -> Finder:
        if named := model.pretrained:
            check_unchanged(named)
            backend = load_transformer(named.name, bundled_lexicon, revision=named.revision)
            return WindowedFinder(backend, model.prior_weight)
        if not model.voters:
            return self._mean(model, model.networks)
        networks, members = iter(model.networks), []
        for voter in model.voters:
            own = list(islice(networks, voter.networks))
            alone = replace(model, windowing=voter.windowing)
            members.append((self._mean(alone, own), voter.calibration))
        return Vote(members)

    def open_network(
        self, model: Model, network: StoredNetwork, windowing: Windowing, cut_as: int
    ) -> Backend:
        graph, version = OnnxNetwork(model.read(network.graph)), model.text_version_of(network)
        return WordBackend(lexicon_of(model, network), windowing, graph, version, cut_as)

    def _mean(self, model: Model, networks: Sequence[StoredNetwork]) -> WindowedFinder:
        newest = max(map(model.text_version_of, networks))
        members = [self.open_network(model, n, model.windowing, newest) for n in networks]
        shares = [network.share for network in networks]
        backend = MeanBackend(members, shares) if len(members) > 1 else members[0]
        return WindowedFinder(backend, model.prior_weight, whole_values=newest > 1)
