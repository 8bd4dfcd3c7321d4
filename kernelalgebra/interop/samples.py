"""Random points of a domain, as floats, for comparing with or probing other people's code."""

from __future__ import annotations

import numpy as np

from kernelalgebra.kernels.constants import approximate
from kernelalgebra.language.domains import Block, Domain
from kernelalgebra.numeric.arrays import Array


def sample(domain: Domain, dimension: int, count: int, scale: float, random: np.random.Generator) -> Array:
    """`scale` is the typical distance between points, where the domain has room for it."""
    blocks = domain.with_dimension(dimension).blocks
    return np.hstack([_in_block(block, (count, block.least_size), scale, random) for block in blocks])


def _in_block(block: Block, shape: tuple[int, int], scale: float, random: np.random.Generator) -> Array:
    if block.members:
        return random.choice([approximate(member) for member in block.members], shape)
    spread = random.normal(size=shape) * scale
    if block.kind == "simplex":
        return random.dirichlet(np.full(shape[1], 1 + scale**-2), shape[0])
    if block.curved:
        spread[:, 0] += block.kind == "sphere" and scale < 1
        lengths = np.linalg.norm(spread, axis=1, keepdims=True)
        return spread / (lengths if block.kind == "sphere" else np.hypot(1, lengths))  # type: ignore[no-any-return]
    spread = np.round(3 * spread) if block.kind == "integers" else spread / np.sqrt(shape[1])
    low, high = (None if end is None else approximate(end) for end in (block.low, block.high))
    if low is None:
        return spread if high is None else high - abs(spread)
    if high is None:
        return low + abs(spread)
    return low + (high - low) * ((0.5 + spread / (high - low)) % 1)


def is_integral(domain: Domain) -> bool:
    return all(
        block.kind == "integers" or (block.members and all(approximate(member) % 1 == 0 for member in block.members))
        for block in domain.blocks
    )
