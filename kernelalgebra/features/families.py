"""SymPy objects for a family of features, with how each of its indices ranges."""

from __future__ import annotations

from typing import Any

import sympy
from sympy.core.symbol import Str

_LATEX_WORDS = {"~": r"\sim", "in": r"\in", ">=": r"\geq"}


class Index(sympy.Basic):  # type: ignore[misc]
    """A variable, a statement about it with {} for each value, and those values."""

    @classmethod
    def of(cls, variable: Any, statement: str, *values: Any) -> Index:
        return cls(variable, Str(statement), *map(sympy.S, values[: statement.count("{}")]))

    @property
    def variable(self) -> Any:
        return self.args[0]

    def extended(self, statement: str, *values: Any) -> Index:
        return Index.of(self.variable, self.args[1].name + statement, *self.args[2:], *values)

    def _sympystr(self, printer: Any) -> str:
        return f"{printer._print(self.variable)} " + str(self.args[1].name).format(*map(printer._print, self.args[2:]))

    def _latex(self, printer: Any) -> str:
        first, statement = self.args[1].name.split(" ", 1)
        if first not in (*_LATEX_WORDS, "="):
            first, statement = r"\ ", f"{first} {statement}"
        pieces = [_latex_text(piece) for piece in statement.split("{}")]
        values = [*map(printer._print, self.args[2:]), ""]
        rest = "".join(piece + value for piece, value in zip(pieces, values, strict=True))
        return f"{printer._print(self.variable)} {_LATEX_WORDS.get(first, first)} {rest}"


def _latex_text(text: str) -> str:
    return r"\infty".join(rf"\text{{{part}}}" if part else "" for part in text.split("inf"))


class Family(sympy.Expr):  # type: ignore[misc]
    """One feature for each value of the indices. The kernel sums or integrates feature(x)*feature(y) over them."""

    is_commutative = True

    @property
    def feature(self) -> Any:
        return self.args[0]

    @property
    def indices(self) -> tuple[Index, ...]:
        return tuple(self.args[1:])

    def _sympystr(self, printer: Any) -> str:
        return f"{printer._print(self.feature)}  for {'; '.join(map(printer._print, self.indices))}"

    def _latex(self, printer: Any) -> str:
        return rf"{printer._print(self.feature)} \quad \text{{for }} " + r";\ ".join(map(printer._print, self.indices))
