"""Judged mentions to claims."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from claimflow.model import Claim, ClaimKind, Judged, Status, fingerprint

_ECHOES = {
    (ClaimKind.NUMBER, Status.NOT_FOUND): ClaimKind.ARITHMETIC,
    (ClaimKind.CONSISTENCY, Status.SUPPORTED): ClaimKind.NUMBER,
}


def to_claims(brief_id: str, judged: Iterable[Judged]) -> list[Claim]:
    """Repeats with one verdict become one claim. The claims are in the order of the brief."""
    by_key: defaultdict[tuple[ClaimKind, str], list[Judged]] = defaultdict(list)
    for entry in _without_echoes(list(judged)):
        by_key[entry.kind, entry.key].append(entry)
    claims = [claim for entries in by_key.values() for claim in _claims(brief_id, entries)]
    return sorted(claims, key=lambda c: (c.mentions[0].line, c.mentions[0].start, c.kind, c.id))


def _without_echoes(judged: list[Judged]) -> Iterator[Judged]:
    """A figure shown to be wrong is not also missing from the source, or rightly repeated."""
    wrong = {
        (entry.kind, entry.mentions[0])
        for entry in judged
        if entry.verdict.status is Status.CONTRADICTED
    }
    for entry in judged:
        shown_by = _ECHOES.get((entry.kind, entry.verdict.status))
        if not any((shown_by, mention) in wrong for mention in entry.mentions):
            yield entry


def _claims(brief_id: str, entries: list[Judged]) -> Iterator[Claim]:
    """No id holds a status, so a claim keeps its id when its verdict changes.

    Where the mentions of one key disagree, the largest group keeps the key's id, and each other
    group is told apart by its words.
    """
    groups: defaultdict[Status, list[Judged]] = defaultdict(list)
    for entry in entries:
        groups[entry.verdict.status].append(entry)
    taken: set[str] = set()
    for group in sorted(groups.values(), key=len, reverse=True):
        first = group[0]
        claim_id = fingerprint(brief_id, first.kind, first.key)
        while claim_id in taken:
            claim_id = fingerprint(claim_id, first.sentence)
        taken.add(claim_id)
        yield _claim(claim_id, group)


def _claim(claim_id: str, group: list[Judged]) -> Claim:
    mentions = list(dict.fromkeys(mention for entry in group for mention in entry.mentions))
    if len(group) > 1:
        mentions.sort(key=lambda mention: (mention.line, mention.start))
    first = group[0]
    verdict = dict(first.verdict)
    verdict["notes"] = list(dict.fromkeys(note for entry in group for note in entry.verdict.notes))
    verdict["provisional"] = any(entry.verdict.provisional for entry in group)
    return Claim(
        **verdict,
        id=claim_id,
        kind=first.kind,
        text=first.text,
        mentions=mentions,
        sentence=first.sentence,
        source=first.source,
    )
