"""From a model folder's files to the backend, or the vote, that reads with them."""

from collections.abc import Sequence
from itertools import islice

from readspan.reading.averaging import MeanBackend
from readspan.reading.backend import WindowedBackend, WordBackend
from readspan.reading.model import Model, StoredNetwork
from readspan.reading.runtime import OnnxNetwork
from readspan.reading.voting import Vote
from readspan.text.lexicon import Lexicon
from readspan.text.windows import Windowing


class Opener:
    """Loads each table of vectors once, however many networks use it."""

    def __init__(self) -> None:
        self._lexicons: dict[str, Lexicon] = {}

    def open(self, model: Model) -> WindowedBackend | Vote:
        if not model.voters:
            return self._mean(model, model.networks, model.windowing)
        networks = iter(model.networks)
        return Vote(
            [
                (self._mean(model, list(islice(networks, v.networks)), v.windowing), v.calibration)
                for v in model.voters
            ]
        )

    def open_network(
        self, model: Model, network: StoredNetwork, windowing: Windowing
    ) -> WindowedBackend:
        vectors = network.vectors or model.vectors
        if vectors.sha256 not in self._lexicons:
            self._lexicons[vectors.sha256] = Lexicon(model.table(vectors))
        graph = OnnxNetwork(model.read(network.graph))
        return WordBackend(self._lexicons[vectors.sha256], windowing, graph)

    def _mean(
        self, model: Model, networks: Sequence[StoredNetwork], windowing: Windowing
    ) -> WindowedBackend:
        members = [self.open_network(model, network, windowing) for network in networks]
        shares = [network.share for network in networks]
        return MeanBackend(members, shares) if len(members) > 1 else members[0]
