"""Training from nothing, on summaries that are made up here."""

import json
import random

import pytest

from claimflow.matching.matcher import Matcher, Model
from claimflow.matching.source import read_source
from tests.numbers.judging import VOCABULARY, figures, paper
from training.train import main

# No built-in vocabulary has these Chinese words, so only the learned lexicon can pair them.
THINGS = {"rust": "铁锈", "fog": "雾气", "moss": "苔藓", "dust": "灰尘", "frost": "冰霜"}


def summaries(count):
    rng = random.Random(0)
    for number in range(count):
        things = rng.sample(sorted(THINGS), 3)
        values = dict(zip(things, rng.sample(range(111, 999), 3), strict=True))
        abstract = " ".join(f"It cuts {t} by {v / 10}%." for t, v in values.items())
        text = f"{THINGS[things[number % 3]]}降低 {values[things[number % 3]] / 10}%。"
        record = {"paper": f"2501.{number:05}", "title": "Tarn", "abstract": abstract}
        yield json.dumps(record | {"saw": "abstract", "text": text})


@pytest.mark.slow
def test_a_seed_gives_one_model_and_it_finds_the_figure_meant(tmp_path):
    (tmp_path / "summaries.jsonl").write_text("\n".join(summaries(300)))
    papers = list(map(json.loads, summaries(400)))[300:]
    library = (json.dumps(paper | {"id": paper["paper"]}) for paper in papers)
    (tmp_path / "library.jsonl").write_text("\n".join(library))
    items = (f"## arXiv:{paper['paper']}\n\n{paper['text']}" for paper in papers)
    (tmp_path / "brief.md").write_text("\n\n".join(items), encoding="utf-8")
    for name in ("one", "other"):
        options = ["--summaries", tmp_path / "summaries.jsonl", "--output", tmp_path / name]
        options += ["--abstracts", tmp_path / "library.jsonl", "--briefs", tmp_path / "brief.md"]
        main([*map(str, options), "--rounds", "40"])
    one, other = (Model.load(tmp_path / name) for name in ("one", "other"))
    assert one.lexicon.translations == other.lexicon.translations
    assert (one.trees.leaves == other.trees.leaves).all()

    abstract = "It cuts fog by 12.5%. It cuts moss by 47.5%. It cuts rust by 81.5%."
    source = read_source(paper(abstract), None, VOCABULARY)

    def weighed(value):
        found, claim = figures(f"苔藓降低 ⟦{value}⟧。")
        return Matcher(found, source, VOCABULARY, one).weigh(claim)

    likeliest = weighed("33.5%").matches[0]
    assert likeliest.figure.quantity.text == "47.5%" and likeliest.probability > 0.5
    assert weighed("33.5%").doubt > 0.5 > weighed("47.5%").doubt
    assert weighed("47.5%").trust > 0.5 > weighed("33.5%").trust
