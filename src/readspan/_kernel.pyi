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
def lexicon(lists: tuple[bytes, ...], keeps_case: bool, /) -> object: ...
def terms(lexicon: object, text: str, /) -> bytes | None: ...
def compare(
    path: str,
    codes: Any,
    scales: Any,
    levels: Any,
    dimensions: int,
    wanted: bytes,
    texts: tuple[bytes, ...],
    /,
) -> bytes: ...
def text(
    lexicon: object,
    kinds_of: Callable[[str], int],
    record_of: Callable[[str], bytes],
    string: str,
    lines_above: tuple[Any, ...],
    lines: tuple[Any, ...],
    sizes: tuple[int, int, int, int, int],
    is_question: bool,
    /,
) -> object: ...
def find(
    networks: tuple[tuple[object, float], ...],
    pairs: tuple[tuple[object, object], ...],
    top_k: int,
    prior_weight: float,
    /,
) -> list[str | tuple[list[tuple[int, int, float]], float, int]]: ...
def windows(text: object, /) -> list[tuple[bytes, bytes, bytes, int, int]]: ...
def read(
    networks: tuple[tuple[object, float], ...], question: bytes, window: bytes, /
) -> str | tuple[bytearray, float]: ...
