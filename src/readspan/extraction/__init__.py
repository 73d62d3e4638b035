"""Ask the same questions of many documents, and write a table of the answers."""
