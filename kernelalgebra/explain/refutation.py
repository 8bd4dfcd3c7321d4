"""A confirmed counterexample, laid out so that it can be redone on a calculator."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby, product

from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.witness import Confirmed
from kernelalgebra.explain.document import Block, Equation, Inline, Matrix, Paragraph, Symbols, Table, Text, enumerated
from kernelalgebra.explain.equalities import call, tidied
from kernelalgebra.explain.latex import latex
from kernelalgebra.explain.names import Names
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import REALS
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ONE, Expr, X, Y, add, mul, name, node

# Past these counts, a reader is better served by the JSON.
_LISTED_POINTS, _LISTED_COORDINATES, _LISTED_RUNS = 24, 24, 4
_SUMMED_POINTS = 3


def parameter_values(confirmed: Confirmed) -> list[Inline]:
    """a = 1 and f(x) = x^2."""
    arguments = {"kernel": (X, Y), "function": (X,), "series": (X,)}
    pairs = []
    for symbol, text in confirmed.counterexample.parameters.items():
        args = arguments.get(confirmed.claim.assumptions.kind(symbol) or "")
        pairs.append([Equation(call(symbol, *args) if args else name(symbol), parse(text))])
    return enumerated(pairs)


def refutation(confirmed: Confirmed) -> list[Block]:
    witness, names = confirmed.counterexample, Names(confirmed.claim)
    values = parameter_values(confirmed)
    opening: list[Inline] = ["Let ", *values, ", and take "] if values else ["Take "]
    if witness.kind == "indefinite":
        return _indefinite(confirmed, opening, names)
    if witness.kind == "asymmetric":
        p, q = (name(names.numbered("point")) for _ in witness.points)
        chosen = enumerated([Equation(z, _point(point))] for z, point in zip((p, q), witness.points, strict=True))
        there, back = call(names.letter("psd"), p, q), call(names.letter("psd"), q, p)
        shown = [*_valued([there], confirmed.values[0]), ", but ", *_valued([back], confirmed.values[1])]
        return [Paragraph([*opening, *chosen, ". Then ", *shown, ". A kernel must be symmetric."])]
    numbers = list(map(_number, confirmed.values))
    paths: list[Inline] = []
    if numbers and witness.paths:
        along: Iterable[Text] = (
            [limit, " when ", X, " and ", Y, " come in from the directions ", _point(u), " and ", _point(v)]
            for limit, (u, v) in zip(numbers, witness.paths, strict=True)
        )
        paths = [": it tends to ", *enumerated(along, ", but to ")]
    pair: Text = [Equation(X, _point(witness.points[0])), " and ", Equation(Y, _point(witness.points[-1]))]
    why = [f". There the formula has {confirmed.reason}", *paths, ". A kernel must be real and finite."]
    return [Paragraph([*opening, *pair, *why])]


def _point(coordinates: Sequence[str]) -> Expr:
    return node("list", *map(parse, coordinates)) if coordinates[1:] else parse(coordinates[0])


def _listed(coordinates: Sequence[str]) -> list[Inline]:
    """A long point is given by its runs of equal coordinates, and not at all if it has many."""
    if len(coordinates) <= _LISTED_COORDINATES:
        return [_point(coordinates)]
    runs = [(parse(value), len(list(run))) for value, run in groupby(coordinates)]
    words: Iterable[Text] = ([value, f" ({times} times)" if times > 1 else ""] for value, times in runs)
    return enumerated(words, ", then ") if len(runs) <= _LISTED_RUNS else []


def _is_rounded(text: str) -> bool:
    return "." in text or "e" in text


def _number(text: str) -> Symbols:
    """A fraction or a decimal, as the checker wrote it."""
    digits, _, exponent = text.partition("e")
    return Symbols(text, rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else text)


def _valued(subject: Text, text: str) -> list[Inline]:
    return [*subject, " is about " if _is_rounded(text) else " is ", _number(text)]


def _indefinite(confirmed: Confirmed, opening: list[Inline], names: Names) -> list[Block]:
    witness = confirmed.counterexample
    points, weights = witness.points, witness.weights or []
    kernel, p, w = (names.letter(role) for role in ("psd", "point", "weight"))
    count, dimension = len(points), len(points[0])
    place = f" in dimension {dimension}" if confirmed.claim.domain.dimension is None else ""
    blocks: list[Block] = []
    if count > _LISTED_POINTS or not all(map(_listed, points)):
        listed = f"the {count} points{place} and their weights that the result lists in its JSON form."
        blocks.append(Paragraph([*opening, listed]))
    elif count == 1:
        value = _valued([call(kernel, name(p), name(p))], confirmed.gram[0][0])
        why = ", but a valid kernel is never negative on the diagonal."
        point: list[Inline] = [Equation(name(p), _point(points[0])), place]
        if dimension > _LISTED_COORDINATES:
            point = ["the point ", name(p), f"{place} with the coordinates ", *_listed(points[0])]
        return [Paragraph([*opening, *point, ". Then ", *value, why])]
    else:
        header: list[list[Inline]] = [[name("i")], ["point ", name(f"{p}_i")], ["weight ", name(f"{w}_i")]]
        rows: list[list[list[Inline]]] = [[[str(i + 1)], _listed(points[i]), [parse(weights[i])]] for i in range(count)]
        blocks += [Paragraph([*opening, f"these {count} points{place}, with a weight for each."]), Table(header, rows)]
    entry = call(kernel, name(f"{p}_i"), name(f"{p}_j"))
    if confirmed.gram:
        verb = "is about" if any(_is_rounded(text) for row in confirmed.gram for text in row) else "is"
        blocks.append(Paragraph(["The Gram matrix, with entries ", entry, f", {verb}"]))
        blocks.append(Matrix(name(names.letter("gram")), [list(map(_number, row)) for row in confirmed.gram]))
    term = node("mul", name(f"{w}_i"), name(f"{w}_j"), entry)
    weighted: list[Inline] = [Symbols(f"the sum over i and j of {term}", rf"\sum_{{i,j}} {latex(term)}")]
    if count <= _SUMMED_POINTS:
        weighted += [" is ", _written_out(names.letter("gram"), confirmed.gram, weights), ", which"]
    total = _valued(weighted, confirmed.total)
    return [*blocks, Paragraph(["Then ", *total, ". For a valid kernel, no such sum is negative."])]


def _written_out(letter: str, gram: Sequence[Sequence[str]], weights: Sequence[str]) -> Expr:
    """K11 - 2*K12 + K22."""
    terms, context = [], Context.of(Claim(ONE, REALS, Assumptions()))
    for i, j in product(range(len(gram)), repeat=2):
        is_paired = i != j and gram[i][j] == gram[j][i]
        if not (is_paired and i > j):
            entry = name(f"{letter}{i + 1}{j + 1}")
            terms.append(tidied(mul(1 + is_paired, parse(weights[i]), parse(weights[j]), entry), context))
    return add(*terms)
