"""Where a brief's own arithmetic and its source bear on the same figures."""

from claimflow.model import ClaimKind, Status, Verdict
from claimflow.records import CheckResult
from claimflow.rules import Rule


def reconcile_arithmetic(results: list[CheckResult]) -> list[CheckResult]:
    """The results, revised where the source confirms both values of a brief's calculation.

    A source need not state what the brief rightly works out from two of its values. And a brief
    that copies all three figures rightly is not to blame if they do not add up.
    """
    results = list(results)
    numbers = {r.mentions[0]: at for at, r in enumerate(results) if r.kind is ClaimKind.NUMBER}
    for at, arithmetic in enumerate(results):
        places = [numbers[mention] for mention in arithmetic.mentions if mention in numbers]
        if arithmetic.kind is not ClaimKind.ARITHMETIC or len(places) < 3:
            continue
        stated, *values = (results[place].verdict for place in places)
        if any(value.status is not Status.SUPPORTED for value in values):
            continue
        holds, is_stated = (v.status is Status.SUPPORTED for v in (arithmetic.verdict, stated))
        evidence = list(dict.fromkeys(e for v in (arithmetic.verdict, *values) for e in v.evidence))
        if holds and not is_stated and stated.rule != Rule.DIRECTION_FLIPPED:
            reason = f"The source gives both values, and {arithmetic.verdict.reason}"
            verdict = Verdict(
                status=Status.SUPPORTED,
                rule=Rule.DERIVED_IN_BRIEF,
                reason=reason,
                evidence=evidence,
            )
            results[places[0]] = results[places[0]].model_copy(update={"verdict": verdict})
        elif is_stated and not holds:
            reason = (
                "The brief quotes its source rightly, and the source's own figures do not add up: "
            )
            verdict = Verdict(
                status=Status.NEEDS_REVIEW,
                rule=Rule.SOURCE_ARITHMETIC,
                reason=f"{reason}{evidence[0].quote}.",
                evidence=list(dict.fromkeys([*evidence, *stated.evidence])),
            )
            results[at] = arithmetic.model_copy(update={"verdict": verdict})
    return results
