"""What a reader sees of HTML, in a brief and in a source alike."""

import re

NEVER_SHOWN = frozenset(
    {"script", "style", "template", "button", "noscript", "select", "textarea"}
    | {"annotation", "annotation-xml", "rt", "mphantom"}
)
BLOCK_TAGS = frozenset(
    {"p", "div", "li", "dd", "dt", "dl", "ul", "ol", "pre", "blockquote", "figure", "figcaption"}
    | {"section", "article", "main", "header", "footer", "aside", "nav", "details", "summary"}
    | {"table", "caption", "thead", "tbody", "tr", "td", "th", "form", "body", "center", "hr"}
    | {"h1", "h2", "h3", "h4", "h5", "h6"}
)
INVISIBLE = re.compile(r"[\u200b-\u200f\u2060-\u2063\ufeff\xad]")
STRUCK = ("del", "s", "strike")
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)


def is_hidden(style: str | None, *, hidden: bool) -> bool:
    """Whether a page hides an element. In Markdown it shows, as most renderers drop styles."""
    return hidden or bool(style and _HIDING_STYLE.search(style))


def superscript(text: str, before: str) -> str:
    """A superscript as text: `^3` for an exponent, and "" for a mark that would join the digits."""
    if re.fullmatch(r"[-+−]?\d{1,3}", text) and re.search(r"(?<![\d.])(?:10|2)$", before):
        return f"^{text}"
    return text if re.search(r"[^\W\d]|[\[(]", text) else ""
