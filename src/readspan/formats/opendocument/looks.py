"""The text that an OpenDocument paragraph shows, and the styles that decide it."""

import re
from collections.abc import Iterator
from functools import cache

from readspan.formats.office import Element, name_of
from readspan.formats.raised import with_raised

# These stand in a paragraph, but not in its line: notes, and frames with their text boxes.
ANCHORED = ("note", "frame", "custom-shape", "g")
_UNSEEN = ("annotation", "ruby-text", "placeholder", "script", "number", *ANCHORED)
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_MOST_ANCESTORS = 20


def settings_of(element: Element) -> dict[str, str]:
    """Give an element's attributes, named without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def is_hidden(look: dict[str, str]) -> bool:
    """Whether an element's settings, or its style's, hide it or strike it out."""
    return (
        look.get("display") in ("none", "false")
        or look.get("visibility") in ("hidden", "collapse", "filter")
        or look.get("is-hidden") == "true"
        or look.get("text-line-through-style", "none") != "none"
    )


class Looks:
    def __init__(self, roots: list[Element]) -> None:
        styles = (style for root in roots for style in root.iter("{*}style", "{*}list-style"))
        self.styles = {settings_of(style).get("name"): style for style in styles}
        self.of_style = cache(self._inherited)

    def of(self, element: Element) -> dict[str, str]:
        own = settings_of(element)
        return self.of_style(own.get("style-name")) | own

    def text(self, paragraph: Element, around: dict[str, str] | None = None) -> str:
        return with_raised(self._runs(paragraph, around or {}))

    def _runs(self, element: Element, around: dict[str, str]) -> Iterator[tuple[str, bool]]:
        look = around | self.of(element)
        is_raised = bool(re.match(r"super|[1-9]", look.get("text-position", "")))
        is_shown = not is_hidden(look)
        yield re.sub(r"\s+", " ", element.text or "") * is_shown, is_raised
        for child in element:
            if (name := name_of(child)) in _CHARACTERS:
                yield _CHARACTERS[name] * is_shown, False
            elif name not in _UNSEEN:
                yield from self._runs(child, look)
            yield re.sub(r"\s+", " ", child.tail or "") * is_shown, is_raised

    def _inherited(self, name: str | None) -> dict[str, str]:
        """Give a style's properties with those it inherits, and its chain of names as "names"."""
        found, names = dict[str, str](), list[str]()
        while name in self.styles and name and len(names) < _MOST_ANCESTORS:
            for properties in self.styles[name]:
                found = settings_of(properties) | found
            names.append(name)
            name = settings_of(self.styles[name]).get("parent-style-name")
        return found | {"names": " ".join(names)}
