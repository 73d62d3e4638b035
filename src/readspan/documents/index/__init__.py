"""The passage index: where it is kept, how it is searched, and how it follows the files."""
