"""Steps written out as a Python function of NumPy calls, with runs of them handed to numba where it is in use.

The source is made of fixed words and counters. Nothing that a user wrote enters it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, groupby
from types import ModuleType
from typing import Any

import numpy as np

from kernelalgebra.language.tree import Expr, swap
from kernelalgebra.numeric.arrays import TRANSCENDENTAL, Array, operation_into
from kernelalgebra.numeric.lowering import LOOPS, Step, in_order
from kernelalgebra.numeric.pairwise import DISTANCES, ROUTINES

TILE_SIDE = 264  # not a power of two, whose columns would share a few cache sets when mirrored
TILE_SIZE = TILE_SIDE**2
_DEAR = {*TRANSCENDENTAL, "pow", *ROUTINES}
# (rows, columns, whether they are the same indices, the slots, the block that holds them, where the last step may
# write instead of its slot) -> a tile for each output
Tile = Callable[[slice, slice, bool, Sequence[Array], Array | None, Array | None], tuple[Array, ...]]


def side_of(leaf: Step) -> int:
    """0 for a constant, 1 for a value of x, and 2 for one of y."""
    return ("x" in leaf.leaf.names) + 2 * ("y" in leaf.leaf.names)


def reads(step: Step) -> list[Step]:
    """What a step takes from outside, through its loop if it has one."""
    if step.op not in LOOPS:
        return list(step.args)
    body = in_order(step.args, inside=True)
    return [arg for inner in body for arg in inner.args if arg.op == "leaf" or arg.width == 1]


def _side(outputs: int) -> int:
    """Each output needs a slot, so many outputs get smaller tiles, down to where the cost of a call takes over."""
    return TILE_SIDE if outputs <= 3 else 184 if outputs <= 16 else 104


def _cost(step: Step) -> float:
    """Roughly the nanoseconds a pair that NumPy takes on two cores. A guess keeps the choice of backend repeatable."""
    return step.width * (0 if step.op == "leaf" else 1 if step.op in _DEAR else 0.2)


def _same(flag: bool, out: Array) -> None:
    out.fill(0)
    if flag:
        np.fill_diagonal(out, 1)


def _loop(width: int, like: Array, start: float, temporaries: int) -> tuple[Any, ...]:
    """Runs of coordinates that fill about one tile, then a total and temporaries for a run."""
    run = next(run for run in range(min(width, max(1, TILE_SIZE // like.size)), 0, -1) if width % run == 0)
    blocks = np.empty((temporaries + 1, run, *like.shape))
    blocks[0] = start
    return [slice(first, first + run) for first in range(0, width, run)], *blocks


class _Slots:
    """Buffers, each free again after the last use of its value."""

    def __init__(self, uses: Counter[Step]) -> None:
        self.uses, self.count = uses, 0
        self.of: dict[Step, int] = {}
        self._free: list[int] = []

    def release(self, args: Sequence[Step]) -> None:
        for arg in args:
            self.uses[arg] -= 1
            if arg in self.of and not self.uses[arg]:
                self._free.append(self.of[arg])

    def take(self, step: Step, fresh: bool = False) -> int:
        self.of[step] = self._free.pop() if self._free and not fresh else self.count
        self.count = max(self.count, self.of[step] + 1)
        return self.of[step]


class Program:
    """`prepare(constants, left, right)` takes the values of `leaves`, side by side, and returns a `Tile`.

    `compiler` is the module `fused`, or None for NumPy alone.
    """

    prepare: Callable[[Sequence[Any], Sequence[Array], Sequence[Array]], Tile]

    def __init__(self, outputs: list[Step], compiler: ModuleType | None = None) -> None:
        self.compiler = compiler
        self.steps = in_order(outputs)
        self.side = _side(len(outputs))
        self._leaves = [[step for step in self.steps if step.op == "leaf" and side_of(step) == s] for s in range(3)]
        constants, left, right = ([step.leaf for step in side] for side in self._leaves)
        # All in terms of x, so that K(X, X) computes a feature once for both sides.
        self.leaves: tuple[list[Expr], ...] = (constants, left, list(map(swap, right)))
        self._names = {leaf: f"{'cxy'[s]}{i}" for s in range(3) for i, leaf in enumerate(self._leaves[s])}
        self._scope: dict[str, Any] = {"same_index": _same, "loop": _loop, "contiguous": np.ascontiguousarray}
        self._setup: dict[str, None] = {}
        self._counter = count()
        groups = list(self._groups())
        # SciPy's distances need a contiguous tile, which part of a matrix is not.
        self._last = outputs[0] if len(outputs) == 1 and outputs[0].op not in DISTANCES else None
        self._slots = _Slots(Counter(outputs) + Counter(arg for group in groups for arg in _inputs(group)))
        lines = [line for group in groups for line in self._lines(group)]
        self.slots = self._slots.count
        self.cost = sum(map(_cost, self.steps))
        source = [
            "def prepare(constants, left, right):",
            *(
                f"    [{', '.join(map(self._names.__getitem__, leaves))}] = {side}"
                for leaves, side in zip(self._leaves, ("constants", "left", "right"), strict=True)
            ),
            *(f"    {line}" for line in self._setup),
            "    def tile(rows, columns, same, slots, block, target):",
            f"        [{', '.join(f't{slot}' for slot in range(self.slots))}] = slots",
            *(f"        {line}" for line in lines),
            f"        return {''.join(f'{self._tile(step)}, ' for step in outputs)}",
            "    return tile",
        ]
        self.source = "\n".join(source)
        exec(self.source, self._scope)
        self.prepare = self._scope["prepare"]

    def block(self) -> Array:
        """Room for every slot, a fixed distance apart."""
        return np.empty(self.slots * self.side**2)

    def views(self, block: Array, shape: tuple[int, int]) -> list[Array]:
        return [slot[: shape[0] * shape[1]].reshape(shape) for slot in block.reshape(self.slots, -1)]

    def _fuses(self, step: Step) -> bool:
        return self.compiler is not None and self.compiler.can_fuse(step)

    def _groups(self) -> Iterator[list[Step]]:
        """Single steps, and the longest runs that can share one compiled loop."""

        def joins(step: Step) -> bool:
            return self._fuses(step) and step.op not in LOOPS

        phases: dict[Step, int] = {}
        for step in self.steps:
            if step.op != "leaf" and step.width == 1:
                earlier = (phases[arg] + (joins(arg) and not joins(step)) for arg in reads(step) if arg in phases)
                phases[step] = max(earlier, default=0)

        def turn(step: Step) -> tuple[int, bool]:
            return phases[step], joins(step)

        for (_, joined), members in groupby(sorted(phases, key=turn), turn):
            steps = list(members)
            yield from [steps] if joined else ([step] for step in steps)

    def _lines(self, group: list[Step]) -> list[str]:
        step, slots = group[-1], self._slots
        # A loop goes on reading its inputs after it has begun to write.
        if step.op not in LOOPS:
            slots.release(_inputs(group))
        # A compiled loop is vectorised only if its target is not also one of its inputs.
        fresh = step is self._last and self._fuses(step)
        stored = {member: slots.take(member, fresh) for member in group if slots.uses[member]}
        if step.op in LOOPS:
            slots.release(_inputs(group))
        if step is self._last:
            return [f"target = t{stored[step]} if target is None else target", *self._filling(group, stored)]
        return self._filling(group, stored)

    def _filling(self, group: list[Step], stored: dict[Step, int]) -> list[str]:
        step = group[-1]
        out = self._tile(step)
        if self.compiler and self._fuses(step):
            return [self._compiled_call(self.compiler, group, stored)]
        if step.op in LOOPS:
            return self._loop_lines(step, out)
        if step.op in ROUTINES:
            filler = f"f{next(self._counter)}"
            operands = ", ".join(self._names[arg] for arg in step.args)
            self._setup[f"{filler} = {self._bound(ROUTINES[step.op])}({operands})"] = None
            return [f"{filler}(rows, columns, {out})"]
        return [f"same_index(same, {out})" if step.op == "same" else self._call(step, out, {})]

    def _tile(self, step: Step) -> str:
        return "target" if step is self._last else f"t{self._slots.of[step]}"

    def _bound(self, value: Any) -> str:
        name = f"g{next(self._counter)}"
        self._scope[name] = value
        return name

    def _operand(self, step: Step, inner: dict[Step, int]) -> str:
        if step.op != "leaf":
            return f"u{inner[step]}" if step in inner else self._tile(step)
        name, side = self._names[step], side_of(step)
        if step.width == 1:
            return name + ("", "[rows]", "[columns, 0]")[side]
        self._setup[f"{name}t = contiguous({name}.T)"] = None
        return name + ("t[k, None, None]", "t[k, rows, None]", "t[k, None, columns]")[side]

    def _call(self, step: Step, out: str, inner: dict[Step, int]) -> str:
        operands = ", ".join(self._operand(arg, inner) for arg in step.args)
        return f"{self._bound(operation_into(step.op))}({operands}, out={out})"

    def _loop_lines(self, step: Step, out: str) -> list[str]:
        body = [inner for inner in in_order(step.args, inside=True) if inner.op != "leaf"]
        slots = _Slots(Counter(arg for inner in (*body, step) for arg in inner.args))
        lines = []
        for inner in body:
            slots.release(inner.args)
            lines.append(f"    {self._call(inner, f'u{slots.take(inner)}', slots.of)}")
        op, start = LOOPS[step.op]
        gather = self._bound(operation_into(op))
        temporaries = "".join(f", u{slot}" for slot in range(slots.count))
        return [
            f"runs, total{temporaries} = loop({step.args[0].width}, {out}, {start}, {slots.count})",
            "for k in runs:",
            *lines,
            f"    {gather}(total, u{slots.of[body[-1]]}, out=total)",
            f"{gather}.reduce(total, out={out})",
        ]

    def _compiled_call(self, compiler: ModuleType, group: list[Step], stored: dict[Step, int]) -> str:
        inputs = _inputs(group)
        leaves = [[arg for arg in inputs if arg.op == "leaf" and side_of(arg) == side] for side in range(3)]
        loaded = {arg: self._slots.of[arg] for arg in inputs if arg.op != "leaf"}
        packed = f"p{next(self._counter)}"
        lists = ", ".join(f"[{', '.join(map(self._names.__getitem__, side))}]" for side in leaves)
        self._setup[f"{packed} = {self._bound(compiler.pack)}({lists})"] = None
        slots = {step: None if step is self._last else slot for step, slot in stored.items()}
        function = self._bound(compiler.fuse(group, leaves, loaded, slots, self.side**2))
        return f"{function}(block, *{packed}, rows.start, columns.start, {self._tile(group[-1])})"


def _inputs(group: list[Step]) -> list[Step]:
    members = set(group)
    return list(dict.fromkeys(arg for step in group for arg in reads(step) if arg not in members))
