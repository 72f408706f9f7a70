"""The names by which a brief speaks of its sources away from their citations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from claimflow import names
from claimflow.briefs.attribution.pointers import pointers
from claimflow.briefs.structure.scopes import Layout, Scope
from claimflow.records import Citation, Ref
from claimflow.text.folding import fold_text

_LONGEST_NAME = 5
_PHRASE = re.compile(r"(?<![\w.-])(?:[A-Z][\w+.'-]*+ ){1,4}[A-Z][\w+'-]*", re.ASCII)


class Works:
    """The works that a brief cites or has an item for, and the names by which it refers to them.

    A work is known by its `subject`: the key of its source, or its item's title.
    """

    def __init__(self, layout: Layout, citations: list[Citation]) -> None:
        self.refs: dict[str, list[Ref]] = {}
        self.items: dict[str, Scope] = {}
        for item in layout.items:
            self.items.setdefault(item.subject, item)
            self.refs.setdefault(item.subject, item.refs)
        for citation in citations:
            self.refs.setdefault(citation.ref.work, [citation.ref])
        self._by_name = _subjects_by_name(layout, citations)
        self._layout = layout
        self._initials = {name[:1] for name in self._by_name}
        self._by_number = _unambiguous(
            (str(item.node.numbering.number), item.subject)
            for item in layout.items
            if item.node.numbering
        )

    @cached_property
    def _by_hint(self) -> dict[str, str]:
        return _hints(self._layout)

    def hinted_in(self, folded: str) -> str:
        """The subject of the one item that a sentence alludes to, as `the eviction result` does."""
        subjects = {self._by_hint[word] for word in _allusions(folded) if word in self._by_hint}
        return subjects.pop() if len(subjects) == 1 else ""

    def named_in(self, folded: str) -> Iterator[tuple[int, int, str]]:
        """The span and the subject of each mention of a work, by name or as `item 3`."""
        words = list(names.WORD.finditer(folded))
        end = 0
        for index, word in enumerate(words):
            if (
                word.start() >= end
                and word[0][0].lower() in self._initials
                and (named := self._longest(folded, words[index : index + _LONGEST_NAME]))
            ):
                end = named[1]
                yield named
        for pointer in pointers(folded):
            if pointer.is_to_an_item and (subject := self._by_number.get(str(pointer.number))):
                yield pointer.start, pointer.end, subject

    def _longest(self, folded: str, words: list[re.Match[str]]) -> tuple[int, int, str] | None:
        first = words[0]
        for last in [] if first[0].isalpha() and first[0].islower() else reversed(words):
            written = folded[first.start() : last.end()]
            if subject := self._by_name.get(names.squash(written)):
                return first.start(), last.end(), subject
        return None


def _subjects_by_name(layout: Layout, citations: list[Citation]) -> dict[str, str]:
    """The subject that each squashed name stands for.

    A name that opens an item's title outranks one that only occurs there or beside an id.
    """
    titles = [(fold_text(item.title), item.subject) for item in layout.items]
    beside = [
        (name, c.ref.work) for c in citations if c.ref.kind == "arxiv" for name in c.names[:2]
    ]
    index: dict[str, str] = {}
    for found in (
        ((name, subject) for title, subject in titles for name in _inner_names(title)),
        ((name, subject) for words, subject in beside for name in _opening_names(words)),
        ((name, subject) for title, subject in titles for name in _opening_names(title)),
    ):
        index |= _unambiguous((names.squash(name), subject) for name, subject in found)
    return index


def _allusions(folded: str) -> frozenset[str]:
    """The words by which a text may allude to an item: stems, and runs of 4 Chinese characters."""
    return names.telling_words(folded) | set(re.findall(r"(?=([\u4e00-\u9fff]{4}))", folded))


def _hints(layout: Layout) -> dict[str, str]:
    """The subject for each long word of a title, and each coined name, that only one item uses."""
    used, hints = [], set()
    for item in layout.items:
        text = " ".join(part.block.folded for part in item.node.walk())
        used += [(word, item.subject) for word in _allusions(text)]
        hints |= {w for w in _allusions(fold_text(item.title)) if len(w) > 5 or not w.isascii()}
        hints |= names.telling_words(" ".join(filter(names.is_coined, names.WORD.findall(text))))
    return {word: subject for word, subject in _unambiguous(iter(used)).items() if word in hints}


def _unambiguous(pairs: Iterator[tuple[str, str]]) -> dict[str, str]:
    subjects: defaultdict[str, set[str]] = defaultdict(set)
    for name, subject in pairs:
        subjects[name].add(subject)
    return {name: found.pop() for name, found in subjects.items() if len(found) == 1}


def _opening_names(title: str) -> Iterator[str]:
    if own := names.own_name(title):
        yield own
    lead = names.lead(title)
    if _PHRASE.fullmatch(lead) and not all(map(names.is_common, lead.split())):
        yield lead
        if len(words := lead.split()) > 2:
            yield "".join(word[0] for word in words)
    versioned = re.match(r"[A-Za-z][\w.+-]* v?[0-9]+\.[0-9.]+", lead, re.ASCII)
    if versioned:
        yield versioned[0].rstrip(".")


def _inner_names(title: str) -> Iterator[str]:
    yield from (
        name
        for name in re.findall(r"\(([A-Z][A-Za-z+]{1,12})\)", title)
        if not names.is_common(name)
    )
    if names.own_name(title) and names.is_paper_title(title):
        return
    yield from (
        word for word in names.WORD.findall(title) if len(word) > 3 and names.is_coined(word)
    )
    if not names.is_paper_title(title):
        for phrase in _PHRASE.findall(title):
            words = [word for word in phrase.split() if not names.is_common(word)]
            if len(words) > 1:
                yield " ".join(words)
