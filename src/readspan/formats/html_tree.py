"""Parse a page, and tell what a person sees of it: not its hidden parts, nor its menus."""

import re
from collections import Counter
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from readspan.errors import UnreadableError
from readspan.formats.plain import decode

# The parser takes time by the square of the depth.
DEEPEST = 4_000
_TAG = re.compile(
    r"<script\b.*?(?:</script|\Z)|<(/?)([a-z][\w:-]*)(?:[\s/][^<>]*)?>", re.IGNORECASE | re.DOTALL
)
_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
# These hold nothing, or end where the next of their kind begins.
_NEVER_NESTED = re.compile(
    rf"{_VOID}|a|body|button|caption|colgroup|d[dt]|form|h[1-6]|head|html|li|nobr|optgroup|option"
    r"|p|r[pt]|t[dhr]|tbody|tfoot|thead"
)
# XHTML may close any element in its opening tag. HTML would take the rest of the page for content.
_SELF_CLOSED = re.compile(
    rf"<(?!(?:{_VOID}|body|html|head)\b)([a-z][\w:-]*)(\s[^<>]*)?(?<=[\"'\s\w])/>", re.IGNORECASE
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
_SETS_LAYOUT = re.compile(r"display\s*:\s*(?!\s|none)|vertical-align|float\s*:", re.IGNORECASE)
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*(?:(super)|(?:text-)?top)", re.IGNORECASE)
_OWN_LINE = re.compile(
    r"display\s*:\s*(?:block|flex|grid|list-item|table(?!-cell)|flow-root)", re.I
)
_OWN_BOX = re.compile(r"display\s*:\s*(?:inline-|table-cell)|float\s*:\s*(?:left|right)", re.I)
_SETS_SIDE_BY_SIDE = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)", re.IGNORECASE)
_SETS_IN_A_COLUMN = re.compile(r"flex-(?:direction|flow)\s*:\s*column", re.IGNORECASE)
_HEADINGS = "h1, h2, h3, h4, h5, h6"


def from_bytes(data: bytes) -> LexborHTMLParser:
    if _DECLARES_CHARSET.search(data, 0, 1024):
        return LexborHTMLParser(_checked(data.decode("latin-1")).encode("latin-1"), encoding=True)
    return from_text(decode(data))


def from_text(markup: str) -> LexborHTMLParser:
    return LexborHTMLParser(_checked(markup))


def drop_unseen(tree: LexborHTMLParser) -> None:
    """Remove hidden and struck-out elements, menus, and tables of contents."""
    rules = _rules(tree)
    for names, style in [rule for rule in rules if _SETS_LAYOUT.search(rule[1])][:_MOST_RULES]:
        for node in _selected(tree, names):
            node.attrs["style"] = f"{node.attrs.get('style') or ''};{_STYLED_AWAY.sub('', style)}"
    styled = [
        node for node in tree.css("[style]") if _STYLED_AWAY.search(node.attrs["style"] or "")
    ]
    menus = [node for node in tree.css(_MAYBE_MENUS) if _is_menu(node)]
    hidden = (*styled, *_hidden_by_sheets(tree, rules), *tree.css(f"{_UNSEEN}, {_MENUS}"))
    for node in (*hidden, *menus, *_contents(tree)):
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
    lift = _RAISED_STYLE.search(_style(node))
    # Shops set a price's cents at the top of its line.
    is_cents = lift and node.tag in ("span", "small") and re.fullmatch(r"\d\d", node.text().strip())
    return node.tag == "sup" or bool(is_cents or (lift and lift[1]))


def is_styled_as_line(node: LexborNode) -> bool:
    return bool(_OWN_LINE.search(_style(node)) or _SETS_IN_A_COLUMN.search(_style(node.parent)))


def is_set_apart(node: LexborNode) -> bool:
    """Whether a gap stands between this and its neighbours on the line, though no space does."""
    is_second_link = node.tag == "a" and node.prev and node.prev.tag == "a"
    is_box = _OWN_BOX.search(_style(node)) or _SETS_SIDE_BY_SIDE.search(_style(node.parent))
    return bool(is_second_link or is_box)


def is_note_link(node: LexborNode) -> bool:
    link = node.parent if node.parent and node.parent.tag == "a" else node.css_first("a")
    return bool(link and "#" in (link.attrs.get("href") or ""))


def _style(node: LexborNode | None) -> str:
    return (node.attrs.get("style") or "") if node and node.is_element_node else ""


def _checked(markup: str) -> str:
    """Close the elements that close themselves, and refuse what then nests too deeply."""
    markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    depth, unclosed = 0, Counter[str]()
    for closes, name in (tag.groups("") for tag in _TAG.finditer(markup)):
        if name and not _NEVER_NESTED.fullmatch(name := name.lower()):
            step = -bool(unclosed[name]) if closes else 1
            unclosed[name] += step
            depth += step
        if depth > DEEPEST:
            raise UnreadableError(f"too deeply nested: the limit is {DEEPEST:,} unclosed elements")
    return markup


def _rules(tree: LexborHTMLParser) -> list[tuple[str, str]]:
    """List the page's own CSS rules as (selectors, style), leaving out media queries."""
    sheets = (node.text() for node in tree.css("style") if "media" not in node.attrs)
    rules = _COMMENT_OR_CONDITION.sub("", "".join(sheets)).split("}")
    return [rule.partition("{")[::2] for rule in rules]


def _selected(tree: LexborHTMLParser, selectors: str) -> list[LexborNode]:
    with suppress(SelectolaxError):
        return tree.css(selectors) if selectors.strip() else []
    return []


def _hidden_by_sheets(tree: LexborHTMLParser, rules: list[tuple[str, str]]) -> list[LexborNode]:
    """Find the elements that a class or id rule hides, unless another rule shows them."""
    hiding = [names for names, style in rules if _STYLED_AWAY.search(style)]
    shown = " ".join(names for names, style in rules if "display" in style and "none" not in style)
    selectors = map(str.strip, ",".join(hiding[:_MOST_RULES]).split(","))
    simple = [each for each in selectors if _SIMPLE_SELECTOR.fullmatch(each) and each not in shown]
    return _selected(tree, ", ".join(simple))


def _contents(tree: LexborHTMLParser) -> list[LexborNode]:
    """Find the lists and lines that hold little but links to the page's own headings."""
    headings = {_letters(heading) for heading in tree.css(_HEADINGS)}
    holders: dict[LexborNode, list[LexborNode]] = {}
    for link in tree.css("a[href^='#']:not([href='#'])"):
        holder = link.parent
        while holder and not re.fullmatch(r"[duo]l|p|div|t[dh]|h\d", holder.tag or ""):
            holder = holder.parent
        if holder and holder.tag in ("dl", "ol", "ul", "p", "div"):
            holders.setdefault(holder, []).append(link)
    return [
        holder
        for holder, links in holders.items()
        if any(_letters(a) in headings or "#_Toc" in (a.attrs["href"] or "") for a in links)
        or (len(links) > 2 and holder.tag in ("ol", "ul"))
        if sum(len(_letters(a)) for a in holder.css("a")) > _LINKED * len(_letters(holder))
        and holder.css_first(_HEADINGS) is None
    ]


def _letters(node: LexborNode) -> str:
    return "".join(filter(str.isalpha, node.text())).lower()


def _is_menu(node: LexborNode) -> bool:
    links = [len(link.text(strip=True)) for link in node.css("a")]
    is_article = len(links) > 1 and node.css_first("h1, main, article") is not None
    return len(links) > 1 and not is_article and sum(links) > _LINKED * len(node.text(strip=True))
