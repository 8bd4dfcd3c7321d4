"""kernelalgebra plot"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

import typer

from kernelalgebra.cli.settings import Settings, read_settings
from kernelalgebra.errors import DataError
from kernelalgebra.extras import require

_FORMATS = (".png", ".svg", ".pdf")


def command(
    formula: Annotated[str, typer.Argument(help="The kernel to draw.", show_default=False)],
    domain: Annotated[str | None, typer.Option(help="The set that x and y range over.")] = None,
    assume: Annotated[str, typer.Option(help="Conditions on the parameters.")] = "",
    settings: Settings = None,
    panels: Annotated[str | None, typer.Option(help="Any of profile,heatmap,spectrum,paths,counterexample.")] = None,
    span: Annotated[str | None, typer.Option(metavar="LOW,HIGH", help="The range of x, such as -10,10.")] = None,
    data: Annotated[Path | None, typer.Option(help="A CSV or .npy file of points, for the spectrum.")] = None,
    seed: Annotated[int, typer.Option(help="For the random points and the sample paths.")] = 0,
    timeout: Annotated[float, typer.Option(help="Seconds for the verdict in the title.")] = 10,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png, .svg or .pdf file.")] = Path("kernel.png"),
) -> None:
    """Draw a kernel's profile, heat map and spectrum, with its sample paths or its counterexample."""
    if output.suffix.lower() not in _FORMATS:
        raise DataError(f"the output's name must end in {', '.join(_FORMATS)}, unlike {output}")
    figure = require("matplotlib.figure", "plot").Figure()
    from kernelalgebra.cli.data import read_points
    from kernelalgebra.interop.reading import kernel
    from kernelalgebra.plotting import plot

    bound = kernel(formula.strip(), domain, assume).bind(**read_settings(settings))
    points = read_points(data) if data else None
    plot(bound, panels=panels, points=points, span=_read_span(span), seed=seed, timeout=timeout, figure=figure)
    figure.savefig(output, dpi=150)
    print(f"wrote {output}")


def _read_span(span: str | None) -> tuple[float, float] | None:
    from kernelalgebra.kernels.values import read_number

    if span is None:
        return None
    ends = re.split(r"\s*(?:,|:|\.\.)\s*|\s+", span.strip(" []"))
    if len(ends) != 2:
        raise DataError(f"--span takes two numbers, as in --span -10,10, not {span.strip()!r}")
    return read_number("--span", ends[0]), read_number("--span", ends[1])
