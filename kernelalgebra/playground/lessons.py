"""The numbers and pictures of the two lessons."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from kernelalgebra.errors import DataError
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.plotting.panels import BLUE, RED

END = 1.5
LINE = np.linspace(-END, END, 301)
_TRAINING, _FRESH, _GRID = 200, 2000, 70
_MAX_ITERATIONS = 500_000
_PALE = LinearSegmentedColormap.from_list("pale", ["#eda070", "white", "#6fb0d8"])


def three_axes(features: Array) -> tuple[Array, list[int] | None]:
    """The features that vary, with their places; or if there are more than three, their three widest directions."""
    varying = np.flatnonzero(np.ptp(features, axis=0) > 1e-12 * abs(features).max(initial=0))
    if len(varying) <= 3:
        return np.pad(features[:, varying], ((0, 0), (0, 3 - len(varying)))), varying.tolist()
    directions = np.linalg.svd(features - features.mean(0), full_matrices=False)[2][:3]
    return features[:, varying] @ directions[:, varying].T, None


def _border(across: Array) -> Array:
    return 0.7 * np.sin(2 * np.pi * across)


def two_classes(count: int, seed: int) -> tuple[Array, Array]:
    """Points of the square [-1, 1]^2, labelled +1 above a sine curve and -1 below it."""
    points = np.random.default_rng(seed).uniform(-1, 1, (count, 2))
    return points, np.where(points[:, 1] > _border(points[:, 0]), 1, -1)


def classify(kernel: Kernel, penalty: float) -> tuple[Figure, dict[str, Any]]:
    """Fit a support vector machine, and draw its decision function."""
    (points, labels), (fresh, truths) = two_classes(_TRAINING, 0), two_classes(_FRESH, 1)
    gram = kernel.gram(points)
    # The solver keeps the matrix in single precision.
    if not abs(gram).max() < 1e30:
        raise DataError("the kernel's values are too large for the SVM solver")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            machine = SVC(kernel="precomputed", C=penalty, max_iter=_MAX_ITERATIONS).fit(gram, labels)
        except ValueError as error:
            raise DataError("the SVM solver broke down on this kernel's Gram matrix") from error

    def decide(where: Array) -> Array:
        decisions: Array = kernel.gram(where, points[machine.support_]) @ machine.dual_coef_[0] + machine.intercept_
        return decisions

    ticks = np.linspace(-1, 1, _GRID)
    grid = np.stack(np.meshgrid(ticks, ticks), -1).reshape(-1, 2)
    figure = Figure(figsize=(5.2, 4.4))
    axes = figure.add_axes((0.08, 0.07, 0.9, 0.9))
    _draw_decisions(axes, ticks, decide(grid).reshape(_GRID, _GRID))
    for label, colour, marker in ((1, BLUE, "o"), (-1, RED, "^")):
        edges = np.where(np.isin(np.flatnonzero(labels == label), machine.support_), "black", "white")
        across, up = points[labels == label].T
        axes.scatter(across, up, s=26, c=colour, marker=marker, edgecolors=edges.tolist(), linewidths=0.8)
    return figure, {
        "training": float(np.mean(np.sign(decide(points)) == labels)),
        "fresh": float(np.mean(np.sign(decide(fresh)) == truths)),
        "supports": len(machine.support_),
        "converged": not machine.fit_status_,
    }


def _draw_decisions(axes: Axes, ticks: Array, decisions: Array) -> None:
    shades = axes.contourf(ticks, ticks, decisions, np.linspace(-3, 3, 25), cmap=_PALE, extend="both")
    axes.figure.colorbar(shades, ax=axes, ticks=range(-3, 4), label="decision function f(x)")
    for level, width in ((0, 2), (-1, 0.5), (1, 0.5)):
        if decisions.min() < level < decisions.max():
            axes.contour(ticks, ticks, decisions, [level], colors="black", linewidths=width, linestyles="solid")
    across = np.linspace(-1, 1, 200)
    axes.plot(across, _border(across), "--", color="#444", linewidth=1)
    axes.set(xlim=(-1, 1), ylim=(-1, 1), xticks=(-1, 0, 1), yticks=(-1, 0, 1), aspect="equal")
