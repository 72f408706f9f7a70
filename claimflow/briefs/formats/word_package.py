"""A Word file's archive: checked against the limits, and made ready for mammoth."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from typing import cast

from lxml import etree

from claimflow.briefs import limits
from claimflow.errors import InputError

_TEXT_PARTS = ("document", "footnotes", "endnotes")
# By the name of an element, what a person would call it.
_OTHER_PARTS = {"hdr": "page headers", "ftr": "page footers", "comments": "comments"}
_OTHER_PARTS |= {"chartSpace": "charts", "dataModel": "diagrams"}
_EMBEDDED = {"altChunk": "embedded documents", "OLEObject": "embedded documents", "pic": "images"}
_EMBEDDED |= {"imagedata": "images", "oMath": "equations"}
_ON = "[not(@w:val = '0' or @w:val = 'false')]"
# A text box is stored twice, as a `Choice` and as its fallback.
_SHOWN = "//w:t[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Choice'])]"
_FIELD_ADDRESS = re.compile(r'HYPERLINK\s+"([^"]+)"')


@dataclass
class Package:
    archive: io.BytesIO = field(default_factory=io.BytesIO)
    texts: Counter[str] = field(default_factory=Counter)
    """Each run of text that the body and the notes show."""
    unread: set[str] = field(default_factory=set)


def open_package(data: bytes) -> Package:
    """Check a Word file against the limits, and rewrite its XML parts for mammoth.

    Raises InputError past a limit, and whatever a damaged archive makes its readers raise.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError("a password-protected archive; save it without the password")
        if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
            limit = limits.UNPACKED_BYTES >> 20
            raise InputError(f"unpacks to over {limit} MiB, the limit for a Word document")
        names = (entry.filename for entry in entries)
        parts = {name: archive.read(name) for name in names if name.endswith((".xml", ".rels"))}
    if sum(part.count(b"<") - part.count(b"</") for part in parts.values()) > limits.WORD_ELEMENTS:
        raise InputError(f"over {limits.WORD_ELEMENTS:,} elements, the limit for a Word document")
    package = Package()
    with zipfile.ZipFile(package.archive, "w") as plain:
        for name, part in parts.items():
            is_content = re.search(rb"wordprocessingml/(?:2006/)?main|drawingml/", part[:8192])
            plain.writestr(name, _prepared(part, package) if is_content else part)
    return package


def _prepared(part: bytes, package: Package) -> bytes:
    root = etree.fromstring(part, etree.XMLParser(resolve_entities=False))
    name = etree.QName(root)
    if name.localname in _OTHER_PARTS and any(t.text for t in root.iter("{*}t", "{*}v")):
        package.unread.add(_OTHER_PARTS[name.localname])
    if name.localname not in _TEXT_PARTS:
        return part
    word = f"{{{name.namespace}}}"

    def select(path: str) -> list[etree._Element]:
        found = root.xpath(path, namespaces={"w": name.namespace or ""})
        return cast("list[etree._Element]", found)

    if len(select("//w:body/w:p")) + len(select("//w:tr")) > limits.LINES:
        raise InputError(f"over {limits.LINES:,} paragraphs and rows, the limit for a brief")
    # mammoth would show hidden and doubly struck text, and drop simple fields and equations.
    for hidden in select(f"//w:r[w:rPr/w:vanish{_ON}]/w:t"):
        hidden.text = ""
        package.unread.add("hidden text")
    for mark in root.iter(f"{word}dstrike"):
        mark.tag = f"{word}strike"
    for simple in list(root.iter(f"{word}fldSimple")):
        simple.tag = f"{word}smartTag"
        if address := _FIELD_ADDRESS.search(simple.get(f"{word}instr", "")):
            etree.SubElement(
                etree.SubElement(simple, f"{word}r"), f"{word}t"
            ).text = f"[]({address[1]})"
    for equation in list(root.iter("{*}oMath")):
        # One with a fraction or a power would read as other digits, and is left unread.
        if all(etree.QName(child).localname == "r" for child in equation.iterchildren("*")):
            text = "".join(t.text or "" for t in equation.iter("{*}t"))
            equation.clear()
            equation.tag = f"{word}r"
            etree.SubElement(equation, f"{word}t").text = text
    etree.strip_tags(root, "{*}oMathPara")
    found = root.iter(*(f"{{*}}{tag}" for tag in _EMBEDDED))
    package.unread.update(_EMBEDDED[etree.QName(element).localname] for element in found)
    package.texts.update(element.text or "" for element in select(_SHOWN))
    return etree.tostring(root)
