"""Whether a paper's code exists: its own links first, then the brief's, then a search."""

import re
from typing import NamedTuple

from claimflow.flags.cues import CUES
from claimflow.flags.facts import Facts, Lookups, Repository
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.products import linked_repositories
from claimflow.flags.words import find_names
from claimflow.identifiers import CODE_HOSTS
from claimflow.matching.excerpts import excerpts
from claimflow.model import Evidence
from claimflow.names import own_name, squash
from claimflow.records import NOT_ASKED, Absent, SourceContent, Unavailable

_ELSEWHERE = re.compile(
    rf"(?:https?://)?(?!github\.com)(?:{CODE_HOSTS}|anonymous\.4open\.science|zenodo\.org"
    r"|[\w-]{1,40}\.github\.io)/[\w./-]*\w"
)


class CodeFinding(NamedTuple):
    outcome: str
    sentence: str
    evidence: tuple[Evidence, ...] = ()
    unread: str | None = None


class _CodeLink(NamedTuple):
    repository: str
    where: str
    evidence: tuple[Evidence, ...] = ()


def lookups(flag: ParsedFlag, content: SourceContent | None) -> Lookups:
    if link := _link(flag, content):
        return Lookups(repositories=[link.repository])
    name = artifact_name(flag, content)
    return Lookups(searches=[name] if name else [])


def find_code(flag: ParsedFlag, content: SourceContent | None, facts: Facts) -> CodeFinding:
    if link := _link(flag, content):
        return _linked(link, facts)
    for sentence in _sentences(content) if content else ():
        if (address := _ELSEWHERE.search(sentence.quote)) and CUES.says(
            "artifact.own", sentence.quote
        ):
            return CodeFinding(
                "code linked", f"The paper links {address[0]}, which was not opened.", (sentence,)
            )
    unlinked = _without_link(content)
    name = artifact_name(flag, content)
    if name is None:
        return unlinked
    searched = _searched(name, flag, content, facts)
    return searched._replace(
        sentence=f"{unlinked.sentence} {searched.sentence}".strip(),
        evidence=unlinked.evidence + searched.evidence,
    )


def artifact_name(flag: ParsedFlag, content: SourceContent | None) -> str | None:
    """The name to look for code under: from the doubt, else the paper's title, else its id."""
    names = [
        name[0]
        for name in find_names(flag.text, flag.vocabulary)
        if not flag.vocabulary.terms(name[0]) & flag.vocabulary.kinds.keys()
        and (len(name[0]) > 4 or not name[0].isupper())
    ]
    if content is None or content.paper is None:
        return names[0] if names and CUES.says("artifact.wanted", flag.text) else None
    paper = content.paper
    own = [name for name in names if name in f"{paper.title} {paper.abstract[1:]}"]
    return own[0] if own else own_name(paper.title) or paper.id


def _link(flag: ParsedFlag, content: SourceContent | None) -> _CodeLink | None:
    """The link to the code, from the paper or else the doubt. Links to tools used are skipped."""
    name = squash(artifact_name(flag, content) or "")
    for sentence in _sentences(content) if content else ():
        in_front = sentence.locator in ("abstract", "comment")
        for repository in linked_repositories(sentence.quote):
            is_own = name in squash(repository) or CUES.says("artifact.own", sentence.quote)
            if (in_front or is_own) and not _is_known_tool(repository, name, flag):
                return _CodeLink(repository, "paper", (sentence,))
    links = " ".join(content.document.links) if content and content.document else ""
    for repository in linked_repositories(links):
        if name and name in squash(repository):
            return _CodeLink(repository, "paper")
    return next((_CodeLink(each, "brief") for each in linked_repositories(flag.doubt.text)), None)


def _sentences(content: SourceContent) -> list[Evidence]:
    return [excerpt.evidence for excerpt in excerpts(content, with_comment=True)]


def _is_known_tool(repository: str, name: str, flag: ParsedFlag) -> bool:
    tool = repository.split("/")[1]
    return squash(tool) != name and squash(tool) in flag.vocabulary.kinds


def _linked(link: _CodeLink, facts: Facts) -> CodeFinding:
    found = facts.repositories.get(link.repository, NOT_ASKED)
    links = f"The {link.where} links github.com/{link.repository}"
    if isinstance(found, Unavailable):
        unread = f"The repository {link.repository} could not be read: {found.reason}."
        return CodeFinding(
            "code linked", f"{links}, which could not be opened.", link.evidence, unread
        )
    if isinstance(found, Absent):
        return CodeFinding("link is dead", f"{links}, which is missing or private.", link.evidence)
    evidence = (*link.evidence, _described(found, "repository"))
    if found.empty:
        return CodeFinding("repository is empty", f"{links}, which is empty.", evidence)
    moved = f", now as {found.name}" if found.name.lower() != link.repository.lower() else ""
    archived = " (archived)" if found.archived else ""
    return CodeFinding("code exists", f"{links}, which exists{moved}{archived}.", evidence)


def _without_link(content: SourceContent | None) -> CodeFinding:
    if content is None:
        return CodeFinding("code not found", "")
    promise = next(
        (s for s in _sentences(content) if CUES.says("artifact.promised", s.quote)), None
    )
    read = "paper" if content.document else "abstract"
    if promise:
        return CodeFinding(
            "code promised", f"The {read} promises a release, but links no code.", (promise,)
        )
    return CodeFinding("code not found", f"The {read} links no code.")


def _searched(
    name: str, flag: ParsedFlag, content: SourceContent | None, facts: Facts
) -> CodeFinding:
    found = facts.searches.get(name, NOT_ASKED)
    if isinstance(found, Unavailable):
        unread = f"GitHub could not be searched for {name}: {found.reason}."
        return CodeFinding(
            "code not looked up", f"GitHub could not be searched for {name}.", (), unread
        )
    paper = content.paper if content else None
    marks = [squash(mark) for mark in (paper.id, paper.title)] if paper else []
    terms = flag.vocabulary.terms(f"{paper.title} {paper.abstract}" if paper else flag.problem)

    def fit(repository: Repository) -> tuple[bool, int]:
        cites = any(mark in squash(repository.description) for mark in marks)
        return cites, len(terms & flag.vocabulary.terms(repository.description))

    named = [each for each in found if squash(name) in squash(each.name + each.description)]
    best = max(named or [each for each in found if fit(each)[0]], key=fit, default=None)
    if best is None:
        return CodeFinding("code not found", f"A GitHub search for {name} finds no candidate.")
    return CodeFinding(
        "candidate repository",
        f"A GitHub search for {name} gives a candidate, "
        f"not confirmed as the authors': {best.name}.",
        (_described(best, "search result, a candidate"),),
    )


def _described(repository: Repository, locator: str) -> Evidence:
    quote = repository.description or repository.name
    return Evidence(source=f"github:{repository.name}", locator=locator, quote=quote)
