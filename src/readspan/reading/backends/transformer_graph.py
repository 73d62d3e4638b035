"""Run a transformer's graph under ONNX Runtime."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from readspan.errors import ReadspanError
from readspan.reading.backends.runtime import open_session
from readspan.reading.backends.subwords import Transformer, as_tokenizable, plain_tokenizer

# The reranker reads no more than this many tokens of a question and a passage.
_RERANKED_TOKENS = 200


class TransformerGraph:
    def __init__(self, graph: Path, tokenizer: Path, config: Path) -> None:
        self._session = open_session(str(graph))
        self._tokenizer = plain_tokenizer(Tokenizer.from_file(str(tokenizer)))
        self._capacity = json.loads(config.read_bytes())["capacity"]

    def as_reader(self) -> Transformer:
        first = self._tokenizer.encode("a", "a").ids[0]
        if self._logits([first] * 3, [0] * 3).shape != (2, 3):
            raise ReadspanError("This model was not trained for extractive question answering.")
        return Transformer(self._logits, self._tokenizer, first, self._capacity)

    def relevance(self, question: str, passage: str) -> float:
        """Give a cross-encoder's logit that the passage answers the question."""
        encode, most = self._tokenizer.encode, min(_RERANKED_TOKENS, self._capacity - 3)
        asked, read = (
            encode(as_tokenizable(t), add_special_tokens=False) for t in (question, passage)
        )
        asked.truncate(most // 2)
        read.truncate(most - len(asked))
        pair = self._tokenizer.post_process(asked, read)
        return float(self._logits(pair.ids, pair.type_ids)[0, 0])

    def _logits(self, ids: Sequence[int], kinds: Sequence[int]) -> NDArray[np.float32]:
        arrays = {"ids": np.array([ids], np.int64), "kinds": np.array([kinds], np.int64)}
        logits: NDArray[np.float32] = self._session.run(None, arrays)[0][0].T
        return logits
