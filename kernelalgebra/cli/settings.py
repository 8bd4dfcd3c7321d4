"""The option --set NAME=VALUE, for the commands that evaluate a kernel."""

from __future__ import annotations

from typing import Annotated

import typer

from kernelalgebra.errors import DataError

Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A parameter's value, such as sigma=2 or l=[1,3]. Repeat it."),
]


def read_settings(settings: list[str] | None) -> dict[str, str]:
    """Keywords for `Kernel.bind`."""
    values: dict[str, str] = {}
    for setting in settings or []:
        symbol, _, value = (part.strip() for part in setting.partition("="))
        if not symbol or not value or ("=" in value and "(" not in value):
            raise DataError(f"--set takes one NAME=VALUE, as in --set sigma=2 --set c=1, not {setting!r}")
        if values.setdefault(symbol, value) != value:
            raise DataError(f"--set gives {symbol} two values, {values[symbol]} and {value}")
    return values
