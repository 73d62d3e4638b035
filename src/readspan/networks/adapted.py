"""A frozen BERT or RoBERTa with low-rank adapters (Hu et al., 2021) on its top layers.

It is written out, rather than taken from transformers and peft, so that its frozen products can run
in int8. `benchmarks/adapters.py` measures what that gains.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from readspan.networks.interface import Outputs
from readspan.networks.layers import attend, padding_bias
from readspan.networks.null_token import point

RANK, ADAPTED_LAYERS = 8, 4
_SCALE = 2.0

Load = Callable[[str], Tensor]


class SubwordInputs(NamedTuple):
    """Each is (batch, length), with the null token first."""

    ids: Tensor
    kinds: Tensor
    mask: Tensor
    is_edge: Tensor  # True at the null token, and where a span may start or end.


class _Int8Matrix:
    """A frozen (outputs, inputs) matrix, for products at two to three times float32's speed."""

    def __init__(self, matrix: Tensor) -> None:
        # Without VNNI, products of eight-bit weights would saturate.
        self._scales = matrix.abs().amax(1).clamp_min(1e-12) / 63
        codes = (matrix / self._scales[:, None]).round().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(codes, None)
        self._zeros = torch.zeros(len(matrix), dtype=torch.long)

    def apply_to(self, rows: Tensor) -> Tensor:
        scales = rows.abs().amax(-1, keepdim=True).clamp_min_(1e-20) / 127
        codes = (rows / scales).add_(128.5).to(torch.uint8)
        weights = self._packed, self._scales, self._zeros, None
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 128, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales)


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, states: Tensor, matrix: _Int8Matrix, transposed: _Int8Matrix) -> Tensor:
        saved.transposed = transposed
        return matrix.apply_to(states)

    @staticmethod
    def backward(saved: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return saved.transposed.apply_to(gradient), None, None


class AdaptedLinear(nn.Module):
    """Maps (tokens, inputs) to (tokens, outputs). Only the adapter is saved."""

    matrix: Tensor
    bias: Tensor

    def __init__(self, load: Load, name: str, *, is_adapted: bool, dtype: torch.dtype) -> None:
        super().__init__()
        self.name, matrix = f"{name}.weight", load(f"{name}.weight")
        self._int8 = (_Int8Matrix(matrix), _Int8Matrix(matrix.t())) if dtype == torch.int8 else None
        self.register_buffer("matrix", None if self._int8 else matrix.to(dtype), persistent=False)
        self.register_buffer("bias", load(f"{name}.bias"), persistent=False)
        outputs, inputs = matrix.shape
        self.down = (
            nn.Parameter(torch.randn(RANK, inputs) / (3 * inputs) ** 0.5) if is_adapted else None
        )
        self.up = nn.Parameter(torch.zeros(outputs, RANK)) if is_adapted else None

    def forward(self, states: Tensor, *, is_base: bool) -> Tensor:
        if self._int8:
            product: Callable[..., Tensor] = _Int8Product.apply
            mapped = product(states, *self._int8).add_(self.bias)
        else:
            mapped = functional.linear(states, self.matrix, self.bias)
        if is_base or self.down is None or self.up is None:
            return mapped
        return mapped.addmm(states @ self.down.t(), self.up.t(), alpha=_SCALE)


class _Norm(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, load: Load, name: str, epsilon: float) -> None:
        super().__init__()
        self._epsilon = epsilon
        for key in ("weight", "bias"):
            self.register_buffer(key, load(f"{name}.LayerNorm.{key}"), persistent=False)

    def forward(self, states: Tensor) -> Tensor:
        return functional.layer_norm(states, self.bias.shape, self.weight, self.bias, self._epsilon)


class _Layer(nn.Module):
    def __init__(self, load: Load, name: str, heads: int, epsilon: float, **how: Any) -> None:
        super().__init__()
        self._heads = heads
        self.attending = nn.ModuleList(
            AdaptedLinear(load, f"{name}.attention.self.{part}", **how)
            for part in ("query", "key", "value")
        )
        self.attended = AdaptedLinear(load, f"{name}.attention.output.dense", **how)
        self.attention_norm = _Norm(load, f"{name}.attention.output", epsilon)
        self.widening = AdaptedLinear(load, f"{name}.intermediate.dense", **how)
        self.narrowing = AdaptedLinear(load, f"{name}.output.dense", **how)
        self.output_norm = _Norm(load, f"{name}.output", epsilon)

    def forward(self, states: Tensor, mask: Tensor, *, is_base: bool) -> Tensor:
        """Map (batch · length, width) to the same shape."""
        projected = torch.cat([part(states, is_base=is_base) for part in self.attending], dim=1)
        found = attend(projected.view(*mask.shape, -1), padding_bias(mask), self._heads)
        states = self.attention_norm(states + self.attended(found.flatten(0, 1), is_base=is_base))
        hidden = functional.gelu(self.widening(states, is_base=is_base))
        read: Tensor = self.output_norm(states + self.narrowing(hidden, is_base=is_base))
        return read


class AdaptedTransformer(nn.Module):
    words: Tensor
    places: Tensor
    kinds: Tensor

    def __init__(
        self,
        load: Load,
        layers: int,
        heads: int,
        epsilon: float,
        first_place: int,
        dtype: torch.dtype,
    ) -> None:
        """`dtype` is that of the frozen matrices."""
        super().__init__()
        tables = {
            "words": load("embeddings.word_embeddings.weight"),
            "places": load("embeddings.position_embeddings.weight")[first_place:],
            "kinds": load("embeddings.token_type_embeddings.weight").repeat(2, 1),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)
        self.norm = _Norm(load, "embeddings", epsilon)
        self._states_dtype = dtype if dtype == torch.bfloat16 else torch.float32
        self.layers = nn.ModuleList(
            _Layer(
                load,
                f"encoder.layer.{at}",
                heads,
                epsilon,
                is_adapted=at >= layers - ADAPTED_LAYERS,
                dtype=dtype,
            )
            for at in range(layers)
        )
        self.pointers = nn.Linear(self.words.shape[1], 2)
        self.pointers.load_state_dict({k: load(f"qa_outputs.{k}") for k in ("weight", "bias")})
        self._base_pointers = [load(f"qa_outputs.{k}") for k in ("weight", "bias")]

    def forward(self, inputs: SubwordInputs, *, is_base: bool = False) -> Outputs:
        """Count places from the token after the null one. `is_base` leaves the adapter out."""
        batch, length = inputs.ids.shape
        states = self.words[inputs.ids] + self.kinds[inputs.kinds] + self.places[:length]
        states = self.norm(states.flatten(0, 1)).to(self._states_dtype)
        for layer in self.layers:
            states = layer(states, inputs.mask, is_base=is_base)
        weight, bias = self._base_pointers if is_base else self.pointers.parameters()
        logits = functional.linear(states, weight.to(states), bias.to(states))
        start, end = logits.view(batch, length, 2).split(1, dim=-1)
        return point(start, end, inputs.is_edge)

    def adapter(self) -> dict[str, Tensor]:
        """Give what was learned, by the names of the weights that it is merged into."""
        learned = {f"qa_outputs.{k}": v for k, v in self.pointers.state_dict().items()}
        for layer in self.modules():
            if isinstance(layer, AdaptedLinear) and not (layer.down is None or layer.up is None):
                learned |= {f"{layer.name}.down": layer.down, f"{layer.name}.up": _SCALE * layer.up}
        return {name: value.detach().cpu().half() for name, value in learned.items()}

    @torch.no_grad()
    def load_adapter(self, adapter: dict[str, Tensor]) -> None:
        self.pointers.load_state_dict({k: adapter[f"qa_outputs.{k}"] for k in ("weight", "bias")})
        for layer in self.modules():
            if isinstance(layer, AdaptedLinear) and not (layer.down is None or layer.up is None):
                layer.down.copy_(adapter[f"{layer.name}.down"])
                layer.up.copy_(adapter[f"{layer.name}.up"] / _SCALE)
