"""How a context becomes tokens and features. A model is read with the version it was trained with.

A change that alters what a network is given needs a new version, in a module of its own.
"""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from readspan.text.blocks import Context
from readspan.text.features import ContextSide, Side
from readspan.text.versions import laid_out, prose
from readspan.text.windows import Window, Windowing


class TextVersion(Protocol):
    def split_windows(self, context: Context, windowing: Windowing) -> Iterator[Window]:
        """Yield the windows lazily. A context without tokens has none."""

    def network_inputs(self, question: Side, window: ContextSide) -> dict[str, NDArray[np.generic]]:
        """Name the arrays of one question and window as `networks.interface.Inputs` does."""


TEXT_VERSIONS: dict[int, TextVersion] = {1: prose, 2: laid_out}
NEWEST_TEXT_VERSION = max(TEXT_VERSIONS)
