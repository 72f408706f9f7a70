"""The nodes that set a batch of briefs beside other documents."""

from claimflow.briefs import ParsedBrief
from claimflow.memory.notes import NoteChecker
from claimflow.memory.recall import BriefHistory
from claimflow.orchestration.node import node
from claimflow.pipeline import remembering
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import PendingBrief

find_drift = node("compare with earlier briefs")(remembering.find_drift)


@node("recall earlier briefs and notes")
def recall(
    pending: Batch[PendingBrief], parsed: Batch[ParsedBrief], context: RunContext
) -> tuple[Batch[ParsedBrief], Batch[BriefHistory], Batch[NoteChecker]]:
    """The briefs, with the sources that earlier briefs, people and notes lead to.

    Also returns each brief's history, and the checker of its notes.
    """
    histories = remembering.recall(pending, parsed, context)
    notes = histories.map(
        lambda _, one: NoteChecker(one.brief, context.read_note, context.vocabulary, context.model)
    )
    return notes.map(lambda _, one: one.brief), histories, notes
