"""The detector's settings as flags, shared by every command."""

import functools
import inspect
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from quatsal.settings import DESCRIPTIONS, Settings, as_text
from quatsal.wording import flag_of

Command = Callable[..., Any]
_DEFAULTS = Settings().as_dict()


def with_settings(command: Command) -> Command:
    """Replace the command's `settings: Settings` parameter by `--preset` and a flag per setting."""
    return _with_flags(command, "settings", str, lambda base, given: base.replace(**given))


def with_changes(command: Command) -> Command:
    """Like `with_settings`, for a command whose defaults are its own.

    Its `changes: dict` parameter gets only what the user gave, by flag or preset, to be applied
    with `Settings.replace`.
    """
    return _with_flags(command, "changes", str, None)


def with_sweep(command: Command) -> Command:
    """Like `with_settings`, for a `sweep: list[Settings]` of every combination of the values.

    A flag may be repeated, and one that takes a single word or number may list several with commas.
    """
    return _with_flags(command, "sweep", list[str], _sweep)


def _sweep(base: Settings, given: Mapping[str, Any]) -> list[Settings]:
    values: dict[str, list[Any]] = {}
    for name, texts in given.items():
        if isinstance(texts, bool):
            values[name] = [texts]
        elif isinstance(_DEFAULTS[name], str | float):
            values[name] = ",".join(texts).split(",")
        else:
            values[name] = texts
    rows = itertools.product(*values.values())
    return list(dict.fromkeys(base.replace(**dict(zip(values, row, strict=True))) for row in rows))


def _with_flags(
    command: Command, parameter: str, kind: Any, build: Callable[[Settings, Any], object] | None
) -> Command:
    @functools.wraps(command)
    def run(preset: Path | None, **arguments: Any) -> Any:
        from quatsal.presets import load_preset

        flags = {name: arguments.pop(name) for name in DESCRIPTIONS}
        given = {name: value for name, value in flags.items() if value is not None}
        base = load_preset(preset) if preset else Settings()
        value = build(base, given) if build else (base.as_dict() if preset else {}) | given
        return command(**arguments, **{parameter: value})

    preset = typer.Option(metavar="FILE.toml", help="Settings to start from; flags override them.")
    added = {"preset": Annotated[Path | None, preset]}
    added |= {name: _annotation(name, kind) for name in DESCRIPTIONS}
    signature = inspect.signature(command, eval_str=True)
    parameters = [item for item in signature.parameters.values() if item.name != parameter] + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in added.items()
    ]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {item.name: item.annotation for item in parameters}
    return run


def _annotation(name: str, kind: Any) -> Any:
    description, default, flag = DESCRIPTIONS[name], _DEFAULTS[name], flag_of(name)
    if isinstance(default, bool):
        return Annotated[
            bool | None, typer.Option(f"{flag}/--no-{flag[2:]}", help=description.help)
        ]
    text = f"{description.help} Takes {description.allowed}.  [default: {as_text(default)}]"
    metavar = "NAME" if description.choices else "N" if isinstance(default, float) else "N,N.."
    return Annotated[kind | None, typer.Option(flag, metavar=metavar, help=text)]
