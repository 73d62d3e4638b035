"""Learn fields from a corrected sheet."""
