"""kernelalgebra features"""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING

import click

from kernelalgebra.cli import options
from kernelalgebra.errors import DataError

if TYPE_CHECKING:
    from kernelalgebra.features.maps import FeatureMap, TruncatedMap


@click.command()
@click.argument("formula")
@options.domain
@options.assume
@options.settings
@click.option("--order", type=int, help="Cut each series off after this order.")
@click.option("--radius", type=float, help="With --order: bound the error up to this norm.")
@click.option("--integral", is_flag=True, help="Write exponentials as integrals, not series.")
@options.format("text", "latex")
@options.timeout
def command(
    formula: str,
    domain: str | None,
    assume: str,
    settings: dict[str, str],
    order: int | None,
    radius: float | None,
    integral: bool,
    format: str,
    timeout: float,
) -> None:
    """Print the feature map of a valid kernel. If it is not proved valid, the exit status is that of `check`."""
    from kernelalgebra.features import rendering
    from kernelalgebra.features.errors import NotProvedError
    from kernelalgebra.interop.reading import kernel
    from kernelalgebra.mapping import feature_map

    if order is None and radius is not None:
        raise DataError("--radius bounds the error of a truncated map, so it needs --order")
    if order is not None and integral:
        raise DataError("--order cuts a series off, so it cannot go with --integral")
    try:
        phi = feature_map(kernel(formula.strip(), domain, assume).bind(**settings), timeout=timeout)
    except NotProvedError as error:
        click.echo(f"no feature map: {error}", err=True)
        sys.exit(options.STATUS[error.verdict])
    cut = None if order is None else phi.truncate(order)
    features, notes = cut.symbolic() if cut else phi.symbolic(integral), _notes(phi, cut, radius)
    if format == "text":
        print(*notes, "", rendering.text(features), sep="\n")
    else:
        print(*(f"% {line}" for note in notes for line in note.splitlines()), sep="\n")
        print(rf"\[ {rendering.latex(features)} \]")


def _bound(error: float) -> str:
    # Raised a little, so that it stays a bound when it is rounded.
    return f"at most {1.01 * error:.3g}" if error < math.inf else "no finite bound was found"


def _notes(phi: FeatureMap, cut: TruncatedMap | None, radius: float | None) -> list[str]:
    claim, dimension = phi.claim, (cut or phi).dimension
    notes = {
        "kernel": f"{claim.formula} on {claim.domain}",
        "assuming": str(claim.assumptions),
        "read as": "; ".join(phi.result.notes),
        "dimension": "infinite" if dimension == math.inf else str(dimension).replace("**", "^"),
        "order": cut and str(cut.order),
        "error": cut and radius is not None and f"{_bound(cut.error_bound(radius))} for norms up to {radius:g}",
        "note": phi.obstacle,
    }
    return [f"{label + ':':<11}{value}" for label, value in notes.items() if value]
