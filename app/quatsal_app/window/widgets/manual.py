"""The Help menu's pages: the keys, and the manual that comes with the program."""

import html
import re
from collections.abc import Iterable
from pathlib import Path

from PyQt6.QtCore import QSize, QUrl
from PyQt6.QtGui import QAction, QColor, QDesktopServices, QKeySequence, QTextCursor, QTextTable
from PyQt6.QtWidgets import QDialog, QPushButton, QTextBrowser, QWidget

from quatsal_app.qt.controls import column, row
from quatsal_app.qt.theme import colors

_PACKAGE = Path(__file__).parents[2]
_POINTER = {
    "Zoom": "Ctrl and the wheel, or a pinch",
    "Pan": "Drag, or the wheel",
    "Draw an area at once": "Shift and drag",
    "Rename an area": "Double-click it",
}


def pages() -> dict[str, Path]:
    """The manual's pages by file name: from the installed package, or else from a checkout."""
    found = [*(_PACKAGE / "manual").glob("*.md")] or _PACKAGE.parents[1].glob("docs/*.md")
    return {path.name: path for path in sorted(found)}


class Manual(QDialog):
    """It does not block, so that one can try things while reading."""

    def __init__(self, actions: Iterable[QAction], window: QWidget) -> None:
        super().__init__(window)
        self._actions = actions
        self.setWindowTitle("quatsal help")
        self.text = QTextBrowser()
        self.text.setOpenLinks(False)
        self.text.setAccessibleName("Page")
        self.text.anchorClicked.connect(self._follow)
        buttons = []
        for title, show in ("Keys", self.show_keys), ("All pages", self.show_contents):
            buttons.append(button := QPushButton(title))
            button.setAutoDefault(False)
            button.clicked.connect(show)
        top = row(*buttons, None, spacing=6, margins=(12, 10, 12, 10))
        self.setLayout(column(top, self.text))
        self.resize(QSize(860, 680).boundedTo(window.size()))

    def show_keys(self) -> None:
        native = QKeySequence.SequenceFormat.NativeText
        keys = {
            action.iconText(): " or ".join(key.toString(native) for key in action.shortcuts())
            for action in self._actions
            if action.shortcuts()
        }
        rows = (
            f"<tr><td>{html.escape(name)}</td><td><b>{html.escape(how)}</b></td></tr>"
            for name, how in (_POINTER | keys).items()
        )
        self.text.setHtml(f"<h1>Keys</h1><table width='100%'>{''.join(rows)}</table>")
        self._present()

    def show_contents(self) -> None:
        links = (
            f"- [{_read(path).splitlines()[0].lstrip('# ')}]({name})"
            for name, path in pages().items()
        )
        self.text.setMarkdown("\n".join(["# The manual", "", *links]))
        self._present()

    def show_page(self, name: str = "window.md") -> None:
        if not (path := pages().get(name)):
            self.show_contents()
            return
        # The pictures are not installed.
        self.text.setMarkdown(re.sub(r"!\[.*?\]\(.*?\)", "", _read(path)))
        self._present()

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif link.fileName():
            self.show_page(link.fileName())

    def _present(self) -> None:
        """Qt sets Markdown tightly."""
        document = self.text.document()
        assert document
        document.setDocumentMargin(20)
        block = document.begin()
        while block.isValid():
            style, cursor = block.blockFormat(), QTextCursor(block)
            if not (style.nonBreakableLines() or cursor.currentTable() or block.textList()):
                style.setTopMargin(22 if style.headingLevel() else 12)
                style.setBottomMargin(12)
            style.setNonBreakableLines(False)
            cursor.setBlockFormat(style)
            block = block.next()
        root = document.rootFrame()
        for table in root.childFrames() if root else ():
            if isinstance(table, QTextTable):
                grid = table.format()
                grid.setCellPadding(5)
                grid.setBorder(1)
                grid.setBorderCollapse(True)
                grid.setBorderBrush(QColor(colors().line))
                table.setFormat(grid)
        self.show()
        self.raise_()


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
