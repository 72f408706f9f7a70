"""Whether an id that exists is the paper that the brief means."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping

from claimflow.briefs import Extraction, cues, names
from claimflow.briefs.figures import value_key
from claimflow.briefs.references import ADDRESS
from claimflow.checks.naming import Fit, fit, is_named_by
from claimflow.identifiers import split_version
from claimflow.model import Citation, Evidence, Item, Paper, Status, Verdict
from claimflow.quantities import Quantity, Vocabulary, parse

_FITTING = (Fit.TITLE, Fit.NAME, Fit.WORDS)
_HOUSEKEEPING = cues.words("link_words", "metadata", "source_labels")
_FEWEST_TERMS = 6
_DESCRIPTION = 1500
_MOST_RIVALS = 200


def title_evidence(paper: Paper) -> Evidence:
    return Evidence(source=f"arxiv:{paper.id}", locator="title", quote=paper.title)


class Pairing:
    def __init__(
        self, extraction: Extraction, papers: Mapping[str, object], vocabulary: Vocabulary
    ) -> None:
        self._vocabulary = vocabulary
        self._lines = extraction.brief.lines
        self._items = extraction.items
        self._papers = {key: paper for key, paper in papers.items() if isinstance(paper, Paper)}
        self._cited = [
            self._papers[key] for key in extraction.arxiv_ids[:_MOST_RIVALS] if key in self._papers
        ]
        self._figures: defaultdict[int, list[Quantity]] = defaultdict(list)
        for figure in extraction.figures:
            self._figures[figure.mention.line].append(figure.quantity)
        self._fits = {
            (words, c.ref.key): fit(words, self._papers[c.ref.key])
            for words, c in {
                (w, c.ref.key): (w, c) for c in extraction.citations for w in c.names
            }.values()
            if c.ref.key in self._papers
        }
        # A nickname that stands beside the paper's title in one place is known in all others.
        self._nicknames = {
            (names.squash(self._fits[words, c.ref.key][1]), split_version(c.ref.key)[0])
            for c in extraction.citations
            if c.ref.key in self._papers
            and any(self._fits[w, c.ref.key][0] is Fit.TITLE for w in c.names)
            for words in c.names
        }

    def judge(self, citation: Citation, paper: Paper) -> Verdict:
        fits = [self._fits[words, citation.ref.key] for words in citation.names]
        fits = [
            (Fit.NAME if (names.squash(part), paper.id) in self._nicknames else how, part)
            for how, part in fits
            if how is not Fit.SILENT
        ]
        sure = [(how, part) for how, part in fits if how in (Fit.TITLE, Fit.NAME, Fit.OTHER_NAME)]
        how, part = next(
            iter(
                [f for f in fits if f[0] is Fit.TITLE]
                or sure
                or [f for f in fits if f[0] is Fit.WORDS]
                or fits
            ),
            (Fit.SILENT, ""),
        )
        if (
            how is Fit.OTHER_NAME
            and any(other is Fit.NAME for other, _ in fits)
            and not self._rival(part, paper)
        ):
            how, part = next(f for f in fits if f[0] is Fit.NAME)
        if how in _FITTING:
            return _verdict(
                Status.SUPPORTED, "id-matches", f"arXiv {paper.id} is “{paper.title}”.", paper
            )
        return self._by_description(citation, paper, how, part)

    def _by_description(self, citation: Citation, paper: Paper, how: Fit, name: str) -> Verdict:
        """Where the name does not settle it, what the brief says of the paper may."""
        is_really = f"arXiv {paper.id} is “{paper.title}”"
        if rival := self._rival(name, paper):
            reason = f"{is_really}; {name} is arXiv {rival.id}."
            return _verdict(Status.CONTRADICTED, "id-of-another-paper", reason, paper, rival)
        first, last = self._extent(citation)
        found, missing = self._figures_found(first, last, paper)
        shared = self._terms_shared(first, last, paper, name)
        described = found > missing or (not missing and shared is not None and shared >= 0.6)
        strange = not found and (missing > 1 or (shared is not None and shared < 0.35))
        has_a_name = bool(names.own_name(paper.title))
        if how is Fit.SILENT:
            if not found and shared is not None and shared < (0.34 if missing > 1 else 0.12):
                reason = f"{is_really}, which has little in common with what the brief says of it."
                return _verdict(Status.NEEDS_REVIEW, "id-off-topic", reason, paper)
            return _verdict(Status.SUPPORTED, "id-exists", f"{is_really}.", paper)
        if (described and (found or not (has_a_name and how is Fit.OTHER_NAME))) or (
            how is Fit.OTHER_WORDS and not strange and not (has_a_name and " " not in name)
        ):
            verdict = _verdict(Status.SUPPORTED, "id-matches", f"{is_really}.", paper)
            return verdict.model_copy(
                update={"notes": [f"“{name}” is not in its title or abstract"]}
            )
        if (
            how is Fit.OTHER_NAME
            and (has_a_name or strange or missing or shared is None)
            and not found
        ) or (strange and (has_a_name or missing > 1)):
            return _verdict(
                Status.CONTRADICTED, "id-of-another-paper", f"{is_really}, not {name}.", paper
            )
        reason = f"{is_really}, and neither its title nor its abstract says “{name}”."
        return _verdict(Status.NEEDS_REVIEW, "name-not-found", reason, paper)

    def _rival(self, name: str, paper: Paper) -> Paper | None:
        others = (other for other in self._cited if other.id != paper.id)
        return next((other for other in others if name and is_named_by(name, other)), None)

    def _extent(self, citation: Citation) -> tuple[int, int]:
        """The lines that describe a cited paper: its item's, if it has one."""
        line = citation.mention.line
        before: list[Item] = self._items[
            : bisect_right(self._items, line, key=lambda item: item.line)
        ][-1:]
        for item in before:
            papers = [ref for ref in item.refs if ref.kind != "url"]
            if line <= item.last_line and [split_version(r.key)[0] for r in papers] == [
                split_version(citation.ref.key)[0]
            ]:
                return item.line, min(item.last_line, item.line + 60)
        return line, line - 1

    def _figures_found(self, first: int, last: int, paper: Paper) -> tuple[int, int]:
        """How many of the results on those lines the abstract holds, and how many it lacks."""
        theirs = parse(f"{paper.title}. {paper.abstract}", self._vocabulary)
        known = {value_key(quantity) for quantity in theirs}
        ours = {
            value_key(q): q
            for line in range(first, last + 1)
            for q in self._figures[line]
            if not q.setting
        }
        # Round figures, such as 2×, occur in many abstracts.
        found = sum(key in known and len(key[1].strip("0.")) > 1 for key in ours)
        found += sum(key in known for key in ours) > found + 1
        return found, sum(key not in known for key in ours)

    def _terms_shared(self, first: int, last: int, paper: Paper, name: str) -> float | None:
        text = " ".join(line[:_DESCRIPTION] for line in self._lines[first - 1 : last])[
            :_DESCRIPTION
        ]
        ours = (
            self._vocabulary.terms(ADDRESS.sub(" ", text))
            - self._vocabulary.terms(name)
            - self._vocabulary.vague
        )
        ours = frozenset(term for term in ours if term.isalpha() and term not in _HOUSEKEEPING)
        if len(ours) < _FEWEST_TERMS:
            return None
        return len(ours & self._vocabulary.terms(f"{paper.title}. {paper.abstract}")) / len(ours)


def _verdict(status: Status, rule: str, reason: str, *papers: Paper) -> Verdict:
    return Verdict(
        status=status, rule=rule, reason=reason, evidence=list(map(title_evidence, papers))
    )
