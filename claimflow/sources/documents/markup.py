"""The text that a reader sees in an HTML element."""

import re
import unicodedata
from collections.abc import Iterator

from lxml import etree

from claimflow.sources.documents.content import Unreadable
from claimflow.text.html import BLOCK_TAGS, INVISIBLE, NEVER_SHOWN, STRUCK, is_hidden, superscript

Element = etree._Element

UNSEEN_TAGS = frozenset({*NEVER_SHOWN, *STRUCK, "svg", "head", "iframe"})
UNSEEN_CLASSES = frozenset(
    {"ltx_note", "ltx_note_mark", "ltx_tag_note", "ltx_note_type", "ltx_tag_item", "ltx_ERROR"}
    | {"ltx_phantom", "ltx_tag_equation", "katex-html", "headerlink", "footnote-ref", "sr-only"}
)
SPACED_CLASSES = frozenset({"ltx_td", "ltx_p", "ltx_tr"})
SCRIPT_MARKS = {"msup": "^", "msub": "_", "msubsup": "_^", "mfrac": "/"}
RELATIONS = frozenset("=≈<>≤≥→±∈")


def parse(html: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(html.encode(errors="replace"), parser) if html.strip() else None
    if root is None:
        raise Unreadable("is empty")
    return root


def classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def with_class(element: Element, name: str) -> Iterator[Element]:
    return (found for found in element.iter() if name in classes(found))


def is_unseen(element: Element) -> bool:
    names = classes(element)
    if element.get("role") == "tabpanel":  # all but one are hidden, until a click
        return False
    return (
        element.tag in UNSEEN_TAGS
        or not names.isdisjoint(UNSEEN_CLASSES)
        or is_hidden(element.get("style"), hidden="hidden" in element.attrib)
    )


def tidy(text: str) -> str:
    return " ".join(INVISIBLE.sub("", text).split())


def text_of(element: Element) -> str:
    pieces: list[str] = []
    _add_content(element, pieces)
    return tidy("".join(pieces))


def add_inline(element: Element, pieces: list[str]) -> None:
    """Append the text that the element shows. The caller appends its tail."""
    if is_unseen(element):
        return
    if element.tag == "math":
        pieces.append(_formula(element))
    elif element.tag in ("sup", "sub") or "ltx_sup" in classes(element):
        pieces.append(_script(element, "".join(pieces[-3:])))
    elif element.tag == "cite" and "ltx_cite" in classes(element):
        pieces.append(_citation(element))
    else:
        spaced = element.tag in BLOCK_TAGS or element.tag == "br"
        gap = " " if spaced or not SPACED_CLASSES.isdisjoint(classes(element)) else ""
        pieces.append(gap)
        _add_content(element, pieces)
        pieces.append(gap)


def _add_content(element: Element, pieces: list[str]) -> None:
    pieces.append(element.text or "")
    for child in element:
        add_inline(child, pieces)
        pieces.append(child.tail or "")


def _script(element: Element, before: str) -> str:
    """The text of a superscript or subscript, set apart so that it joins no digits before it."""
    text = text_of(element)
    if element.tag == "sub":
        return (" " if before[-1:].isdigit() else "_") + text
    return superscript(text, before) if element.find(".//a") is None else ""


def _citation(element: Element) -> str:
    """A citation's text without its brackets. Empty unless it is part of the sentence."""
    if "ltx_citemacro_citet" not in classes(element):
        return ""
    return re.sub(r"[(\[][^)\]]{0,80}[)\]]", "", text_of(element))


def _formula(math: Element) -> str:
    tex = math.get("alttext", "")
    shown = unicodedata.normalize("NFKC", _mathml(math)).strip()
    # LaTeXML drops the thin space that ends a formula before a unit.
    gap = " " if tex.endswith(("\\,", "\\;", "\\ ", "~")) else ""
    return (shown or tex.replace("\\times", "×").replace("\\%", "%")) + gap


def _mathml(element: Element) -> str:
    if element.tag in UNSEEN_TAGS:
        return ""
    parts = [_mathml(child) for child in element]
    if marks := SCRIPT_MARKS.get(element.tag):
        scripts = zip(marks, parts[1:], strict=False)
        return "".join([*parts[:1], *(_marked(mark, part) for mark, part in scripts)])
    text = element.text or ""
    if element.tag == "mo" and text in RELATIONS:
        return f" {text} "
    if element.tag in ("mspace", "mtd"):
        return " " + "".join(parts)
    return (text if element.tag == "mtext" else text.strip()) + "".join(parts)


def _marked(mark: str, script: str) -> str:
    return mark + script if re.match(r"[-−+]?\w|\(", script) else script
