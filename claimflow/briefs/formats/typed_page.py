"""A page of bare paragraphs, whose headings, lists and tables are typed as in a text file."""

from itertools import pairwise

from claimflow.briefs.blocks import Block, texts_of
from claimflow.briefs.formats import markdown
from claimflow.briefs.text import Piece, Text


def read_typed(paragraphs: list[Text]) -> list[Block]:
    """The blocks that the paragraphs would give as lines. Their texts point into the page."""
    blocks = markdown.read([paragraph.shown for paragraph in paragraphs]).blocks
    for text in texts_of(blocks):
        _relocate(text, paragraphs)
    return blocks


def _relocate(text: Text, paragraphs: list[Text]) -> None:
    for number, link in enumerate(text.links):
        line, column = paragraphs[link.line - 1].place(link.column)
        text.links[number] = link._replace(line=line, column=column)
    pieces, text.pieces = text.pieces, []
    for piece in pieces:
        source, shift = paragraphs[piece.line - 1], piece.offset - piece.start
        own = range(piece.start, piece.end + (piece.end >= len(source.shown)))
        cuts = {
            part.offset: part for part in source.pieces if piece.start < part.offset <= piece.end
        }
        for start, end in pairwise([piece.start, *sorted(cuts.keys() - {piece.end}), piece.end]):
            line, column = source.place(start)
            whole = next(part for part in reversed(source.pieces) if part.offset <= start)
            last = whole.end if end in cuts or end >= len(source.shown) else column + end - start
            text.pieces.append(Piece(start + shift, line, column, last))
        text.links += [
            link._replace(start=link.start + shift, end=min(link.end, piece.end) + shift)
            for link in source.links
            if link.start in own
        ]
        for spans, styled in ((text.strong, source.strong), (text.struck, source.struck)):
            overlaps = ((max(start, piece.start), min(end, piece.end)) for start, end in styled)
            spans += [(start + shift, end + shift) for start, end in overlaps if start < end]
