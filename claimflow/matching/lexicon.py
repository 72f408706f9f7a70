"""What training learns of words: how rare each is, and the English for Chinese ones."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The translations and the rarity of words, by the tokeniser's keys."""

    translations: Mapping[str, Mapping[str, float]]
    """For a pair of Chinese characters, English stems with their strength from 0 to 1."""
    rarity: Mapping[str, float]
    """How rare each word is: near 0 for `the`, and 1 for a word that is not listed."""

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        return cls(**json.loads(path.read_text(encoding="utf-8")))

    def save(self, path: Path) -> None:
        text = json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        path.write_text(text + "\n", encoding="utf-8")
