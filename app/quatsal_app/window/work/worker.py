"""The thread that does all the computing. Importing this module loads nothing heavy."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

from quatsal.media.sources.addresses import is_address, without_secrets
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import notice_of

if TYPE_CHECKING:
    from quatsal.media.capture import Capture
    from quatsal.media.sources.cameras.modes import Mode
    from quatsal_app.window.work.engine import Engine
    from quatsal_app.window.work.renderer import Sheet


class Worker:
    """Any thread may call. Each call returns at once, and its outcome shows in the model."""

    def __init__(
        self,
        model: Model,
        sheet: Sheet,
        rate: float | None = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        self._model, self._request = model, (sheet, rate, size)
        self._jobs: SimpleQueue[Callable[[Engine], object]] = SimpleQueue()
        self._engine: Engine | None = None
        self._stopping = False
        self._compiled = 0
        self._background, self._warming = ExitStack(), False
        self._addresses: dict[str, str] = {}
        """In full, by the form that may be shown and saved."""
        self._thread = threading.Thread(target=self._run, name="quatsal worker", daemon=True)
        model.observers.append(self._observe)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Ask the thread to finish any recording and end."""
        self._stopping = True
        self._wake()

    def join(self) -> None:
        """Wait for the end. The model's notice is then about a recording that was under way."""
        self._thread.join()

    def open(self, spec: str | None, mode: Mode | None = None) -> None:
        """Play a source; with None, the first camera or else the demo scene."""
        if spec and is_address(spec):
            self._addresses[without_secrets(spec)] = spec
        self.ask(lambda engine: engine.player.open(spec, mode))

    def in_full(self, spec: str) -> str | None:
        """What opens a source that was shown as `spec`; None if it may lack a password."""
        return self._addresses.get(spec) if is_address(spec) else spec

    def find_cameras(self) -> None:
        self.ask(lambda engine: engine.player.find_cameras())

    def find_screens(self) -> None:
        self.ask(lambda engine: engine.player.find_screens())

    def toggle_playing(self) -> None:
        def toggle(capture: Capture) -> None:
            (capture.resume if capture.status in ("paused", "ended") else capture.pause)()

        self._steer(toggle)

    def seek(self, position: float) -> None:
        self._steer(lambda capture: capture.seek(position))

    def jump(self, seconds: float) -> None:
        if shot := self._model.shot:
            self.seek(shot.position + seconds)

    def step(self, frames: int) -> None:
        self._steer(lambda capture: capture.step(frames))

    def toggle_recording(self) -> None:
        self.ask(lambda engine: engine.toggle_recording())

    def snapshot(self) -> None:
        self.ask(lambda engine: engine.snapshot())

    def save_crop(self, path: str) -> None:
        self.ask(lambda engine: engine.save_crop(Path(path)))

    def export(self, path: str, *, crop: bool = False) -> None:
        self.ask(lambda engine: engine.export(Path(path), crop=crop))

    def stop_export(self) -> None:
        self.ask(lambda engine: engine.stop_export())

    def _steer(self, command: Callable[[Capture], object]) -> None:
        self.ask(lambda engine: engine.player.capture and command(engine.player.capture))

    def ask(self, job: Callable[[Engine], object]) -> None:
        """Run `job` on the thread, between two frames."""
        self._jobs.put(job)
        self._wake()

    def _observe(self, field: str) -> None:
        if field in ("state", "viewport"):
            self._wake()

    def _wake(self) -> None:
        if engine := self._engine:
            engine.player.wake()

    def _run(self) -> None:
        self._model.publish(busy=("Starting", "Loading the libraries."))
        try:
            from quatsal_app.window.work.compiling import Stopped, watch_compiling
            from quatsal_app.window.work.engine import Engine
        except Exception as error:
            self._model.tell(notice_of(error))
            return
        finally:
            self._model.publish(busy=None)
        self._engine = Engine(self._model, *self._request)
        with self._background, suppress(Stopped), watch_compiling(self._show_compiling):
            while not self._stopping:
                while not self._jobs.empty():
                    self._attempt(self._jobs.get())
                self._attempt(Engine.turn)
        self._model.publish(notice=None)
        self._attempt(Engine.close)

    def _attempt(self, job: Callable[[Engine], object]) -> None:
        assert self._engine
        try:
            job(self._engine)
        except Exception as error:
            self._model.tell(notice_of(error))
        if self._compiled:
            self._compiled = 0
            self._model.publish(busy=None)

    def _show_compiling(self, module: str) -> None:
        from quatsal.media.warmup import warming_up
        from quatsal_app.window.work.compiling import Stopped

        if self._stopping:
            raise Stopped
        if not self._warming:
            self._warming = True
            self._background.enter_context(warming_up())
        assert self._engine
        if self._engine.meet_compiler(module):
            self._model.publish(preparing=True)
            return
        self._compiled += 1
        detail = f"Kernel {self._compiled}: {module}\nThis happens once. Later starts are quick."
        self._model.publish(busy=("Compiling for this processor", detail))
