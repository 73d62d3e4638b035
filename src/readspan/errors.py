"""The error that readspan raises for bad input."""

from importlib.util import find_spec


class ReadspanError(ValueError):
    """Input that readspan cannot use. The message is one line that names the cause."""


def require_extra(extra: str, job: str, *packages: str) -> None:
    for package in packages:
        if find_spec(package) is None:
            raise ReadspanError(
                f"{job} needs the {extra} extra, and {package} is missing. "
                f"In readspan's source folder, run: pip install '.[{extra}]'"
            )
