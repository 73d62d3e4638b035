"""The errors that readspan raises for bad input."""

from importlib.util import find_spec


class ReadspanError(ValueError):
    """Input that readspan cannot use. The message is one line that names the cause."""


class UnreadableError(ReadspanError):
    """A file that gives no text. The message is the reason, without the file's name."""


def require_extra(extra: str, job: str, *packages: str) -> None:
    for package in packages:
        if find_spec(package) is None:
            raise ReadspanError(
                f"{job} needs the {extra} extra, and {package} is missing. "
                f"In readspan's source folder, run: pip install '.[{extra}]'"
            )


def explained(error: Exception) -> str:
    """Put one of msgspec's messages the way round that a person reads: the setting first."""
    cause, _, place = str(error).replace("`", "").partition(" - at $.")
    return (
        f"{place} must be {cause.removeprefix('Expected ')}"
        if "Expected " in cause and place
        else cause
    )
