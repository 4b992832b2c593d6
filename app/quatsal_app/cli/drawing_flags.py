"""The flags that say how a result is drawn, for every command that draws."""

import functools
import inspect
from typing import Annotated, Any

import typer

from quatsal.drawing.palette import COLORMAPS
from quatsal.media.layout import LAYOUTS, MAX_PEAKS, Layout
from quatsal_app.cli.options import Command


def _flag(kind: type, name: str, text: str, **more: Any) -> Any:
    metavar = None if kind is bool else "NAME" if kind is str else "N"
    return Annotated[kind | None, typer.Option(name, metavar=metavar, help=text, **more)]


_FLAGS = {
    "style": _flag(str, "--layout", f"One of {', '.join(LAYOUTS)}."),
    "colormap": _flag(
        str, "--colormap", f"One of {', '.join(COLORMAPS)}.  [default: {Layout.colormap}]"
    ),
    "opacity": _flag(
        float, "--opacity", f"Of the heatmap, from 0 to 1.  [default: {Layout.opacity}]"
    ),
    "peaks": _flag(int, "--peaks", "Mark the N strongest peaks.", min=0, max=MAX_PEAKS),
    "boxes": _flag(bool, "--boxes", "Draw a box round each region."),
    "inset": _flag(bool, "--inset", "Show motion in a corner."),
    "caption": _flag(bool, "--caption", "Print the settings on it."),
    "width": _flag(int, "--width", "Scale to this width."),
}

Steadied = Annotated[bool, typer.Option(help="Keep a video's drawn heatmap from flickering.")]


def with_drawing(command: Command) -> Command:
    """Replace the command's `drawing: dict` by flags. It gets those given, as `Layout`'s fields."""

    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        flags = {name: arguments.pop(name) for name in _FLAGS}
        return command(**arguments, drawing={k: v for k, v in flags.items() if v is not None})

    signature, keyword = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(k, keyword, default=None, annotation=v) for k, v in _FLAGS.items()]
    parameters = [
        parameter
        for own in signature.parameters.values()
        for parameter in (added if own.name == "drawing" else [own.replace(kind=keyword)])
    ]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return run
