"""Metrics that a text abbreviates for itself, as in `token-level sparsity (TLS)`."""

import re
from collections.abc import Iterable, Mapping

from claimflow.quantities.vocabulary import Entry, Token, Vocabulary

_DEFINED = re.compile(r" \(([A-Z]{2,6})s?\)")
_WORD = re.compile(r"[A-Za-z]+")
_LONGEST_PHRASE = 80

Acronyms = Mapping[str, Entry]


def find_acronyms(plain: str, vocabulary: Vocabulary) -> Acronyms:
    """By acronym in lower case. The initials of the words before the bracket must spell it."""
    found = {}
    for match in _DEFINED.finditer(plain):
        before = plain[max(0, match.start() - _LONGEST_PHRASE) : match.start()]
        words = _WORD.findall(before)[-len(match[1]) :]
        if "".join(word[0] for word in words).upper() != match[1]:
            continue
        tokens = vocabulary.tokens(" ".join(words))
        if tokens[-1].metric:
            terms = (match[1].lower(), *(term for token in tokens for term in token.terms))
            found[match[1].lower()] = Entry(terms, metric=tokens[-1].metric)
    return found


def expand(tokens: Iterable[Token], acronyms: Acronyms) -> list[Token]:
    return [
        Token(token.text, *acronyms[token.text])
        if token.is_name and token.text in acronyms
        else token
        for token in tokens
    ]
