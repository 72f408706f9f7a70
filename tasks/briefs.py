"""The nodes that find briefs and parse them."""

from collections.abc import Sequence

from claimflow import briefs, flags
from claimflow.briefs import ParsedBrief
from claimflow.flags import ParsedFlags
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline import inbox, intake, ruling_file
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import BriefQueue, PendingBrief
from claimflow.warehouse import silence
from claimflow.warehouse.database import Warehouse

list_inbox = node("list the inbox")(inbox.whole_files)


def _apply_settings(context: RunContext) -> None:
    """Bring the warehouse in line with the silenced rules and the file of rulings."""
    silence.apply(Warehouse(context.settings.home), context.settings.silence)
    if context.settings.decisions:
        ruling_file.load(context.settings.decisions, context)


@node("select briefs")
def select_briefs(revised_papers: Sequence[str], context: RunContext) -> BriefQueue:
    _apply_settings(context)
    return intake.stored_briefs_to_recheck(revised_papers, context)


@node("read briefs")
def read_briefs(
    paths: Sequence[str], context: RunContext, *, again: bool = False, only_changed: bool = False
) -> BriefQueue:
    _apply_settings(context)
    queue = intake.read_briefs(paths, context, again=again, only_changed=only_changed)
    counts = map(len, (queue.pending, queue.unchanged, queue.problems))
    log_step("%d to check, %d unchanged, %d unreadable", *counts)
    return queue


@node("parse briefs")
def parse(
    pending: Batch[PendingBrief], context: RunContext
) -> tuple[Batch[ParsedBrief], Batch[ParsedFlags]]:
    found = pending.map(lambda _, one: briefs.extract(one.brief, context.vocabulary))
    for one in found:
        counts = len(one.citations), len(one.numbers), len(one.statements), len(one.doubts)
        log_step("%s: %d citations, %d numbers, %d statements, %d flags", one.brief.path, *counts)
    return found, found.map(lambda _, brief: flags.parse_flags(brief, context.settings))
