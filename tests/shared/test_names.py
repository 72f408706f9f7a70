"""The source's own names."""

import ast
from collections import Counter

from tests.support import ROOT


def test_each_class_name_is_defined_once():
    folders = ("claimflow", "flows", "tasks", "warehouse")
    files = {path.resolve() for folder in folders for path in (ROOT / folder).rglob("*.py")}
    bodies = (ast.parse(file.read_text(encoding="utf-8")).body for file in files)
    classes = [node for body in bodies for node in body if isinstance(node, ast.ClassDef)]
    counts = Counter(node.name.lstrip("_") for node in classes)
    assert len(counts) > 100
    assert [name for name, count in counts.items() if count > 1] == []
