"""Conditions on parameters and points, and declarations of arbitrary kernels, functions and arrays."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kernelalgebra.errors import FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.parser import parse_list
from kernelalgebra.language.tree import COMPARISONS, CONNECTIVES, ONE, RESERVED, ZERO, Expr, conjuncts, name, node

CALLABLE_KINDS = ("kernel", "function", "series")
ARRAY_KINDS = ("vector", "matrix", "psd")
_DECLARED_NAME = re.compile(rf"\b(?:{'|'.join(CALLABLE_KINDS)})\s*\(\s*(\w+)")


@dataclass(frozen=True)
class Declaration:
    """`size` is the length of a vector or of a function's value: a number, or a name for any length."""

    kind: str
    name: str
    size: int | str | None = None

    def __str__(self) -> str:
        size = "" if self.size is None else f", R^{self.size}"
        return f"{self.kind}({self.name}{size})"


@dataclass(frozen=True)
class Assumptions:
    conditions: tuple[Expr, ...] = ()
    declarations: tuple[Declaration, ...] = ()

    @property
    def callables(self) -> list[str]:
        return [declared.name for declared in self.declarations if declared.kind in CALLABLE_KINDS]

    def declaration(self, symbol: str) -> Declaration | None:
        return next((declared for declared in self.declarations if declared.name == symbol), None)

    def kind(self, symbol: str) -> str | None:
        declared = self.declaration(symbol)
        return declared.kind if declared else None

    def adding(self, conditions: Iterable[Expr]) -> Assumptions:
        return self & Assumptions(tuple(conditions))

    def __and__(self, other: Assumptions) -> Assumptions:
        declarations = tuple(dict.fromkeys(self.declarations + other.declarations))
        names = [declared.name for declared in declarations]
        if len(set(names)) < len(names):
            raise FormulaError(f"{max(names, key=names.count)} is declared in two different ways")
        return Assumptions(tuple(dict.fromkeys(self.conditions + other.conditions)), declarations)

    def __str__(self) -> str:
        return ", ".join(map(str, self.declarations + self.conditions))


def parse_assumptions(text: str, declared: Iterable[str] = ()) -> Assumptions:
    """`declared` names functions and kernels that were declared elsewhere."""
    if not text.strip():
        return Assumptions()
    conditions: list[Expr] = []
    declarations: list[Declaration] = []
    for item in parse_list(text, [*CALLABLE_KINDS, *ARRAY_KINDS, *declared, *_DECLARED_NAME.findall(text)]):
        parts = conjuncts(item)
        stated = [part for part in parts if part.op == "apply" and part.value in CALLABLE_KINDS + ARRAY_KINDS]
        declarations += map(_declaration, stated)
        conditions += [require_condition(part) for part in (parts if stated else [item]) if part not in stated]
    return Assumptions() & Assumptions(tuple(conditions), tuple(declarations))


def require_condition(expr: Expr) -> Expr:
    if expr.op in CONNECTIVES:
        for arg in expr.args:
            require_condition(arg)
    elif expr.op not in (*COMPARISONS, "integer") and expr not in (ZERO, ONE):
        raise FormulaError(f"expected a comparison such as a > 0, integer(n) or a declaration, but found {expr}")
    return expr


def _declaration(call: Expr) -> Declaration:
    subject, *rest = call.args
    if subject.op != "name" or subject.value in RESERVED:
        raise FormulaError(f"{call} must declare a new name")
    if call.value in CALLABLE_KINDS and subject.value in (*FUNCTIONS, *CALLABLE_KINDS, *ARRAY_KINDS):
        raise FormulaError(f"{subject} is a built-in function, so {call} needs another name")
    if not rest:
        return Declaration(call.value, subject.value)
    size = rest[0].args[-1] if rest[0].op == "pow" else rest[0]
    if call.value in ("function", "vector") and rest == [node("pow", name("R"), size)]:
        if size.op == "name":
            return Declaration(call.value, subject.value, size.value)
        if size.op == "number" and size.value.denominator == 1 and 1 <= size.value <= limits.MAX_DIMENSION:
            return Declaration(call.value, subject.value, int(size.value))
    raise FormulaError(f"cannot read {call}: only a function or a vector takes a size, as in function(f, R^3)")
