"""The sheet: what `extract` writes, and the one store of what people have corrected."""
