"""One module a kind of file, each from its bytes to a `Document`."""
