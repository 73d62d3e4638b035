"""The error report: one page that needs nothing beside it."""
