"""Seeded prompts of a wanted length in tokens, without a tokenizer of our own."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count

from claimflow.measure.job import Workload

# Common words of one length cost the same number of tokens each, under almost any tokenizer.
WORDS = """
able back call data each face game half idea just keep land main name open page quit read same
take unit view walk year zone area best city door east fact girl hand item join kind life make
near only park rain ship team user vote wind yard
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class TokenCosts:
    """How a server counts a prompt: what its template adds, and what each word costs."""

    template_tokens: float
    word_tokens: float
    leading_tokens: float
    """The part of the template that comes before the prompt, and that all prompts share."""

    @classmethod
    def probe(
        cls, count_tokens: Callable[[str], int], tokenize: Callable[[str], Sequence[int]]
    ) -> "TokenCosts":
        """Measure a server's costs. If `tokenize` gives nothing, the whole template leads."""
        few, many = count_tokens(" ".join(WORDS[:4])), count_tokens(" ".join(WORDS))
        word_tokens = max((many - few) / (len(WORDS) - 4), 0.25)
        template = max(few - 4 * word_tokens, 0)
        pairs = zip(tokenize(WORDS[0]), tokenize(WORDS[1]), strict=False)
        parting = (place for place, (one, other) in enumerate(pairs) if one != other)
        return cls(template, word_tokens, min(next(parting, template), template))


class Prompts:
    """Prompts that begin alike and then differ, so that only the shared prefix can be cached."""

    def __init__(self, workload: Workload, costs: TokenCosts, salt: str) -> None:
        self.workload, self.costs, self._salt = workload, costs, salt
        self._random = random.Random(f"{workload.seed}/{salt}")
        words = round((workload.prompt_tokens - costs.template_tokens) / costs.word_tokens)
        shared = round((workload.shared_prefix_tokens - costs.leading_tokens) / costs.word_tokens)
        self._prefix = self._random.choices(WORDS, k=max(min(shared, words - 1), 0))
        self._own_words = max(words - len(self._prefix), 1)
        self._made = 0

    @property
    def shared_tokens(self) -> int:
        """The tokens of the shared prefix, with the template's. Zero if none were asked for."""
        if not self.workload.shared_prefix_tokens:
            return 0
        return round(self.costs.leading_tokens + len(self._prefix) * self.costs.word_tokens)

    def unrelated(self) -> "Prompts":
        return Prompts(self.workload, self.costs, f"{self._salt}/other")

    def arrivals(self, rate: float) -> Iterator[float]:
        """The times of a Poisson process, in seconds."""
        return accumulate((self._random.expovariate(rate) for _ in count()), initial=0.0)

    def take(self, how_many: int) -> list[str]:
        return [" ".join(self._prefix + self._own_part()) for _ in range(how_many)]

    def _own_part(self) -> list[str]:
        """The words after the prefix. The first word rotates, so that neighbours part at once."""
        self._made += 1
        return [WORDS[self._made % len(WORDS)], *self._random.choices(WORDS, k=self._own_words - 1)]
