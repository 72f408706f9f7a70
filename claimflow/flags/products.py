"""Which repository a product lives in: from data files, else from the brief's own links."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, ValidationError

from claimflow.decoding import read_toml
from claimflow.errors import InputError, first_invalid
from claimflow.flags.cues import data
from claimflow.flags.words import is_plain
from claimflow.model import Record
from claimflow.names import squash
from claimflow.text.folding import fold

MAX_LINKED = 100

_REPOSITORY = r"[A-Za-z\d][A-Za-z\d-]{0,38}/[A-Za-z\d_][A-Za-z\d_.-]{0,99}"
_LINK = re.compile(rf"(?<![A-Za-z\d.-])(?:www\.)?github\.com/({_REPOSITORY})", re.IGNORECASE)
_NAMED_LINK = re.compile(rf"\[([A-Z][\w. -]{{2,30}})\]\(https://github\.com/({_REPOSITORY})/?\)")
_NOT_OWNERS = frozenset({"orgs", "topics", "trending", "features", "sponsors", "users", "apps"})
_GAPS = re.compile(r"[-_ .]+")


class Product(NamedTuple):
    name: str
    repository: str | None = None
    linked: bool = False
    """The repository is inferred from the brief's links."""


class _ProductEntry(Record):
    repository: str = Field(pattern=f"^{_REPOSITORY}$")
    aliases: list[str] = []


class _ProductsFile(Record):
    products: dict[str, _ProductEntry]


def linked_repositories(text: str) -> list[str]:
    names = (match[1].rstrip(".").removesuffix(".git") for match in _LINK.finditer(text))
    return [name for name in dict.fromkeys(names) if name.split("/")[0] not in _NOT_OWNERS]


class Products:
    """Finds products under any spelling of their names: `Foo-Serve`, `FooServe`, `foo serve`."""

    def __init__(self, by_name: Mapping[str, Product], links: Sequence[str] = ()) -> None:
        self._links = links
        self._by_name = {name: product for name, product in by_name.items() if squash(name)}
        self._by_key = {squash(name): product for name, product in self._by_name.items()}
        spellings = "|".join(map(_spellings, sorted(self._by_name, key=len, reverse=True)))
        self._pattern = re.compile(
            rf"(?<![A-Za-z\d_-])(?:{spellings})(?![A-Za-z\d]|[-_](?!v?\d)[A-Za-z])", re.IGNORECASE
        )

    def find(self, text: str) -> Iterator[tuple[re.Match[str], Product]]:
        for match in self._pattern.finditer(text):
            if product := self._by_key.get(squash(match[0])):
                yield match, product

    def unlisted(self, name: str, beside: Sequence[str]) -> Product:
        """A product that no list holds, with its repository if exactly one link fits its name.

        A link `beside` the name fits if it holds a word of the name. Failing those, a link of the
        brief fits if its owner or its repository starts with the name's first word.
        """
        words = [squash(word) for word in name.split()]
        fitting = [link for link in beside if any(word in squash(link) for word in words)] or [
            link
            for link in self._links
            if words[0] in (_GAPS.split(part.lower())[0] for part in link.split("/"))
        ]
        return Product(name, fitting[0], linked=True) if len(fitting) == 1 else Product(name)

    def including(self, products: Iterable[Product]) -> "Products":
        """These products and the given new ones. Of two with one name, a repository wins."""
        ordered = sorted(
            list(dict.fromkeys(products))[:MAX_LINKED], key=lambda p: bool(p.repository)
        )
        new = {each.name: each for each in ordered if squash(each.name) not in self._by_key}
        return Products(self._by_name | new, self._links) if new else self

    def with_links(self, lines: Iterable[str]) -> "Products":
        """These products and those that the lines link on GitHub.

        A link may be to a fork, so it never replaces a known repository; and of two links with
        one name, neither is trusted.
        """
        text = "\n".join(lines)
        links = linked_repositories(text)[:MAX_LINKED]
        named = [(link.split("/")[1], link) for link in links]
        named += [
            (n, link) for n, link in _NAMED_LINK.findall(text)[:MAX_LINKED] if not is_plain(n)
        ]
        holders: dict[str, set[str]] = {}
        for name, link in named:
            holders.setdefault(squash(name), set()).add(link.lower())
        linked = {
            name: Product(name, link, linked=True)
            for name, link in named
            if len(holders[squash(name)]) == 1 and squash(name) not in self._by_key
        }
        return Products(self._by_name | linked, links) if links else self


def _spellings(name: str) -> str:
    parts = _GAPS.split(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name))
    return "[-_ .]?".join(map(re.escape, filter(None, parts)))


def load_products(extra: Sequence[Path] = ()) -> Products:
    """The built-in products and those of the `extra` files, where a later file overrides."""
    entries = dict(_built_in())
    for path in extra:
        entries |= _entries(read_toml(path), str(path))
    return _indexed(tuple(entries.items()))


@lru_cache(maxsize=4)
def _indexed(entries: tuple[tuple[str, Product], ...]) -> Products:
    return Products(dict(entries))


@lru_cache(maxsize=1)
def _built_in() -> dict[str, Product]:
    return _entries(data("products"), "products.toml")


def _entries(content: Mapping[str, Any], origin: str) -> dict[str, Product]:
    try:
        products = _ProductsFile.model_validate(content).products
    except ValidationError as error:
        invalid = first_invalid(error)
        if "pattern" in invalid.kind:
            invalid = invalid._replace(cause="must be owner/name")
        raise InputError(f"{origin}: {invalid}") from None
    return {
        fold(spelling): Product(name, entry.repository)
        for name, entry in products.items()
        for spelling in (name, *entry.aliases)
    }
