from collections.abc import Callable
from typing import Any

def paths() -> tuple[str, ...]: ...
def load(
    path: str,
    tensors: dict[str, bytes],
    settings: tuple[int, int, int, float, bool, bool],
    codes: Any,
    scales: Any,
    levels: Any,
    dimensions: int,
    /,
) -> object: ...
def encode_question(
    kinds_of: Callable[[str], int], record_of: Callable[[str], bytes], question: str, /
) -> bytearray: ...
def encode_context(
    kinds_of: Callable[[str], int],
    record_of: Callable[[str], bytes],
    text: str,
    lines_above: tuple[Any, ...],
    lines: tuple[Any, ...],
    sizes: tuple[int, int, int, int, int],
    /,
) -> list[tuple[bytearray, bytearray, bytearray, int, int]]: ...
def read(
    network: object, requests: tuple[tuple[Any, Any, Any, int, int], ...], top_k: int, /
) -> list[str | tuple[bytearray, float, float, list[tuple[int, int, float]]]]: ...
