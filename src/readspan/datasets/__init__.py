"""Labelled examples and the files that hold them."""
