"""Where a text names a version of a product, and whether it advises that version."""

import re
from collections import deque
from dataclasses import dataclass

from packaging.version import Version

from claimflow.flags.cues import CUES
from claimflow.flags.products import MAX_LINKED, Product, Products, linked_repositories
from claimflow.flags.words import is_plain
from claimflow.identifiers import without_addresses
from claimflow.names import WORD
from claimflow.quantities.versions import LARGEST_BARE_MAJOR, VersionNumber, version_numbers
from claimflow.text.sentences import phrase_after, phrase_before
from claimflow.text.words import HAN

_BETWEEN = re.compile(
    r"(?:'s)?[ *`_\]]*+(?:\( *+\)[ *]*+)?(?:==|@|-|的|版本|version|release)?[ *`_]*+"
)
_ONTO = re.compile(r" (?:back )?(?:at|to|on|from) $")
_REACH = 120


@dataclass(frozen=True)
class ProductVersion:
    """A product's version at `text[start:end]`, which includes a name that stands before it."""

    product: Product
    version: Version
    written: str
    start: int
    end: int
    certain: bool
    """The number is surely a version, by `VersionNumber.is_certain`."""
    attached: bool
    """The product is named right before the number, and not inferred."""

    @property
    def name(self) -> str:
        return f"{self.product.name} {self.written}"

    @property
    def number_start(self) -> int:
        return self.end - len(self.written)


def find_versions(
    text: str, products: Products, topic: Product | None = None
) -> list[ProductVersion]:
    """The product versions in a text. A bare one is of the product named last, or of `topic`."""
    plain = without_addresses(text)
    numbers = [each for each in version_numbers(plain) if each.version.release[1:]]
    if not numbers:
        return []
    names = _ProductNames(plain, products, linked_repositories(text)[:MAX_LINKED])
    found: list[ProductVersion] = []
    for number in numbers:
        topic = names.advance(number.start) or topic
        start, product = names.before(number.start)
        certain, written = number.is_certain, plain[number.start : number.end]
        if product is None and certain and (onto := _ONTO.search(plain, max(0, start - 12), start)):
            product = names.before(onto.start())[1]
        attached = product is not None
        if product is None and topic and _continues(plain, number, topic, found):
            product = topic
        if product:
            found.append(
                ProductVersion(
                    product, number.version, written, start, number.end, certain, attached
                )
            )
            topic = product if certain or product.repository else topic
    return found


class _ProductNames:
    """The products that a text names, read from left to right."""

    def __init__(self, text: str, products: Products, links: list[str]) -> None:
        self._text, self._products, self._links = text, products, links
        self._ahead = deque(products.find(text))
        self._last: tuple[re.Match[str], Product] | None = None

    def advance(self, position: int) -> Product | None:
        """Move on to `position`, and return the last known product on the way, if there is one."""
        product = None
        while self._ahead and self._ahead[0][0].end() <= position:
            self._last = self._ahead.popleft()
            product = self._last[1]
        return product

    def before(self, position: int) -> tuple[int, Product | None]:
        """The start and the product of a name, of one word or two, that ends at `position`."""
        text = self._text
        if self._last and self._adjoins(self._last[0], position):
            return self._last[0].start(), self._last[1]
        near = WORD.finditer(text, max(0, position - _REACH), position)
        words = [word for word in near if word[0][0].isalpha()]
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


def _is_name(word: re.Match[str], text: str) -> bool:
    """Whether a word may be a product's name. In English, one in lower case may be a verb."""
    beside = text[max(0, word.start() - 2) : word.start()]
    is_cue = any(
        CUES.pattern(f"version.{role}").fullmatch(word[0])
        for role in ("advised", "avoided", "fault")
    )
    shaped = not word[0].islower() or "-" in word[0] or bool(HAN.search(beside))
    return shaped and not is_cue and not is_plain(word[0])


def _continues(
    text: str, number: VersionNumber, topic: Product, found: list[ProductVersion]
) -> bool:
    earlier = next((each for each in reversed(found[-8:]) if each.product == topic), None)
    before, version = text[max(0, number.start - 30) : number.start].rstrip(), number.version
    if number.is_marked or CUES.says("version.unit", text[number.end : number.end + 4]):
        return True
    if CUES.precedes("version.introduced_in", before):
        return True
    if earlier is None:
        return len(version.release) == 3 and version.major <= LARGEST_BARE_MAJOR
    same_shape = len(version.release) > 2 or len(earlier.version.release) == 2
    return same_shape and abs(version.major - earlier.version.major) <= (len(version.release) > 2)


def is_said_to_exist(text: str, named: ProductVersion) -> bool:
    around = phrase_before(text, named.start) + text[named.start : named.end]
    return not CUES.says("version.not_yet", around + phrase_after(text, named.end, 30))


def leaning(text: str, named: ProductVersion) -> int:
    """1 where the words around a version recommend it, -1 where they warn against it."""
    before = phrase_before(text, named.number_start, 40)
    before = before[max(0, CUES.last_end("doubt.advice", before)) :]
    after = phrase_after(text, named.end, 40)
    for_it, against = (
        CUES.last_end("version.advised", before),
        CUES.last_end("version.avoided", before),
    )
    if max(for_it, against) >= 0:
        return 1 if for_it > against else -1
    if CUES.says("version.fixes", after):
        return 1
    return -1 if CUES.says("version.fault", after) else int(CUES.says("version.advised", after[:8]))
