"""The `kernelalgebra` command. Each subcommand is the function `command` of the module named after it."""

from __future__ import annotations

import signal
import sys
from importlib import import_module

import click

from kernelalgebra.cli.options import STATUS
from kernelalgebra.errors import KernelAlgebraError

COMMANDS = ("check", "verify", "features", "gram", "diagnose", "grade", "rules", "plot", "serve")
_CLEANING_UP = ("gram", "serve")
_INTERRUPTED = 128 + signal.SIGINT


def build(names: tuple[str, ...] = COMMANDS) -> click.Group:
    return click.Group(
        commands={name: import_module(f"kernelalgebra.cli.{name}").command for name in names},
        help="Decide whether a kernel is valid, with a checked proof or an exact counterexample.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


def _shielded(argument: str) -> str:
    """A formula that starts with a minus sign is not an option."""
    is_option = argument.startswith("--") or argument in ("-", "-o", "-h")
    return f" {argument}" if argument.startswith("-") and not is_option else argument


def main(arguments: list[str] | None = None) -> None:
    given = sys.argv[1:] if arguments is None else arguments
    chosen = tuple(name for name in COMMANDS if given[:1] == [name])
    if arguments is None and not set(chosen) & set(_CLEANING_UP):
        # Python's own handler would wait for a long native call to end.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        # On its own, click leaves with the status of an invalid kernel when it is interrupted.
        sys.exit(
            build(chosen or COMMANDS).main(list(map(_shielded, given)), "kernelalgebra", standalone_mode=False) or 0
        )
    except click.ClickException as error:
        error.show()
    except click.Abort:
        sys.exit(_INTERRUPTED)
    except (KernelAlgebraError, OSError, UnicodeError) as error:
        print(f"error: {error}", file=sys.stderr)
    sys.exit(STATUS["error"])
