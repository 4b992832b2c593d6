"""What every benchmark shares: how figures read."""

import operator
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measurement and, if it has one, its target: `at_most` or `at_least`, in the same unit."""

    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""
    data: dict[str, float] | None = None
    """The numbers behind it, for a chart."""

    def cells(self) -> tuple[str, str, str, str]:
        """The name, the value, the target and whether it is met, and the note."""
        target = ""
        for sign, holds, limit in (
            ("≤", operator.le, self.at_most),
            ("≥", operator.ge, self.at_least),
        ):
            if limit is not None:
                verdict = "met" if holds(self.value, limit) else "**missed**"
                target = f"{sign} {self._text(limit)}: {verdict}"
        return self.name, self._text(self.value), target, self.note

    def _text(self, number: float) -> str:
        digits = f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
        return f"{digits}{'' if self.unit in ('x', '%', '') else ' '}{self.unit}"


def table(figures: list[Figure]) -> str:
    """The figures as a Markdown table."""
    rows = [("What", "Measured", "Target", "Note"), ("---",) * 4]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows + [f.cells() for f in figures])


def show(figures: list[Figure]) -> None:
    print(table(figures))
