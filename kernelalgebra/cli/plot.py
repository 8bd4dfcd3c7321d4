"""kernelalgebra plot"""

from __future__ import annotations

import re
from pathlib import Path

import click

from kernelalgebra.cli import options
from kernelalgebra.errors import DataError
from kernelalgebra.extras import require

_FORMATS = (".png", ".svg", ".pdf")


@click.command()
@click.argument("formula")
@options.domain
@options.assume
@options.settings
@click.option("--panels", help="Any of profile,heatmap,spectrum,paths,counterexample.")
@click.option("--span", metavar="LOW,HIGH", help="The range of x, such as -10,10.")
@click.option("--data", type=options.PATH, help="A CSV or .npy file of points, for the spectrum.")
@click.option("--seed", default=0, help="For the random points and the sample paths.")
@options.timeout
@options.output("A .png, .svg or .pdf file. The default is kernel.png.", "kernel.png")
def command(
    formula: str,
    domain: str | None,
    assume: str,
    settings: dict[str, str],
    panels: str | None,
    span: str | None,
    data: Path | None,
    seed: int,
    timeout: float,
    output: Path,
) -> None:
    """Draw a kernel's profile, heat map, spectrum and sample paths."""
    if output.suffix.lower() not in _FORMATS:
        raise DataError(f"the output's name must end in {', '.join(_FORMATS)}, unlike {output}")
    figure = require("matplotlib.figure", "plot").Figure()
    from kernelalgebra.cli.data import read_points
    from kernelalgebra.interop.reading import kernel
    from kernelalgebra.plotting import plot

    bound = kernel(formula.strip(), domain, assume).bind(**settings)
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
