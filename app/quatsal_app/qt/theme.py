"""Colours, type and the style sheet, in light and dark."""

from dataclasses import asdict
from pathlib import Path
from string import Template

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QFont, QIcon, QPalette
from PyQt6.QtWidgets import QApplication

from quatsal_app.qt.swatches import DARK, LIGHT, Colors

ART = Path(__file__).parent / "art"


def colors() -> Colors:
    """The colours in force, for widgets that paint themselves."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def font(pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """The interface's type at a size, with digits of equal width so that figures hold still."""
    result = QApplication.font()
    result.setPixelSize(pixels)
    result.setWeight(weight)
    result.setFeature(QFont.Tag("tnum"), 1)
    return result


def dress(app: QApplication) -> None:
    """Give the application its style, type and icon."""
    app.setStyle("Fusion")
    text = app.font()
    text.setFamilies(["Inter", text.family()])
    text.setPixelSize(13)
    text.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    text.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    app.setFont(text)
    app.setWindowIcon(QIcon(str(ART / "quatsal.svg")))
    apply_theme("system")


def apply_theme(name: str) -> None:
    """Switch to "light", "dark" or "system", which is dark unless the desktop asks for light."""
    app, hints = QApplication.instance(), QApplication.styleHints()
    assert isinstance(app, QApplication)
    assert hints
    light = hints.colorScheme() == Qt.ColorScheme.Light if name == "system" else name == "light"
    theme = LIGHT if light else DARK
    sheet = Template((ART / "style.qss").read_text()).substitute(asdict(theme), art=ART.as_posix())
    if sheet != app.styleSheet():
        app.setStyleSheet("")  # three times as fast as going straight from one sheet to another
        app.setPalette(_palette(theme))
        app.setStyleSheet(sheet)


def _palette(theme: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.field), QColor(theme.panel))
    for color, roles in {
        theme.field: (role.Base, role.AlternateBase),
        theme.accent: (role.Highlight, role.Accent, role.Link),
        theme.panel: (role.HighlightedText,),
        theme.muted: (role.PlaceholderText,),
    }.items():
        for item in roles:
            palette.setColor(item, QColor(color))
    for item in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(item, QColor(theme.text))
        palette.setColor(QPalette.ColorGroup.Disabled, item, QColor(theme.faint))
    return palette
