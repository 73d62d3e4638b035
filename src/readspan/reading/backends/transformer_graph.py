"""Run a transformer's graph under ONNX Runtime."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from readspan.errors import ReadspanError
from readspan.reading.backends.runtime import open_session
from readspan.reading.backends.subwords import Transformer
from readspan.text.word_pieces import SubwordTokenizer

# The reranker reads no more than this many tokens of a question and a passage.
_RERANKED_TOKENS = 200


class TransformerGraph:
    def __init__(self, graph: Path, tokenizer: Path, config: Path) -> None:
        self._session = open_session(str(graph))
        self._tokenizer = SubwordTokenizer(Tokenizer.from_file(str(tokenizer)))
        self._capacity = json.loads(config.read_bytes())["capacity"]

    def as_reader(self) -> Transformer:
        first = self._tokenizer.frame("a").ids[0]
        if self._logits([first] * 3, [0] * 3).shape != (2, 3):
            raise ReadspanError("This model was not trained for extractive question answering.")
        return Transformer(self._logits, self._tokenizer, first, self._capacity)

    def relevance(self, question: str, passage: str) -> float:
        """Give a cross-encoder's logit that the passage answers the question."""
        most = min(_RERANKED_TOKENS, self._capacity)
        frame = self._tokenizer.frame(question[:most])
        read = self._tokenizer.ids(passage)[: max(most - len(frame.ids), 1)]
        return float(self._logits(*frame.around(read))[0, 0])

    def _logits(self, ids: Sequence[int], kinds: Sequence[int]) -> NDArray[np.float32]:
        arrays = {"ids": np.array([ids], np.int64), "kinds": np.array([kinds], np.int64)}
        logits: NDArray[np.float32] = self._session.run(None, arrays)[0][0].T
        return logits
