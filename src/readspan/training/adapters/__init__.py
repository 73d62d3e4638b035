"""Train the adapter of a cascade's transformer."""
