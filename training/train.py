"""Rebuild the matcher's lexicon, trees and thresholds: `python -m training.train --help`."""

import argparse
import random
import tempfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from multiprocessing import Pool
from pathlib import Path

from claimflow.matching.lexicon import Lexicon
from claimflow.matching.matcher import DATA, Model
from claimflow.quantities import Vocabulary, load_vocabulary
from claimflow.settings import Settings
from claimflow.sources import Sources
from training import data
from training.boosting import NO_TREES, fit_trees
from training.examples import Example, examples
from training.lexicon import learn_lexicon, sentence_pairs
from training.thresholds import EAGER, Trial, calibrate, trials

FOLDS = 3
# More summaries of a kind add nothing to the trees. The lexicon learns from all of them.
MOST_SUMMARIES = 1500

Reader = Callable[[Sources, Vocabulary], Iterable[data.Citing]]


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    summaries = data.read_lines(options.summaries)
    fit = partial(fit_trees, rounds=options.rounds, seed=options.seed)
    with Pool() as pool, tempfile.TemporaryDirectory() as home:
        pairs = chain.from_iterable(pool.map(sentence_pairs, summaries))
        lexicon = learn_lexicon(pairs, load_vocabulary())
        texts = [partial(_read, *piece, Path(home)) for piece in plan(options)]
        pieces = texts + [
            partial(_read, partial(data.from_summaries, part), [], Path(home))
            for part in sample(summaries, options.seed)
        ]
        found = list(chain.from_iterable(pool.map(partial(_examples, lexicon), pieces, 1)))
        print(f"{len(lexicon.translations)} Chinese words, {len(found)} claims", flush=True)
        held_out = [[one for one in found if _fold(one.group) != fold] for fold in range(FOLDS)]
        models = [Model(fit(rest), lexicon, NO_TREES, NO_TREES, EAGER) for rest in held_out]
        tried = list(chain.from_iterable(pool.map(partial(_trials, models), texts, 1)))
    print(f"{len(tried)} trials, true and planted", flush=True)
    options.output.mkdir(parents=True, exist_ok=True)
    Model(fit(found), lexicon, *calibrate(tried, options.seed)).save(options.output)


def sample(summaries: list[str], seed: int) -> list[list[str]]:
    """In parts. Writers who saw only the abstract are the most, and the easiest to match."""
    shuffled = random.Random(seed).sample(summaries, len(summaries))
    easy = [line for line in shuffled if data.saw_only_abstract(line)]
    hard = [line for line in shuffled if not data.saw_only_abstract(line)]
    chosen = easy[:MOST_SUMMARIES] + hard[:MOST_SUMMARIES]
    return [chosen[part::8] for part in range(8)]


def plan(options: argparse.Namespace) -> list[tuple[Reader, list[Path]]]:
    """The briefs and cases, in pieces, each with the libraries that it may read."""
    abstracts, everything = options.abstracts, options.abstracts + options.texts
    return [
        *((partial(data.from_briefs, path, "written"), everything) for path in options.written),
        *((partial(data.from_briefs, path, "brief"), everything) for path in options.notes),
        *((partial(data.from_briefs, path, "brief"), abstracts) for path in options.briefs),
        *((partial(data.from_cases, path), everything) for path in options.long_cases),
        *((partial(data.from_cases, path), abstracts) for path in options.cases),
    ]


def _read(reader: Reader, libraries: list[Path], home: Path) -> Iterable[data.Citing]:
    return reader(Sources(Settings(home=home, offline=True, sources=libraries)), load_vocabulary())


def _examples(lexicon: Lexicon, read: Callable[[], Iterable[data.Citing]]) -> list[Example]:
    return [one for text in read() for one in examples(text, lexicon, load_vocabulary())]


def _trials(models: Sequence[Model], read: Callable[[], Iterable[data.Citing]]) -> list[Trial]:
    """Each claim is weighed by trees that saw nothing of its paper."""
    vocabulary = load_vocabulary()
    return [one for text in read() for one in trials(text, models[_fold(text.group)], vocabulary)]


def _fold(group: str) -> int:
    return zlib.crc32(group.encode()) % FOLDS


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="training/README.md describes the data.")
    parser.add_argument("--summaries", type=Path, required=True, help="JSON lines, or .gz")
    for name, meaning in {
        "abstracts": "libraries of abstracts",
        "texts": "libraries of full texts and pages",
        "briefs": "real briefs, to read against abstracts",
        "notes": "real notes, to read against full texts too",
        "written": "true briefs and notes that were written for training",
        "cases": "labelled cases against abstracts",
        "long-cases": "labelled cases against full texts and pages",
    }.items():
        parser.add_argument(f"--{name}", type=Path, nargs="*", default=[], help=meaning)
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=DATA)
    return parser


if __name__ == "__main__":
    main()
