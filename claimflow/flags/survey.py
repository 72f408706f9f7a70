"""What a brief's own words say of its doubts and versions, read once for all steps of a run."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from claimflow.flags.case import Case
from claimflow.flags.classify import Classified, classify
from claimflow.flags.kinds.maturity import subject_of
from claimflow.flags.products import Products, load_products
from claimflow.flags.version_claims import VersionClaim, find_claims
from claimflow.flags.words import vocabulary_of_doubts
from claimflow.model import Doubt
from claimflow.quantities import Vocabulary
from claimflow.settings import Settings

if TYPE_CHECKING:
    from claimflow.briefs import Extraction

BRIEFS_KEPT = 256
"""A run takes a whole batch through one step before the next."""


@dataclass(frozen=True)
class Survey:
    lines: tuple[str, ...]
    date: dt.date | None
    listed: Products
    vocabulary: Vocabulary
    doubts: Sequence[Doubt] = field(compare=False)
    """They follow from the lines."""

    @cached_property
    def products(self) -> Products:
        return self.listed.with_links(self.lines)

    @cached_property
    def cases(self) -> list[tuple[Case, Classified]]:
        cases = (Case(doubt, self.vocabulary, self.products, self.date) for doubt in self.doubts)
        return [(case, classify(case)) for case in cases]

    @cached_property
    def version_claims(self) -> list[VersionClaim]:
        features = {case.lines: subject_of(case).feature for case, _ in self.cases}
        return list(find_claims(self.lines, features, self.products))


def survey(extraction: Extraction, settings: Settings) -> Survey:
    return _first_of_its_equals(
        Survey(
            tuple(extraction.brief.lines),
            extraction.date,
            load_products(settings.products),
            vocabulary_of_doubts(settings.vocabulary),
            extraction.doubts,
        )
    )


@lru_cache(maxsize=BRIEFS_KEPT)
def _first_of_its_equals(new: Survey) -> Survey:
    return new
