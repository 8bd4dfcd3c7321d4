"""One function for each picture."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelalgebra.numeric.arrays import Array
from kernelalgebra.plotting.scene import Refutation, Scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE, GREY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#8a8f98"
_LINES = (BLUE, ORANGE, GREEN, PURPLE, RED)
_LABELLED_POINTS = 8
# Formulas that cancel lose about half their digits.
_ROUNDING = 1e-8
_LARGEST = 1e150  # beyond which an axis cannot be scaled


def _say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, textwrap.fill(text, 40), ha="center", va="center", color="#444", transform=axes.transAxes)
    axes.set_axis_off()


def _style(scene: Scene, width: float = 1.6) -> dict[str, Any]:
    return {"marker": "o", "markersize": 4, "linewidth": 0.6} if scene.track.discrete else {"linewidth": width}


def _drawable(matrix: Array) -> Array:
    return np.where(abs(matrix) < _LARGEST, matrix, np.nan)


def _label_track(axes: Axes, scene: Scene) -> None:
    axes.set_xlabel(scene.track.label)
    if scene.track.discrete and (scene.track.places % 1 == 0).all():
        axes.locator_params(axis="x", integer=True)


def _legend_on_top(axes: Axes) -> None:
    """In a strip of its own, where it hides no curve."""
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.14 * (high - low))
    axes.legend(
        loc="upper center", ncols=3, frameon=False, fontsize="small", handlelength=1, columnspacing=1, borderpad=0
    )


def profile(axes: Axes, scene: Scene) -> None:
    axes.set_title("Profile: k(x, y) with y held fixed")
    places, matrix = scene.track.places, _drawable(scene.along_track)
    letter = scene.track.second_label[0]
    columns = dict.fromkeys(round((len(places) - 1) * share) for share in (0.25, 0.5, 0.75))
    for column, colour in zip(columns, _LINES, strict=False):
        label = f"{letter} = {round(places[column], 12) + 0:.3g}".replace("-", "−")
        axes.plot(places, matrix[:, column], color=colour, label=label, **_style(scene))
    axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    _legend_on_top(axes)
    _label_track(axes, scene)


def heatmap(axes: Axes, scene: Scene) -> None:
    axes.set_title("Heat map of k(x, y)")
    matrix, places = _drawable(scene.along_track), scene.track.places
    if np.isnan(matrix).all():
        return _say(axes, "The kernel has no finite real value in view.")
    largest, usual = np.nanmax(abs(matrix)), np.nanquantile(abs(matrix), 0.95)
    # A pole, or fast growth in a corner, would leave all the rest blank.
    size = float(usual if largest > 20 * usual > 20 else largest or 1)
    signed = np.nanmin(matrix) < -_ROUNDING * size
    colours: dict[str, Any] = {"cmap": "RdBu", "vmin": -size} if signed else {"cmap": "Blues", "vmin": 0}
    mesh = axes.pcolormesh(places, places, matrix.T, shading="nearest", vmax=size, rasterized=True, **colours)
    axes.figure.colorbar(mesh, ax=axes, extend="neither" if size >= largest else "both" if signed else "max")
    axes.set(facecolor=GREY, aspect="equal", ylabel=scene.track.second_label)
    _label_track(axes, scene)
    if np.isnan(matrix).any():
        axes.set_title("Heat map (grey: no finite value)")
    return None


def _obstacle(matrix: Array) -> str | None:
    if not (abs(matrix) < _LARGEST).all():
        return "the kernel is undefined, or too large, at some of the points"
    if abs(matrix - matrix.T).max() > _ROUNDING * abs(matrix).max():
        return "the Gram matrix is not symmetric"
    return None


def spectrum(axes: Axes, scene: Scene) -> None:
    axes.set_title("Eigenvalues of a Gram matrix")
    if not len(scene.cloud):
        return _say(axes, "No random point met the assumptions: give points of your own.")
    matrix = scene.on_cloud()
    if obstacle := _obstacle(matrix):
        return _say(axes, f"There is no real spectrum to draw: {obstacle}.")
    values = np.linalg.eigvalsh(matrix)[::-1]
    rounding = max(len(values) * np.finfo(float).eps * abs(values).max(), 1e-100)
    if scene.proved:
        rounding = max(rounding, -values[-1])
    ranks, small = np.arange(1, len(values) + 1), abs(values) <= rounding
    groups = (
        (~small & (values > 0), "positive", BLUE, "o"),
        (~small & (values < 0), "negative", RED, "v"),
        (small, "zero, up to rounding", GREY, "."),
    )
    for chosen, label, colour, marker in groups:
        if chosen.any():
            sizes = np.maximum(abs(values[chosen]), rounding)
            axes.semilogy(ranks[chosen], sizes, marker, color=colour, markersize=4, label=f"{chosen.sum()} {label}")
    axes.set(xlabel=f"index, for {scene.cloud_label}", ylabel="absolute value")
    axes.locator_params(axis="x", integer=True)
    axes.legend(fontsize="small", framealpha=0.8, edgecolor="none")
    return None


def paths(axes: Axes, scene: Scene) -> None:
    axes.set_title("Sample paths of a GP")
    if scene.refutation:
        return _say(axes, "No Gaussian process has an invalid kernel as its covariance.")
    if obstacle := _obstacle(scene.along_track):
        return _say(axes, f"No path can be drawn: {obstacle}.")
    # As correlations, a kernel that grows fast keeps its accuracy where it is small.
    deviations = np.sqrt(abs(scene.along_track.diagonal()))
    scales = np.where(deviations > 0, deviations, 1)
    values, vectors = np.linalg.eigh(scene.along_track / scales / scales[:, None])
    if values[0] < -_ROUNDING * abs(values).max():
        return _say(axes, "No path can be drawn: in floating point, the Gram matrix has a negative eigenvalue.")
    normals = np.random.default_rng(scene.seed).normal(size=(len(values), len(_LINES)))
    drawn = scales[:, None] * (vectors * np.sqrt(values.clip(0)) @ (vectors.T @ normals))
    band: dict[str, Any] = {"color": GREY, "alpha": 0.15, "linewidth": 0, "label": "±2 standard deviations"}
    axes.fill_between(scene.track.places, -2 * deviations, 2 * deviations, **band)
    for path, colour in zip(drawn.T, _LINES, strict=True):
        axes.plot(scene.track.places, path, color=colour, **_style(scene, 1))
    _legend_on_top(axes)
    _label_track(axes, scene)
    return None


def counterexample(axes: Axes, scene: Scene) -> None:
    found = scene.refutation
    if found is None:
        return
    axes.set_title(f"Counterexample: {_failure(found)}", fontsize="medium", parse_math=False)
    points, witness = found.points, found.confirmed.counterexample
    weights = np.ones(len(points)) if found.weights is None else found.weights
    colours = [BLUE if weight >= 0 else RED for weight in weights]
    if points.shape[1] == 1:
        across, up = points[:, 0], 0 * weights if found.weights is None else weights
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        axes.vlines(across, 0, up, colors=colours)
        axes.scatter(across, up, c=colours, zorder=3)
        axes.set(xlabel="point", ylabel="weight w")
        axes.yaxis.set_visible(found.weights is not None)
    else:
        (across, up), labels = _plane(points)
        axes.scatter(across, up, c=colours, s=30 + 170 * abs(weights) / abs(weights).max())
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.set_aspect("equal", adjustable="datalim")
        if len(points) > _LABELLED_POINTS:
            axes.set_xlabel(f"{labels[0]}\nweights: blue is positive, orange negative")
    axes.margins(0.25)
    if len(points) == 1:
        axes.set_xlim(across[0] - 1 - abs(across[0]), across[0] + 1 + abs(across[0]))
    if len(points) <= _LABELLED_POINTS:
        exact = zip(witness.weights or [], weights, strict=False)
        notes = [f"w = {text if len(text) < 8 else format(weight, '.3g')}" for text, weight in exact] or ["p", "q"]
        for note, x, y in zip(notes, across, up, strict=False):
            offset = (0, -16 if points.shape[1] == 1 and y < 0 else 11)
            axes.annotate(
                note.replace("-", "−"), (x, y), offset, textcoords="offset points", ha="center", fontsize="small"
            )


def _failure(found: Refutation) -> str:
    confirmed = found.confirmed
    if confirmed.counterexample.kind == "indefinite":
        exact = Fraction(confirmed.total)
        total = confirmed.total if len(confirmed.total) < 7 else f"{Decimal(exact.numerator) / exact.denominator:.3g}"
        return f"Σ wᵢwⱼ k(pᵢ, pⱼ) = {total}".replace("-", "−")
    if confirmed.counterexample.kind == "asymmetric":
        return "k(p, q) ≠ k(q, p)"
    return f"k(p, {'pq'[len(found.points) - 1]}) is undefined"


def _plane(points: Array) -> tuple[Array, tuple[str, str]]:
    """The points themselves in two dimensions, else their two widest directions."""
    if points.shape[1] == 2:
        return points.T, ("x[0]", "x[1]")
    centred = points - points.mean(0)
    directions = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    return (centred @ directions).T, (f"widest direction of {points.shape[1]}", "next widest")


PANELS: dict[str, Callable[[Axes, Scene], None]] = {
    panel.__name__: panel for panel in (profile, heatmap, spectrum, paths, counterexample)
}
