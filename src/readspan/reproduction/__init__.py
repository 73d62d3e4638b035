"""Train the report's systems, and set our figures beside its own."""
