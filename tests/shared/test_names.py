"""The source's own names."""

import ast
from collections import Counter

import pytest

from claimflow.names import system_name
from claimflow.text import titles
from tests.support import ROOT


def test_each_class_name_is_defined_once():
    folders = ("claimflow", "flows", "tasks", "warehouse")
    files = {path.resolve() for folder in folders for path in (ROOT / folder).rglob("*.py")}
    bodies = (ast.parse(file.read_text(encoding="utf-8")).body for file in files)
    classes = [node for body in bodies for node in body if isinstance(node, ast.ClassDef)]
    counts = Counter(node.name.lstrip("_") for node in classes)
    assert len(counts) > 100
    assert [name for name, count in counts.items() if count > 1] == []


def test_a_title_is_found_through_its_tex():
    known = titles.normalise(r"$\mu$Serve: \textbf{Power-Aware} Model Serving")
    assert titles.best_match("μServe: Power-Aware Model Serving", [("1", known)]) == "1"


@pytest.mark.parametrize(
    ("title", "abstract", "name"),
    [
        ("HeronKV - Evicting Stale Heads", "It evicts.", "HeronKV"),
        ("Less Memory: Evicting Stale Heads", "We propose HeronKV, an evictor.", "HeronKV"),
        ("Tide Batching: A Study", "Tide Batching is fast.", "Tide Batching"),
        ("Evicting Stale Heads", "We propose a way.", ""),
    ],
)
def test_what_a_paper_calls_its_system(title, abstract, name):
    assert system_name(title, abstract) == name
