"""Metrics that a text abbreviates for itself, as in `token-level sparsity (TLS)`."""

from collections.abc import Iterable, Mapping

from claimflow.quantities.vocabulary import Entry, Token, Vocabulary
from claimflow.text.acronyms import ACRONYM, long_form

Acronyms = Mapping[str, Entry]


def find_acronyms(plain: str, vocabulary: Vocabulary) -> Acronyms:
    """The metrics that a text defines an acronym for in brackets, by acronym in lower case."""
    found = {}
    for acronym in ACRONYM.finditer(plain):
        if plain.endswith(" (", 0, acronym.start()) and (words := long_form(acronym)):
            key, tokens = acronym[0].lower(), vocabulary.tokens(" ".join(words))
            if metric := tokens[-1].metric:
                terms = (term for token in tokens for term in token.terms)
                found[key] = Entry((key, *terms), metric=metric)
    return found


def expand(tokens: Iterable[Token], acronyms: Acronyms) -> list[Token]:
    """The tokens, with each defined acronym given the terms and the metric of its long form."""
    return [
        Token(token.text, *acronyms[token.text])
        if token.is_name and token.text in acronyms
        else token
        for token in tokens
    ]
