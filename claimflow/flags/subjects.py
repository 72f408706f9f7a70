"""The product and the feature that a doubt is about."""

import re
from typing import NamedTuple

from claimflow.flags.cues import CUES, KIND_CUES
from claimflow.flags.header import without_pointers
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.products import Product
from claimflow.flags.versions import ProductVersion
from claimflow.flags.words import chinese_runs, telling_terms
from claimflow.text.sentences import phrase_after

_ENDINGS = (
    (CUES, "version.introduces"),
    (CUES, "feature.end"),
    (KIND_CUES, "maturity.strong"),
    (CUES, "feature.doubted"),
)


class Subject(NamedTuple):
    product: Product | None
    release: ProductVersion | None
    """The version that is said to bring the feature."""
    feature: str


def subject_of(flag: ParsedFlag) -> Subject:
    if flag.novelty:
        named, feature = flag.novelty
        return Subject(named.product, named, feature or _feature_in_title(flag, named.product))
    product = flag.versions[0].product if flag.versions else flag.subject
    return Subject(product, None, _feature_in_title(flag, product))


def _feature_in_title(flag: ParsedFlag, product: Product | None) -> str:
    """The feature in a doubt's title: the words after the product, else before it, up to a cue."""
    title = without_pointers(flag.doubt.title, flag.doubt)
    marks = [match[0] for match, each in flag.products.find(title) if each == product]
    marks += [named.written for named in flag.versions] + ([product.name] if product else [])
    pattern = "|".join(map(re.escape, marks)) or "(?!)"
    before, *after = re.split(rf"(?: (?:in|of|for|on) )?(?:{pattern})(?:'s|\s*的)?", title)
    for words in (*after, before):
        name = phrase_after(words, 0, len(words))
        for cues, ending in _ENDINGS:
            name = next(iter(cues.pattern(ending).sub("\n", name).strip().splitlines()), "")
        name = name.strip(" *`?的")
        if telling_terms(name, flag.vocabulary) or len("".join(chinese_runs(name))) > 2:
            return name
    return ""
