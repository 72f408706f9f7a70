"""The flags and the version claims of a brief, read once for all the steps of a run."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFlag
from claimflow.flags.classify import Classification, classify
from claimflow.flags.parsed_flag import LONGEST_DOUBT, ParsedFlag
from claimflow.flags.products import Products, load_products
from claimflow.flags.subjects import subject_of
from claimflow.flags.version_claims import VersionClaim, find_claims
from claimflow.flags.versions import find_versions
from claimflow.flags.words import find_names, vocabulary_of_doubts
from claimflow.quantities import Vocabulary
from claimflow.records import Citation, Ref
from claimflow.settings import Settings
from claimflow.text.folding import fold, fold_text

REACH = 300


@dataclass(frozen=True, eq=False)
class ParsedFlags:
    lines: Sequence[str]
    date: dt.date | None
    listed: Products
    vocabulary: Vocabulary
    shown: Sequence[str]
    doubts: Sequence[BriefFlag]
    citations: Sequence[Citation]

    @cached_property
    def visible(self) -> list[str]:
        """The lines as a reader sees them, folded. A table's bars stay, to keep its cells apart."""
        return [
            fold(_with_bars(line, shown) if "|" in line else shown)
            for line, shown in zip(self.lines, self.shown, strict=True)
        ]

    @cached_property
    def products(self) -> Products:
        """The listed products, and any that the brief links or gives a full version number."""
        known = self.listed.with_links(self.lines)
        versions = (named for line in self.visible for named in find_versions(line, known))
        return known.including(n.product for n in versions if n.attached and n.version.release[2:])

    @cached_property
    def classified(self) -> list[tuple[ParsedFlag, Classification]]:
        doubts = (self._with_its_own_papers(_folded(doubt)) for doubt in self.doubts)
        flags = (ParsedFlag(doubt, self.vocabulary, self.products, self.date) for doubt in doubts)
        return [(flag, classify(flag)) for flag in flags]

    def _with_its_own_papers(self, doubt: BriefFlag) -> BriefFlag:
        """The doubt without the papers that it inherits although it names something else."""
        names = self._names(doubt.text)
        refs = [
            ref
            for ref in doubt.refs
            if ref.kind != "arxiv"
            or ref.work in doubt.text
            or not names
            or names & self._beside[ref]
        ]
        return doubt.model_copy(update={"refs": refs})

    @cached_property
    def _beside(self) -> dict[Ref, set[str]]:
        """The names that stand with each paper."""
        wanted = {ref for doubt in self.doubts for ref in doubt.refs}
        names: dict[Ref, set[str]] = {ref: set() for ref in wanted}
        for each in self.citations:
            if each.ref in wanted:
                near = each.mention.around(self.lines[each.mention.line - 1], REACH)
                names[each.ref] |= self._names(" ".join([near, *each.names]))
        return names

    def _names(self, text: str) -> set[str]:
        names = (name[0].lower() for name in find_names(text[:LONGEST_DOUBT], self.vocabulary))
        return {name for name in names if len(name) > 3}

    @cached_property
    def version_claims(self) -> list[VersionClaim]:
        features = {flag.doubt.lines: subject_of(flag).feature for flag, _ in self.classified}
        return list(find_claims(self.lines, self.visible, features, self.products))


def _with_bars(line: str, shown: str) -> str:
    return "".join("|" if raw == "|" else seen for raw, seen in zip(line, shown, strict=True))


def _folded(doubt: BriefFlag) -> BriefFlag:
    fields = ("label", "title", "text", "prose")
    return doubt.model_copy(update={name: fold_text(getattr(doubt, name)) for name in fields})


def parse_flags(brief: ParsedBrief, settings: Settings) -> ParsedFlags:
    return ParsedFlags(
        brief.brief.lines,
        brief.date,
        load_products(settings.products),
        vocabulary_of_doubts(settings.vocabulary),
        brief.visible,
        brief.doubts,
        brief.citations,
    )
