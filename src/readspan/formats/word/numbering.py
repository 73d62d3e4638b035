"""Count Word's automatic numbers, which the file does not store."""

import re
from collections import defaultdict
from typing import NamedTuple

from readspan.formats.numerals import numeral
from readspan.formats.office import Element, W
from readspan.formats.word.styles import Properties

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_STYLES |= {"decimalZero": "01"}
_BOXES = {"☐": "☐", "☒": "☒", "☑": "☑", "\uf0fe": "☑", "\uf0fd": "☒"}


class Number(NamedTuple):
    text: str  # Empty for a bullet.
    depth: int  # From 1.


class Numbering:
    def __init__(self, parts: list[Element]) -> None:
        self._lists = {n.get(f"{W}numId"): n for p in parts for n in p.iterfind(f"{W}num")}
        schemes = [scheme for part in parts for scheme in part.iterfind(f"{W}abstractNum")]
        self._schemes = {scheme.get(f"{W}abstractNumId"): scheme for scheme in schemes}
        self._styled = {_value(scheme, "styleLink"): scheme for scheme in schemes}
        # Lists that share a scheme count on from each other, unless one says where it starts.
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[Element, int]] = set()

    def next(self, paragraph: Properties) -> Number | None:
        """Give the number of the next paragraph, if it is in a list."""
        listed = self._lists.get(paragraph.get("numId"))
        scheme = None if listed is None else self._schemes.get(_value(listed, "abstractNumId"))
        if listed is None or scheme is None:
            return None
        scheme = self._styled.get(_value(scheme, "numStyleLink") or "?", scheme)
        shapes = (*scheme.iterfind(f"{W}lvl"), *listed.iterfind(f"{W}lvlOverride/{W}lvl"))
        levels = {int(level.get(f"{W}ilvl", 0)): level for level in shapes}
        of_style = {_value(level, "pStyle"): at for at, level in levels.items()}
        depth = int(paragraph.get("ilvl", of_style.get(paragraph.get("pStyle", "?"), 0)))
        if depth not in levels:
            return None
        counts = self._count(listed, scheme, levels, depth)
        pattern, is_legal = _value(levels[depth], "lvlText"), levels[depth].find(f"{W}isLgl")

        def written(place: re.Match[str]) -> str:
            level = levels.get(int(place[1]) - 1, levels[depth])
            style = _STYLES.get(_value(level, "numFmt"), "1") if is_legal is None else "1"
            return numeral(counts.get(int(place[1]) - 1, int(_value(level, "start") or 1)), style)

        if _value(levels[depth], "numFmt") in ("bullet", "none"):
            return Number(_BOXES.get(pattern, ""), depth + 1)
        return Number(re.sub(r"%(\d)", written, pattern), depth + 1)

    def _count(
        self, listed: Element, scheme: Element, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        counts = {at: count for at, count in self._counts[scheme].items() if at <= depth}
        for above in (at for at in levels if at < depth):
            counts.setdefault(above, int(_value(levels[above], "start") or 0))
        restart = _value(listed, f"lvlOverride[@{W}ilvl='{depth}']/{W}startOverride")
        if depth not in counts or (restart and (listed, depth) not in self._begun):
            counts[depth] = int(restart or _value(levels[depth], "start") or 0)
        else:
            counts[depth] += 1
        self._begun.add((listed, depth))
        self._counts[scheme] = counts
        return counts


def _value(element: Element, child: str) -> str:
    found = element.find(W + child)
    return "" if found is None else str(found.get(f"{W}val", ""))
