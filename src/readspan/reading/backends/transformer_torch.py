"""Run a Hugging Face model under torch."""

import threading
import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from readspan.errors import ReadspanError
from readspan.reading.backends.subwords import Transformer
from readspan.text.word_pieces import SubwordTokenizer


class TorchTransformer:
    def __init__(self, network: Any, tokenizer: Any) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise ReadspanError("This model's tokenizer gives no offsets. Use its fast tokenizer.")
        self.network, self.tokenizer = network.eval(), tokenizer
        self._lock = threading.Lock()  # Torch shares each window between the cores already.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.network, self.tokenizer)

    def on(self, device: Any, dtype: Any = None) -> Self:
        """Move the network, unless the device is None or a GPU that is not there."""
        if dtype not in (None, "auto"):
            self.network.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)
        name = "cpu" if device == -1 else f"cuda:{device}" if isinstance(device, int) else device
        is_there = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        if name is not None and not is_there.get(torch.device(name).type, True):
            warnings.warn(f"There is no device {name} here, so the CPU is used.", stacklevel=2)
        elif name is not None:
            self.network.to(name)
        return self

    def as_reader(self) -> Transformer:
        tokenizer, positions = self.tokenizer, self.network.config.to_dict()
        count = positions.get("max_position_embeddings") or positions.get("n_positions") or 512
        # RoBERTa and its kin count positions from the one after their padding's number.
        embeddings = getattr(self.network.base_model, "embeddings", None)
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        count = 512 if count < 0 else count if padding is None else count - padding - 1
        return Transformer(
            self._logits,
            SubwordTokenizer(tokenizer.backend_tokenizer),
            tokenizer.cls_token_id,
            min(tokenizer.model_max_length, count),
            is_question_first=tokenizer.padding_side == "right",
        )

    def _logits(self, ids: Sequence[int], kinds: Sequence[int]) -> NDArray[np.float32]:
        inputs = {"input_ids": ids, "token_type_ids": kinds, "attention_mask": [1] * len(ids)}
        wanted = inputs.keys() & self.tokenizer.model_input_names
        with self._lock, torch.inference_mode():
            device = self.network.device
            said = self.network(**{k: torch.tensor([inputs[k]], device=device) for k in wanted})
            return torch.cat([said.start_logits, said.end_logits]).float().cpu().numpy()
