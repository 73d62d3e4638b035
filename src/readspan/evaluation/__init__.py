"""Score a model on labelled texts, folders and sheets, and report its errors."""
