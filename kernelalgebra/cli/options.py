"""The options and the exit statuses that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kernelalgebra.errors import DataError

STATUS = {"valid": 0, "invalid": 1, "error": 2, "conditional": 3, "unknown": 4}
PATH = click.Path(path_type=Path)

domain = click.option("--domain", help="Where the points lie: R^d, [0,1], S^2, ...")
assume = click.option("--assume", default="", help='Conditions and declarations, such as "s > 0, integer(n)".')
rules = click.option("--rules", help='Those that a proof may use: "basic", or names separated by commas.')
timeout = click.option("--timeout", default=10.0, show_default=True, help="Seconds after which a verdict is unknown.")


def format(*choices: str) -> Callable[[Any], Any]:
    return click.option("--format", type=click.Choice(choices), default=choices[0], help="How to write the output.")


def output(purpose: str, default: str | None = None) -> Callable[[Any], Any]:
    return click.option("--output", "-o", type=PATH, default=default, help=purpose)


def _read_settings(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """Keywords for `Kernel.bind`."""
    values: dict[str, str] = {}
    for setting in given:
        symbol, _equals, value = (part.strip() for part in setting.partition("="))
        if not symbol or not value or ("=" in value and "(" not in value):
            raise DataError(f"--set takes one NAME=VALUE, as in --set sigma=2 --set c=1, not {setting!r}")
        if values.setdefault(symbol, value) != value:
            raise DataError(f"--set gives {symbol} two values, {values[symbol]} and {value}")
    return values


settings = click.option(
    "--set",
    "settings",
    multiple=True,
    callback=_read_settings,
    metavar="NAME=VALUE",
    help="A parameter's value, such as sigma=2 or l=[1,3]. Repeat it for each.",
)
