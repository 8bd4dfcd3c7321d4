"""The points that two domains share."""

from __future__ import annotations

import math
from dataclasses import replace

from kernelalgebra.errors import FormulaError
from kernelalgebra.kernels.constants import approximate, fails, truth
from kernelalgebra.language.domains import EVERY_DIMENSION, Block, Domain, parse_domain
from kernelalgebra.language.tree import INF, Expr, X, all_of

# A bounded run of integers up to this long is written out as a finite set.
_LISTED_INTEGERS = 64


def intersect(first: Domain, second: Domain) -> tuple[Domain, list[Expr]]:
    """A domain, and conditions on x for whatever the syntax of domains cannot say."""
    if first == second or second == EVERY_DIMENSION:
        return first, []
    if first == EVERY_DIMENSION:
        return second, []
    disjoint = FormulaError(f"the domains {first} and {second} have no point in common")
    if dimension := first.dimension or second.dimension:
        try:
            first, second = first.with_dimension(dimension), second.with_dimension(dimension)
        except FormulaError:
            raise disjoint from None
    pairs = _aligned(first, second)
    shared = [_shared(*pair, disjoint) for pair in pairs]
    if shared and all(shared):
        return Domain(tuple(filter(None, shared))), []
    kept, other = sorted((first, second), key=lambda domain: all(block.kind == "interval" for block in domain.blocks))
    return kept, other.conditions(X)


def _aligned(first: Domain, second: Domain) -> list[tuple[Block, Block]]:
    """Blocks over the same coordinates, or nothing if the two cannot be cut alike."""
    if [block.size for block in first.blocks] == [block.size for block in second.blocks]:
        return list(zip(first.blocks, second.blocks, strict=True))
    for whole, parts in ((first, second), (second, first)):
        if len(whole.blocks) == 1 and not whole.blocks[0].curved:
            return [(replace(whole.blocks[0], size=block.size), block) for block in parts.blocks]
    return []


def _shared(first: Block, second: Block, disjoint: FormulaError) -> Block | None:
    """None where no single block is the intersection."""
    if first == second:
        return first
    if first.curved or second.curved:
        curved, other = (first, second) if first.curved else (second, first)
        ends = [other.coordinate_conditions(end) for end in (curved.low, curved.high) if end is not None]
        return curved if other.kind == "interval" and all(truth(all_of(end)) for end in ends) else None
    if first.members or second.members:
        finite, other = (first, second) if first.members else (second, first)
        members = [member for member in finite.members if not fails(all_of(other.coordinate_conditions(member)))]
        base = "{" + ",".join(map(str, members)) + "}" if members else ""
    else:
        base = _overlap(first, second)
    if not base:
        raise disjoint
    return None if base == "?" else replace(parse_domain(base).blocks[0], size=first.size)


def _overlap(first: Block, second: Block) -> str:
    """The base that two ranges share: "" if it is empty, "?" if it has no name."""
    lows = [(approximate(b.low), not b.closed[0], b.low) for b in (first, second) if b.low is not None]
    highs = [(approximate(b.high), b.closed[1], b.high) for b in (first, second) if b.high is not None]
    low, low_open, start = max(lows, key=lambda end: end[:2], default=(-math.inf, True, -INF))
    high, high_closed, stop = min(highs, key=lambda end: end[:2], default=(math.inf, False, INF))
    if low > high or (low == high and (low_open or not high_closed)):
        return ""
    if "integers" in (first.kind, second.kind):
        least = (math.floor(low) + 1 if low_open else math.ceil(low)) if lows else None
        if not highs:
            return {None: "Z", 0: "N0", 1: "N+"}.get(least, "?")
        most = math.floor(high) if high_closed else math.ceil(high) - 1
        if least is None or most - least >= _LISTED_INTEGERS:
            return "?"
        return "{" + ",".join(map(str, range(least, most + 1))) + "}" if least <= most else ""
    if low == high:
        return f"{{{start}}}"
    return f"{'(' if low_open else '['}{start},{stop}{']' if high_closed else ')'}" if lows or highs else "R"
