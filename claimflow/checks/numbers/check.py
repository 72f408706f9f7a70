"""Each number of a brief against the sources that it may rest on, as far as they have been read."""

from collections import defaultdict
from collections.abc import Iterator

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure
from claimflow.checks.numbers.finding import Finding
from claimflow.checks.numbers.judge import judge
from claimflow.checks.numbers.verdicts import in_paper, on_page
from claimflow.checks.same_fact import may_be_one_fact
from claimflow.checks.sources import NO_SOURCE, readable
from claimflow.matching.matcher import Matcher, Model
from claimflow.matching.source import Source, read_source
from claimflow.model import ClaimKind, Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.records import CheckResult, Contents, Document, Need, Paper, Ref, SourceContent
from claimflow.rules import Rule

_MOST_VARIANTS = 30
# A figure that cites nothing is given to a paper of the brief only on a match at least this likely.
_TO_INFER_SOURCE = 0.2


class NumberChecker:
    """Checks the numbers of one brief again as more is fetched, and repeats no work."""

    def __init__(self, brief: ParsedBrief, vocabulary: Vocabulary, model: Model) -> None:
        self._vocabulary, self._model = vocabulary, model
        self._keys = dict(_keys(brief.numbers, vocabulary))
        self._numbers = brief.numbers
        self._resting_on: dict[Ref, list[BriefFigure]] = defaultdict(list)
        self._by_block: dict[int, list[BriefFigure]] = defaultdict(list)
        self._papers_by_value: dict[tuple[str, str], list[SourceContent]] | None = None
        for number in brief.numbers:
            self._by_block[number.block].append(number)
            for ref in number.refs[:1]:
                self._resting_on[ref].append(number)
        self._findings: dict[tuple[BriefFigure, str | None, str | None], Finding] = {}
        self._matchers: dict[tuple[Ref | None, Source], Matcher] = {}
        self.results: dict[BriefFigure, CheckResult] = {}

    def check(self, contents: Contents) -> "NumberChecker":
        """Judge the numbers that are new or asked for more, source by source."""
        open_numbers = [n for n in self._numbers if n not in self.results or self.results[n].needs]
        for number in sorted(open_numbers, key=lambda number: [ref.key for ref in number.refs[:1]]):
            self.results[number] = self._result(number, contents)
        self._matchers.clear()
        self.results = {number: self.results[number] for number in self._numbers}
        return self

    @property
    def needs(self) -> set[tuple[Ref, Need]]:
        return {need for result in self.results.values() for need in result.needs}

    def _result(self, number: BriefFigure, contents: Contents) -> CheckResult:
        """A number's result from its likeliest source, unless another of them supports it."""
        judged = []
        for ref in number.refs:
            source = contents[ref].source if ref in contents else ref.key
            judged.append((source, self._verdict(number, ref, contents)))
            if judged[-1][1].status is Status.SUPPORTED:
                del judged[:-1]
                break
        first, verdict = judged[0] if judged else self._in_any_paper(number, contents)
        return CheckResult(
            kind=ClaimKind.NUMBER,
            key=self._keys[number],
            text=number.quantity.text,
            mentions=[number.mention],
            sentence=number.sentence,
            source=first,
            verdict=verdict.with_notes(*filter(None, [number.via])),
            needs=list(_needs(number, verdict, contents)),
        )

    def _verdict(self, number: BriefFigure, ref: Ref, contents: Contents) -> Verdict:
        content = readable(ref, number.mention.line, contents)
        if isinstance(content, Verdict):
            return content

        def find(paper: Paper | None, document: Document | None) -> Finding:
            found = self._find(number, ref, paper, document)
            if found.status is Status.SUPPORTED or number.mention.line not in content.doubted:
                return found
            reason = f"does not confirm {number.quantity.plain}, and may be of another paper"
            return Finding(Status.NOT_FOUND, Rule.NOT_STATED, reason)

        return (in_paper if content.paper else on_page)(number, content, find)

    def _find(
        self, number: BriefFigure, ref: Ref | None, paper: Paper | None, document: Document | None
    ) -> Finding:
        key = (number, paper.abstract if paper else None, document.digest if document else None)
        if key not in self._findings:
            source = read_source(paper, document, self._vocabulary)
            self._findings[key] = judge(number, self._matcher(number, ref, source))
        return self._findings[key]

    def _matcher(self, number: BriefFigure, ref: Ref | None, source: Source) -> Matcher:
        if ref is None or ref != number.refs[0]:
            beside = [n for n in self._by_block[number.block] if n.neighbours is number.neighbours]
            return Matcher(beside, source, self._vocabulary, self._model)
        if (ref, source) not in self._matchers:
            # A full text is large, so only the matchers of one source are held.
            self._matchers = {key: m for key, m in self._matchers.items() if key[0] == ref}
            claims = self._resting_on[ref]
            self._matchers[ref, source] = Matcher(claims, source, self._vocabulary, self._model)
        return self._matchers[ref, source]

    def _in_any_paper(self, number: BriefFigure, contents: Contents) -> tuple[str | None, Verdict]:
        """The source and verdict for an uncited number. A paper may support it, never accuse."""
        quantity = number.quantity
        is_telling = quantity.digits > 1 and not quantity.setting and not number.may_be_own
        found = []
        for content in self._quoting(contents).get(quantity.key, ()) if is_telling else ():
            finding = self._find(number, None, content.paper, None)
            if finding.status is Status.SUPPORTED and finding.probability >= _TO_INFER_SOURCE:
                found.append((finding, content))
        if not found:
            return None, NO_SOURCE
        finding, content = max(found, key=lambda pair: pair[0].probability)
        verdict = in_paper(number, content, lambda *_: finding)
        return content.source, verdict.with_notes("source inferred from the figure and its words")

    def _quoting(self, contents: Contents) -> dict[tuple[str, str], list[SourceContent]]:
        """The papers of the brief, by each value that their abstracts give."""
        if self._papers_by_value is None:
            self._papers_by_value = defaultdict(list)
            for content in {c.source: c for c in contents.values() if not c.miscited}.values():
                if content.paper and not content.blocked:
                    figures = read_source(content.paper, None, self._vocabulary).figures
                    for key in {figure.quantity.key for figure in figures}:
                        self._papers_by_value[key].append(content)
        return self._papers_by_value


def _needs(number: BriefFigure, verdict: Verdict, contents: Contents) -> Iterator[tuple[Ref, Need]]:
    """The next thing to fetch for a number that nothing supports yet."""
    if verdict.status is Status.SUPPORTED or not number.refs:
        return
    ref = number.refs[0]
    content = contents.get(ref)
    if not content or not content.paper or number.mention.line in content.miscited:
        return
    is_unversioned = content.paper.id == ref.key or ref.kind != "arxiv"
    if Need.FULL_TEXT not in content.asked:
        yield ref, Need.FULL_TEXT
    # arXiv's HTML can be cut short unannounced, so its silence is checked against the PDF.
    elif content.document and verdict.status is Status.NOT_FOUND and Need.PDF not in content.asked:
        yield ref, Need.PDF
    elif is_unversioned and (content.paper.version or 1) > 1 and content.earlier is None:
        yield ref, Need.EARLIER_VERSIONS


def _keys(numbers: list[BriefFigure], vocabulary: Vocabulary) -> Iterator[tuple[BriefFigure, str]]:
    """Each number with the key of what it asserts. A repeat takes the key of its original."""
    facts: defaultdict[tuple[str, ...], list[BriefFigure]] = defaultdict(list)
    for figure in sorted(numbers, key=lambda number: number.restatement):
        amount = (figure.work, *figure.quantity.key)
        same = (
            f
            for f in facts[amount][:_MOST_VARIANTS]
            if f.block != figure.block and may_be_one_fact(f.quantity, figure.quantity, vocabulary)
        )
        original = next(same, figure)
        if original is figure:
            facts[amount].append(figure)
        quantity = original.quantity
        frame = (sorted(quantity.baseline), sorted(quantity.condition), sorted(quantity.noun))
        meaning = (quantity.metric or "", quantity.sense, quantity.direction or "")
        yield figure, "|".join([*amount, *meaning, *map(" ".join, frame)])
