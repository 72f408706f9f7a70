"""What a person does to the warehouse: decide, attach a source, or forget a brief."""

from collections.abc import Sequence
from pathlib import Path

from claimflow.briefs.structure.references import page_ref
from claimflow.errors import InputError
from claimflow.identifiers import find_ids
from claimflow.memory.records import Ruling
from claimflow.model import ClaimKind
from claimflow.pipeline import carrying, flag_links
from claimflow.pipeline.context import RunContext
from claimflow.records import Ref
from claimflow.warehouse import briefs, decisions, jobs, problems, results, rulings, signatures
from claimflow.warehouse.database import Connection, now
from claimflow.wording import plural


def decide(
    con: Connection, prefix: str, decision: str, author: str, note: str, context: RunContext
) -> str:
    """Record a decision, and carry it to the claim's repeats. Returns a line to print."""
    before = {ruling.id: ruling for ruling in rulings.standing(con)}
    done = decisions.decide(con, prefix, decision, author, note)
    after = {ruling.id: ruling for ruling in rulings.standing(con)}
    if not (changed := [(before | after)[id] for id in before.keys() ^ after.keys()]):
        return done
    others = set(carrying.spread(con, changed, context.comparer)) - {changed[0].claim_id}
    return f"{done} That also changes {plural(len(others), 'repeat')} of it." if others else done


def attach_source(con: Connection, prefix: str, source: str, author: str, note: str) -> str:
    """Record the source that a person gives for a number. Returns a line to print."""
    path, claim = results.one_claim(con, prefix)
    known = signatures.of_claims(con, [claim.id]).get(claim.id)
    if claim.kind is not ClaimKind.NUMBER:
        raise InputError(f"claim {claim.id} is no number; only a number can be given a source")
    if not known:
        raise InputError(f"an earlier release stored claim {claim.id}; run claimflow recheck first")
    ref = _ref(source)
    attached = Ruling(
        source=ref,
        note=note,
        author=author,
        decided_at=now(),
        brief=path,
        claim_id=claim.id,
        signatures=known,
    )
    rulings.keep(con, [attached])
    briefs.unsettle(con, results.briefs_of(con, [claim.id]))
    return (
        f"Claim {claim.id} ({claim.text}) has the source {ref.key}, given by {author}. "
        "The next verify or recheck judges it."
    )


def _ref(source: str) -> Ref:
    if ids := [found for found in find_ids(source) if found.valid]:
        return Ref(kind="arxiv", key=ids[0].key)
    if not (ref := page_ref(source)):
        raise InputError(f"--source: {source} is neither an arXiv id nor the address of a page")
    return ref


def forget(con: Connection, paths: Sequence[Path]) -> list[str]:
    """Remove the briefs of these files and folders, but not what people ruled on them."""
    unread = problems.current(con, with_dismissed=True)
    lines: dict[str, str] = {}
    for path, found in [(path, briefs.under(con, path)) for path in paths]:
        failed = [one.path for one in unread if briefs.is_under(one.path, path)]
        if not (found or failed):
            raise InputError(f"{path}: nothing is stored for it, so nothing was forgotten")
        problems.replace(con, failed, [])
        lines |= {one: f"Forgot {one}." for one in failed}
        for old in (old for old in found if old.brief_id not in lines):
            rulings.preserve(con, rulings.decided(con, old.brief_id))
            flag_links.unlink_flags(con, old.brief_id)
            jobs.withdraw(con, old.brief_id)
            briefs.delete(con, old.brief_id)
            lines[old.brief_id] = f"Forgot {old.path} ({old.brief_date or 'undated'})."
    return list(lines.values())
