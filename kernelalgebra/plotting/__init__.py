"""Pictures of a kernel, drawn with Matplotlib. They are floating point, and prove nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kernelalgebra.checking import check
from kernelalgebra.errors import DataError
from kernelalgebra.extras import require
from kernelalgebra.plotting.panels import PANELS
from kernelalgebra.plotting.scene import scene_of
from kernelalgebra.plotting.title import title
from kernelalgebra.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANEL_INCHES = (4.0, 3.1)
_TITLE_CHARACTERS = 32  # for each column


def plot(
    source: object,
    domain: str | None = None,
    assume: str = "",
    *,
    panels: str | Sequence[str] | None = None,
    points: Any = None,
    span: tuple[float, float] | None = None,
    seed: int = 0,
    timeout: float = 10,
    figure: Figure | None = None,
) -> Figure:
    """Draw a kernel, or a result of `check`, under its verdict.

    `panels` chooses among "profile", "heatmap", "spectrum", "paths" and "counterexample". The spectrum is that of the
    Gram matrix of `points`, or of random ones. `span` is the range of x. Without a `figure`, pyplot makes one.
    """
    require("matplotlib", "plot")
    names = _panel_names(panels)
    result = source if isinstance(source, Result) else check(source, domain, assume, timeout=timeout)
    scene = scene_of(result, points, span, seed)
    if "counterexample" in names and not scene.refutation:
        raise DataError(f"there is no counterexample to draw: the verdict is {result.verdict}")
    names = names or ["profile", "heatmap", "spectrum", "counterexample" if scene.refutation else "paths"]
    columns = 2 if len(names) == 4 else min(len(names), 3)
    rows = math.ceil(len(names) / columns)
    if figure is None:
        figure = require("matplotlib.pyplot", "plot").figure()
    figure.set_size_inches(columns * _PANEL_INCHES[0], rows * _PANEL_INCHES[1] + 0.8)
    figure.set_layout_engine("constrained", h_pad=0.1, w_pad=0.1)
    figure.suptitle(title(result, scene, columns * _TITLE_CHARACTERS), fontsize="x-large", math_fontfamily="cm")
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.spines[["top", "right"]].set_visible(False)
        PANELS[name](axes, scene)
    return figure


def _panel_names(panels: str | Sequence[str] | None) -> list[str]:
    listed = panels.split(",") if isinstance(panels, str) else panels or ()
    names = ["".join(name.lower().split()) for name in listed]
    for name in names:
        if name not in PANELS:
            raise DataError(f"there is no panel named {name!r}: choose from {', '.join(PANELS)}")
    return list(dict.fromkeys(names))
