"""The error that readspan raises for bad input."""


class ReadspanError(ValueError):
    """Input that readspan cannot use. The message is one line that names the cause."""
