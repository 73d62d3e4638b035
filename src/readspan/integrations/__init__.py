"""readspan inside other programs."""
