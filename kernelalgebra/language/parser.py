"""The core syntax: text to a tree. Nothing is executed."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection
from fractions import Fraction
from typing import NoReturn

from kernelalgebra.errors import FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import (
    COMPARISONS,
    CONNECTIVES,
    Expr,
    add,
    all_of,
    any_of,
    div,
    mul,
    name,
    node,
    number,
)

_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z_]\w*|\*\*|[<>=!]=|\S", re.ASCII)
_IS_NAME = re.compile(r"[A-Za-z_]").match
_IS_NUMBER = re.compile(r"\.?\d", re.ASCII).match
_PRODUCT_OF_POINTS = re.compile(r"[xy]{2,}")
_END = ""


class NestedTooDeeply(FormulaError):
    """No other reading of the text would do better."""


def parse(text: str, declared: Collection[str] = ()) -> Expr:
    """One expression. `declared` names the user's own functions and kernels."""
    parser = _Parser(text, declared)
    return parser.finish(parser.expression())


def parse_list(text: str, declared: Collection[str] = ()) -> list[Expr]:
    """Expressions separated by commas."""
    parser = _Parser(text, declared)
    return [parser.finish(item) for item in parser.items(_END)]


def pointing_at(text: str, offset: int, message: str) -> FormulaError:
    start = max(0, offset - 50)
    excerpt = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text[start : offset + 30])
    return FormulaError(f"{message}\n    {excerpt}\n    {' ' * (offset - start)}^")


class _Parser:
    def __init__(self, text: str, declared: Collection[str]) -> None:
        if len(text) > limits.MAX_CHARACTERS:
            raise FormulaError(f"the text has {len(text):,} characters; the limit is {limits.MAX_CHARACTERS:,}")
        self.text, self.declared = text, declared
        self.tokens: list[str] = [*_TOKEN.findall(text), _END]
        self.place = self.nesting = 0

    def fail(self, message: str, place: int | None = None) -> NoReturn:
        offsets = [match.start() for match in _TOKEN.finditer(self.text)] + [len(self.text.rstrip())]
        raise pointing_at(self.text, offsets[self.place if place is None else place], message)

    def expected(self, wanted: str) -> NoReturn:
        token = self.tokens[self.place]
        hint = "; to compare, write ==" if token == "=" else ""
        self.fail(f"expected {wanted}, but {f'found {token[:30]!r}' if token else 'the text ends'}{hint}")

    def take(self, *choices: str) -> str | None:
        token = self.tokens[self.place]
        if token not in choices:
            return None
        self.place += token != _END
        return token

    def close(self, closer: str) -> None:
        if self.take(closer) is None:
            self.expected(f"an operator such as * or {repr(closer) if closer else 'the end'}")

    def finish(self, expr: Expr) -> Expr:
        self.close(_END)
        return self.shallow(expr)

    def shallow(self, expr: Expr) -> Expr:
        if expr.depth > 2 * limits.MAX_NESTING:
            self.fail(f"operations are nested more than {2 * limits.MAX_NESTING} deep")
        return expr

    def items(self, closer: str) -> list[Expr]:
        found = [self.expression()]
        while self.take(","):
            found.append(self.expression())
        self.close(closer)
        return found

    def expression(self) -> Expr:
        choices = [[self.comparison()]]
        while word := self.take("and", "or"):
            if word == "or":
                choices.append([])
            choices[-1].append(self.comparison())
        return any_of(map(all_of, choices))

    def comparison(self) -> Expr:
        negations = 0
        while self.take("not"):
            negations += 1
        left, links = self.sum(), []
        while op := self.take(*COMPARISONS):
            right = self.sum()
            links.append(node(op, left, right))
            left = right
        result = all_of(links) if links else left
        for _ in range(negations):
            result = self.shallow(node("not", result))
        return result

    def sum(self) -> Expr:
        terms = [self.product()]
        while self.tokens[self.place] in ("+", "-"):
            terms.append(self.product())
        return add(*terms)

    def negative(self) -> bool:
        flipped = False
        while sign := self.take("+", "-"):
            flipped ^= sign == "-"
        return flipped

    def product(self) -> Expr:
        flipped = self.negative()
        factors = [self.power()]
        while op := self.take("*", "/", "@"):
            right = self.power()
            if op == "*":
                factors.append(right)
            else:
                left = mul(*factors)
                factors = [self.shallow(div(left, right) if op == "/" else node("matmul", left, right))]
        return -mul(*factors) if flipped else mul(*factors)

    def power(self) -> Expr:
        self.nesting += 1
        if self.nesting > limits.MAX_NESTING:
            raise NestedTooDeeply(f"brackets and powers are nested more than {limits.MAX_NESTING} deep")
        flipped = self.negative()
        result = self.atom()
        while self.take("["):
            result = self.shallow(self.subscript(result))
        if self.take("^", "**"):
            result = result ** self.power()
        self.nesting -= 1
        return -result if flipped else result

    def subscript(self, base: Expr) -> Expr:
        start = self.place
        first = None if self.tokens[start] == ":" else self.sum()
        if first is not None and self.take(","):
            result = node("entry", base, first, self.sum())
        elif self.take(":"):
            last = None if self.tokens[self.place] == "]" else self.sum()
            result = node("slice", base, value=(self.position(first, start) or 0, self.position(last, start)))
        else:
            result = node("index", base, value=self.position(first, start))
        self.close("]")
        return result

    def position(self, index: Expr | None, place: int) -> int | None:
        if index is None:
            return None
        if index.op != "number" or index.value.denominator != 1 or abs(index.value) > limits.MAX_DIMENSION:
            self.fail(f"expected a whole number up to {limits.MAX_DIMENSION:,} as an index", place)
        return int(index.value)

    def atom(self) -> Expr:
        token = self.tokens[self.place]
        if self.take("("):
            inner = self.expression()
            self.close(")")
            return inner
        if self.take("["):
            return node("list", *self.items("]"))
        if _IS_NUMBER(token):
            digits, _, shift = token.lower().partition("e")
            if len(token) > limits.MAX_DIGITS or len(digits) + abs(int(shift or 0)) > limits.MAX_DIGITS:
                self.fail(f"a number may have at most {limits.MAX_DIGITS:,} digits")
            self.place += 1
            return number(int(token) if token.isdigit() else Fraction(token))
        if not _IS_NAME(token) or token in CONNECTIVES:
            self.expected("a number, a name or '('")
        if self.tokens[self.place + 1] == "(":
            return self.call(token)
        if _PRODUCT_OF_POINTS.fullmatch(token):
            self.fail(f"{token} is not a parameter: did you mean {'*'.join(token)}?")
        if token in FUNCTIONS and token not in ("gamma", "beta", "delta", "noise"):
            self.fail(f"{token} is a function: expected '(' after it")
        self.place += 1
        return name(token)

    def call(self, function: str) -> Expr:
        start = self.place
        if function not in FUNCTIONS and function not in self.declared:
            near = difflib.get_close_matches(function.lower(), [*FUNCTIONS, *self.declared], 1)
            advice = f"write {function}*(...) for a product, or assume function({function}) or kernel({function})"
            self.fail(f"unknown function {function}: " + (f"did you mean {near[0]}?" if near else advice))
        self.place += 2
        args = self.items(")")
        if function not in FUNCTIONS:
            return node("apply", *args, value=function)
        arities = FUNCTIONS[function].arities
        if len(args) not in arities:
            self.fail(f"{function} takes {' or '.join(map(str, arities))} argument(s), not {len(args)}", start)
        return node(function, *args)
