"""From a model's name or folder to the finder that reads with it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from readspan.models.graphs import Graph, graphs_of
from readspan.models.hub import (
    check_unchanged,
    has_torch,
    is_hugging_face,
    load_graph,
    load_transformer,
    named_without_torch,
    pretrained_of,
)
from readspan.models.manifest import BUNDLED, Model, Pretrained, Ranker, StoredNetwork, damaged
from readspan.models.storing import with_full_paths
from readspan.reading.backends import Backend
from readspan.reading.backends.kernel import ONNX_RUNTIME, KernelBackend, KernelNetwork, chosen_path
from readspan.reading.backends.mean import MeanBackend
from readspan.reading.backends.rendered import RenderedBackend
from readspan.reading.backends.runtime import OnnxNetwork
from readspan.reading.backends.subwords import SubwordBackend
from readspan.reading.backends.words import FromArrays, WordBackend, WordNetwork
from readspan.reading.calibration import Calibration
from readspan.reading.finder import Finder
from readspan.reading.vote import Vote
from readspan.reading.windowed import WindowedFinder
from readspan.text.lexicon import Lexicon
from readspan.text.windows import Windowing

if TYPE_CHECKING:
    from readspan.reading.backends.transformer_torch import TorchTransformer

# By their tables' checksums, so that a table is in memory once however many networks use it.
_lexicons: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()


@dataclass(frozen=True)
class Screener:
    """The cheap models that choose the few passages which a transformer reads."""

    finder: Finder
    ranker: Ranker
    relevance: Callable[[str, str], float]  # A cross-encoder's logit, of a question and a passage.


@dataclass(frozen=True)
class OpenModel:
    model: Model
    finder: Finder
    screener: Screener | None = None
    in_torch: "TorchTransformer | None" = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the paths of its files or, for a model that torch runs, the network itself."""
        if self.in_torch:
            return _under_torch, (self.model, self.in_torch)
        return Opener().opened, (with_full_paths(self.model),)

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
    if has_torch() or not isinstance(name, str | os.PathLike):
        in_torch = load_transformer(name, *arguments, **options)
        return _under_torch(_unfitted(pretrained_of(in_torch.network, options)), in_torch)
    named = named_without_torch(name, options.get("revision"))
    return Opener().opened(_unfitted(Graph(_unfitted(named), named).pinned()))


def _unfitted(named: Pretrained) -> Model:
    return Model(Path(), None, Windowing(), [], Calibration(), pretrained=named)


def _under_torch(model: Model, in_torch: "TorchTransformer") -> OpenModel:
    backend = SubwordBackend(in_torch.as_reader(), bundled_lexicon)
    return OpenModel(model, WindowedFinder(backend, model.prior_weight), in_torch=in_torch)


def lexicon_of(model: Model, network: StoredNetwork | None = None) -> Lexicon:
    vectors = model.vectors_of(network or model.networks[0])
    if (lexicon := _lexicons.get(vectors.sha256)) is None:
        lexicon = _lexicons[vectors.sha256] = Lexicon(model.table(network))
    elif not (model.folder / vectors.path).resolve().is_relative_to(BUNDLED.resolve()):
        model.read(vectors)  # A damaged copy is still named.
    return lexicon


@cache
def bundled_lexicon() -> Lexicon:
    """Give the words' rarities and vectors that ranking uses, whichever model reads."""
    return lexicon_of(Model.open("fast"))


@cache
def default_ranker() -> Ranker:
    """A model without a ranker of its own borrows that of `fast`."""
    ranker = Model.open("fast").ranker
    assert ranker
    return ranker


def _runnable(model: Model, network: StoredNetwork, lexicon: Lexicon) -> WordNetwork:
    """The kernel runs a compact network from its weights. ONNX Runtime runs any graph."""
    graph, version = model.read(network.graph), model.text_version_of(network)
    weights, path = network.weights, chosen_path()
    is_compact = network.architecture == "compact" and path != ONNX_RUNTIME
    if not (is_compact and weights and (model.folder / weights.path).exists()):
        return FromArrays(OnnxNetwork(graph), version)
    int8 = all(each.get("run", {}).get("int8", True) for each in network.training[-1:])
    data = model.read(weights)
    try:
        return KernelNetwork(path, data, network.settings, lexicon.table, version, int8=int8)
    except ValueError as error:
        raise damaged(model.folder, str(error)) from error


class Opener:
    """Opens a model's networks, and puts them together."""

    def opened(self, model: Model) -> OpenModel:
        if named := model.pretrained:
            check_unchanged(named)
            if has_torch():
                return _under_torch(model, load_transformer(named.name, revision=named.revision))
            backend = SubwordBackend(load_graph(Graph(model, named)).as_reader(), bundled_lexicon)
            return OpenModel(model, WindowedFinder(backend, model.prior_weight))
        quick = self._of_networks(model)
        if not (cascade := model.cascade):
            return OpenModel(model, quick)
        reranker, reader = map(load_graph, graphs_of(model))
        inner = SubwordBackend(reader.as_reader(), bundled_lexicon)
        wide = replace(inner.windowing, longest_span=inner.windowing.overlap * 3 // 4)
        rendered = RenderedBackend(inner.adjusted(wide, whole_words=True))
        screener = Screener(quick, cascade.quick_ranker or default_ranker(), reranker.relevance)
        return OpenModel(model, WindowedFinder(rendered, model.prior_weight, True), screener)

    def open(self, model: Model) -> Finder:
        return self.opened(model).finder

    def _of_networks(self, model: Model) -> Finder:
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
        lexicon, version = lexicon_of(model, network), model.text_version_of(network)
        runnable = _runnable(model, network, lexicon)
        is_in_kernel = isinstance(runnable, KernelNetwork) and version == cut_as == 2
        kind = KernelBackend if is_in_kernel else WordBackend
        return kind(lexicon, windowing, runnable, version, cut_as)

    def _mean(self, model: Model, networks: Sequence[StoredNetwork]) -> WindowedFinder:
        newest = max(map(model.text_version_of, networks))
        members = [self.open_network(model, n, model.windowing, newest) for n in networks]
        shares = [network.share for network in networks]
        backend = MeanBackend(members, shares) if len(members) > 1 else members[0]
        return WindowedFinder(backend, model.prior_weight, whole_values=newest > 1)
