"""Takes the docs' pictures of the window: `python -m assets.screenshots`."""

import os
from pathlib import Path

from PIL import Image

from quatsal.settings import Settings
from quatsal_app.qt.startup import application
from quatsal_app.window.model import store
from quatsal_app.window.model.state import WindowState
from rigs.footage import WALKING
from rigs.window_rig import virtual_screen, wait_until

ZOOM = 1.25
WIDTH, HEIGHT = 1280, 852
MOMENT, FOOTAGE_MOMENT = 2.1, 85.7
"""Seconds into the scene."""
RIVALS = tuple(Settings(algorithm=name) for name in ("qdct", "eigenpqft", "wss", "sr"))
PICTURES = {
    "window": WindowState(theme="dark", inside=True, inside_height=162),
    "window-compare": WindowState(theme="light", panes=RIVALS, selected=2),
    "window-quaternion": WindowState(
        theme="dark",
        panes=(Settings(algorithm="eigenpqft", color_space="lab"),),
        inside=True,
        inside_height=450,
    ),
}


def main() -> None:
    with virtual_screen(round(WIDTH * ZOOM), round(HEIGHT * ZOOM)) as screen:
        os.environ.update(screen.environment, QT_SCALE_FACTOR=str(ZOOM))
        application()
        for name, state in PICTURES.items():
            store.save(state, store.default_path())
            _take(name, "demo", MOMENT, HEIGHT if state.inside else 760)
        both = Settings(), Settings(algorithm="gaze")
        store.save(
            WindowState(panes=both, selected=1, theme="dark", controls=False), store.default_path()
        )
        _take("footage", str(WALKING), FOOTAGE_MOMENT, 560)


def _take(name: str, source: str, moment: float, height: int) -> None:
    from quatsal_app.window.app import session

    with session(source, {}) as window:
        window.resize(WIDTH, height)
        wait_until(lambda: window.model.shot)
        if moment > MOMENT:
            window.worker.seek(moment - MOMENT)
        wait_until(lambda: window.model.shot.position >= moment)
        Image.fromqpixmap(window.grab()).save(
            Path(__file__).with_name(f"{name}.png"), optimize=True
        )


if __name__ == "__main__":
    main()
