"""Whether an id that exists is the paper that the brief means."""

from collections.abc import Mapping

from claimflow.briefs import Extraction, names
from claimflow.checks.naming import Fit, Naming, fit, own_names
from claimflow.checks.resemblance import Descriptions, Resemblance
from claimflow.model import Citation, Evidence, Paper, Status, Verdict
from claimflow.quantities import Vocabulary

_OK, _LOOK, _WRONG = Status.SUPPORTED, Status.NEEDS_REVIEW, Status.CONTRADICTED

# Where the name does not settle it, by how the brief's description resembles the abstract.
_OUTCOMES = {
    fit: dict(zip(Resemblance, statuses, strict=True))
    for fit, statuses in {
        #                 FIGURES TERMS  UNCLEAR UNDESCRIBED FAINT NONE
        Fit.RIVAL_NAME:  (_LOOK,  _LOOK, _WRONG, _WRONG,     _WRONG, _WRONG),
        Fit.OTHER_NAME:  (_OK,    _OK,   _LOOK,  _WRONG,     _WRONG, _WRONG),
        Fit.OTHER_WORDS: (_OK,    _OK,   _OK,    _LOOK,      _LOOK,  _WRONG),
        Fit.SOME_WORDS:  (_OK,    _OK,   _OK,    _OK,        _OK,    _LOOK),
        Fit.SILENT:      (_OK,    _OK,   _OK,    _OK,        _OK,    _LOOK),
    }.items()
}  # fmt: skip


def title_evidence(paper: Paper) -> Evidence:
    return Evidence(source=f"arxiv:{paper.id}", locator="title", quote=paper.title)


class Pairing:
    def __init__(
        self, extraction: Extraction, papers: Mapping[str, object], vocabulary: Vocabulary
    ) -> None:
        self._descriptions = Descriptions(extraction, vocabulary)
        self._by_name: dict[str, Paper] = {}
        self._namings: dict[tuple[str, str], Naming] = {}
        self._nicknames: set[tuple[str, str]] = set()
        for citation in extraction.citations:
            if isinstance(paper := papers.get(citation.ref.key), Paper):
                self._learn(citation, paper)

    def judge(self, citation: Citation, paper: Paper) -> Verdict:
        how, name = self._naming(citation, paper)
        is_really = f"arXiv {paper.id} is “{paper.title}”"
        if how not in _OUTCOMES:
            return _verdict(_OK, "id-matches", f"{is_really}.", [paper])
        rival = self._by_name.get(names.squash(name))
        if rival and rival.id != paper.id:
            reason = f"{is_really}; {name} is arXiv {rival.id}."
            return _verdict(_WRONG, "id-of-another-paper", reason, [paper, rival])
        status = _OUTCOMES[how][self._descriptions.resemblance(citation, paper, name)]
        if status is _WRONG:
            return _verdict(status, "id-of-another-paper", f"{is_really}, not {name}.", [paper])
        if how in (Fit.SILENT, Fit.SOME_WORDS):
            unlike = ", which has little in common with what the brief says of it" * (
                status is _LOOK
            )
            return _verdict(
                status, "id-off-topic" if unlike else "id-exists", f"{is_really}{unlike}.", [paper]
            )
        unnamed = f"“{name}” is in neither its title nor its abstract"
        if status is _OK:
            return _verdict(status, "id-matches", f"{is_really}.", [paper], unnamed)
        return _verdict(status, "name-not-found", f"{is_really}; {unnamed}.", [paper])

    def _learn(self, citation: Citation, paper: Paper) -> None:
        self._by_name |= dict.fromkeys(own_names(paper), paper)
        for words in citation.names:
            if (words, paper.id) not in self._namings:
                self._namings[words, paper.id] = fit(words, paper)
        namings = [self._namings[words, paper.id] for words in citation.names]
        # A nickname that stands beside the paper's title in one place is known in all others.
        if any(naming.fit is Fit.TITLE for naming in namings):
            self._nicknames |= {(names.squash(naming.words), paper.id) for naming in namings}

    def _naming(self, citation: Citation, paper: Paper) -> Naming:
        """The most telling of the names beside an id."""
        namings = [self._namings[words, paper.id] for words in citation.names]
        for naming in namings:
            if (names.squash(naming.words), paper.id) in self._nicknames:
                return Naming(Fit.NAME, naming.words)
        return min(namings, key=lambda naming: naming.fit, default=Naming(Fit.SILENT, ""))


def _verdict(status: Status, rule: str, reason: str, papers: list[Paper], *notes: str) -> Verdict:
    evidence = [title_evidence(paper) for paper in papers]
    return Verdict(status=status, rule=rule, reason=reason, notes=list(notes), evidence=evidence)
