"""Where the points lie, and how a vector is cut into explicit coordinates and a generic one."""

from __future__ import annotations

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.forms import Position, Window
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Block, Domain
from kernelalgebra.language.functions import FUNCTIONS, integer
from kernelalgebra.language.shapes import Length, Shapes, length_of
from kernelalgebra.language.tree import POINTS, Expr, name, substitute, subterms

MAX_EXPLICIT = 300
_SMALL = 8


def usual_cuts(claim: Claim) -> tuple[int, int]:
    """How many coordinates to read one by one at the front and at the back. Any choice is sound."""
    parts = [term for term in subterms(claim.formula) if term.op in ("index", "slice")]
    ends = [edge for _, start, stop in claim.domain.spans() for edge in (start, stop)]
    for part in parts:
        ends += [part.value + (part.value >= 0)] if part.op == "index" else part.value
    front, back = max(0, *filter(None, ends), 0), -min(0, *filter(None, ends), 0)
    dimension = claim.domain.dimension
    return (dimension, 0) if dimension and dimension <= _SMALL and (front or back) else (front, back)


class Space:
    """The points of one domain. `dim` is the claim's dimension in every space."""

    def __init__(self, claim: Claim, domain: Domain, cuts: tuple[int, int]) -> None:
        self.claim, self.domain, self.cuts = claim, domain, cuts
        self.shapes = Shapes(length_of(domain.dimension), claim.shapes.claimed, claim.assumptions, claim.least_sizes)
        self._coordinates: dict[Expr, list[tuple[Position, Length | None]]] = {}
        self._declared = {declared.name: declared for declared in claim.assumptions.declarations}
        # Bounds such as l > 0 on a declared vector, which hold at each of its positions.
        self._vector_bounds: dict[str, list[Expr]] = {}

    def kind(self, symbol: str) -> str | None:
        return self._declared[symbol].kind if symbol in self._declared else None

    def least(self, length: Length) -> int:
        return length.offset + (self.claim.least_sizes.get(length.symbol, 1) if length.symbol else 0)

    def bound_vector(self, condition: Expr) -> None:
        """Keep an assumption that compares a whole vector with numbers."""
        sides = [arg for arg in condition.args if arg.op != "number"]
        if len(sides) == 1 and sides[0].op == "name":
            self._vector_bounds.setdefault(sides[0].value, []).append(condition)

    def conditions_on(self, value: Expr, symbol: str, at: Position) -> list[Expr]:
        """What is known of `value`, which is the name `symbol` at a position."""
        found = [substitute(bound, {name(symbol): value}) for bound in self._vector_bounds.get(symbol, [])]
        if symbol in self.claim.sizes:
            return [integer(value), value >= self.least(Length(symbol, 0))]
        block = self.block_at(at) if symbol in POINTS else None
        return found + (block.coordinate_conditions(value) if block else [])

    def block_at(self, at: Position) -> Block | None:
        """The block that holds a coordinate in every dimension, if one does."""
        blocks, size = self.domain.blocks, self.domain.dimension
        if len(blocks) == 1 or at is None:
            return blocks[0]
        first, last = (at.front, -at.back - 1) if isinstance(at, Window) else (at, at)
        least = self.claim.least_dimension
        found = set()
        # Between and beyond these two dimensions, a coordinate meets no other block.
        for dimension in [size] if size else [least, least + abs(first) + abs(last) + 1]:
            for place, (_, start, stop) in enumerate(self.domain.with_dimension(dimension).spans()):
                if start <= last % dimension and first % dimension < (stop or dimension):
                    found.add(place)
        return blocks[found.pop()] if len(found) == 1 else None

    def position_within(self, part: Expr, at: Position) -> Position:
        """The position in `part.args[0]` of an index, or of a slice read at `at`."""
        whole = self.shapes(part.args[0])
        if whole is None:
            return None
        start, stop = (part.value, None) if part.op == "index" else part.value
        if whole.symbol is None:
            start, stop, _ = slice(start, stop).indices(whole.offset)
            stop -= whole.offset
        if isinstance(at, Window):
            return Window(start + at.front, at.back - (stop or 0))
        return start + (at or 0) if (at or 0) >= 0 else (at or 0) + (stop or 0)

    def coordinates(self, vector: Expr) -> list[tuple[Position, Length | None]]:
        """Positions that cover a vector, each with the number of coordinates it stands for, or None for one."""
        if vector not in self._coordinates:
            self._coordinates[vector] = self._cut(vector)
        return self._coordinates[vector]

    def _cut(self, vector: Expr) -> list[tuple[Position, Length | None]]:
        length = self.shapes(vector)
        if length is None:
            return [(None, None)]
        windows = self._windows(vector, Window(0, 0))
        trimmed = next(filter(None, windows), None)
        front, back = (max(0, cut - done) for cut, done in zip(self.cuts, trimmed, strict=True)) if trimmed else (0, 0)
        if length.symbol is None and (None in windows or front + back >= length.offset - 1):
            if length.offset > MAX_EXPLICIT:
                raise Undecided(f"{vector} has too many coordinates to read one by one")
            return [(place, None) for place in range(length.offset)]
        if front + back > min(self.least(length), MAX_EXPLICIT):
            front = back = 0
        last = range(-back, 0) if length.symbol else range(length.offset - back, length.offset)
        middle = (Window(front, back), Length(length.symbol, length.offset - front - back))
        return [*((place, None) for place in range(front)), middle, *((place, None) for place in last)]

    def _windows(self, vector: Expr, at: Window) -> list[Window | None]:
        """The windows of the names in a vector; None for a part that has no generic coordinate."""
        length = self.shapes(vector)
        if length is None or vector.op == "apply":
            return []
        if vector.op == "name":
            return [at]
        if vector.op == "list" or (vector.op == "matmul" and vector.args[0].op == "list"):
            return [None]
        if vector.op == "slice":
            inner = self.position_within(vector, at)
            steady = (self.shapes(vector.args[0]) or length).symbol == length.symbol
            return self._windows(vector.args[0], inner) if steady and isinstance(inner, Window) else [None]
        args = vector.args[1:] if vector.op == "matmul" else vector.args
        return [window for arg in args for window in self._windows(arg, at)]


def reads_whole_vectors(expr: Expr) -> bool:
    """Whether a node's arguments are read at their own positions, and not at the node's."""
    return expr.op in ("apply", "matmul", "entry", "list") or (expr.op in FUNCTIONS and FUNCTIONS[expr.op].reduces)
