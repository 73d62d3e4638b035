from typing import Any

def paths() -> tuple[str, ...]: ...
def load(
    path: str,
    tensors: dict[str, bytes],
    settings: tuple[int, int, int, float, bool, bool],
    codes: Any,
    scales: Any,
    level_pairs: Any,
    dimensions: int,
    /,
) -> object: ...
def read(
    network: object, question: Any, context: Any, limits: Any, own_start: int, own_end: int, /
) -> tuple[bytearray, float, tuple[int, int, float, float]]: ...
