"""Dates, amounts and other values: where they end, and what they mean."""
