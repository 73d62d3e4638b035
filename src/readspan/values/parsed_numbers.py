"""The number that a written amount stands for."""

import math
import re
import unicodedata
from decimal import Decimal

from text_to_num import text2num

from readspan.values.grammar import SCALES, SPACE

_MOST_DIGITS = 30
_GROUPED = r"\d+|[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}"  # The last is India's way.
_THREE_DECIMALS = re.compile("BHD|JOD|KWD|OMR|TND")
_RUPEES = re.compile("₹|Rs|INR|PKR|BDT|rupee")
_FRACTION_WORDS = {"a": 1, "one": 1, "two": 2, "three": 3, "half": 2, "third": 3, "quarter": 4}


def magnitudes(amount: re.Match[str]) -> list[Decimal]:
    """List what a match of `AMOUNT` may mean, with its sign and scale."""
    try:
        scale, is_credit = _scale(amount)
        found = [(whole + _small_part(amount, whole)) * scale for whole in _wholes(amount)]
    except (ValueError, KeyError):
        return []
    is_negative = any(amount[sign] for sign in ("minus", "inner_minus", "last_minus", "bracket"))
    if amount["power"] or (is_negative and amount["ledger"] and scale == 1):
        return []
    return [-number if is_negative or is_credit else number for number in found]


def _currency(amount: re.Match[str]) -> str:
    return "".join(amount[group] or "" for group in ("before", "after", "named"))


def _scale(amount: re.Match[str]) -> tuple[int, bool]:
    """Give the factor, and whether the amount is a credit. After rupees, "Cr" may be either."""
    scale = math.prod(SCALES[name] for name in re.findall(r"\w+", (amount["scale"] or "").lower()))
    if re.search(r",\d\d?\s(?:bl?n|b|tn?)\b", amount[0], re.IGNORECASE):
        raise ValueError("beside a decimal comma, these letters differ from language to language")
    if (amount["ledger"] or "").upper() != "CR":
        return scale, False
    is_rupees, has_cents = _RUPEES.search(_currency(amount)), re.search(r"[.,]\d\d\b", amount[0])
    if is_rupees and not has_cents:
        return scale * SCALES["crore"], False
    if is_rupees or not (has_cents or amount["ledger"] == "CR"):
        raise ValueError("a credit, or crores")
    return scale, True


def _wholes(amount: re.Match[str]) -> list[Decimal]:
    figure, words = amount["figure"] or amount["in_figures"], amount["words"] or amount["in_words"]
    if not figure:
        return [_spelled(words) if words else Decimal(bool(amount["article"]))]
    found = _figures(figure, amount)
    if not words:
        return found
    # In "two and a half (2.5)" the figures include the fraction.
    spelled = _spelled(words)
    return [spelled] if spelled + _small_part(amount, spelled) in found else []


def _spelled(words: str) -> Decimal:
    words = re.sub(r"^a\b", "one", re.sub(r"[\s,]+", " ", words.lower()))
    whole, _, decimals = words.partition(" point ")
    digits = "".join(str(text2num(word, "en")) for word in decimals.split() if word not in SCALES)
    scale = math.prod(SCALES.get(word, 1) for word in decimals.split())
    return Decimal(f"{text2num(whole, 'en')}.{digits}") * scale


def _figures(figure: str, amount: re.Match[str]) -> list[Decimal]:
    """Try the point and the comma as the decimal mark, and keep what is well formed."""
    found = {mark: number for mark in ".," if (number := _with_mark(figure, mark)) is not None}
    currency = _currency(amount)
    if len(figure) > _MOST_DIGITS or (not currency and re.fullmatch(r"\d+ \d{3}\.\d\d", figure)):
        return []  # "2 150.00" is as likely a quantity beside a price.
    if len(set(found.values())) < 2:
        return list(found.values())[:1]
    # Only the likes of 1,250 and 1.250 are left. English settles them, but for some currencies.
    if "." in figure and re.search("€|EUR|euro", currency) and not amount["before"]:
        return list(found.values()) if amount["scale"] else [found[","]]
    is_open = _THREE_DECIMALS.search(currency) or (
        "." in figure and currency and not amount["scale"]
    )
    return list(found.values()) if is_open else [found["."]]


def _with_mark(figure: str, mark: str) -> Decimal | None:
    whole, _, decimals = figure.replace("٫", mark).partition(mark)
    separators = set(re.findall(r"\D", re.sub(SPACE, " ", whole)))
    whole = re.sub(r"[^\d·]", "_", whole) or "0"
    if len(separators) > 1 or not re.fullmatch(rf"(?:{_GROUPED})/\d*", f"{whole}/{decimals}"):
        return None
    return Decimal(f"{whole}.{decimals}")


def _small_part(amount: re.Match[str], whole: Decimal) -> Decimal:
    """Give what a fraction or some cents add to a whole number."""
    fraction, cents = (
        amount["fraction"] or amount["lone_fraction"],
        amount["raised"] or amount["cents"],
    )
    if (fraction or cents) and whole != int(whole):
        raise ValueError("a number has one fractional part")
    if cents:
        ends_sentence = cents[0] in ".," and not amount["after"]
        if not _currency(amount) or amount["scale"] or ends_sentence:
            raise ValueError("a power, or a footnote's mark")
        digits = unicodedata.normalize("NFKC", cents).lstrip(".,")
        return (Decimal(digits) if digits.isdigit() else _spelled(digits)) / 100
    if not fraction:
        return Decimal(0)
    terms = re.findall(r"\w+", unicodedata.normalize("NFKC", fraction).lower())
    above, below = (int(_FRACTION_WORDS.get(t.removesuffix("s"), t)) for t in ["1", *terms][-2:])
    if above >= below or below not in (2, 3, 4, 5, 8, 10, 16, 32, 64, 100):
        raise ValueError('a day, or a ratio such as "24/7"')
    return Decimal(above) / below
