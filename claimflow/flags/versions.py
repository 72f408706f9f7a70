"""Where a text names a version of a product, and what it says that the version brought."""

import re
from collections import deque
from dataclasses import dataclass

from packaging.version import Version

from claimflow.flags.clauses import clause_after, clause_before
from claimflow.flags.cues import CUES
from claimflow.flags.products import MAX_LINKED, Product, Products, linked_repositories
from claimflow.flags.releases import parse_version
from claimflow.flags.words import HAN, NAME, is_plain
from claimflow.identifiers import without_addresses
from claimflow.quantities.units import read_unit

_VERSION = re.compile(
    r"""(?<![A-Za-z\d.§])(?P<marker>releases?/v?|v)?
    (?P<number>\d{1,4}(?:\.\d{1,4}){1,3}(?:[-.]?(?:rc|alpha|beta|post|dev|[ab](?=\d))\.?\d{0,4})?)
    (?P<line>\.x)?(?![A-Za-z\d]|\.\d)""",
    re.VERBOSE,
)
# Apart from a unit, these show that `1.5` is an amount.
_OF_AN_AMOUNT = re.compile(r"\s?(?:[万亿分个条次→/~–-]|(?:[kKMB]|tok\w*|req\w*|vs)\b)")
_BETWEEN = re.compile(
    r"(?:['’]s)?[ *`_\]]*+(?:[(（] *+[)）][ *]*+)?(?:==|@|-|的|版本|version|release)?[ *`_]*+"
)
_ONTO = re.compile(r" (?:back )?(?:at|to|on|from) $")
_REACH = 120
_LARGEST_BARE_MAJOR = 9


@dataclass(frozen=True)
class Named:
    """`text[start:end]` is the version, with the product's name if that stands before it."""

    product: Product
    version: Version
    written: str
    start: int
    end: int
    certain: bool
    """Nothing but a version is written this way, whereas `1.5` may be any number."""
    attached: bool
    """The product is named right before it, and not inferred."""


def find_versions(text: str, products: Products, topic: Product | None = None) -> list[Named]:
    """A version without a name before it is of the product named last, or else of `topic`."""
    if not _VERSION.search(text):
        return []
    plain = without_addresses(text)
    names = _Names(plain, products, linked_repositories(text)[:MAX_LINKED])
    found: list[Named] = []
    for match in _VERSION.finditer(plain):
        topic = names.advance(match.start()) or topic
        version = parse_version(match["number"])
        certain = bool(match["marker"] or match["line"]) or not re.fullmatch(r"\d+\.\d+", match[0])
        if version is None or not (certain or _may_be_version(version, plain, match.end())):
            continue
        start, product = names.before(match.start())
        if product is None and certain and (onto := _ONTO.search(plain, max(0, start - 12), start)):
            product = names.before(onto.start())[1]
        attached = product is not None
        if product is None and topic and _continues(match, version, topic, found):
            product = topic
        if product:
            found.append(Named(product, version, match[0], start, match.end(), certain, attached))
            topic = product if certain or product.repository else topic
    return found


class _Names:
    """The products that a text names, read from left to right."""

    def __init__(self, text: str, products: Products, links: list[str]) -> None:
        self._text, self._products, self._links = text, products, links
        self._ahead = deque(products.find(text))
        self._last: tuple[re.Match[str], Product] | None = None

    def advance(self, position: int) -> Product | None:
        """The last known product since the previous position, if there is one."""
        product = None
        while self._ahead and self._ahead[0][0].end() <= position:
            self._last = self._ahead.popleft()
            product = self._last[1]
        return product

    def before(self, position: int) -> tuple[int, Product | None]:
        """The product whose name, of one word or two, ends just there, and where it starts."""
        text = self._text
        if self._last and self._adjoins(self._last[0], position):
            return self._last[0].start(), self._last[1]
        words = list(NAME.finditer(text, max(0, position - _REACH), position))
        word = next((each for each in words[-2:] if self._adjoins(each, position)), None)
        if word is None or not _is_name(word, text):
            return position, None
        start = word.start()
        first = next((each for each in words if each.end() == start - 1), None)
        if first and text[first.end()] == " " and first[0][0].isupper() and _is_name(first, text):
            start = first.start()
        return start, self._products.unlisted(text[start : word.end()], self._links)

    def _adjoins(self, name: re.Match[str], position: int) -> bool:
        near = position - name.end() < _REACH
        return near and bool(_BETWEEN.fullmatch(self._text, name.end(), position))


def _may_be_version(version: Version, text: str, end: int) -> bool:
    is_amount = read_unit(text, end) or _OF_AN_AMOUNT.match(text, end)
    return version.major <= _LARGEST_BARE_MAJOR and not is_amount


def _is_name(word: re.Match[str], text: str) -> bool:
    """In English a word in lower case may be a verb or an adjective."""
    beside = text[max(0, word.start() - 2) : word.start()]
    is_cue = any(
        CUES.pattern(f"version.{role}").fullmatch(word[0])
        for role in ("advised", "avoided", "fault")
    )
    shaped = not word[0].islower() or "-" in word[0] or bool(HAN.search(beside))
    return shaped and not is_cue and not is_plain(word[0])


def _continues(match: re.Match[str], version: Version, topic: Product, found: list[Named]) -> bool:
    earlier = next((each for each in reversed(found[-8:]) if each.product == topic), None)
    before = match.string[max(0, match.start() - 30) : match.start()].rstrip()
    if match["marker"] or CUES.says("version.unit", match.string[match.end() : match.end() + 4]):
        return True
    if CUES.last_end("version.introduced_in", before) == len(before):
        return True
    if earlier is None:
        return len(version.release) == 3 and version.major <= _LARGEST_BARE_MAJOR
    same_shape = len(version.release) > 2 or len(earlier.version.release) == 2
    return same_shape and abs(version.major - earlier.version.major) <= (len(version.release) > 2)


def is_said_to_exist(text: str, named: Named) -> bool:
    around = clause_before(text, named.start) + text[named.start : named.end]
    return not CUES.says("version.not_yet", around + clause_after(text, named.end, 30))


def leaning(text: str, named: Named) -> int:
    """1 where the words around a version recommend it, -1 where they warn against it."""
    before = clause_before(text, named.end - len(named.written), 40)
    before = before[max(0, CUES.last_end("doubt.advice", before)) :]
    after = clause_after(text, named.end, 40)
    for_it, against = (
        CUES.last_end("version.advised", before),
        CUES.last_end("version.avoided", before),
    )
    if max(for_it, against) >= 0:
        return 1 if for_it > against else -1
    if CUES.says("version.fixes", after):
        return 1
    return -1 if CUES.says("version.fault", after) else int(CUES.says("version.advised", after[:8]))
