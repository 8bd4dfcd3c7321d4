"""The sets that points range over."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from kernelalgebra.errors import FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.functions import integer, total
from kernelalgebra.language.parser import parse_list
from kernelalgebra.language.tree import ARRAY_OPERATIONS, INF, ONE, ZERO, Expr, any_of, contains, equals, node


@dataclass(frozen=True)
class Block:
    """A run of coordinates that share a base. An end that is None is infinite."""

    base: str
    kind: str  # interval, integers, finite, sphere, ball or simplex
    low: Expr | None = None
    high: Expr | None = None
    closed: tuple[bool, bool] = (False, False)
    members: tuple[Expr, ...] = ()
    size: int | None = 1  # the number of coordinates, so 3 for S^2; None for every dimension

    @property
    def curved(self) -> bool:
        """Whether a condition ties the coordinates together."""
        return self.kind in ("sphere", "ball", "simplex")

    @property
    def least_size(self) -> int:
        return self.size or (2 if self.kind == "sphere" else 1)

    def coordinate_conditions(self, value: Expr) -> list[Expr]:
        """What each coordinate satisfies."""
        found = [any_of(equals(value, member) for member in self.members)] if self.members else []
        if self.kind == "integers":
            found.append(integer(value))
        if self.low is not None:
            found.append(value >= self.low if self.closed[0] else value > self.low)
        if self.high is not None:
            found.append(value <= self.high if self.closed[1] else value < self.high)
        return found

    def joint_conditions(self, vector: Expr) -> list[Expr]:
        """What the coordinates satisfy together."""
        if self.kind == "simplex":
            return [equals(total(vector), 1)]
        square = total(vector**2)
        return {"sphere": [equals(square, 1)], "ball": [square < 1]}.get(self.kind, [])

    def __str__(self) -> str:
        if self.size == 1 and not self.curved:
            return self.base
        return f"{self.base}^{'d' if self.size is None else self.size - (self.kind == 'sphere')}"


@dataclass(frozen=True)
class Domain:
    """A product of blocks, of which at most one has every dimension."""

    blocks: tuple[Block, ...]

    @property
    def dimension(self) -> int | None:
        """The number of coordinates, or None for every dimension."""
        return None if any(block.size is None for block in self.blocks) else self.least_dimension

    @property
    def least_dimension(self) -> int:
        return sum(block.least_size for block in self.blocks)

    def with_dimension(self, dimension: int) -> Domain:
        """The member of this family that has that many coordinates."""
        spare = dimension - self.least_dimension
        if spare < 0 or self.dimension not in (None, dimension):
            raise FormulaError(f"the points of {self} cannot have {dimension} coordinate(s)")
        return Domain(tuple(replace(block, size=block.size or block.least_size + spare) for block in self.blocks))

    def interior(self) -> Domain:
        """Without the ends of its intervals."""
        return Domain(
            tuple(
                replace(block, base=f"({block.base[1:-1]})", closed=(False, False))
                if block.kind == "interval" and any(block.closed)
                else block
                for block in self.blocks
            )
        )

    def spans(self) -> list[tuple[Block, int, int | None]]:
        """Each block with its slice of a point. Ends after the block of every dimension count from the back."""
        sizes = [block.size for block in self.blocks]

        def edge(place: int) -> int:
            before, after = sizes[:place], sizes[place:]
            return -sum(filter(None, after)) if None in before else sum(filter(None, before))

        last = len(sizes) - 1
        return [(block, edge(i), None if i == last else edge(i + 1)) for i, block in enumerate(self.blocks)]

    def parts(self, point: Expr) -> list[tuple[Block, Expr]]:
        """Each block with its coordinates of `point`."""
        if len(self.blocks) == 1:
            return [(self.blocks[0], point)]
        return [(block, node("slice", point, value=(start, stop))) for block, start, stop in self.spans()]

    def conditions(self, point: Expr) -> list[Expr]:
        """Membership, for a point of the right length. A condition on a vector holds in each coordinate."""
        return [
            condition
            for block, part in self.parts(point)
            for condition in block.coordinate_conditions(part) + block.joint_conditions(part)
        ]

    def __str__(self) -> str:
        return " x ".join(map(str, self.blocks))


_NAMED = {
    block.base: block
    for block in (
        Block("R", "interval"),
        Block("Z", "integers"),
        Block("N+", "integers", ONE, closed=(True, False)),
        Block("N0", "integers", ZERO, closed=(True, False)),
        Block("S", "sphere", -ONE, ONE, (True, True)),
        Block("B", "ball", -ONE, ONE),
        Block("simplex", "simplex", ZERO, ONE, (True, True)),
    )
}
_BLOCK = re.compile(r"(R|Z|N\+|N0|S|B|simplex|\{.+\}|[\[(].+[\])])(?:(?:\^|\*\*)(d|[0-9]+))?")
_TIMES = re.compile(r"(?<=[RZd0-9+\])}])[x×](?=[RZNSBs\[({])")
_EXAMPLES = "R, Z, N+, N0, [0,1], (0,inf), {0,1}, S^2, B^d or simplex^d, with ^3 or ^d, or a product like R^2 x [0,1]"


@lru_cache(maxsize=256)
def parse_domain(text: str) -> Domain:
    factors = _TIMES.split("".join(text.split()))
    if len(factors) > limits.MAX_FACTORS or len(text) > limits.MAX_CHARACTERS:
        raise FormulaError(
            f"a domain may have at most {limits.MAX_FACTORS} factors and {limits.MAX_CHARACTERS:,} characters"
        )
    blocks = tuple(map(_block, factors))
    if sum(block.size is None for block in blocks) > 1:
        raise FormulaError(f"only one factor of the domain {text} may have ^d")
    return Domain(blocks)


def _block(text: str) -> Block:
    match = _BLOCK.fullmatch(text)
    if not match:
        hint = " (N+ starts at 1 and N0 at 0)" if text.startswith("N") else ""
        raise FormulaError(f"cannot read the domain {text[:60]!r}{hint}: expected {_EXAMPLES}")
    base, power = match.groups()
    block = _NAMED.get(base) or _listed(base)
    if power == "d":
        return replace(block, size=None)
    if power is None and block.curved:
        raise FormulaError(f"the domain {base} needs a dimension, as in {base}^2 or {base}^d")
    if len(power or "") > 9 or not 1 <= int(power or 1) <= limits.MAX_DIMENSION:
        raise FormulaError(f"the dimension of a domain must be from 1 to {limits.MAX_DIMENSION:,}")
    return replace(block, size=int(power or 1) + (block.kind == "sphere"))


def _listed(base: str) -> Block:
    values = parse_list(base[1:-1])
    finite = base[0] == "{"
    if not finite and len(values) != 2:
        raise FormulaError(f"the interval {base} needs two ends")
    open_ends = (None, None) if finite else (-INF, INF)
    ends = [None if value is open_ends[place > 0] else value for place, value in enumerate(values)]
    for end in ends:
        if end is not None and (end.names - {"pi", "e"} or contains(end, *ARRAY_OPERATIONS)):
            raise FormulaError(f"the domain {base} must be given by numbers, from low to high, but it has {end}")
    if finite:
        return Block(base, "finite", members=tuple(dict.fromkeys(values)))
    low, high = ends
    return Block(
        base, "interval", low, high, (base[0] == "[" and low is not None, base[-1] == "]" and high is not None)
    )


REALS, EVERY_DIMENSION = parse_domain("R"), parse_domain("R^d")
POSITIVES, NONNEGATIVES = parse_domain("(0,inf)"), parse_domain("[0,inf)")
