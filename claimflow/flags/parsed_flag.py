"""A doubt, with everything that its assessment may draw on."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from claimflow.briefs.records import BriefFigure, BriefFlag
from claimflow.conditions import Setting, settings_in
from claimflow.flags.cues import CUES
from claimflow.flags.facts import Facts
from claimflow.flags.feature_claims import feature_brought
from claimflow.flags.header import carry_of, without_pointers
from claimflow.flags.products import Product, Products, linked_repositories
from claimflow.flags.records import Carry
from claimflow.flags.versions import ProductVersion, find_versions
from claimflow.flags.words import find_names, in_full
from claimflow.identifiers import without_addresses
from claimflow.model import Claim
from claimflow.quantities import Quantity, Vocabulary
from claimflow.records import Contents, SourceContent
from claimflow.text.spans import blanked

LONGEST_DOUBT = 6000
"""How many characters of a doubt are read. Several steps compare its parts pairwise."""

LARGE_COUNT = 140_000
UNNAMED = Product("the product")


@dataclass(frozen=True)
class FlagContext:
    """What an assessment may use beyond a doubt's own words."""

    cited: Sequence[SourceContent]
    facts: Facts
    claims: Sequence[Claim]
    """The claims within the doubt, with their verdicts."""
    numbers: Mapping[tuple[str, str], Sequence[BriefFigure]]
    """The numbers of the whole brief, by their values."""


@dataclass(frozen=True, eq=False)
class ParsedFlag:
    """A doubt, and what can be read from its words."""

    doubt: BriefFlag
    vocabulary: Vocabulary
    products: Products
    date: dt.date | None

    @cached_property
    def carry(self) -> Carry | None:
        return carry_of(self.doubt, self.date)

    @cached_property
    def prose(self) -> str:
        """The flag without markup, cut at the limit. Every offset here points into it."""
        return self.doubt.prose[:LONGEST_DOUBT]

    @cached_property
    def text(self) -> str:
        """The prose with blanks for its addresses, labels and dates."""
        return without_pointers(without_addresses(self.prose), self.doubt)

    @cached_property
    def problem(self) -> str:
        """The text up to the author's advice."""
        advice = CUES.pattern("doubt.advice").search(self.text)
        return self.text[: advice.start()] if advice else self.text

    @cached_property
    def subject(self) -> Product | None:
        """The first known product, or else the first name."""
        known = (product for _, product in self.products.find(self.text))
        links = linked_repositories(self.doubt.text)
        names = (
            self.products.unlisted(in_full(name), links)
            for name in find_names(self.text, self.vocabulary)
        )
        return next(known, None) or next(names, None)

    @cached_property
    def versions(self) -> list[ProductVersion]:
        """The product versions that the doubt names.

        `Foo 1.5` counts only if Foo is a known product, or the doubt speaks of releases.
        """
        found = find_versions(self.prose, self.products, self.subject or UNNAMED)
        text = self.prose
        sure = {named.product for named in found if named.certain or named.product.repository}
        topical = CUES.says("version.topic", text) or CUES.says("version.fault", self.problem)
        if not sure and (topical or any(feature_brought(text, n) is not None for n in found)):
            return found
        return [named for named in found if named.product in sure]

    @cached_property
    def novelty(self) -> tuple[ProductVersion, str] | None:
        """A version said to bring a feature, with the feature's name if that stands beside it."""
        said = [(named, feature_brought(self.prose, named)) for named in self.versions]
        found = [(named, feature) for named, feature in said if feature is not None]
        return max(found, key=lambda pair: bool(pair[1]), default=None)

    @cached_property
    def numbers(self) -> list[Quantity]:
        """The quantities before the advice that are no labels or dates."""
        return [q for q in self.doubt.quantities if self.problem[q.start : q.end].strip()]

    @cached_property
    def settings(self) -> list[Setting]:
        """A rate of requests is a load only beside another speed that the doubt may be about."""
        is_of_throughput = "throughput" in self.vocabulary.metrics(self.problem)[:1]
        speeds = ("token_rate",) if is_of_throughput else ("token_rate", "time")
        has_speed = any(each.dimension in speeds for each in self.numbers)
        reached = {q.start for q in self.numbers if q.dimension == "request_rate" and not has_speed}
        return [one for one in settings_in(self.problem, self.numbers) if one.start not in reached]

    @cached_property
    def quantities(self) -> list[Quantity]:
        """The results among the numbers: no versions, counts or settings."""
        offered = {each.start for each in self.settings if each.name == "arrival_rate"}
        return [
            quantity
            for quantity in results(self.numbers, self.vocabulary)
            if not any(v.number_start <= quantity.start < v.end for v in self.versions)
            if quantity.dimension != "request_rate" or quantity.start not in offered
        ]

    @cached_property
    def figures(self) -> list[Quantity]:
        """The results that are written in digits."""
        return [quantity for quantity in self.quantities if not quantity.spelled]

    @cached_property
    def words(self) -> str:
        """The text with blanks for its versions and figures too."""
        versions = [(named.number_start, named.end) for named in self.versions]
        return blanked(self.text, [*versions, *((q.start, q.end) for q in self.quantities)])

    @cached_property
    def papers(self) -> list[str]:
        return list(dict.fromkeys(ref.work for ref in self.doubt.refs if ref.kind == "arxiv"))

    @cached_property
    def aspects(self) -> frozenset[str]:
        """What a doubt about a paper questions: its `method`, its `code`, or both."""
        code = CUES.says("artifact.wanted", self.text)
        method = CUES.says("artifact.method", self.problem) or not CUES.says(
            "artifact.wanted", self.problem
        )
        return frozenset((["code"] if code else []) + (["method"] if method else []))

    def cited_among(self, contents: Contents) -> list[SourceContent]:
        return [contents[ref] for ref in self.doubt.refs if ref in contents]


def results(quantities: Iterable[Quantity], vocabulary: Vocabulary) -> list[Quantity]:
    return [quantity for quantity in quantities if _is_result(quantity, vocabulary)]


def _is_result(quantity: Quantity, vocabulary: Vocabulary) -> bool:
    """Whether a quantity is a result, and not a setting.

    A bare number is a result only as a decimal, a score, or a large count that is no model's size.
    """
    if quantity.dimension != "number":
        return not quantity.setting or quantity.dimension not in ("bytes", "bits")
    metric = quantity.metric
    if quantity.value % 1 or (quantity.value >= LARGE_COUNT and not quantity.text.endswith("B")):
        return True
    is_score = metric is not None and vocabulary.related(metric, "quality")
    return is_score and not (quantity.setting or quantity.spelled)
