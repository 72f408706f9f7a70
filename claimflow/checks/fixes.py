"""The edits that would put a wrong figure right, wherever the brief gives it."""

from collections import defaultdict
from collections.abc import Sequence

from claimflow.model import ClaimKind, Edit, Fix, Mention, Status
from claimflow.records import CheckResult, Correction

Fixes = dict[tuple[ClaimKind, Mention], Fix]
"""The fixes, by the kind and the first mention of the result that shows a figure to be wrong."""


def find_fixes(results: Sequence[CheckResult]) -> Fixes:
    """The fix for each result with a correction. Arithmetic needs both its values confirmed."""
    numbers = {r.mentions[0]: r for r in results if r.kind is ClaimKind.NUMBER}
    unconfirmed = defaultdict(list)
    for mention, result in numbers.items():
        if result.verdict.status is not Status.SUPPORTED:
            unconfirmed[result.key].append(mention)
    fixes = {}
    for result in results:
        if not isinstance(result.verdict, Correction):
            continue
        wrong, *operands = result.mentions
        confirmed = [m for m in operands if m in numbers and m not in unconfirmed[numbers[m].key]]
        if result.kind is ClaimKind.ARITHMETIC and len(confirmed) < 2:
            continue
        edits = []
        for mention in unconfirmed[numbers[wrong].key] if wrong in numbers else [wrong]:
            own = numbers[mention].verdict if mention.text != wrong.text else result.verdict
            if isinstance(own, Correction):
                edits.append(Edit(**dict(mention), replacement=own.replacement))
        fixes[result.kind, wrong] = Fix(text=result.verdict.replacement, edits=edits)
    return fixes
