"""The `kernelalgebra` command. Each subcommand is the function `command` of the module named after it."""

from __future__ import annotations

import sys
from importlib import import_module

import typer

from kernelalgebra.errors import KernelAlgebraError

COMMANDS = ("check", "verify", "features", "gram", "diagnose", "grade", "rules", "plot", "serve")
BAD_INPUT = 2


def build(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Decide whether a kernel is valid, with a checked proof or an exact counterexample.")(
        lambda: None
    )
    for name in names:
        app.command(name)(import_module(f"kernelalgebra.cli.{name}").command)
    return app


def _shielded(argument: str) -> str:
    """A formula that starts with a minus sign is not an option. The only short option is -o."""
    is_option = argument.startswith("--") or argument in ("-", "-o")
    return f" {argument}" if argument.startswith("-") and not is_option else argument


def main(arguments: list[str] | None = None) -> None:
    given = ["--help" if word == "-h" else word for word in (sys.argv[1:] if arguments is None else arguments)]
    chosen = tuple(name for name in COMMANDS if given[:1] == [name])
    try:
        build(chosen or COMMANDS)(list(map(_shielded, given)), prog_name="kernelalgebra")
    except (KernelAlgebraError, OSError, UnicodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
