"""arXiv's HTML, as LaTeXML writes it."""

import re

from claimflow.records import Passage
from claimflow.sources.documents.content import CUT_OFF, Content, Unreadable
from claimflow.sources.documents.markup import Element, classes, parse, text_of, with_class
from claimflow.sources.documents.outline import Outline

NOT_TEXT = frozenset({"ltx_bibliography", "ltx_authors", "ltx_TOC", "ltx_picture", "ltx_dates"})
FATAL_CONVERSION = "Conversion to HTML had a Fatal error"

_OUTSIDE = re.compile(r"https?://(?!arxiv\.org/html/[^#]*#)")


def paper_in(html: str) -> Element | None:
    """The element that holds the paper, if the page has one."""
    return next((e for e in parse(html).iter("article") if "ltx_document" in classes(e)), None)


def read_latexml(html: str) -> Content:
    if (article := paper_in(html)) is None:
        raise Unreadable("holds no paper")
    return read_article(article, html)


def read_article(article: Element, html: str) -> Content:
    """The paper that `paper_in` found. `html`, the whole page, shows whether it was cut off."""
    outline = Outline(article, skip=lambda element: not NOT_TEXT.isdisjoint(classes(element)))
    if not outline.passages and not outline.tables:
        raise Unreadable("holds no text")
    notes = map(text_of, with_class(article, "ltx_note_content"))
    cut_off = FATAL_CONVERSION in html or "</article>" not in html
    return Content(
        title=next(map(text_of, with_class(article, "ltx_title_document")), ""),
        passages=[*outline.passages, *(Passage(locator="footnote", text=n) for n in notes if n)],
        tables=outline.tables,
        links=outside_links(article),
        unread=[*outline.unread, CUT_OFF] if cut_off else outline.unread,
    )


def outside_links(element: Element) -> list[str]:
    """The element's web links, without those of a bibliography and arXiv's links to anchors."""
    # A bibliography links to other people's work, and arXiv spells its anchors in full.
    cited = {a for part in with_class(element, "ltx_bibliography") for a in part.iter("a")}
    addresses = (link.get("href", "").strip() for link in element.iter("a") if link not in cited)
    return list(dict.fromkeys(filter(_OUTSIDE.match, addresses)))
