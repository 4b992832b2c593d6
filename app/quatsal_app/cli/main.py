"""The `quatsal` program: picks the command, and turns failures into one line."""

import io
import os
import sys
import warnings
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import typer

from quatsal.errors import QuatsalError, SettingsError
from quatsal.media.sources.addresses import secrets_of
from quatsal_app.cli.source_flags import tell

COMMANDS = (
    "view",
    "record",
    "map",
    "crop",
    "analyze",
    "robot",
    "ros",
    "evaluate",
    "tune",
    "bench",
    "cameras",
)
"""Each has a module `commands/NAME_command.py` with a function `command`."""

_HELP = """Shows, live, what stands out and where a person would look.

`quatsal SOURCE` is short for `quatsal view SOURCE`. Try `quatsal demo`.
"""


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command. Exits with 0 on success, 2 on wrong usage and 1 on any other failure."""
    # No hot path uses BLAS, whose idle threads would spin beside ours as NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pillow warns of what it reads past, such as a damaged EXIF block.
    warnings.filterwarnings("ignore", module="PIL")
    # Others, such as that a camera gave another mode than was asked for, take one line.
    warnings.showwarning = lambda message, *_, **__: tell(str(message))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not be valid text
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments == ["--version"]:
        print("quatsal", import_module("importlib.metadata").version("quatsal"))
        sys.exit(0)
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        if meant := _mistyped(arguments):
            _fail(f"no command or file {arguments[0]!r}; did you mean {meant!r}?", 2, arguments)
        arguments = ["view", *arguments]
    if "--ros-args" in arguments:
        # What follows is for ROS to read.
        split = arguments.index("--ros-args")
        arguments = [*arguments[:split], "--", *arguments[split:]]
    try:
        status = _program(arguments[0])(arguments, prog_name="quatsal", standalone_mode=False)
    except typer.TyperException as error:
        _fail(error.format_message(), error.exit_code, arguments)
    except QuatsalError as error:
        _fail(str(error), 2 if isinstance(error, SettingsError) else 1, arguments)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1, arguments)
    sys.exit(status)


def _mistyped(arguments: list[str]) -> str | None:
    """The command that the first word is close to, unless it is a file."""
    if not arguments or not arguments[0].isalpha() or Path(arguments[0]).exists():
        return None
    return next(iter(get_close_matches(arguments[0].lower(), COMMANDS, 1, 0.65)), None)


def _program(wanted: str) -> typer.Typer:
    program = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    program.callback(help=_HELP)(lambda: None)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        program.command(name)(import_module(f"quatsal_app.cli.commands.{name}_command").command)
    return program


def _fail(message: str, status: int, arguments: list[str]) -> NoReturn:
    # An address given in the wrong place is quoted as it was typed, or as a path, or in part.
    for word in arguments:
        for secret in secrets_of(word):
            message = message.replace(secret, "")
    tell(message)
    sys.exit(status)
