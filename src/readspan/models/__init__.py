"""Model folders: their manifest, and opening, storing and fetching them."""
