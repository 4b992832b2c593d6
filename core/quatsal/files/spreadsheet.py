"""Text that stays text in a spreadsheet."""

_FORMULA_STARTS = tuple("=+-@\t\r")


def inert(column: str, cell: object) -> object:
    """Guard text that would be run as a formula. A "source" gets "./", and so stays a path."""
    if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS):
        return ("./" if column == "source" else "'") + cell
    return cell
