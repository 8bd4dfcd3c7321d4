"""Random points and parameters that a claim admits, many of them on a boundary."""

from contextlib import suppress
from fractions import Fraction
from functools import cache

from kernelalgebra.language.tree import X
from tests.reference import Sample, Undefined, Unreliable, mp

_TEXT = "0 0 1 -1 1 2 -2 3 1/2 -1/2 1/3 3/2 -3/4 9/10 5/2 4 -3 1/10 7"
_FRACTIONS = list(map(Fraction, _TEXT.split()))
NUMBERS = [mp.mpf(value.numerator) / value.denominator for value in _FRACTIONS] + [mp.pi / 2, +mp.pi]
_MATRIX_SIZE = 16


@cache
def _numbers_in(block):
    ends = [Sample({}).number(end) for end in (block.low, block.high, *block.members) if end is not None]
    return [value for value in NUMBERS + ends if _meets({"x": [value]}, block.coordinate_conditions(X))]


def _coordinates(rng, block):
    if block.curved:
        vector = [rng.choice(NUMBERS) for _ in range(block.size)]
        vector[rng.randrange(block.size)] = rng.choice(NUMBERS[2:])
        if block.kind == "simplex":
            return [abs(value) / mp.norm(vector, 1) for value in vector]
        radius = 1 if block.kind == "sphere" else rng.choice([0, 0.5, 0.96875])
        return [radius * value / mp.norm(vector) for value in vector]
    return rng.choices(_numbers_in(block), k=block.size)


def point(rng, domain):
    return [value for block in domain.blocks for value in _coordinates(rng, block)]


def _declared(rng, declaration, sizes):
    kind, symbol = declaration.kind, declaration.name
    size = sizes.get(declaration.size, declaration.size)
    if kind == "vector":
        return {symbol: [rng.choice(NUMBERS) for _ in range(size or sizes["dim"])]}
    if kind in ("matrix", "psd"):
        # Every leading block of a diagonal matrix is the square of that of its root.
        rows = [rng.choices(range(-2, 3), k=_MATRIX_SIZE) for _ in range(_MATRIX_SIZE)]
        root = [[abs(value) * (i == j) for j, value in enumerate(row)] for i, row in enumerate(rows)]
        square = [[value**2 for value in row] for row in root]
        return {symbol: rows} if kind == "matrix" else {symbol: square, f"sqrtm({symbol})": root}
    c = rng.choice(NUMBERS)

    def mixed(u):
        return mp.fsum((i + 1) * value for i, value in enumerate(u)) - c

    return {
        symbol: {
            "function": lambda u: [mixed(u) ** (i + 1) - i for i in range(size or 1)],
            "kernel": lambda u, v: [mixed(u) * mixed(v) + abs(c) * (u == v)],
            "series": lambda u: [abs(c) + u[0] ** 3],
        }[kind]
    }


def _parameters(rng, claim):
    sizes = {each.size: rng.randint(0, 2) for each in claim.assumptions.declarations if isinstance(each.size, str)}
    sizes = {symbol: extra + claim.least_sizes.get(symbol, 1) for symbol, extra in sizes.items()}
    sizes["d"] = sizes["dim"] = claim.domain.dimension or claim.least_dimension + rng.choice([0, 0, 1, 2, 3])
    values = {symbol: [rng.choice(NUMBERS)] for symbol in claim.parameters}
    values |= {symbol: [mp.mpf(size)] for symbol, size in sizes.items() if symbol != "d"}
    for declaration in claim.assumptions.declarations:
        values |= _declared(rng, declaration, sizes)
    return values


def _meets(values, conditions):
    with suppress(Undefined, Unreliable):
        return all(all(Sample(values)(condition)) for condition in conditions)
    return False


def admitted(rng, claim, count, domain=None):
    """Parameters, and `count` points for them, in the claim's domain or else anywhere in another."""
    conditions = claim.assumptions.conditions
    for _ in range(200):
        values = _parameters(rng, claim)
        if _meets(values, [condition for condition in conditions if not condition.points]):
            region = domain or claim.domain
            region = region.with_dimension(region.dimension or int(values["dim"][0]))
            confining = [condition for condition in conditions if condition.points and not domain]
            drawn = (point(rng, region) for _ in range(count * 8))
            points = []
            for each in drawn:
                points += [each] * _meets(values | {"x": each}, confining)
                if len(points) == count:
                    return values, points
    raise LookupError(f"nothing was found that meets {claim.assumptions}")


def pairs(rng, claim, count):
    """Samples of the parameters with x and y. Some have x = y, and some of those the same index."""
    found = []
    for _ in range(count):
        values, (x, y) = admitted(rng, claim, 2)
        kind = rng.randrange(6)
        found.append(Sample(values | {"x": x, "y": x if kind < 2 else y}, same_index=kind == 0))
    return found
