"""A number where it is written: in a brief, an abstract, a paragraph or a table cell."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from claimflow.quantities.quantity import Quantity


@dataclass(frozen=True, eq=False, kw_only=True)
class Figure:
    """A quantity with the sentence or the table cell that it stands in.

    `sentence` is verbatim, and is a cell's text in a table. The quantity's offsets are in it.
    """

    quantity: Quantity
    sentence: str
    locator: str = ""
    neighbours: Sequence[Quantity] = ()
    """The quantities of its sentence, or of its row, in order. `quantity` is among them."""
    row: Sequence[str] = ()
    column: Sequence[str] = ()
    """The headers of a cell, outermost first."""
    table: str = ""
    """A label that all cells of one table share. Empty in prose."""
    context: Sequence[str] = ()
    """What else tells its subject, nearest first: a caption, a lead-in, a heading."""

    @property
    def places(self) -> tuple[Hashable, ...]:
        """Its table, row, column, and headers in any table. In prose, its section and sentence."""
        part = self.table or self.locator
        if not self.table:
            return part, *[(part, self.sentence)] * 3
        row, column = tuple(self.row), tuple(self.column)
        return part, (part, "row", row), (part, "column", column), (row, column)
