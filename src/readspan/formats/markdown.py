"""Markdown, as the page that it renders to, with its front matter as label lines."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, paragraph
from markdown_it.rules_core import StateCore

from readspan.formats import html_tree
from readspan.formats.document import Document
from readspan.formats.html import markup_parts
from readspan.formats.parts import Part, document_of, line_parts
from readspan.formats.plain import check_length, decode
from readspan.text.blocks import Kind

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=[\w#\"'])(.{0,20000}?)\n\1[ \t]*$", re.S | re.M
)
_OPENING_TAG = re.compile(r"<([a-z][\w-]*)", re.IGNORECASE)
# These need no closing tag. Any other without one is mentioned, not meant: "use <script> here".
_LEFT_OPEN = frozenset(re.findall(r"\w+", "br hr img input wbr p li td th tr dd dt col source"))
_SWALLOWING = re.compile(r"<(script|style|textarea|title|iframe|template|select|object)\b", re.I)
# Pasted text often has a no-break space after a marker, where Markdown needs a plain one.
_SPACE_AFTER_MARKER = re.compile(r"^([ \t>]*(?:#{1,6}|[-*+]|\d{1,9}[.)]))[^\S\n\t ]", re.M)
# Each list takes two levels. Past its own limit, the parser would drop the rest of the file.
_DEEPEST = 90


def parse(data: bytes) -> Document:
    source = re.sub(r"\r\n?", "\n", decode(data))
    check_length(len(source))
    front = _FRONT_MATTER.match(source)
    labels = list(_front_matter(front[2])) if front else []
    body = _SPACE_AFTER_MARKER.sub(r"\1 ", source[front.end() :] if front else source)
    return document_of([*labels, *markup_parts(html_tree.from_text(_RENDERER.render(body)))])


def _front_matter(source: str) -> Iterator[Part]:
    try:
        # This loader keeps every value as it was typed. Aliases could make it endless.
        has_alias = any(isinstance(token, yaml.AliasToken) for token in yaml.scan(source))
        entries = None if has_alias else yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        entries = None
    if not isinstance(entries, dict):
        yield from line_parts(re.sub(r"(?m)^(\w+) *= *", r"\1: ", source))
        return
    if isinstance(entries.get("title"), str):
        yield Part(Kind.TITLE, entries.pop("title"))
    yield from _labels("", entries)


def _labels(name: str, value: Any) -> Iterator[Part]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _labels(f"{name} {key}".strip(), inner)
    elif isinstance(value, list) and not all(isinstance(item, str) for item in value):
        yield from (part for item in value for part in _labels(name, item))
    elif value:
        text = value if isinstance(value, str) else ", ".join(value)
        yield Part(Kind.LABEL, name, cells=(("", text),))


def _closed_html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read an unclosed `<script>` or the like as text, or it would hide all after it."""
    opening = _SWALLOWING.match(state.src, state.bMarks[start] + state.tShift[start])
    if (
        opening
        and state.env.setdefault(opening[1], state.src.rfind(f"</{opening[1]}")) < opening.end()
    ):
        return False
    return html_block(state, start, end, silent)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read lists and quotes that are nested deeper as plain lines."""
    return state.level >= _DEEPEST and paragraph(state, start, end, silent)


def _show_mentioned_tags(state: StateCore) -> None:
    for inline in (token for token in state.tokens if token.children):
        tags = [token for token in inline.children or [] if token.type == "html_inline"]
        closed = {token.content.strip("</> ").lower() for token in tags if token.content[1] == "/"}
        for token in tags:
            name = _OPENING_TAG.match(token.content)
            is_bare = name and ("=" not in token.content or _SWALLOWING.match(token.content))
            if name and is_bare and name[1].lower() not in closed | _LEFT_OPEN:
                token.type = "text"


# Line breaks are kept, to be judged as in plain text: people write one fact a line.
_RENDERER = MarkdownIt("commonmark", {"breaks": True, "maxNesting": _DEEPEST + 10})
_RENDERER.enable(["table", "strikethrough"])
_RENDERER.block.ruler.at(
    "html_block", _closed_html_block, {"alt": ["paragraph", "reference", "blockquote"]}
)
_RENDERER.block.ruler.before("table", "too_deep", _too_deep)
_RENDERER.core.ruler.push("mentioned_tags", _show_mentioned_tags)
