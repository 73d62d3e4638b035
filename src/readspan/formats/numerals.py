"""The numbers that a program puts before a list's items."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def numeral(number: int, style: str) -> str:
    """`style` is how the first is written: "01", "a", "A", "i" or "I". Any other gives "1"."""
    if style.lower() not in ("a", "i") or not 0 < number < 4000:
        return str(number).zfill(len(style) if style.isdigit() else 1)
    if style.lower() == "a":
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    written = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        written += letters * count
    return written.upper() if style == "I" else written
