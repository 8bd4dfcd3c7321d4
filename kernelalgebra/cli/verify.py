"""kernelalgebra verify"""

from __future__ import annotations

from typing import BinaryIO

import click

from kernelalgebra.cli import options
from kernelalgebra.cli.check import FORMATS, report


@click.command()
@click.argument("result", type=click.File("rb"))
@options.format(*FORMATS)
def command(result: BinaryIO, format: str) -> None:
    """Replay a saved result, with no search.

    RESULT is a JSON file, or - for standard input. The exit status is its verdict's, or 2 if its evidence fails.
    """
    from kernelalgebra.result import verify

    report(verify(result.read()), format)
