"""Whether there is anything to read for a claim, and its verdict if there is not."""

from claimflow.model import Status, Verdict
from claimflow.records import Contents, Ref, SourceContent
from claimflow.rules import Rule


def _unsourced(reason: str) -> Verdict:
    return Verdict(status=Status.UNSOURCED, rule=Rule.NO_SOURCE, reason=reason)


def unavailable(reason: str) -> Verdict:
    return Verdict(
        status=Status.UNAVAILABLE, rule=Rule.SOURCE_UNAVAILABLE, reason=reason, provisional=True
    )


NO_SOURCE = _unsourced("The brief cites nothing that can be read for it.")


def readable(ref: Ref, line: int, contents: Contents) -> SourceContent | Verdict:
    """What was read of the source that a line cites, or the verdict if nothing was."""
    content = contents.get(ref)
    if content and line in content.miscited:
        return _unsourced(f"Not judged: {content.miscited[line]}")
    if content and (content.paper or content.document):
        return content
    if ref.kind == "name":
        return _unsourced(f"The brief names {ref.key} as the source, and gives no address.")
    reason = content.reason if content and content.reason else f"{ref.key} was not read."
    if ref.kind == "url" and ref.key not in reason:
        reason = f"{ref.key} could not be read: {reason}"
    if content and content.blocked is Status.UNSOURCED:
        return _unsourced(f"Not judged: {reason}")
    return unavailable(reason)
