"""Raised text: an exponent stays raised, and a footnote's mark never joins the word before it."""

import re
from collections.abc import Iterable
from itertools import groupby

from readspan.formats.parts import without_signs

_RAISED = str.maketrans("0123456789+-−()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ")
_POWER = re.compile(r"[-−+]?\(?[\dn][-−+\dn]{0,5}\)?")
_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z*†‡§])[\])]?(?:[,–-] ?\[?\d{1,3}\]?)*|[*†‡]+")
# A number that is no amount of money, a short unit, or a bracket.
_BASE = re.compile(r"(?:(?<![\d$£€¥.,])\d+|(?<![^\W\d_])(?:[ckm]?m|ft|in|mi|yd|[a-z])|\d\))\Z")
# A price's whole part. Two raised digits after it are its cents.
_PRICE = re.compile(r"(?:[$£€¥₹]|\b(?:USD|EUR|GBP|CAD|AUD|CHF))\s?\d+(?:[,. ’']\d{3})*\Z")
# These are cents after any number: its currency may come later.
_CENTS = ("00", "95", "99")


def as_power(text: str) -> str:
    if not text or _POWER.fullmatch(text.strip()):
        return text.translate(_RAISED)
    return f"^{text}" if text.isalnum() else f"^({text})"


def raised(text: str, before: str) -> str:
    """Give what stands for raised `text`, which follows `before` on its line."""
    if not (mark := text.strip()):
        return text
    if not before.strip():  # The note itself begins with its mark.
        return f"{mark} "
    is_price = _PRICE.search(before[-20:].rstrip("., "))
    is_cents = re.fullmatch(r"\d\d", mark) if is_price else before[-1].isdigit() and mark in _CENTS
    if is_cents or (_POWER.fullmatch(mark) and _BASE.search(before[-20:])):
        return text.translate(_RAISED)
    if _MARK.fullmatch(mark):
        return " " * text[-1].isspace()
    return f" {text}" if before[-1].isdigit() and mark[:1].isdigit() else text


def with_raised(runs: Iterable[tuple[str, bool]]) -> str:
    """Join a paragraph's runs, each given with whether it is raised."""
    texts: list[str] = []
    for is_raised, group in groupby((run for run in runs if run[0]), lambda run: run[1]):
        text = "".join(text for text, _ in group)
        texts.append(raised(text, without_signs("".join(texts[-2:]))) if is_raised else text)
    return "".join(texts)
