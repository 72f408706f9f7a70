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
from claimflow.matching.matcher import DATA, Calibration, Model
from claimflow.quantities import Vocabulary, load_vocabulary
from claimflow.settings import Settings
from claimflow.sources import Sources
from training import data
from training.boosting import fit_trees
from training.examples import Example, examples
from training.lexicon import learn_lexicon, sentence_pairs
from training.thresholds import Prediction, fit_thresholds, predict, share_picked

FOLDS = 3
# More summaries of an abstract add nothing to the trees. The lexicon learns from all of them.
MOST_EASY_SUMMARIES = 8000

Reader = Callable[[Sources, Vocabulary], Iterable[data.Citing]]


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    summaries = data.read_lines(options.summaries)
    with Pool() as pool, tempfile.TemporaryDirectory() as home:
        lexicon = learn_lexicon(chain.from_iterable(pool.map(sentence_pairs, summaries)))
        work = partial(read_examples, lexicon=lexicon, home=Path(home))
        found = list(chain.from_iterable(pool.starmap(work, plan(options, summaries), 1)))
    print(f"{len(lexicon.translations)} Chinese words, {len(found)} claims", flush=True)
    predictions = held_out_predictions(found, options.rounds, options.seed)
    for origin, is_long in sorted({(one.origin, one.is_long) for one in found}):
        same = [
            p for p in predictions if (p.example.origin, p.example.is_long) == (origin, is_long)
        ]
        against = "full text" if is_long else "abstract"
        print(f"{origin}, {against}: {len(same)} claims, picked {share_picked(same):.3f}")
    calibration = Calibration(
        abstract=fit_thresholds(predictions, is_long=False),
        full_text=fit_thresholds(predictions, is_long=True),
    )
    options.output.mkdir(parents=True, exist_ok=True)
    Model(fit_trees(found, options.rounds, options.seed), lexicon, calibration).save(options.output)


def plan(options: argparse.Namespace, summaries: list[str]) -> list[tuple[Reader, list[Path]]]:
    """The pieces of work, each with the libraries that it may read."""
    easy = [line for line in summaries if data.saw_only_abstract(line)]
    chosen = [line for line in summaries if not data.saw_only_abstract(line)]
    chosen += random.Random(options.seed).sample(easy, min(len(easy), MOST_EASY_SUMMARIES))
    abstracts, everything = options.abstracts, options.abstracts + options.texts
    return [
        *((partial(data.from_briefs, path), abstracts) for path in options.briefs),
        *((partial(data.from_cases, path), abstracts) for path in options.cases),
        *((partial(data.from_briefs, path), everything) for path in options.notes),
        *((partial(data.from_paper, key, options.seed), everything) for key in options.papers),
        *((partial(data.from_cases, path), everything) for path in options.long_cases),
        *((partial(data.from_summaries, chosen[part::16]), []) for part in range(16)),
    ]


def read_examples(
    reader: Reader, libraries: list[Path], lexicon: Lexicon, home: Path
) -> list[Example]:
    vocabulary = load_vocabulary()
    sources = Sources(Settings(home=home, offline=True, sources=libraries))
    return [
        one for text in reader(sources, vocabulary) for one in examples(text, lexicon, vocabulary)
    ]


def held_out_predictions(found: Sequence[Example], rounds: int, seed: int) -> list[Prediction]:
    """Each claim is scored by trees that saw nothing of its paper or brief."""
    predictions = []
    for fold in range(FOLDS):
        parts: dict[bool, list[Example]] = {True: [], False: []}
        for one in found:
            parts[zlib.crc32(one.group.encode()) % FOLDS == fold].append(one)
        predictions += predict(fit_trees(parts[False], rounds, seed), parts[True])
    return predictions


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="training/README.md describes the data.")
    parser.add_argument("--summaries", type=Path, required=True, help="JSON lines, or .gz")
    for name, meaning in {
        "abstracts": "libraries of abstracts",
        "texts": "libraries of full texts and pages",
        "briefs": "real briefs, to read against abstracts",
        "notes": "real notes, to read against full texts too",
        "cases": "labelled cases against abstracts",
        "long-cases": "labelled cases against full texts and pages",
    }.items():
        parser.add_argument(f"--{name}", type=Path, nargs="*", default=[], help=meaning)
    parser.add_argument("--papers", nargs="*", default=[], help="ids of full texts to learn from")
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=DATA)
    return parser


if __name__ == "__main__":
    main()
