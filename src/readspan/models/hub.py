"""Load a Hugging Face model by name or from a folder. Code that comes with one is never run."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from readspan.errors import ReadspanError, require_extra
from readspan.models.downloads import CONFIG, TOKENIZER, revision_of
from readspan.models.graphs import GRAPH, Graph
from readspan.models.manifest import BUNDLED_MODELS, MANIFEST, Pretrained

if TYPE_CHECKING:
    from readspan.reading.backends.transformer_graph import TransformerGraph
    from readspan.reading.backends.transformer_torch import TorchTransformer

# "owner/name", or one of the older names without an owner, which all have hyphens.
_HUB_NAME = re.compile(r"\w[\w.-]*[/-]\w[\w.-]*")
BEST_PACKAGES = ("tokenizers", "huggingface_hub", "onnx")
_USUAL_FOLDERS = ("model", "models", "runs", "out", "output", "checkpoints")


def is_hugging_face(model: str | os.PathLike[str]) -> bool:
    """Tell a Hugging Face folder or name from readspan's own, and from a mistyped path."""
    folder = Path(model).expanduser()
    if model in BUNDLED_MODELS:
        return False
    if folder.exists():
        return (folder / CONFIG).is_file() and not (folder / MANIFEST).exists()
    # Beside readspan's models, "runs/typo" is a path. Any other folder hides no owner's name.
    beside = folder.parent.glob("*/*.json") if len(folder.parts) > 1 else ()
    is_usual = folder.parent.name in _USUAL_FOLDERS and folder.parent.is_dir()
    is_in_a_folder = is_usual or any(path.name == MANIFEST for path in beside)
    return isinstance(model, str) and bool(_HUB_NAME.fullmatch(model)) and not is_in_a_folder


def has_torch() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def require_best(job: str) -> None:
    require_extra("best", job, *BEST_PACKAGES)


def load_graph(graph: Graph) -> "TransformerGraph":
    require_best("This model")
    from readspan.reading.backends.transformer_graph import TransformerGraph

    folder = graph.fetch()
    return TransformerGraph(folder / GRAPH, folder / TOKENIZER, folder / CONFIG)


def named_without_torch(model: str | os.PathLike[str], revision: str | None = None) -> Pretrained:
    folder = Path(model).expanduser()
    require_best(
        str(model) if folder.is_dir() else f"There is no model folder {model}. A Hugging Face model"
    )
    if folder.is_dir():
        return Pretrained(str(folder.resolve()), sha256=folder_checksum(str(folder.resolve())))
    return Pretrained(str(model), revision)


def load_transformer(
    model: Any, tokenizer: Any = None, device: Any = None, dtype: Any = None, **options: Any
) -> "TorchTransformer":
    """Each of `model` and `tokenizer` is a name, a folder, or an object loaded already."""
    name = str(model) if isinstance(model, str | os.PathLike) else model.name_or_path
    is_local = Path(name).expanduser().exists()
    name = str(Path(name).expanduser()) if is_local and name else name
    job = name if is_local else f"There is no model folder {name}. A Hugging Face model"
    require_extra("transformers", job, "torch", "transformers")
    import transformers

    from readspan.reading.backends.transformer_torch import TorchTransformer

    options["trust_remote_code"] = False
    try:
        with _quiet(transformers):
            if isinstance(model, str | os.PathLike):
                loader = transformers.AutoModelForQuestionAnswering
                # Version 5 would keep a half-precision file so, which a CPU runs slowly.
                weights = {"dtype": dtype or "float32", "output_loading_info": True}
                model, report = loader.from_pretrained(name, **weights, **options)
                if report["missing_keys"]:
                    raise ValueError("it was not trained for extractive question answering")
            if not getattr(tokenizer, "is_fast", True) and tokenizer.name_or_path:
                tokenizer = tokenizer.name_or_path  # Only its fast twin gives offsets.
            if tokenizer is None or isinstance(tokenizer, str | os.PathLike):
                options.pop("config", None)
                tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer or name, **options)
                if len(tokenizer) <= len(tokenizer.all_special_ids):  # Version 5 makes up this one.
                    raise ValueError("it has no tokenizer files")
    except Exception as error:  # The hub, and each file's parser, raise classes of their own.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ReadspanError(
            f"Cannot load the model in {name}: {cause}."
            if is_local
            else f"There is no model folder {name}, nor a usable Hugging Face model: {cause}."
        ) from error
    return TorchTransformer(model, tokenizer).on(device, dtype)


def answers_questions(model: Any, **options: Any) -> bool:
    """Whether a model is for extractive QA. In doubt say yes, and let loading name the fault."""
    import transformers

    try:
        named = isinstance(model, str | os.PathLike)
        reader = transformers.PretrainedConfig.get_config_dict
        names = reader(model, **options)[0]["architectures"] if named else [type(model).__name__]
        return any("QuestionAnswering" in name for name in names)
    except Exception:  # The hub, and each file's parser, raise classes of their own.
        return True


def pretrained_of(network: Any, options: Mapping[str, Any]) -> Pretrained:
    """Name a loaded model so that the same one is found again."""
    name = network.name_or_path
    if name and Path(name).is_dir():
        return Pretrained(str(Path(name).resolve()))
    is_named = bool(_HUB_NAME.fullmatch(name))
    wanted = options.get("revision"), options.get("cache_dir")
    return Pretrained(name, revision_of(name, *wanted) if is_named else None)


def folder_checksum(folder: str) -> str:
    digest = hashlib.sha256(folder.encode())
    for path in sorted(path for path in Path(folder).glob("*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def check_unchanged(named: Pretrained) -> None:
    if named.sha256 and folder_checksum(named.name) != named.sha256:
        raise ReadspanError(
            f"{named.name} has changed or gone since it was calibrated. Calibrate it again."
        )


@contextmanager
def _quiet(transformers: Any) -> Iterator[None]:
    """Silence the library's loading report, since the caller checks for missing weights."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not os.isatty(2):
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
