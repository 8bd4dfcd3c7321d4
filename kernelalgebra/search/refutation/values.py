"""Values to try for the parameters, and formulas for the declared functions, simplest first."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import cycle, islice

from kernelalgebra.algebra.balls import PRECISIONS, Evaluation
from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.algebra.precision import precision
from kernelalgebra.algebra.scalars import Gap, Scalar, enclose, fraction, rational, tree_of
from kernelalgebra.checker.entries import STRICT, constant
from kernelalgebra.language.assumptions import Declaration
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import (
    COMPARISONS,
    DIM,
    RESERVED,
    Expr,
    Operand,
    X,
    conjuncts,
    name,
    node,
    number,
    subterms,
)

Values = dict[str, Expr]

_NUMBERS = "1, 2, -1, 1/2, 3, -1/2, 3/2, 4, -2, 1/4, 0, 5/2, 10, 1/10, 3/4, -3, 5, -1/10, -10, 100, 1/100, 1/1000, 1000"
_FORMULAS = {
    "kernel": "1; dot(x,y); 2; 0; delta(x,y); exp(-norm(x-y)^2); 1 + dot(x,y); dot(x,y)^2; 4*dot(x,y); 1/2; "
    "1/4*dot(x,y); 1/2*delta(x,y); exp(dot(x,y)); dot(cos(x),cos(y)) + dot(sin(x),sin(y)); 1 + delta(x,y)",
    "series": "x; 1; x^2; 1 + x; 2*x; exp(x); 0; x^3; 2",
    "function": "sum(x); 1; 1 + dot(x,x); -1; exp(sum(x)); 2; -sum(x); sum(x)^3; 2 + sin(sum(x)); 0; exp(3*sum(x)); "
    "1/2; tanh(sum(x)); 1/2 + 1/4*tanh(sum(x))",
}
_MAX_MATRIX = 64
_MAX_STEPS = 3000


@lru_cache(maxsize=64)
def _parsed(texts: str, separator: str = ";") -> list[Expr]:
    return list(map(parse, texts.split(separator)))


def _matrices(size: int, semidefinite: bool) -> list[Expr]:
    entries: list[Callable[[int, int], int]] = [lambda i, j: i == j]
    if not semidefinite:
        entries += [lambda i, j: -(i == j), lambda i, j: i < j, lambda i, j: i != j]
    entries += [lambda i, j: 1, lambda i, j: (-1) ** (i + j), lambda i, j: 4 * (i == j), lambda i, j: 1 + (i == j)]
    entries += [lambda i, j: (i == j) * (i + 1), lambda i, j: i == j == 0, lambda i, j: 0]
    return [_list(_list(int(entry(i, j)) for j in range(size)) for i in range(size)) for entry in entries]


def _list(items: Iterable[Operand]) -> Expr:
    return node("list", *items)


def _repeated(patterns: str, size: int) -> list[Expr]:
    return [_list(islice(cycle(_parsed(pattern, ",")), size)) for pattern in patterns.split(";")]


def _declared_options(claim: Claim, declared: Declaration, dimension: int) -> list[Expr]:
    size = dimension if declared.size in ("d", "dim") else declared.size
    if isinstance(size, str):
        size = max(claim.least_sizes.get(size, 1), min(dimension, 2))
    if declared.kind == "vector":
        return _repeated("1; 1, 2; -1; 2; 1, -1; 1/2; 1, 0; 3; 0", size or dimension)
    if declared.kind in ("matrix", "psd"):
        uses = [term for term in subterms(claim.formula) if term.op == "matmul" and declared.name in term.args[0].names]
        lengths = [claim.shapes(term) or (None, 1) for term in uses]
        sizes = [offset + (dimension if symbol else 0) for symbol, offset in lengths] or [2, 3, 5]
        return [matrix for side in sizes if side <= _MAX_MATRIX for matrix in _matrices(side, declared.kind == "psd")]
    if size is None:
        plain = _FORMULAS[declared.kind]
        scalar = dimension == 1 and declared.kind == "function"
        return _parsed(plain.replace("sum(x)", "x").replace("dot(x,x)", "x^2") if scalar else plain)
    lists = _repeated("x[0], x[-1], 1; 1; sum(x), 1; cos(sum(x)), sin(sum(x)), 0; sum(x), sum(x)^2, 0; -1", size)
    return [X] * (size == dimension) + lists


class Chooser:
    """Assignments that meet every assumption that is about numbers alone. The others are checked with the points."""

    def __init__(self, claim: Claim, dimension: int) -> None:
        self.claim, self.dimension, self.symbols = claim, dimension, claim.parameters
        self.declared = {
            symbol: _declared_options(claim, found, dimension)
            for symbol in self.symbols
            if (found := claim.assumptions.declaration(symbol))
        }
        plain = (RESERVED - {"x", "y"}).union(self.symbols).difference(self.declared)
        conditions = [part for whole in claim.assumptions.conditions for part in conjuncts(whole)]
        self.conditions = [condition for condition in conditions if condition.names <= plain]
        # A value that merely divides by zero says nothing about the kernel.
        terms = [term for term in subterms(claim.formula) if term.args]
        self.divisors = [term.args[1] for term in terms if term.op == "div" and term.args[1].names <= plain]
        self.fixed = [term for term in terms if term.names <= plain and term.op in ("pow", "gamma", "log")]

    def __iter__(self) -> Iterator[Values]:
        """The simplest, then each parameter moved in turn, then all at once."""
        seen: set[tuple[Expr, ...]] = set()
        for values in self._candidates():
            if (key := tuple(values[symbol] for symbol in self.symbols)) not in seen:
                seen.add(key)
                yield dict(zip(self.symbols, key, strict=True))

    def _candidates(self) -> Iterator[Values]:
        first = self._complete({}, None)
        if first is None:
            first = next(filter(None, (self._complete({}, random.Random(seed)) for seed in range(10))), None)
        if first is None:
            return
        yield first
        moves = [self._moves(first, symbol) for symbol in self.symbols]
        shuffler = random.Random(0)
        for turn in range(40 if self.symbols else 0):
            for move in moves:
                yield from islice(move, 1)
            for _ in range(min(turn, 3) if len(moves) > 1 else 0):
                yield from filter(None, [self._complete({}, shuffler)])

    def _moves(self, first: Values, symbol: str) -> Iterator[Values]:
        others = {other: value for other, value in first.items() if other != symbol}
        for option in self._options(symbol, others):
            if option is not first[symbol] and self._suits({**others, symbol: option}, symbol):
                yield {**others, symbol: option}

    def _complete(self, values: Values, shuffler: random.Random | None) -> Values | None:
        """Depth first, in a loop: there may be a thousand parameters."""
        pending: list[Iterator[Expr]] = []
        for _ in range(_MAX_STEPS // (10 if shuffler else 1) + 30 * len(self.symbols)):
            if len(values) == len(self.symbols):
                return values if self._suits(values, None) else None
            symbol = self.symbols[len(values)]
            if len(pending) == len(values):
                options = self._options(symbol, values)
                if shuffler:
                    ranked = [(rank * shuffler.random() ** 2, option) for rank, option in enumerate(options, 3)]
                    options = (option for _, option in sorted(ranked, key=lambda pair: pair[0]))
                pending.append(options)
            if (option := next(pending[-1], None)) is None:
                if not values:
                    break
                pending.pop()
                values.popitem()
            elif self._suits({**values, symbol: option}, symbol):
                values[symbol] = option
        return None

    def _evaluation(self, values: Values, names: frozenset[str]) -> Evaluation:
        known = {name(symbol): constant(values[symbol]) for symbol in names - RESERVED}
        return Evaluation(STRICT, {**known, DIM: rational(self.dimension)})

    def _value(self, term: Expr, values: Values) -> Scalar:
        with precision(PRECISIONS[0]):
            found: Scalar = self._evaluation(values, term.names)(term)
            return found

    def _suits(self, values: Values, latest: str | None) -> bool:
        checkpoint()

        def due(terms: list[Expr]) -> Iterator[Scalar]:
            for term in terms:
                own = term.names - RESERVED
                if (latest in own if latest else not own) and own <= values.keys():
                    yield self._value(term, values)

        nonzero = latest is None or all(value != 0 for value in due(self.divisors))
        finite = latest is None or Gap.POLE not in due(self.fixed)
        return nonzero and finite and all(value == 1 for value in due(self.conditions))

    def _options(self, symbol: str, others: Values) -> Iterator[Expr]:
        if symbol in self.declared:
            yield from self.declared[symbol]
            return
        usual = _parsed(_NUMBERS, ",")
        yield from usual[:9]
        edges = list(dict.fromkeys(self._edges(self.conditions, symbol, others)))
        near = sorted(set(map(_nearby, edges)))
        between = [(low + high) / 2 for low, high in zip(near, near[1:], strict=False)]
        wide = [value for edge in near for value in (edge // 1 + 1, -(-edge // 1) - 1, 2 * edge, edge / 2)]
        close = [edge + side * Fraction(1, size) for size in (2, 10, 100, 1000) for edge in near for side in (1, -1)]
        yield from dict.fromkeys([*map(number, between + wide), *edges, *usual[9:], *map(number, close)])

    def towards(self, condition: Expr, values: Values, symbol: str) -> list[Values]:
        """With that number moved to just short of where the condition starts to hold, the nearest first."""
        others = {other: value for other, value in values.items() if other != symbol}
        now, edges = _nearby(values[symbol]), set(map(_nearby, self._edges([condition], symbol, others)))
        edge = min(sorted(edges), key=lambda edge: abs(edge - now), default=now)
        steps = [Fraction(1 if now > edge else -1, parts) for parts in (10, 4, 2)]
        moved = ({**values, symbol: number(edge + step)} for step in steps if abs(step) < abs(now - edge))
        return [option for option in moved if self._suits(option, symbol)]

    def _edges(self, conditions: list[Expr], symbol: str, others: Values) -> Iterator[Expr]:
        """Where the two sides of a comparison meet, if they are linear in the symbol."""
        for condition in conditions:
            for term in subterms(condition):
                if term.op in COMPARISONS and symbol in term.names and term.names - RESERVED <= {symbol, *others}:
                    one, two = (self._value(term.args[0] - term.args[1], {**others, symbol: number(t)}) for t in (1, 2))
                    if not isinstance(one, Gap) and not isinstance(two, Gap):
                        root = self._value(1 + tree_of(one) / (tree_of(one) - tree_of(two)), {})
                        if not isinstance(root, Gap) and abs(enclose(root)) < 1e30:
                            yield tree_of(root)


def _nearby(edge: Expr) -> Fraction:
    with precision(PRECISIONS[0]):
        value = Evaluation(STRICT, {})(edge)
    return fraction(value) if edge.op == "number" else Fraction(f"{float(enclose(value)):.3g}")
