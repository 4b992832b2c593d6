"""Text that stays text in a spreadsheet."""

_FORMULA_STARTS = tuple("=+-@\t\r")


def inert(cell: object, prefix: str = "'") -> object:
    """Put `prefix` before text that would be run as a formula. "./" keeps a path usable."""
    risky = isinstance(cell, str) and cell.startswith(_FORMULA_STARTS)
    return f"{prefix}{cell}" if risky else cell
