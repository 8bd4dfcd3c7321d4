"""Σ and Π: over all coordinates they become sum and prod, and between two numbers they are written out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.names import Name
from kernelalgebra.interop.notation.points import Naming
from kernelalgebra.interop.notation.tokens import MAX_TOKENS, Token
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import DIM, Expr, X, Y, add, contains, mul, name, node, number, transform

# Marks one coordinate of a vector, until its sum is closed.
_COORDINATE = "coordinate"
_ON_ONE_COORDINATE = {"dot": "mul", "delta": "=="}


class Sums:
    def __init__(self, naming: Naming) -> None:
        self.naming = naming
        # The open indices: a number while a sum is written out, None for every coordinate.
        self.indices: dict[str, int | None] = {}
        self.dimension: Name | None = None
        self._written_out = 0

    def find_dimension(self, tokens: list[Token]) -> None:
        """The n of Σ_{i=1}^n is the dimension, wherever else it stands."""
        for token in (token for token in tokens if token.kind == "BIG"):
            if match := re.fullmatch(r"([A-Za-z]|dim)(?:-1)?", token.name.sub):
                if self.dimension not in (None, Name(match[1])):
                    raise token.error(
                        f"one sum runs to {self.dimension} and this to {match[1]}: which is the dimension?"
                    )
                self.dimension = Name(match[1])

    def meaning(self, word: Name) -> Expr | None:
        """Of a name that a sum gives a meaning to."""
        if word == self.dimension:
            self.naming.notes.append(f"{word}, the upper limit of a sum or product, is read as the dimension")
            return DIM
        if str(word) in self.indices:
            if (count := self.indices[str(word)]) is None:
                raise FormulaError(f"{word} counts the coordinates, so it can only be a subscript, as in x_{word}")
            return number(count)
        side, sub = self.naming.coordinate(word) or (None, word.sub)
        if word in self.naming.points or (index := sub.strip("[]")) not in self.indices:
            return None
        count = self.indices[index]
        if side is not None:
            place = count if count is None or index == sub else count + 1
            return (
                node(_COORDINATE, (X, Y)[side], value=index)
                if place is None
                else self.naming.numbered(side, place, word)
            )
        if count is not None and not self.naming.assumptions.kind(word.base):
            return self.naming.meaning(Name(word.base, str(count)))
        if self.naming.assumptions.kind(word.base) != "vector":
            raise FormulaError(
                f"{word.base} is used as an array but is not declared as one: assume vector({word.base})"
            )
        if count is None:
            return node(_COORDINATE, name(word.base), value=index)
        return node("index", name(word.base), value=count - (index == sub and count > 0))

    def read(self, sign: Token, tokens: list[Token], body: Callable[[], Expr]) -> Expr:
        lower, upper = sign.name.base, sign.name.sub
        match = re.fullmatch(r"([A-Za-z]?)(?:=(\d{1,9}))?", lower)
        if not match:
            raise FormulaError(f"cannot read the range {lower}: expected one index, as in i=1")
        index, start = match.groups()
        if index in self.indices:
            raise FormulaError(f"the index {index} is already in use")
        if re.fullmatch(r"\d{1,9}", upper) and index:
            terms = [self._term(index, count, len(tokens), body) for count in range(int(start or 1), int(upper) + 1)]
            return add(*terms) if sign.text == "sum" else mul(*terms)
        if not re.fullmatch(r"([A-Za-z]|dim)-1" if start == "0" else r"[A-Za-z]?|dim", upper) or int(start or 1) > 1:
            raise FormulaError(
                f"a {sign.text} must run over all the coordinates, or between two numbers: give its closed form"
            )
        with self.implied(tokens, index) as finish:
            term = body()
            if index and not contains(term, _COORDINATE):
                raise FormulaError(
                    f"this {sign.text} is ambiguous: up to the next + or -, which is all that it covers by convention, "
                    f"no coordinate has the index {index}. Bracket all that it covers"
                )
            return node(sign.text, finish(term))

    def _term(self, index: str, count: int, cost: int, body: Callable[[], Expr]) -> Expr:
        self._written_out += cost
        if self._written_out > MAX_TOKENS:
            raise FormulaError("this has too many terms to write out")
        self.indices[index] = count
        term = body()
        del self.indices[index]
        return term

    @contextmanager
    def implied(self, tokens: list[Token], index: str = "") -> Iterator[Callable[[Expr], Expr]]:
        """Open an index over all coordinates; if none is named, the first that a point has in `tokens`."""
        places = (self.naming.coordinate(token.name) for token in tokens if token.kind == "NAME")
        letters = (sub.strip("[]") for _, sub in filter(None, places) if not sub.isdigit())
        index = index or next((letter for letter in letters if letter not in self.indices), "")
        if index:
            self.indices[index] = None
        yield lambda term: _closed(term, index)
        self.indices.pop(index, None)


def _closed(term: Expr, index: str) -> Expr:
    def on_one_coordinate(part: Expr) -> Expr:
        if part.op == _COORDINATE and part.value != index:
            raise FormulaError("a sum inside a sum over coordinates cannot use the outer index")
        if part.op in FUNCTIONS and FUNCTIONS[part.op].reduces and contains(part, _COORDINATE):
            return node("abs", part.args[0]) if part.op == "norm" else node(_ON_ONE_COORDINATE[part.op], *part.args)
        if part.op == "apply" and contains(part, _COORDINATE):
            raise FormulaError(f"{part.value} takes a whole point, so it cannot be applied to each coordinate")
        return part

    return transform(transform(term, on_one_coordinate), lambda part: part.args[0] if part.op == _COORDINATE else part)
