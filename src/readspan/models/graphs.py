"""Keep the graphs that are built from Hugging Face models, so that each is built only once."""

import hashlib
import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

from readspan.errors import ReadspanError
from readspan.files import read_json
from readspan.models.downloads import (
    CONFIG,
    TOKENIZER,
    WEIGHTS,
    cache_folder,
    cannot_write,
    commit_of,
    files_of,
)
from readspan.models.manifest import Model, Pretrained, StoredFile

# Part of each folder's name. Raise it with any change to how a graph is built.
GRAPH_FORMAT = 1
GRAPH = "graph.onnx"
# In a model's folder, the graphs that were put there to be carried to another machine.
CARRIED = "graphs"
_CHECKSUMS = "checksums.json"


@dataclass(frozen=True)
class Graph:
    """A pretrained model, with the adapter that is merged into it."""

    model: Model
    named: Pretrained
    adapter: StoredFile | None = None

    @property
    def key(self) -> str:
        # With the 1.0, folders that earlier releases built or carried keep their names.
        described = json.dumps([asdict(self.named), self.adapter and self.adapter.sha256, 1.0])
        return f"{GRAPH_FORMAT}-{hashlib.sha256(described.encode()).hexdigest()[:24]}"

    def at_hand(self) -> Path | None:
        """Give the folder of the graph if it is built already, in the model or in the cache."""
        folders = self.model.folder / CARRIED / self.key, cache_folder() / self.key
        if found := next(filter(_is_whole, folders), None):
            return found
        # One that was built before the model was pinned will do, if it is of the same commit.
        loose = replace(self, named=replace(self.named, revision=None))
        found = loose.at_hand() if self.named.revision else None
        return found if found and loose.pinned() == self.named else None

    def pinned(self) -> Pretrained:
        """Name the very commit that the graph was built from."""
        commit = read_json(self.fetch() / CONFIG).get("commit")
        return replace(self.named, revision=commit or self.named.revision)

    def fetch(self) -> Path:
        """Give the folder of the graph, its tokenizer and its settings. Build it if need be."""
        if folder := self.at_hand():
            return folder
        import filelock

        try:
            cache_folder().mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(cache_folder() / "building.lock"):
                return self.at_hand() or self._build()  # Another run may have built it meanwhile.
        except OSError as error:
            raise ReadspanError(cannot_write(error)) from error

    def _build(self) -> Path:
        import safetensors.numpy

        from readspan.models.conversion import BertWeights, build_graph

        adapter = safetensors.numpy.load(self.model.read(self.adapter)) if self.adapter else None
        folder = cache_folder() / self.key
        for stale in (folder, *cache_folder().glob("building-*")):
            shutil.rmtree(stale, ignore_errors=True)
        with (
            files_of(self.named) as files,
            tempfile.TemporaryDirectory(prefix="building-", dir=cache_folder()) as temporary,
        ):
            (draft := Path(temporary, "draft")).mkdir()
            config: dict[str, Any] = read_json(files[CONFIG])
            try:
                weights = BertWeights(files[WEIGHTS], config, adapter)
                (draft / GRAPH).write_bytes(build_graph(weights))
            except (KeyError, TypeError, safetensors.SafetensorError) as error:
                raise ReadspanError(
                    f"Cannot use {self.named.name}: it was not trained for extractive question "
                    f"answering, or is damaged ({error})."
                ) from error
            config["capacity"] = config["max_position_embeddings"] - weights.first_position
            config["commit"] = commit_of(files[CONFIG])
            (draft / CONFIG).write_text(json.dumps(config))
            shutil.copyfile(files[TOKENIZER], draft / TOKENIZER)
            (draft / _CHECKSUMS).write_text(json.dumps(_checksums(draft)))
            return draft.rename(folder)


def graphs_of(model: Model) -> list[Graph]:
    """Give a cascade's reranker and its reader."""
    if not (cascade := model.cascade):
        return []
    return [Graph(model, cascade.reranker), Graph(model, cascade.reader, cascade.adapter)]


def _is_whole(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        return bool(json.loads((folder / _CHECKSUMS).read_bytes()) == _checksums(folder))
    return False


def _checksums(folder: Path) -> dict[str, int]:
    return {name: crc32((folder / name).read_bytes()) for name in (GRAPH, CONFIG, TOKENIZER)}
