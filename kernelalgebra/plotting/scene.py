"""What the panels draw: one value for each parameter, a track through the domain, and a cloud of points."""

from __future__ import annotations

import itertools
import math
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kernelalgebra.checker.certificate import read_condition, restricted
from kernelalgebra.checker.instance import instantiate
from kernelalgebra.checker.witness import Confirmed
from kernelalgebra.errors import DataError
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Block, Domain
from kernelalgebra.language.parser import parse
from kernelalgebra.numeric.arrays import Array
from kernelalgebra.numeric.direct import Direct
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.numeric.inputs import as_points, require_dimension
from kernelalgebra.result import Result
from kernelalgebra.specimens import admitted_points, plain_values

_TRACK_POINTS, _CLOUD_POINTS, _DISCRETE_POINTS = 241, 60, 25
_HALF_WIDTH = 3.0
_EMPTY_VIEW = "no point in view meets the domain and the assumptions: choose another span"
MAX_DIMENSION, MAX_POINTS = 200, 5000


@dataclass(frozen=True)
class Track:
    """Points in a row, each with its place on the horizontal axis."""

    places: Array
    points: Array
    label: str
    discrete: bool = False

    @property
    def second_label(self) -> str:
        """For the axis of y."""
        return re.sub(r"\bt\b", "u", re.sub(r"\bx\b", "y", self.label))


@dataclass(frozen=True)
class Refutation:
    confirmed: Confirmed
    points: Array
    weights: Array | None


@dataclass(frozen=True)
class Scene:
    asked: Claim
    evaluator: Evaluator  # of the claim at the chosen values
    chosen: str
    track: Track
    cloud: Array
    cloud_label: str
    refutation: Refutation | None
    proved: bool
    seed: int

    def on_cloud(self) -> Array:
        """The Gram matrix; not finite if the kernel is undefined or overflows at some pair."""
        try:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                return np.asarray(self.evaluator.gram(self.cloud))
        except DataError:
            return np.array([[np.nan]])

    @cached_property
    def along_track(self) -> Array:
        """NaN where the kernel is undefined."""
        matrix = self.evaluator.unchecked(self.track.points)
        return np.where(np.isfinite(matrix), matrix, np.nan)


def scene_of(result: Result, points: Any, span: tuple[float, float] | None, seed: int) -> Scene:
    """An invalid kernel is drawn at its counterexample's values, and a conditional one inside its condition."""
    claim = result.claim
    if claim is None:
        raise DataError("a function that cannot be read as a formula cannot be drawn")
    if seed < 0:
        raise DataError(f"the seed must not be negative, but it is {seed}")
    if span is not None and not -math.inf < span[0] < span[1] < math.inf:
        raise DataError(f"the span must be two finite numbers, from low to high, not {span[0]:g} and {span[1]:g}")
    given = None if points is None else _given_points(claim, points)
    refutation = _refutation(result.confirmed) if result.confirmed and result.verdict == "invalid" else None
    dimension = refutation.points.shape[1] if refutation else claim.least_dimension
    dimension = dimension if given is None else given.shape[1]
    if dimension > MAX_DIMENSION:
        raise DataError(f"a plot takes points with at most {MAX_DIMENSION} coordinates, not {dimension}")
    if refutation:
        texts = refutation.confirmed.counterexample.parameters
    else:
        within = restricted(claim, read_condition(claim, result.condition)) if result.condition else claim
        texts = {symbol: f"{value:.15g}" for symbol, value in plain_values(within, dimension).items()}
    evaluator = Evaluator(instantiate(claim, {symbol: parse(text) for symbol, text in texts.items()}, dimension))
    track = _admitted(_track(evaluator.claim.domain, span, _reach(refutation)), evaluator)
    if given is None:
        cloud, label = admitted_points(evaluator.claim, {}, dimension, _CLOUD_POINTS, seed), "random points"
        if refutation:
            # A Gram matrix has a negative eigenvalue if one of its principal parts has.
            cloud = np.unique(np.vstack([refutation.points, cloud[len(refutation.points) :]]), axis=0)
            label = "points"
    elif (outside := ~evaluator.admits(given)).any():
        raise DataError(f"row {outside.argmax()} of the points is outside the kernel's domain, {claim.domain}")
    else:
        cloud, label = given, "given points"
    chosen = ", ".join(f"{symbol} = {text}" for symbol, text in texts.items())
    return Scene(claim, evaluator, chosen, track, cloud, f"{len(cloud)} {label}", refutation, bool(result.proofs), seed)


def _given_points(claim: Claim, points: Any) -> Array:
    given = as_points(points, "points").astype(float)
    if not 0 < len(given) <= MAX_POINTS:
        raise DataError(f"a spectrum takes from 1 to {MAX_POINTS:,} points, not {len(given):,}")
    require_dimension(claim, given.shape[1])
    return given


def _floats(constants: Any) -> Array:
    direct = Direct({}, 1)
    with np.errstate(all="ignore"):
        return np.concatenate([direct(parse(each) if isinstance(each, str) else each) for each in constants])


def _refutation(confirmed: Confirmed) -> Refutation:
    witness = confirmed.counterexample
    weights = _floats(witness.weights) if witness.weights else None
    return Refutation(confirmed, np.array(list(map(_floats, witness.points))), weights)


def _reach(refutation: Refutation | None) -> float:
    """Half the width of a view that holds the counterexample."""
    farthest = float(abs(refutation.points).max()) if refutation else 0
    return _HALF_WIDTH if farthest <= _HALF_WIDTH else float(math.ceil(1.1 * min(farthest, 1e100)))


def _ends(block: Block, span: tuple[float, float] | None, reach: float) -> tuple[float, float]:
    low = -math.inf if block.low is None else _floats([block.low])[0]
    high = math.inf if block.high is None else _floats([block.high])[0]
    if span is not None:
        return max(low, span[0]), min(high, span[1])
    width = max(2 * reach, _DISCRETE_POINTS - 1) if block.kind == "integers" else 2 * reach
    if math.isinf(low):
        return (-width / 2, width / 2) if math.isinf(high) else (high - width, high)
    return low, low + width if math.isinf(high) else high


def _discrete_values(block: Block, span: tuple[float, float] | None, reach: float) -> Array:
    if block.members:
        return np.sort(_floats(block.members))
    low, high = _ends(block, span, reach)
    if math.ceil(low) > math.floor(high):
        raise DataError(_EMPTY_VIEW)
    return np.unique(np.linspace(math.ceil(low), math.floor(high), _TRACK_POINTS).round())


def _track(domain: Domain, span: tuple[float, float] | None, reach: float) -> Track:
    blocks, dimension = domain.blocks, domain.least_dimension
    moving = [block for block in blocks if block.kind not in ("finite", "integers")]
    if not moving:
        columns = [_discrete_values(block, span, reach) for block in blocks for _ in range(block.least_size)]
        if dimension == 1:
            return Track(columns[0], columns[0][:, None], "x", discrete=True)
        listed = np.array(list(itertools.islice(itertools.product(*columns), 64)))
        return Track(np.arange(1.0, len(listed) + 1), listed, "x, numbered in dictionary order", discrete=True)
    lead = moving[0]
    usual = {"sphere": span or (-math.pi, math.pi), "simplex": (0.0, 1.0)}
    places = np.linspace(*(usual.get(lead.kind) or _ends(lead, span, reach)), _TRACK_POINTS)
    parts = []
    names: list[str] = []
    for block in blocks:
        part, written = _course(block, places) if block is lead and not any("t" in n for n in names) else _rest(block)
        parts.append(np.broadcast_to(part, (len(places), block.least_size)))
        names += written
    shown = ", ".join(names if len(names) <= 4 else [*names[:3], "…"])
    return Track(places, np.hstack(parts), "x" if dimension == 1 else f"t, where x = ({shown})")


def _course(block: Block, t: Array) -> tuple[Array, list[str]]:
    """A curve through a block, and its coordinates as text."""
    size = block.least_size
    if block.kind == "interval" and block.base != "R":
        return t[:, None], ["t"] * size
    if block.kind == "simplex":
        rest = f"(1−t)/{size - 1}" if size > 2 else "1−t"
        return np.column_stack([t, *[(1 - t) / (size - 1) for _ in range(1, size)]]), ["t", *[rest] * (size - 1)]
    lead, names = ([np.cos(t), np.sin(t)], ["cos t", "sin t"]) if block.kind == "sphere" else ([t], ["t"])
    return np.column_stack(lead + [0 * t] * (size - len(lead))), names + ["0"] * (size - len(lead))


def _rest(block: Block) -> tuple[Array, list[str]]:
    """One point of a block that the track does not move in."""
    if block.kind in ("finite", "integers"):
        values = _discrete_values(block, None, _HALF_WIDTH)
        point = np.full(block.least_size, values[abs(values).argmin()])
    else:
        middle = 1 / block.least_size if block.kind == "simplex" else sum(_ends(block, None, 1)) / 2
        point = np.broadcast_to(_course(block, np.array([middle]))[0][0], block.least_size)
    return point, [f"{value:.3g}" for value in point]


def _admitted(track: Track, evaluator: Evaluator) -> Track:
    kept = evaluator.admits(track.points) & (track.places[0] <= track.places[-1])
    if not kept.any():
        raise DataError(_EMPTY_VIEW)
    return Track(track.places[kept], track.points[kept], track.label, track.discrete or kept.sum() == 1)
