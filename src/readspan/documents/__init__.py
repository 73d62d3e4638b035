"""The text of files, and questions asked of them."""
