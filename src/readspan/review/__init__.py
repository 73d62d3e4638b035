"""A review: a person checks cells of a sheet, and readspan learns from them meanwhile."""
