"""A web page or its saved Markdown: the article, without the site around it.

trafilatura is not used: pages need the same row and column headers, spans and formulas as
papers, so both go through one walk of the markup.
"""

import re

from claimflow.sources.documents.content import CUT_OFF, Content, Unreadable
from claimflow.sources.documents.latexml import outside_links
from claimflow.sources.documents.markup import Element, classes, parse, text_of
from claimflow.sources.documents.outline import Outline

FURNITURE_TAGS = frozenset({"nav", "footer", "dialog", "menu"})
FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog"})
FURNITURE_CLASSES = frozenset(
    {"sidebar", "comments", "comment-list", "related", "related-posts", "cookie-banner"}
    | {"site-header", "site-footer", "navbar", "breadcrumb", "breadcrumbs", "toc", "advert"}
)
SHORTEST_PAGE = 20
LONGEST_NOTICE = 600

_WALL = re.compile(
    r"(?:log|sign) ?(?:in|up) (?:is required|required|to (?:continue|read|view|see|access))"
    r"|(?:please|must|need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in|subscri(?:be|ption) (?:to "
    r"(?:continue|read|unlock)|required)|(?:members|subscribers)[- ]only|access denied"
    r"|verify(?:ing)? (?:that )?you are (?:a )?human|checking your browser|just a moment"
    r"|请先?登[录陆]|登[录陆]后|付费(?:阅读|内容)|安全验证|环境异常",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"(?:under|down for|undergoing|performing|scheduled) (?:\w+ )?maintenance|back (?:soon|shortly)"
    r"|(?:temporarily|currently|service) unavailable|try again later|404 not found|error 404"
    r"|(?:page|post|article) (?:\w+ ){0,5}(?:not (?:be )?found|does(?: not|n.t) exist|removed)"
    r"|(?:系统|网站|站点|正在)(?:升级)?维护|维护中|稍后[再重]试|(?:页面|文章|内容)(?:不存在|未找到|已被?.{0,3}删除)",
    re.IGNORECASE,
)
_CALLOUT = re.compile(r"\b(?:note|tip|warning|callout|admonition)\b")
_SHELL = re.compile(r"(?:enable|requires?|turn on|启用|开启) ?javascript|^loading\b|加载中", re.I)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(.{0,5000}?)\n---[ \t]*\r?\n", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:[ \t]*(.+)", re.MULTILINE)
# The `<` of a tag that takes all up to its end tag as raw text, where no end tag is its own.
_UNCLOSED = re.compile(
    r"<(?=(textarea|script|style|title|iframe|xmp|noembed|noframes|plaintext)[\s>]"
    r"(?![^<>]*/>)(?>.*?(?:<(?=/?\1[\s>])|\Z))(?!/))",
    re.IGNORECASE | re.DOTALL,
)
_LESS_THAN = "\ufdd0"  # a noncharacter: unlike an entity, it passes through code spans unchanged


def read_markdown(text: str) -> Content:
    from markdown_it import MarkdownIt

    front = _FRONT_MATTER.match(text)
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    html = renderer.render(_UNCLOSED.sub(_LESS_THAN, text[front.end() if front else 0 :]))
    # Again, since an end tag in a code span has become text.
    html = _UNCLOSED.sub("&lt;", html).replace(_LESS_THAN, "&lt;")
    content = read_html(f"<body><main>{html}</main>")
    if front and (title := _FRONT_TITLE.search(front[1])):
        return content.model_copy(update={"title": title[1].strip().strip("\"'")})
    return content


def read_html(html: str) -> Content:
    root = parse(html)
    article = _article(root)
    outline = Outline(article, skip=lambda element: _is_furniture(element, article))
    headings = (text_of(found) for tag in ("h1", "title") for found in root.iter(tag))
    # Unlike those of `body` and `html`, these end tags may not be left out.
    cut_off = article.tag in ("main", "article") and f"</{article.tag}" not in html.lower()
    content = Content(
        title=next(filter(None, headings), ""),
        passages=outline.passages,
        tables=outline.tables,
        links=outside_links(article),
        unread=[*outline.unread, CUT_OFF] if cut_off else outline.unread,
    )
    _refuse_if_hollow(content, root)
    return content


def _article(root: Element) -> Element:
    """The innermost marked part that holds most of the page's text."""
    body = root.find("body")
    chosen = root if body is None else body
    for marker in ("main", "*[@role='main']", "article"):
        sizes = {part: len(text_of(part)) for part in chosen.iterfind(f".//{marker}")}
        if sizes and 2 * max(sizes.values()) > len(text_of(chosen)):
            chosen = max(sizes, key=sizes.__getitem__)
    return chosen


def _is_furniture(element: Element, article: Element) -> bool:
    return (
        element.tag in FURNITURE_TAGS
        or (element.tag == "aside" and article.tag != "article" and not _is_callout(element))
        or element.get("role") in FURNITURE_ROLES
        or not FURNITURE_CLASSES.isdisjoint({*classes(element), element.get("id", "")})
    )


def _is_callout(aside: Element) -> bool:
    return _CALLOUT.search(f"{aside.get('role')} {aside.get('class')}") is not None


def _refuse_if_hollow(content: Content, root: Element) -> None:
    """Raises `Unreadable` for a login wall, an error notice, a script's shell or an empty page."""
    # Silence on a page that we were not shown says nothing about a claim.
    text = " ".join(passage.text for passage in content.passages)
    if len(text) > LONGEST_NOTICE or any(table.cells for table in content.tables):
        return
    if root.find(".//input[@type='password']") is not None or _WALL.search(
        f"{content.title} {text}"
    ):
        raise Unreadable("is behind a login or a check for robots")
    if _NOTICE.search(f"{content.title} {text}"):
        raise Unreadable("shows only a notice that it is missing or out of service")
    scripted = root.find(".//script") is not None and not re.search(r"\d", text)
    if _SHELL.search(text) or (scripted and len(text) < LONGEST_NOTICE / 3):
        raise Unreadable("is an empty shell that needs JavaScript")
    if len(text) < SHORTEST_PAGE and not re.search(r"\d", text):
        raise Unreadable("is empty")
