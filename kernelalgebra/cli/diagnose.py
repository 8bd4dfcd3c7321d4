"""kernelalgebra diagnose"""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kernelalgebra.cli.check import STATUS
from kernelalgebra.cli.settings import Settings, read_settings


class Format(StrEnum):
    text = "text"
    json = "json"


class Precision(StrEnum):
    float32 = "float32"
    float64 = "float64"


def command(
    formula: Annotated[str, typer.Argument(help="The kernel, in x and y.")],
    data: Annotated[Path, typer.Argument(help="A .npy or CSV file with a row for each point.")],
    settings: Settings = None,
    domain: Annotated[str | None, typer.Option(help="The set that the points lie in, such as [0,inf)^d.")] = None,
    assume: Annotated[str, typer.Option(help="Conditions and declarations, such as 'vector(l), l > 0'.")] = "",
    dtype: Annotated[Precision | None, typer.Option(help="The precision of your Cholesky, if not the file's.")] = None,
    format: Annotated[Format, typer.Option(help="How to write the diagnosis.")] = Format.text,
    timeout: Annotated[float, typer.Option(help="Seconds after which the verdict is unknown.")] = 10,
) -> None:
    """Say why a Cholesky factorization fails on the points in a file. The exit status is that of `check`."""
    from kernelalgebra.cli.data import read_points
    from kernelalgebra.diagnosis import diagnose, in_dimension
    from kernelalgebra.numeric.inputs import as_points

    points = as_points(read_points(data))
    bound = in_dimension(formula, domain, assume, points.shape[1]).bind(**read_settings(settings))
    found = diagnose(bound, points.astype(dtype.value) if dtype else points, timeout=timeout)
    print(found.to_json(indent=1) if format is Format.json else found.explain())
    raise typer.Exit(STATUS[found.result.verdict])
