"""kernelalgebra verify"""

from __future__ import annotations

from typing import Annotated

import typer

from kernelalgebra.cli.check import Format, report


def command(
    result: Annotated[typer.FileBinaryRead, typer.Argument(help="A result saved as JSON, or - for standard input.")],
    format: Annotated[Format, typer.Option(help="How to write the result.")] = Format.text,
) -> None:
    """Replay a saved result with no search. The exit status is its verdict's, or 2 if its evidence does not stand."""
    from kernelalgebra.result import verify

    report(verify(result.read()), format)
