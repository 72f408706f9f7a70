"""Whether an id that exists is the paper that the brief means."""

from collections.abc import Mapping
from functools import cache

from claimflow import names
from claimflow.briefs import ParsedBrief
from claimflow.checks.citations.name_match import NameFit, NameMatch, match_name, own_names
from claimflow.checks.citations.topic_match import Descriptions, TopicFit
from claimflow.model import Evidence, Status, Verdict
from claimflow.records import Citation, Paper
from claimflow.rules import Rule

_OK, _LOOK, _WRONG = Status.SUPPORTED, Status.NEEDS_REVIEW, Status.CONTRADICTED

# Where the name is not the paper's, the description decides.
_OUTCOMES = {
    fit: dict(zip(TopicFit, statuses, strict=True))
    for fit, statuses in {
        #                     FIGURES WORDS  UNCLEAR UNDESCRIBED BRIEFLY_UNLIKE UNLIKE
        NameFit.OTHER_TITLE: (_OK,    _LOOK, _WRONG, _WRONG,     _WRONG,        _WRONG),
        NameFit.RIVAL_NAME:  (_OK,    _LOOK, _LOOK,  _LOOK,      _WRONG,        _WRONG),
        NameFit.OTHER_NAME:  (_OK,    _OK,   _OK,    _LOOK,      _LOOK,         _WRONG),
        NameFit.PLAIN_NAME:  (_OK,    _OK,   _OK,    _OK,        _OK,           _LOOK),
        NameFit.SILENT:      (_OK,    _OK,   _OK,    _OK,        _OK,           _LOOK),
    }.items()
}  # fmt: skip
_DOUBT = {
    TopicFit.WORDS: 0.4,
    TopicFit.UNCLEAR: 0.7,
    TopicFit.UNDESCRIBED: 0.7,
    TopicFit.BRIEFLY_UNLIKE: 0.8,
    TopicFit.UNLIKE: 0.9,
}


def title_evidence(paper: Paper) -> Evidence:
    return Evidence(source=f"arxiv:{paper.id}", locator="title", quote=paper.title)


class Pairing:
    """Judges the citations of one brief. A name is known wherever the brief uses it."""

    def __init__(
        self, brief: ParsedBrief, papers: Mapping[str, object], descriptions: Descriptions
    ) -> None:
        self._descriptions = descriptions
        self._by_name: dict[str, Paper] = {}
        self._match = cache(match_name)
        self._nicknames: set[tuple[str, str]] = set()
        for citation in brief.citations:
            if isinstance(paper := papers.get(citation.ref.key), Paper):
                self._learn(citation, paper)

    def judge(self, citation: Citation, paper: Paper) -> Verdict:
        fit, name = self._best_match(citation, paper)
        is_really = f"arXiv {paper.id} is “{paper.title}”"
        if fit is NameFit.INVENTED_TITLE:
            return _verdict(_LOOK, Rule.TITLE_DIFFERS, f"{is_really}, not “{name}”.", paper)
        if fit not in _OUTCOMES:
            return _verdict(_OK, Rule.ID_MATCHES, f"{is_really}.", paper)
        if fit >= NameFit.PLAIN_NAME and self._descriptions.gives_title(paper):
            return _verdict(_OK, Rule.ID_MATCHES, f"{is_really}.", paper)
        topic = self._descriptions.fit(citation, paper, name)
        other = self._by_name.get(names.squash(name))
        if other and other.id != paper.id and topic is not TopicFit.FIGURES:
            reason = f"{is_really}; {name} is arXiv {other.id}."
            return _verdict(_WRONG, Rule.ID_OF_ANOTHER_PAPER, reason, paper, other)
        status = _OUTCOMES[fit][topic]
        if status is _WRONG:
            return _verdict(status, Rule.ID_OF_ANOTHER_PAPER, f"{is_really}, not {name}.", paper)
        unnamed = f"“{name}” is in neither its title nor its abstract"
        is_nameless = fit >= NameFit.PLAIN_NAME
        if status is _OK:
            rule, notes = (Rule.ID_EXISTS, []) if is_nameless else (Rule.ID_MATCHES, [unnamed])
            return _verdict(status, rule, f"{is_really}.", paper).with_notes(*notes)
        unlike = f"{is_really}, which has little in common with what the brief says of it."
        verdict = (
            _verdict(status, Rule.ID_OFF_TOPIC, unlike, paper)
            if is_nameless
            else _verdict(status, Rule.NAME_NOT_FOUND, f"{is_really}; {unnamed}.", paper)
        )
        return verdict.model_copy(update={"doubt": _DOUBT[topic]})

    def _learn(self, citation: Citation, paper: Paper) -> None:
        self._by_name |= dict.fromkeys(own_names(paper), paper)
        matches = [self._match(words, paper) for words in citation.names]
        # A nickname that stands beside the paper's title in one place is known in all others.
        if any(match.fit is NameFit.TITLE for match in matches):
            self._nicknames |= {(names.squash(m.words), paper.id) for m in matches if m.words}

    def _best_match(self, citation: Citation, paper: Paper) -> NameMatch:
        """The most telling of the names beside an id."""
        matches = [self._match(words, paper) for words in citation.names]
        for match in matches:
            if (names.squash(match.words), paper.id) in self._nicknames:
                return NameMatch(NameFit.NAME, match.words)
        return min(matches, key=lambda match: match.fit, default=NameMatch(NameFit.SILENT, ""))


def _verdict(status: Status, rule: Rule, reason: str, *papers: Paper) -> Verdict:
    return Verdict(status=status, rule=rule, reason=reason, evidence=[*map(title_evidence, papers)])
