"""kernelalgebra gram"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from kernelalgebra.cli import options
from kernelalgebra.errors import DataError

if TYPE_CHECKING:
    from kernelalgebra.numeric.arrays import Array

_QUIET_SECONDS = 0.5


@click.command()
@click.argument("formula")
@click.argument("data", type=options.PATH)
@click.argument("other", type=options.PATH, required=False)
@options.settings
@options.domain
@options.assume
@options.output("A .npy or .csv file. Without it, CSV is printed.")
def command(
    formula: str,
    data: Path,
    other: Path | None,
    settings: dict[str, str],
    domain: str | None,
    assume: str,
    output: Path | None,
) -> None:
    """Compute the Gram matrix of a kernel.

    DATA is a .npy or CSV file with a row for each point. With OTHER, a second file, the matrix is K(X, Y).
    """
    import numpy as np

    from kernelalgebra.cli.data import read_points
    from kernelalgebra.interop.reading import kernel

    bound = kernel(formula, domain, assume).bind(**settings)
    paths = [data, *([other] if other else [])]
    points = list(map(read_points, paths))
    if output is not None:
        _require_writable(output, paths)
    with _progress("Computing") as report:
        matrix = bound.gram(*points, progress=report)
    if output is None:
        _write_csv(matrix, sys.stdout.buffer, lambda _: None)
        return
    with _whole_or_nothing(output) as file, _progress("Writing") as report:
        if output.suffix.lower() == ".npy":
            np.save(file, matrix)
        else:
            _write_csv(matrix, file, report)
    click.echo(f"wrote a {len(matrix):,} by {matrix.shape[1]:,} matrix to {output}", err=True)


def _require_writable(output: Path, sources: list[Path]) -> None:
    """Before the work, which may be long."""
    if output.suffix.lower() not in (".npy", ".csv") or output.is_dir():
        raise DataError(f"the output must be a file whose name ends in .npy or .csv, not {output}")
    if not output.parent.is_dir():
        raise DataError(f"cannot write {output}: there is no folder {output.parent}")
    if output.exists() and any(map(output.samefile, sources)):
        raise DataError(f"the output would replace the data in {output}: choose another name")


def _write_csv(matrix: Array, file: IO[bytes], report: Callable[[float], None]) -> None:
    for done, row in enumerate(matrix):
        file.write(f"{','.join(map(repr, row.tolist()))}\n".encode())
        report(done / len(matrix))
    file.flush()


@contextmanager
def _whole_or_nothing(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _progress(title: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, once the work has proved long."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(title, total=1)
    due = time.monotonic() + _QUIET_SECONDS

    def report(fraction: float) -> None:
        if console.is_terminal and time.monotonic() > due:
            bar.start()
            bar.update(task, completed=fraction)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
