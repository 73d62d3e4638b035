"""Get a Hugging Face model's files, and check that they are the ones that were meant."""

import errno
import hashlib
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from readspan.errors import ReadspanError
from readspan.files import read_json, write_json
from readspan.models.manifest import Pretrained
from readspan.models.vocabularies import tokenizer_settings

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
# A busy server is asked again after each of these waits.
_BUSY, _SECONDS_WAITED = (408, 429, 500, 502, 503, 504), (1, 2, 4, 8, 16)


def cache_folder() -> Path:
    return user_cache_path("readspan", appauthor=False) / "models"


class MissingFileError(ReadspanError):
    """The model has no file of this name."""


@contextmanager
def files_of(named: Pretrained, *, keep: bool = False) -> Iterator[dict[str, Path]]:
    """Give the config, tokenizer and weights. Downloads are deleted after use, unless `keep`."""
    key = hashlib.sha256(f"{named.name} {named.revision}".encode()).hexdigest()[:16]
    folder = cache_folder() / "downloads" / key
    is_kept, fetch = (folder / "kept").exists(), partial(_checked, named, folder=folder)
    files = {CONFIG: fetch(CONFIG)}
    try:
        files[TOKENIZER] = fetch(TOKENIZER)
    except MissingFileError:
        files[TOKENIZER], family = folder / TOKENIZER, read_json(files[CONFIG]).get("model_type")
        write_json(files[TOKENIZER], tokenizer_settings(family, fetch))
    files[WEIGHTS] = fetch(WEIGHTS)
    if keep and folder.exists():
        (folder / "kept").touch()
    yield files
    if not (keep or is_kept):
        shutil.rmtree(folder, ignore_errors=True)


def commit_of(config: Path) -> str | None:
    """Read a downloaded file's commit where the hub client notes it: in its path, or beside it."""
    if config.parent.parent.name == "snapshots":
        return config.parent.name
    note = config.parent / ".cache/huggingface/download" / f"{config.name}.metadata"
    return note.read_text().split()[0] if note.exists() else None


def revision_of(name: str, revision: str | None, cache: str | Path | None = None) -> str | None:
    """Give the commit that the hub client last downloaded under this name, if it has."""
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(name, CONFIG, cache, revision)
    return commit_of(Path(cached)) if isinstance(cached, str) else revision


def _checked(named: Pretrained, name: str, folder: Path) -> Path:
    """Look in the model's own folder, among earlier downloads and in the hub client's cache."""
    if Path(named.name).is_absolute():
        if not _is_right(path := Path(named.name, name), named):
            kind = ReadspanError if path.exists() or name in named.files else MissingFileError
            raise kind(f"{path} is missing, or has changed since this model was made.")
        return path
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(named.name, name, revision=named.revision)
    for path in (folder / name, *([Path(cached)] if isinstance(cached, str) else [])):
        if _is_right(path, named):
            return path
    _download(named, name, folder)
    if not _is_right(folder / name, named):
        (folder / name).unlink()
        raise ReadspanError(
            f"The download of {named.name}'s {name} does not match its checksum. Try again. "
            "If it has changed on Hugging Face, upgrade readspan."
        )
    return folder / name


def _download(
    named: Pretrained, name: str, folder: Path, waits: Sequence[int] = _SECONDS_WAITED
) -> None:
    import huggingface_hub as hub

    verbosity = hub.logging.get_verbosity()
    hub.logging.set_verbosity_error()  # It would tell of each try, and the error names the cause.
    try:
        # This fails at once without a network, where the download would go on trying.
        hub.get_hf_file_metadata(hub.hf_hub_url(named.name, name, revision=named.revision))
        is_spoiled = (folder / name).exists()
        hub.hf_hub_download(
            named.name, name, revision=named.revision, local_dir=folder, force_download=is_spoiled
        )
    except Exception as error:  # The hub's client, and the one under it, raise many classes.
        replies = (getattr(each, "response", None) for each in (error, error.__cause__))
        statuses = {getattr(reply, "status_code", None) for reply in replies}
        if not (waits and statuses.intersection(_BUSY)):
            kind = MissingFileError if 404 in statuses and not named.files else ReadspanError
            raise kind(_why_not(named, name, error)) from error
        time.sleep(waits[0])
        _download(named, name, folder, waits[1:])
    finally:
        hub.logging.set_verbosity(verbosity)


def _is_right(path: Path, named: Pretrained) -> bool:
    if not path.is_file() or path.name not in named.files:
        return path.is_file()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == named.files[path.name]


def _why_not(named: Pretrained, name: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG, errno.EACCES):
        return cannot_write(error)
    cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")[:150]
    return (
        f"Cannot download {named.name}'s {name} ({cause}). Check the network and try again, "
        "or on another machine run: readspan models MODEL --out FOLDER"
    )


def cannot_write(error: OSError) -> str:
    return (
        f"Cannot write to {cache_folder()}: {error.strerror}. "
        "Make 600 MB of room there, or set XDG_CACHE_HOME to another folder."
    )
