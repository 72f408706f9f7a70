"""Whether a doubt is announced: the weaker its mark, the more its body must bear it out."""

import re
from collections.abc import Iterator
from itertools import islice

from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.headings import DoubtMark
from claimflow.briefs.structure.nodes import Node
from claimflow.briefs.structure.risk import RISK_LABEL, risk_in
from claimflow.quantities.amounts import find_amounts

_TAG = re.compile(r"(?<![A-Za-z])[\[【〔〖({<]([^\[\]【】〔〕〖〗(){}<>]{1,40})[\]】〕〗)}>]")
_LEAD = re.compile(r"[^:。.]{1,60}(?=[:。.]|$)")
_BEFORE_A_COLON = re.compile(r"[^:。.!?]{1,48}(?=:(?!//).)")
_STATUS = re.compile(
    rf"[\w ]{{0,12}}?{CUES.source('statuses')}\W*:([^(,.;。]{{1,24}})", re.IGNORECASE
)
_OPENING = 400
_OPENING_BLOCKS = 4


def is_announced(node: Node, above: DoubtMark, before: Node) -> bool:
    """Whether a node is a doubt by its own mark, a tag `before` it or the heading `above` it."""
    if _TAG.fullmatch(node.block.folded) and not node.children:
        return False
    # A tag on a line of its own, such as `[!WARNING]`, marks the next.
    own = max(
        mark_of(node), mark_of(before) if _TAG.fullmatch(before.block.folded) else DoubtMark.NONE
    )
    if own is DoubtMark.SURE or _leaves_a_figure_open(node):
        return True
    if max(own, above) >= DoubtMark.WEAK:
        return expresses_doubt(node) or (own is DoubtMark.WEAK and _counters_a_claim(node, before))
    is_rated = own and node.is_tagged and has_a_risk_level(node)
    return bool(is_rated) or (
        max(own, above) is DoubtMark.FAINT and CUES.says("disbelief", _body(node))
    )


def mark_of(node: Node) -> DoubtMark:
    """The strongest mark of doubt among a node's labels, tags, warning sign and code."""
    marks = [headings.mark_in(words, longest=0) for words in _labels(node)]
    is_coded = node.numbering and node.numbering.style == "code" and not node.source_cites()
    if headings.WARNING_SIGN.match(node.block.folded):
        heads_a_topic = node.is_head and not CUES.says("doubts", node.words)
        marks.append(
            DoubtMark.SURE
            if node.is_tagged
            else DoubtMark.FAINT
            if heads_a_topic
            else DoubtMark.WEAK
        )
    return max([*marks, DoubtMark.FAINT if is_coded else DoubtMark.NONE])


def expresses_doubt(node: Node) -> bool:
    """Whether an entry questions the evidence, quotes two sides, or is rated as a doubt is."""
    text = _body(node)
    is_voiced = CUES.says("doubting", text) or CUES.says("disbelief", text)
    return _voices(text) > 1 or is_voiced or has_a_risk_level(node)


def has_a_risk_level(node: Node) -> bool:
    is_rated_row = any(RISK_LABEL.fullmatch(t.folded) for t in node.block.header)
    return is_rated_row or any(risk_in(p.block.folded[:1000], RISK_LABEL) for p in node.walk())


def _labels(node: Node) -> Iterator[str]:
    """The words that may mark a node: before a colon, in bold, after a code or in brackets."""
    text = node.block.texts[0]
    leads = [node.label, headings.strong_opening(text)]
    # A label may have several parts, as `Careful, untested` and `TODO(check)` do.
    if lead := _BEFORE_A_COLON.match(text.folded):
        leads.append(re.sub(r"^(\W*[A-Z]+)\((\w+)\)", r"\1 \2", lead[0]))
    if node.numbering and node.is_tagged:
        leads += [node.numbering.word, *_LEAD.findall(node.words)[:1]]
    is_title = node.is_head and not node.is_tagged
    if not is_title and not headings.is_labelled("metadata", node.label):
        leads += [tag for tag in _TAG.findall(text.folded[:_OPENING]) if tag.count(",") < 2]
    leads += [cell.folded.split(",")[0] for cell in node.block.texts[1:] if "," in cell.folded[:12]]
    for words in filter(None, leads):
        yield from re.split(r"[:,|—]| (?:-|by|from) ", words[:_OPENING])[:2]


def _leaves_a_figure_open(node: Node) -> bool:
    """Whether a node is a line such as `Status: disputed`, among lines that give a figure."""
    status = _STATUS.match(node.words)
    if not (status and node.parent):
        return False
    is_open = headings.mark_in(status[1], longest=0) is DoubtMark.SURE or CUES.says(
        "unsettled", status[1]
    )
    return is_open and any(_has_a_figure(n.block.folded) for n in islice(node.parent.walk(), 20))


def _has_a_figure(text: str) -> bool:
    """Whether a number has a currency or a unit. A stretch of the calendar is no result."""
    return any(one.unit and not one.is_calendar for one in find_amounts(text, frozenset()))


def _voices(text: str) -> int:
    """How often somebody says, thinks or expects something."""
    words = CUES.pattern("false_friends").sub(" ", text)
    return len(CUES.pattern("asserting", "voicing").findall(words))


def _body(node: Node) -> str:
    """The opening text of a node, less a label or tag of doubt that must not bear itself out."""
    parts = islice(node.walk(), _OPENING_BLOCKS)
    text = " ".join(part.block.folded[:_OPENING] for part in parts)
    text = _TAG.sub(
        lambda tag: " " if headings.mark_in(tag[1], 0) is DoubtMark.WEAK else tag[0], text
    )
    return text.replace(node.label, "", 1) if CUES.says("doubts", node.label) else text


def _counters_a_claim(node: Node, before: Node) -> bool:
    """Whether a node meets a figure or a claim with a `but`, denial, question or objection."""
    text, earlier = _body(node), before.block.folded[:_OPENING]
    follows_a_claim = _voices(earlier) > (0 if _has_a_figure(earlier) else 1)
    has_a_claim = _has_a_figure(text) or CUES.says("asserting", text) or follows_a_claim
    is_met = CUES.says("countering", text) or CUES.says("doubts.of_disputes", node.label)
    return bool(has_a_claim) and is_met
