"""From the results for each mention to the claims of a brief, with their ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from claimflow.checks.fixes import Fixes, find_fixes
from claimflow.checks.reconcile import reconcile_arithmetic
from claimflow.model import Claim, ClaimKind, Status, Verdict, fingerprint
from claimflow.records import CheckResult, StoredClaim
from claimflow.rules import Rule

# A figure that a claim of the second kind shows to be wrong needs no claim of the first.
_ECHOES = {
    (ClaimKind.NUMBER, Status.NOT_FOUND): ClaimKind.ARITHMETIC,
    (ClaimKind.CONSISTENCY, Status.SUPPORTED): ClaimKind.NUMBER,
}
# The mentions of these are the parts of one assertion, and not repeats of it.
_COMPOSITE = (ClaimKind.ARITHMETIC,)


def to_claims(
    brief_id: str,
    results: Iterable[CheckResult],
    stored: Sequence[StoredClaim] = (),
    *,
    is_same_text: bool = False,
) -> list[Claim]:
    """The claims of a brief in order, with the repeats that have one verdict merged.

    A new id comes from how the sentence is understood, which a release or a vocabulary can change.
    So a claim that is among the `stored` ones keeps the id that it has.
    """
    reconciled = reconcile_arithmetic(list(results))
    kept, fixes = list(_without_echoes(reconciled)), find_fixes(reconciled)
    known = _KnownClaims(stored, is_same_text)
    own_ids = [known.id_of(result) for result in kept]
    by_key: dict[tuple[ClaimKind, str], str] = {}
    for result, claim_id in zip(kept, own_ids, strict=True):
        if claim_id:
            by_key.setdefault((result.kind, result.key), claim_id)
    groups: defaultdict[str, list[CheckResult]] = defaultdict(list)
    for result, claim_id in zip(kept, own_ids, strict=True):
        claim_id = claim_id or by_key.get((result.kind, result.key))
        groups[claim_id or fingerprint(brief_id, result.kind, result.key)].append(result)
    taken = set(groups)
    claims = [
        _claim(claim_id, same, fixes)
        for first_id, group in groups.items()
        for claim_id, same in _by_status(first_id, group, taken)
    ]
    return sorted(claims, key=lambda c: (c.mentions[0].line, c.mentions[0].start, c.kind, c.id))


class _KnownClaims:
    """Finds a result's stored claim: by its place in an unchanged text, else by its words."""

    def __init__(self, stored: Sequence[StoredClaim], is_same_text: bool) -> None:
        self._by_line: defaultdict[tuple[str, int], list[tuple[int, int, str]]] = defaultdict(list)
        self._by_words: dict[tuple[str, ...], str] = {}
        # Two claims may have the same words, as two cells of a table may.
        uses = Counter((claim.kind, claim.text, claim.sentence) for claim in stored)
        for claim in stored:
            if is_same_text:
                for at in claim.mentions[:1] if claim.kind in _COMPOSITE else claim.mentions:
                    self._by_line[claim.kind, at.line].append((at.start, at.end, claim.id))
            elif uses[words := (claim.kind, claim.text, claim.sentence)] == 1:
                self._by_words[words] = claim.id

    def id_of(self, result: CheckResult) -> str | None:
        places = result.mentions[:1] if result.kind in _COMPOSITE else result.mentions
        overlapping = (
            claim_id
            for at in places
            for start, end, claim_id in self._by_line.get((result.kind, at.line), ())
            if start < at.end and at.start < end
        )
        words = (result.kind, result.text, result.sentence)
        return next(overlapping, None) or self._by_words.get(words)


def _without_echoes(results: list[CheckResult]) -> Iterator[CheckResult]:
    """The results, less those that call a contradicted figure missing or rightly repeated."""
    wrong = {(r.kind, r.mentions[0]) for r in results if r.verdict.status is Status.CONTRADICTED}
    for result in results:
        shown_by = _ECHOES.get((result.kind, result.verdict.status))
        if not any((shown_by, mention) in wrong for mention in result.mentions):
            yield result


def _by_status(
    first_id: str, results: list[CheckResult], taken: set[str]
) -> Iterator[tuple[str, list[CheckResult]]]:
    """The results of one claim, split by status, each group with its id.

    No id holds a status, so a claim keeps its id when its verdict changes. Where the mentions
    disagree, the largest group keeps the id, and each other group is told apart by its words.
    """
    groups: defaultdict[Status, list[CheckResult]] = defaultdict(list)
    refuted = {r.source for r in results if r.verdict.rule == Rule.OTHER_VALUE}
    for result in sorted(results, key=lambda r: r.verdict.rule == Rule.ANOTHER_FIGURE):
        # A repeat in fewer words is less surely matched, and as wrong as its original.
        follows = result.verdict.rule == Rule.ANOTHER_FIGURE and result.source in refuted
        groups[Status.CONTRADICTED if follows else result.verdict.status].append(result)
    for rank, group in enumerate(sorted(groups.values(), key=len, reverse=True)):
        claim_id = first_id
        while rank and claim_id in taken:
            claim_id = fingerprint(claim_id, group[0].sentence)
        taken.add(claim_id)
        yield claim_id, group


def _claim(claim_id: str, group: list[CheckResult], fixes: Fixes) -> Claim:
    mentions = list(dict.fromkeys(mention for entry in group for mention in entry.mentions))
    if len(group) > 1:
        mentions.sort(key=lambda mention: (mention.line, mention.start))
    first = group[0]
    verdict = dict(Verdict.of(first.verdict))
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
        fix=next(filter(None, (fixes.get((r.kind, r.mentions[0])) for r in group)), None),
    )
