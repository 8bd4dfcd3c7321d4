"""A confirmed counterexample, laid out so that it can be redone on a calculator."""

from __future__ import annotations

from collections.abc import Sequence

from kernelalgebra.checker.witness import Confirmed
from kernelalgebra.explain.document import Block, Equation, Inline, Math, Matrix, Paragraph, Symbols, Table, enumerated
from kernelalgebra.explain.equalities import call
from kernelalgebra.explain.latex import latex
from kernelalgebra.explain.names import Names
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import Expr, X, Y, name, node

# Past these counts, a reader is better served by the JSON.
_LISTED_POINTS, _LISTED_COORDINATES = 24, 24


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
    kernel, letter = names.letter("psd"), names.letter("point")
    values = parameter_values(confirmed)
    opening: list[Inline] = ["Let ", *values, ", and take "] if values else ["Take "]
    if witness.kind == "indefinite":
        return _indefinite(confirmed, opening, names)
    points = [name(f"{letter}{place + 1}") for place in range(len(witness.points))]
    chosen = enumerated([Equation(p, _point(point))] for p, point in zip(points, witness.points, strict=True))
    there, back = call(kernel, points[0], points[-1]), call(kernel, points[-1], points[0])
    numbers = list(map(_number, confirmed.values))
    if witness.kind == "asymmetric":
        shown = [*_valued(there, confirmed.values[0]), ", but ", *_valued(back, confirmed.values[1])]
        return [Paragraph([*opening, *chosen, ". Then ", *shown, ". A kernel must be symmetric."])]
    paths: list[Inline] = []
    if numbers and witness.paths:
        along = (
            [limit, " when ", X, " and ", Y, " come in from the directions ", _point(u), " and ", _point(v)]
            for limit, (u, v) in zip(numbers, witness.paths, strict=True)
        )
        paths = [": it tends to ", *enumerated(along, ", but to ")]
    why = [". At ", there, f" the formula has {confirmed.reason}", *paths, ". A kernel must be real and finite."]
    return [Paragraph([*opening, *chosen, *why])]


def _point(coordinates: Sequence[str]) -> Expr:
    return node("list", *map(parse, coordinates)) if coordinates[1:] else parse(coordinates[0])


def _is_rounded(text: str) -> bool:
    return "." in text or "e" in text


def _number(text: str) -> Symbols:
    """A fraction or a decimal, as the checker wrote it."""
    digits, _, exponent = text.partition("e")
    return Symbols(text, rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else text)


def _valued(subject: Math, text: str) -> list[Inline]:
    return [subject, " is about " if _is_rounded(text) else " is ", _number(text)]


def _indefinite(confirmed: Confirmed, opening: list[Inline], names: Names) -> list[Block]:
    witness = confirmed.counterexample
    points, weights = witness.points, witness.weights or []
    kernel, p, w = (names.letter(role) for role in ("psd", "point", "weight"))
    count, dimension = len(points), len(points[0])
    place = f" in dimension {dimension}" if confirmed.claim.domain.dimension is None else ""
    blocks: list[Block] = []
    if count > _LISTED_POINTS or dimension > _LISTED_COORDINATES:
        listed = f"the {count} points{place} and their weights that the result lists in its JSON form."
        blocks.append(Paragraph([*opening, listed]))
    elif count == 1:
        value = _valued(call(kernel, name(p), name(p)), confirmed.gram[0][0])
        why = ", but a valid kernel is never negative on the diagonal."
        return [Paragraph([*opening, Equation(name(p), _point(points[0])), f"{place}. Then ", *value, why])]
    else:
        header: list[list[Inline]] = [[name("i")], ["point ", name(f"{p}_i")], ["weight ", name(f"{w}_i")]]
        rows: list[list[list[Inline]]] = [
            [[str(i + 1)], [_point(points[i])], [parse(weights[i])]] for i in range(count)
        ]
        blocks += [Paragraph([*opening, f"these {count} points{place}, with a weight for each."]), Table(header, rows)]
    entry = call(kernel, name(f"{p}_i"), name(f"{p}_j"))
    if confirmed.gram:
        rounded = ", rounded," if any(_is_rounded(text) for row in confirmed.gram for text in row) else ""
        blocks.append(Paragraph(["Their Gram matrix, with entries ", entry, f",{rounded[1:]} is"]))
        blocks.append(Matrix(name(names.letter("gram")), [list(map(_number, row)) for row in confirmed.gram]))
    term, total = node("mul", name(f"{w}_i"), name(f"{w}_j"), entry), _number(confirmed.total)
    text, tex = (f"about {total.text}", r"\approx") if _is_rounded(total.text) else (total.text, "=")
    weighted = Symbols(f"the sum over i and j of {term} is {text}", rf"\sum_{{i,j}} {latex(term)} {tex} {total.tex}")
    return [*blocks, Paragraph(["Then ", weighted, ". For a valid kernel, no such sum is negative."])]
