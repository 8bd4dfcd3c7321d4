"""kernelalgebra diagnose"""

from __future__ import annotations

import sys
from pathlib import Path

import click

from kernelalgebra.cli import options


@click.command()
@click.argument("formula")
@click.argument("data", type=options.PATH)
@options.settings
@options.domain
@options.assume
@click.option("--dtype", type=click.Choice(["float32", "float64"]), help="Of your Cholesky, if not the file's.")
@options.format("text", "json")
@options.timeout
def command(
    formula: str,
    data: Path,
    settings: dict[str, str],
    domain: str | None,
    assume: str,
    dtype: str | None,
    format: str,
    timeout: float,
) -> None:
    """Say why a Cholesky factorization fails.

    DATA is a .npy or CSV file with a row for each point. The exit status is that of `check`.
    """
    from kernelalgebra.cli.data import read_points
    from kernelalgebra.diagnosis import diagnose, in_dimension
    from kernelalgebra.numeric.inputs import as_points

    points = as_points(read_points(data))
    bound = in_dimension(formula, domain, assume, points.shape[1]).bind(**settings)
    found = diagnose(bound, points.astype(dtype) if dtype else points, timeout=timeout)
    print(found.to_json(indent=1) if format == "json" else found.explain())
    sys.exit(options.STATUS[found.result.verdict])
