"""What keeps the source easy to find one's way in. import-linter holds its layers."""

import ast
from collections import Counter

from rigs.folders import ROOT

FILES = [path for folder in ("core", "app") for path in (ROOT / folder).rglob("[!_]*.py")]


def clashes(names):
    counts = Counter(name.removesuffix("s") for name in names)
    return [name for name, count in counts.items() if count > 1]


def test_no_two_modules_share_a_name():
    assert clashes(path.stem for path in FILES) == []


def test_no_two_classes_share_a_name():
    nodes = [node for path in FILES for node in ast.parse(path.read_bytes()).body]
    names = [node.name for node in nodes if isinstance(node, ast.ClassDef)]
    assert clashes(name for name in names if not name.startswith("_")) == []


def test_a_folder_holds_about_a_dozen_files():
    counts = Counter(path.parent for path in FILES)
    assert [folder for folder, count in counts.items() if count > 14] == []
