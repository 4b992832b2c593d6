"""Fills the docs' tables of algorithms and settings: python -m rigs.doc_tables"""

import re

from quatsal.registry import ALGORITHMS
from quatsal.settings import DESCRIPTIONS, Settings, as_text
from rigs.folders import ROOT

PAGES = sorted((ROOT / "docs").glob("*.md"))


def algorithms() -> list[tuple[str, ...]]:
    shared = frozenset.intersection(*(entry.uses for entry in ALGORITHMS.values()))
    rows = [("Name", "What it is", "Its own settings")]
    for entry in ALGORITHMS.values():
        own = [f"`{name}`" for name in DESCRIPTIONS if name in entry.uses - shared]
        rows.append((f"`{entry.name}`", entry.summary, ", ".join(own)))
    return rows


def settings() -> list[tuple[str, ...]]:
    defaults = Settings().as_dict()
    return [("Setting", "Default", "Takes", "Meaning")] + [
        (f"`{name}`", f"`{as_text(defaults[name])}`", about.allowed, about.help)
        for name, about in DESCRIPTIONS.items()
    ]


def filled(text: str) -> str:
    for table in algorithms, settings:
        head, *rows = table()
        lines = [f"| {' | '.join(row)} |" for row in (head, ("---",) * len(head), *rows)]
        marks = f"<!-- {table.__name__} -->", "<!-- end -->"
        text = re.sub("(?s)" + ".*?".join(marks), "\n".join([marks[0], *lines, marks[1]]), text)
    return text


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
