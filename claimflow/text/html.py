"""What a reader sees of HTML, in a brief and in a source alike."""

import re

NEVER_SHOWN = ("script", "style", "template", "button", "noscript")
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
