"""Learning the lexicon from sentences that share a figure, and so say much the same."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from claimflow.matching.lexicon import Lexicon
from claimflow.quantities import Vocabulary
from claimflow.quantities.amounts import find_amounts
from claimflow.text.folding import strip_markup
from claimflow.text.sentences import sentences
from claimflow.text.words import character_pairs, keys_of

FEWEST_PAPERS = 3
LEAST_CORRELATION = 0.1
MOST_TRANSLATIONS = 4
# A word in at most this share of all sentences counts as fully rare.
RARE = 0.0005

Pair = tuple[str, frozenset[str], frozenset[str]]


def sentence_pairs(line: str) -> list[Pair]:
    """For each sentence of an abstract, the words of the summary's sentences that quote it."""
    record = json.loads(line)
    ours = [sentence for text in record["text"].split("\n") for sentence in _with_amounts(text)]
    pairs = []
    for sentence, amounts in _with_amounts(record["abstract"]) if ours else ():
        if quoting := [other for other, quoted in ours if quoted & amounts]:
            pairs.append((record["paper"], keys_of(" ".join(quoting)), keys_of(sentence)))
    return pairs


def _with_amounts(text: str) -> Iterator[tuple[str, set[tuple[str, float]]]]:
    for sentence in sentences(strip_markup(text).text):
        if amounts := find_amounts(sentence, frozenset()):
            yield sentence, {(amount.dimension, amount.value) for amount in amounts}


def learn_lexicon(pairs: Iterable[Pair], vocabulary: Vocabulary) -> Lexicon:
    """A translation's strength is its φ coefficient, against the best of its Chinese word.

    A word of the vocabulary that the sentences do not teach gets its term.
    """
    chinese: Counter[str] = Counter()
    english: Counter[str] = Counter()
    together: dict[str, Counter[str]] = defaultdict(Counter)
    total = 0
    papers: dict[str, set[str]] = defaultdict(set)
    for paper, ours, theirs in pairs:
        total += 1
        stems = [key for key in theirs if key.isascii() and key.isalpha()]
        english.update(stems)
        for stem in stems:
            papers[stem].add(paper)
        for word in (key for key in ours if not key.isascii()):
            chinese[word] += 1
            together[word].update(stems)

    def phi(word: str, stem: str, both: int) -> float:
        one, other = chinese[word], english[stem]
        spread = one * other * (total - one) * (total - other)
        # One is taken off, so that a few meetings by chance count for little.
        return ((both - 1) * total - one * other) / math.sqrt(spread or 1)

    translations = {
        word: dict.fromkeys(keys_of(entry.terms[0].replace("_", " ")), 1.0)
        for spelling, entry in vocabulary.entries.items()
        if entry.terms and character_pairs(word := "".join(spelling)) == {word}
    }
    for word, stems in together.items():
        scored = [
            (phi(word, stem, both), stem)
            for stem, both in stems.items()
            if min(both, len(papers[stem])) >= FEWEST_PAPERS
        ]
        best = [pair for pair in sorted(scored, reverse=True) if pair[0] > LEAST_CORRELATION]
        if best:
            translations[word] = {
                stem: round(min(1, 2 * score) ** 0.5 * score / best[0][0], 2)
                for score, stem in best[:MOST_TRANSLATIONS]
                if score > best[0][0] / 3
            }
    rarity = {
        word: round(max(0.02, math.log(count / total) / math.log(RARE)), 2)
        for word, count in (english + chinese).items()
        if count > max(RARE * total, FEWEST_PAPERS)
    }
    return Lexicon(translations, rarity)
