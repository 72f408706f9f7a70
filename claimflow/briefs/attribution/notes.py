"""The local notes that a brief cites, such as `inbox/feeds/monday.md`, and what rests on each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote

from claimflow.briefs.records import Place
from claimflow.briefs.structure.nodes import Node
from claimflow.briefs.structure.sentences import Sentence
from claimflow.identifiers import NOTE_SUFFIX, NOTE_SUFFIXES, without_addresses
from claimflow.model import Mention

_NOTE = re.compile(rf"(?<![\w./@~-])[\w./@~-]{{1,200}}?(?:{NOTE_SUFFIX})(?![A-Za-z0-9])")
_BESIDE_A_PATH = 24
"""A line with no more characters than this besides its paths only names a source."""


class CitedNotes:
    def __init__(self, sentences: list[Sentence]) -> None:
        self.places: dict[str, list[Place]] = defaultdict(list)
        """Where each path is written."""
        self._in_sentence: dict[Sentence, list[str]] = defaultdict(list)
        self._in_block: dict[Node, list[str]] = defaultdict(list)
        for sentence in sentences:
            for path, mention in _paths(sentence):
                self.places[path].append((mention, sentence.shown))
                self._in_sentence[sentence].append(path)
                self._in_block[sentence.node].append(path)
        self._declared = cache(self._find_declared)

    def of(self, sentence: Sentence) -> list[str]:
        """The notes cited in a sentence, else in its block, else in the nearest source lines."""
        if not self.places:
            return []
        own = self._in_sentence.get(sentence) or self._in_block.get(sentence.node)
        above = map(self._declared, (sentence.node, *sentence.node.ancestors()))
        return list(dict.fromkeys(own or next(filter(None, above), ())))

    def _find_declared(self, holder: Node) -> list[str]:
        lines = [c for c in holder.children if c in self._in_block and self._names_a_source(c)]
        return [path for node in (holder, *lines) for path in self._in_block.get(node, ())]

    def _names_a_source(self, node: Node) -> bool:
        rest = _NOTE.sub("", node.block.folded)
        is_bare = len(rest) <= _BESIDE_A_PATH and not any(map(str.isdigit, rest))
        return node.is_source_line or (is_bare and not node.children)


def _paths(sentence: Sentence) -> Iterator[tuple[str, Mention]]:
    end = sentence.start + len(sentence.shown)
    for link in sentence.text.links:
        path = unquote(link.address.partition("#")[0])
        if sentence.start <= link.start < end and "://" not in path and _NOTE.search(path):
            yield path, sentence.text.mention(link.start, link.end, sentence.lines)
    if any(suffix in sentence.folded for suffix in NOTE_SUFFIXES):
        plain = without_addresses(sentence.folded)
        for found in _NOTE.finditer(plain):
            yield sentence.shown[found.start() : found.end()], sentence.mention(*found.span())
