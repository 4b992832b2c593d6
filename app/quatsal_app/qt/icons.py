"""Line icons, drawn on a 24-unit square in the theme's colours."""

from functools import cache

from PyQt6.QtCore import QRect, QSize, Qt
from PyQt6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PyQt6.QtSvg import QSvgRenderer

from quatsal_app.qt.theme import colors

_FRAME = '<rect x="3" y="4.5" width="18" height="15" rx="2.5"/>'
_RING = '<circle cx="12" cy="12" r="8.5"/>'
_LENS = '<circle cx="10.5" cy="10.5" r="6.5"/><path d="m15.5 15.5 5 5"/>'
_SOLID = 'fill="currentColor"'
SHAPES = {
    "play": f'<path {_SOLID} d="M8 5.5v13l10.5-6.5z"/>',
    "pause": f'<path {_SOLID} d="M7 5.5h2.5v13H7zM14.5 5.5H17v13h-2.5z"/>',
    "back": f'<path d="M7 7v10"/><path {_SOLID} d="M17.5 7.5v9L11 12z"/>',
    "forward": f'<path d="M17 7v10"/><path {_SOLID} d="M6.5 7.5v9L13 12z"/>',
    "loop": '<path d="M4 12v-1a4 4 0 0 1 4-4h11m-3-3 3 3-3 3"/>'
    '<path d="M20 12v1a4 4 0 0 1-4 4H5m3 3-3-3 3-3"/>',
    "record": f'<circle {_SOLID} cx="12" cy="12" r="5.5"/>',
    "stop": f'<rect {_SOLID} x="7" y="7" width="10" height="10" rx="1"/>',
    "snapshot": '<path d="M3 9a2 2 0 0 1 2-2h2.5L9 4.5h6L16.5 7H19a2 2 0 0 1 2 2v8.5a2 2 0 '
    '0 1-2 2H5a2 2 0 0 1-2-2z"/><circle cx="12" cy="13" r="3.3"/>',
    "camera": '<circle cx="12" cy="10" r="7"/><circle cx="12" cy="10" r="2.5"/>'
    '<path d="M12 17v4m-4 0h8"/>',
    "file": _FRAME + '<path d="M10 9v6l5-3z"/>',
    "image": _FRAME + '<path d="m3.5 17 5-5 5 5 2.5-2.5 4 4M15.5 9h.1"/>',
    "folder": '<path d="M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 '
    '1-2-2z"/>',
    "stream": _RING + '<ellipse cx="12" cy="12" rx="3.6" ry="8.5"/><path d="M3.5 12h17"/>',
    "recent": _RING + '<path d="M12 7.5V12l3 2"/>',
    "demo": '<circle cx="7" cy="7" r="3"/><circle cx="7" cy="17" r="3"/>'
    f'<circle cx="17" cy="17" r="3"/><circle {_SOLID} cx="17" cy="7" r="3"/>',
    "peaks": '<circle cx="12" cy="12" r="6.5"/><path d="M12 2.5v5m0 9v5M2.5 12h5m9 0h5"/>',
    "regions": '<rect x="3.5" y="4.5" width="11" height="9" rx="1.5"/>'
    '<path d="M18 10.5h1a1.5 1.5 0 0 1 1.5 1.5v6a1.5 1.5 0 0 1-1.5 1.5h-7.5A'
    '1.5 1.5 0 0 1 10 18v-1"/>',
    "panes1": _FRAME,
    "panes2": _FRAME + '<path d="M12 4.5v15"/>',
    "panes3": _FRAME + '<path d="M3 12h18M12 4.5V12"/>',
    "panes4": _FRAME + '<path d="M3 12h18M12 4.5v15"/>',
    "inside": '<path d="m12 3 8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9"/>',
    "controls": '<path d="M4 7.5h8m5 0h3M4 16.5h3m5 0h8"/><circle cx="14.5" cy="7.5" '
    'r="2.5"/><circle cx="9.5" cy="16.5" r="2.5"/>',
    "fullscreen": '<path d="M4.5 9V4.5H9m6 0h4.5V9m0 6v4.5H15m-6 0H4.5V15"/>',
    "screen": '<rect x="3" y="4.5" width="18" height="12" rx="2"/><path d="M12 16.5V20m-4 0h8"/>',
    "area": '<path d="M4 8V5h3m3.5 0h3M17 5h3v3M4 11.5v2M4 17v2.5h3m3.5 0h1M20 11.5v.5"/>'
    '<path d="M17.5 14.5v6m-3-3h6"/>',
    "crop": '<path d="M7 3v14h14M3 7h14v14"/>',
    "export": '<path d="M12 15V4m-4 3.5 4-4 4 4M5 13v5a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-5"/>',
    "zoom_in": _LENS + '<path d="M8 10.5h5M10.5 8v5"/>',
    "zoom_out": _LENS + '<path d="M8 10.5h5"/>',
    "zoom_width": '<path d="M3.5 5v14m17-14v14M7 12h10M9.5 9.5 7 12l2.5 2.5m5-5L17 12l-2.5 2.5"/>',
    "close": '<path d="m7 7 10 10M17 7 7 17"/>',
    "warning": '<path d="M12 4 3 19.5h18zM12 10v4m0 2.8v.1"/>',
    "info": _RING + '<path d="M12 11.5V16m0-8v.1"/>',
}


def icon(name: str, color: str | None = None) -> QIcon:
    """One of `SHAPES`. It follows the theme; `color` names a field of `Colors` to keep to."""
    return QIcon(_Engine(name, color))


class _Engine(QIconEngine):
    def __init__(self, name: str, color: str | None) -> None:
        super().__init__()
        self._name, self._color = name, color

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._color)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        color = self._color or ("accent" if state == QIcon.State.On else "muted")
        color = "faint" if mode == QIcon.Mode.Disabled else color
        side = min(size.width(), size.height())
        return QPixmap(_draw(self._name, getattr(colors(), color), side))

    def paint(
        self, painter: QPainter | None, rect: QRect, mode: QIcon.Mode, state: QIcon.State
    ) -> None:
        if painter and (device := painter.device()):
            size = rect.size() * device.devicePixelRatioF()
            painter.drawPixmap(rect, self.pixmap(size, mode, state))


@cache
def _draw(name: str, color: str, side: int) -> QPixmap:
    drawing = (
        f'<svg viewBox="0 0 24 24" color="{color}" stroke="{color}" fill="none" stroke-width="1.7" '
        f'stroke-linecap="round" stroke-linejoin="round">{SHAPES[name]}</svg>'
    )
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return pixmap
