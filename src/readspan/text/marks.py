"""A token's marks: the bits that say where it stands in the layout. Text version 1 has none."""

STARTS_LINE = 1 << 0
ENDS_LINE = 1 << 1  # Or a cell.
STARTS_BLOCK = 1 << 2  # A line that continues none: no span runs on into it.
ENDS_BLOCK = 1 << 3
IN_ITEM = 1 << 4
IN_NESTED_LINE = 1 << 5  # An inner item, or an item's further line.
IN_LABEL = 1 << 6  # A value's label, or its column's heading.
STARTS_VALUE = 1 << 7
IN_VALUE = 1 << 8
IN_ROW = 1 << 9
IN_CODE = 1 << 10
IN_HEADING = 1 << 11
IN_TITLE = 1 << 12
# Shown to the network from elsewhere, as a title or a column's heading is. No span ends there.
LENT = 1 << 13
# Its sentence is read or skipped together with the one before, as a list's items are.
HELD = 1 << 14
MARKS = 15


def place_of(mark: int) -> int:
    """Give a mark's column among a token's layout features."""
    return mark.bit_length() - 1
