"""Withdrawal notices, and what a paper's latest version says about an earlier one."""

import re
from collections.abc import Iterable

from claimflow.records import Paper

_ITSELF = r"(?:paper|article|manuscript|submission|preprint|work|version|draft|report|note)"
_WITHDRAWN = r"(?:withdrawn|withdrew|withdraw|retracted)"
_NOTICES = {
    "opens the comment": r"^\W*(?:paper |article )?(?:withdrawn|retracted)\b"
    r"(?! (?:from (?!arxiv)|draft|version))|^\W*withdrawal\b",
    "said of the paper": rf"(?:\bthis|(?:^|[.:;] )(?:the|our)) (?:arxiv )?{_ITSELF}"
    r" (?:(?:has|have|had|is|was|been|being|now|temporarily|hereby|therefore|needs to be"
    rf"|should be|must be) )*{_WITHDRAWN}\b(?! from (?!arxiv))",
    "said by its authors": r"\b(?:we|i|authors?)\b[^.;]{0,60}?\b(?:withdraw|withdrawing|withdrawn"
    rf"|withdrew|retract|withdrawal of) (?:it\b|(?:this|the|our|my) (?:current )?{_ITSELF})"
    r"(?! from (?!arxiv))",
    "said by arXiv": r"\b(?:removed|withdrawn) by (?:the )?arxiv\b",
}
_NOTICE = re.compile("|".join(_NOTICES.values()), re.IGNORECASE)
_LONGEST_NOTICE_AS_ABSTRACT = 400


def withdrawal_notice(comment: str | None, abstract: str) -> str | None:
    """The comment or abstract that says that the paper is withdrawn, if either does."""
    # arXiv has no field for a withdrawal. Old papers put the notice in place of the abstract.
    for text in (comment, abstract if len(abstract) <= _LONGEST_NOTICE_AS_ABSTRACT else None):
        if text and _NOTICE.search(text):
            return text
    return None


def newest(papers: Iterable[Paper]) -> Paper | None:
    return max(papers, key=lambda paper: paper.version or 0, default=None)


def in_light_of(paper: Paper, latest: Paper) -> Paper:
    """The paper's record, with the number of its latest version and any withdrawal there."""
    if not latest.version or (paper.version or 0) > latest.version:
        return paper
    news = {"latest_version": latest.version, "withdrawn": latest.withdrawn or paper.withdrawn}
    return paper.model_copy(update=news)
