"""Resolve the formatting that a Word paragraph or run inherits from its styles."""

from functools import cache
from itertools import islice

from readspan.formats.office import Element, W

# By a property's name, its value. One that is only switched on has "1".
Properties = dict[str, str]

_MOST_ANCESTORS = 20


class Styles:
    def __init__(self, sheets: list[Element]) -> None:
        styles = (style for sheet in sheets for style in sheet.iterfind(f"{W}style"))
        self._styles = {style.get(f"{W}styleId"): style for style in styles}
        self._of_style = cache(self._inherited)

    def of_paragraph(self, paragraph: Element) -> Properties:
        """Give its own and its inherited properties, and its style's name under "name"."""
        own = _properties(paragraph.find(f"{W}pPr"))
        return self._of_style(own.get("pStyle"), "pPr") | own

    def of_run(self, run: Element, paragraph: Properties) -> Properties:
        own, inherited = _properties(run.find(f"{W}rPr")), self._of_style
        return inherited(paragraph.get("pStyle"), "rPr") | inherited(own.get("rStyle"), "rPr") | own

    def _inherited(self, name: str | None, kind: str) -> Properties:
        found: Properties = {}
        for _ in range(_MOST_ANCESTORS):
            if (style := self._styles.get(name)) is None:
                break
            about = _properties(style)
            own = _properties(style.find(W + kind)) | {"name": about.get("name", "").lower()}
            found, name = own | found, about.get("basedOn")
        return found


def setting(element: Element, *path: str) -> str | None:
    """Give the value of the descendant at this path: "1" if it has none, None if it is absent."""
    found = element.find("/".join(W + name for name in path))
    return None if found is None else str(found.get(f"{W}val", "1"))


def _properties(holder: Element | None) -> Properties:
    if holder is None:
        return {}
    children = [*islice(holder, 100), *holder.iterfind(f"{W}numPr/*")]
    return {
        child.tag.removeprefix(W): child.get(f"{W}val", child.get(f"{W}ascii", "1"))
        for child in children
    }
