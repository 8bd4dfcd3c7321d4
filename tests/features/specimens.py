"""Parameter values and points that a claim admits, and how far a map is from its kernel there."""

import numpy as np

from kernelalgebra.kernels.constants import approximate
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.specimens import plain_values

VALUES = (1.5, 2, 0.5, 3, 0.25, -0.5, 1)


def bound(phi):
    """The map at values that its assumptions admit. A value of 1 comes last, since it hides a misplaced parameter."""
    return phi.bind(**plain_values(phi.claim, _dimension(phi.claim), VALUES))


def _dimension(claim):
    return claim.domain.dimension or max(3, claim.least_dimension)


def points(claim, count=12, seed=0):
    """In three dimensions, if the domain leaves that open."""
    generator = np.random.default_rng(seed)
    domain = claim.domain.with_dimension(_dimension(claim))
    found = np.hstack([_in_block(block, 20 * count, generator) for block in domain.blocks])
    return found[Evaluator(claim).admits(found)][:count]


def _in_block(block, count, generator):
    shape = count, block.size
    if block.members:
        return generator.choice([approximate(member) for member in block.members], shape)
    if block.kind == "simplex":
        return generator.dirichlet(np.ones(block.size), count)
    if block.curved:
        directions = generator.normal(size=shape)
        radii = 1 if block.kind == "sphere" else generator.uniform(0, 0.8, (count, 1))
        return radii * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    low, high = (None if end is None else approximate(end) for end in (block.low, block.high))
    if block.kind == "integers":
        return (-2 if low is None else low) + generator.integers(0, 4 if low == 0 else 6, shape).astype(float)
    low = (-1 if high is None else high - 2) if low is None else low
    high = low + 2 if high is None else high
    return low + (high - low) * generator.uniform(0.1, 0.9, shape)


def error(phi, kernel, X):
    """Relative, in the Frobenius norm."""
    features, gram = phi(X), kernel.gram(X)
    return np.linalg.norm(features @ features.T - gram) / (np.linalg.norm(gram) or 1)
