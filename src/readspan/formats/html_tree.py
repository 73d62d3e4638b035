"""Parse a page, and tell what a person sees of it: not its hidden parts, nor its menus."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from readspan.errors import UnreadableError
from readspan.formats.plain import decode

# The parser takes time by the square of the depth.
DEEPEST = 4_000
_NESTING = re.compile(
    r"<(/?)(?:article|aside|b|blockquote|center|details|div|dl|em|fieldset|figure|font|footer|header"
    r"|i|main|nav|ol|section|small|span|strong|table|u|ul)\b[^<>]*(?<!/)>",
    re.IGNORECASE,
)
# XHTML may close any element in its opening tag. HTML would take the rest of the page for content.
_SELF_CLOSED = re.compile(
    r"<(script|style|title|textarea|iframe|object|select|noscript|template|video|audio|canvas"
    r"|a|del|s|sup|code|span|div)(\s[^<>]*)?(?<=[\"'\s\w])/>",
    re.IGNORECASE,
)
_DECLARES_CHARSET = re.compile(rb"<meta[^>]+charset\s*=\s*[\"']?(?!utf|[\"'])", re.IGNORECASE)

_UNSEEN = (
    "script, style, template, noscript, svg, iframe, object, datalist, rp, video, audio, canvas, "
    "del, s, strike, annotation, dialog:not([open]), [hidden]:not([hidden=until-found])"
)
_MENUS = (
    "nav, [role=navigation], [role=menu], [role=menubar], [role=search], "
    ".headerlink, .sr-only, .visually-hidden, .screen-reader-text, .skip-link"
)
_MAYBE_MENUS = "header, aside, [role=banner], " + ", ".join(
    f"[{attribute}*={word} i]"
    for attribute in ("class", "id")
    for word in ("nav", "menu", "breadcrumb", "sidebar")
)
# A menu's text is nearly all links.
_LINKED = 0.8
_STYLED_AWAY = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0(?![.\d])"
    r"|text-decoration(?:-line)?\s*:[^;]*line-through)",
    re.IGNORECASE,
)
_COMMENT_OR_CONDITION = re.compile(r"/\*.*?\*/|@[^{};]*\{(?:[^{}]*\{[^{}]*\})*[^{}]*\}", re.DOTALL)
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")
_MOST_RULES = 200
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)


def from_bytes(data: bytes) -> LexborHTMLParser:
    if _DECLARES_CHARSET.search(data, 0, 1024):
        _check_depth(data.decode("latin-1"))
        closed = _closed(data.decode("latin-1")).encode("latin-1")
        return LexborHTMLParser(closed, encoding=True)
    return from_text(decode(data))


def from_text(markup: str) -> LexborHTMLParser:
    _check_depth(markup)
    return LexborHTMLParser(_closed(markup))


def drop_unseen(tree: LexborHTMLParser) -> None:
    """Take out what is hidden or struck out, and the menus around the article."""
    styled = [
        node for node in tree.css("[style]") if _STYLED_AWAY.search(node.attrs["style"] or "")
    ]
    menus = [node for node in tree.css(_MAYBE_MENUS) if _is_menu(node)]
    for node in (*styled, *_hidden_by_sheets(tree), *menus, *tree.css(f"{_UNSEEN}, {_MENUS}")):
        if node.tag not in ("html", "body"):  # A script shows these once the page has loaded.
            node.decompose(recursive=False)


def control_text(node: LexborNode) -> str | None:
    """Give what a form's control shows, or None for any other element."""
    if node.tag == "select":
        chosen = node.css("option[selected]")
        return f" {', '.join(option.text() for option in chosen)} "
    if node.tag != "input":
        return None
    kind = (node.attrs.get("type") or "text").lower()
    if kind in ("checkbox", "radio"):
        return " ☒ " if "checked" in node.attrs else " ☐ "
    is_shown = kind not in ("hidden", "password", "submit", "reset", "button", "image", "file")
    return f" {node.attrs.get('value') or ''} " if is_shown else ""


def is_raised(node: LexborNode) -> bool:
    return node.tag == "sup" or bool(_RAISED_STYLE.search(node.attrs.get("style") or ""))


def is_note_link(node: LexborNode) -> bool:
    link = node.parent if node.parent and node.parent.tag == "a" else node.css_first("a")
    return bool(link and "#" in (link.attrs.get("href") or ""))


def _closed(markup: str) -> str:
    return _SELF_CLOSED.sub(r"<\1\2></\1>", markup)


def _check_depth(markup: str) -> None:
    depth = 0
    for tag in _NESTING.finditer(markup):
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > DEEPEST:
            raise UnreadableError(f"too deeply nested: the limit is {DEEPEST:,} unclosed elements")


def _hidden_by_sheets(tree: LexborHTMLParser) -> list[LexborNode]:
    """Follow the page's own rules for a class or an id, where no other rule may undo them."""
    sheets = (node.text() for node in tree.css("style") if "media" not in node.attrs)
    rules = [
        rule.partition("{") for rule in _COMMENT_OR_CONDITION.sub("", "".join(sheets)).split("}")
    ]
    hiding = [names for names, _, style in rules if _STYLED_AWAY.search(style)]
    shown = " ".join(n for n, _, style in rules if "display" in style and "none" not in style)
    selectors = [
        selector
        for selector in map(str.strip, ",".join(hiding[:_MOST_RULES]).split(","))
        if _SIMPLE_SELECTOR.fullmatch(selector) and selector not in shown
    ]
    with suppress(SelectolaxError):
        return tree.css(", ".join(selectors)) if selectors else []
    return []


def _is_menu(node: LexborNode) -> bool:
    links = [len(link.text(strip=True)) for link in node.css("a")]
    is_article = len(links) > 1 and node.css_first("h1, main, article") is not None
    return len(links) > 1 and not is_article and sum(links) > _LINKED * len(node.text(strip=True))
