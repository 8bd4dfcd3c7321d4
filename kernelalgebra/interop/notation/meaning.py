"""A syntax tree as an expression of the core language."""

from __future__ import annotations

import re
from itertools import pairwise

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation import calls
from kernelalgebra.interop.notation.copying import require_no_lowered_power
from kernelalgebra.interop.notation.names import Name
from kernelalgebra.interop.notation.points import Naming
from kernelalgebra.interop.notation.products import TRANSPOSE, Factor, Products
from kernelalgebra.interop.notation.runs import Piece, pieces_of, reach, require_clear, require_factor, unknown_function
from kernelalgebra.interop.notation.sums import Sums
from kernelalgebra.interop.notation.syntax import Syntax
from kernelalgebra.interop.notation.tokens import Token, pointing
from kernelalgebra.language import limits
from kernelalgebra.language.functions import FUNCTIONS, absolute, exp, log, maximum, norm, sqrt, where
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import (
    E,
    Expr,
    X,
    Y,
    add,
    all_of,
    any_of,
    contains,
    div,
    name,
    node,
    number,
    substitute,
)

_REDUCTIONS = ("sum", "prod", "mean")


class Meaning:
    """`on_numbers`: the domain is known to have one dimension. `bars_are_norms`: it is known to have more."""

    def __init__(self, naming: Naming, on_numbers: bool, bars_are_norms: bool) -> None:
        self.naming, self.notes, self.bars_are_norms = naming, naming.notes, bars_are_norms
        self.products = Products(naming.assumptions, on_numbers, self.notes)
        self.sums = Sums(naming)
        self.definitions: dict[Name, Expr] = {}
        # Conditions that must hold for a list of cases to cover every pair of points.
        self.coverage: list[tuple[Expr, Token]] = []
        self._elementwise = 0

    def whole(self, syntax: Syntax) -> Expr:
        expr = self.read(syntax)
        if contains(expr, TRANSPOSE):
            primes = [token for token in syntax.tokens() if token.kind == "TRANSPOSE"]
            raise (primes or [syntax.token])[0].error(
                "this reads as a transpose, but it multiplies no vector: write x^T y for an inner product, assume "
                "T > 0 if T is an exponent, or start with k(x, x') = if x' is a point"
            )
        return expr

    def read(self, syntax: Syntax) -> Expr:
        with pointing(syntax.token):
            return self._bounded(getattr(self, f"_{syntax.kind.lower()}")(syntax))

    def _bounded(self, expr: Expr) -> Expr:
        if expr.depth > 2 * limits.MAX_NESTING:
            raise FormulaError(f"operations are nested more than {2 * limits.MAX_NESTING} deep")
        if expr.size > limits.MAX_CHARACTERS:
            raise FormulaError(f"written out, the formula has more than {limits.MAX_CHARACTERS:,} operations")
        return expr

    def _choice(self, syntax: Syntax) -> Expr:
        chosen, test, other = map(self.read, syntax.parts[::2])
        return where(test, chosen, other)

    def _either(self, syntax: Syntax) -> Expr:
        return any_of(map(self.read, syntax.parts[::2]))

    def _both(self, syntax: Syntax) -> Expr:
        return all_of(map(self.read, syntax.parts[::2]))

    def _negation(self, syntax: Syntax) -> Expr:
        return node("not", self.read(syntax.parts[1]))

    def _comparison(self, syntax: Syntax) -> Expr:
        for middle in syntax.parts[2:-1:2]:
            for before, word in pairwise(middle.tokens()):
                if before.kind == "NUMBER" and word.kind == "NAME" and not word.tight:
                    raise word.error("this is ambiguous: write a comma between two conditions, or * for a product")
        sides = list(map(self.read, syntax.parts[::2]))
        links = []
        for sign, left, right in zip(syntax.parts[1::2], sides, sides[1:], strict=False):
            op = "==" if sign.text == "=" else sign.text
            whole = self._is_length(left) and self._is_length(right) and op in ("==", "!=")
            links.append(node(op, node("delta", left, right), 1) if whole else node(op, left, right))
        return all_of(links)

    def _is_length(self, expr: Expr) -> bool:
        """Whether a vector here is meant as a whole, and not coordinate by coordinate."""
        return self.bars_are_norms and not self._elementwise and self.products.is_vector(expr)

    def _sum(self, syntax: Syntax) -> Expr:
        require_no_lowered_power(syntax)
        terms, negated = [], False
        for part in syntax.parts:
            if part.kind == "SIGN":
                negated ^= part.text == "-"
            else:
                term = self._run(pieces_of(part))
                terms.append(-term if negated else term)
                negated = False
        return add(*terms)

    def _run(self, pieces: list[Piece]) -> Expr:
        factors: list[Factor] = []
        place = 0
        while place < len(pieces):
            piece, end = pieces[place], place + 1
            with pointing(piece.atom.token):
                if piece.atom.kind == "BIG" or piece.is_open_call:
                    end = reach(pieces, place)
                    value = self._over(piece, pieces[place + 1 : end])
                else:
                    value = self._factor(piece.factor)
                    if end < len(pieces):
                        require_factor(piece, pieces[end], value, self.naming)
                if place:
                    require_clear(pieces, place, factors[-1].value, value)
                factors.append(Factor(piece.op, -value if piece.negated else value, piece.atom.token))
            place = end
        return self.products.product(factors)

    def _over(self, head: Piece, rest: list[Piece]) -> Expr:
        """A sum, a product or a function that covers the factors after it."""
        if not rest or rest[0].op or len(head.factor.parts) > 1:
            raise FormulaError(f"expected the argument of {head.atom.text} after it, in brackets")
        if head.is_open_call:
            return self._call(head.atom, [self._run(rest)])
        tokens = [token for piece in rest for token in piece.factor.tokens()]
        return self.sums.read(head.atom.token, tokens, lambda: self._run(rest))

    def _factor(self, syntax: Syntax) -> Expr:
        atom, *marks = syntax.parts
        order = marks.pop(0) if marks and marks[0].kind == "subscript" and atom.text in ("‖", "|") else None
        value = self._norm(atom, order) if order else self.read(atom)
        # (1 - r)^2_+ is the square of the positive part.
        if len(marks) > 1 and marks[0].kind == "power" and (marks[1].kind, marks[1].text) == ("POSTFIX", "+"):
            marks[:2] = marks[1], marks[0]
        while marks:
            mark = marks.pop(0)
            with pointing(mark.token):
                if mark.kind == "power":
                    tower = [mark]
                    while marks and marks[0].kind == "power":
                        tower.append(marks.pop(0))
                    value = self._raised(value, self._exponent(tower))
                elif mark.kind == "method":
                    value = self._applied(mark.text[1:], [value, *self._arguments(mark.text[1:], mark.parts[1])])
                elif mark.kind == "subscript":
                    raise FormulaError("only a name or a norm can have a subscript")
                elif mark.kind == "TRANSPOSE":
                    value = node(TRANSPOSE, value)
                else:
                    value = node("factorial", value) if mark.text == "!" else maximum(value, 0)
                self._bounded(value)
        return value

    def _exponent(self, tower: list[Syntax]) -> Expr:
        value: Expr | None = None
        for power in reversed(tower):
            base = self.read(power.parts[-1])
            value = self._bounded(base if value is None else self._raised(base, value))
            value = -value if sum(part.text == "-" for part in power.parts[1:-1]) % 2 else value
        return number(1) if value is None else value

    @staticmethod
    def _raised(base: Expr, exponent: Expr) -> Expr:
        return exp(exponent) if base is E else base**exponent

    def _number(self, syntax: Syntax) -> Expr:
        return parse(syntax.text)

    def _name(self, syntax: Syntax) -> Expr:
        word, (first, second) = syntax.token.name, self.naming.points
        if word in self.definitions:
            return self.definitions[word]
        if word.base == "delta" and word.sub in (f"{first}{second}", f"{second}{first}"):
            return node("delta", X, Y)
        if word.base == "delta" and len(word.sub) == 2 and word.sub.isalpha():
            if set(word.sub) != {first.sub, second.sub}:
                raise FormulaError(f"{word} is ambiguous: write delta(x, y) by value, or noise(1) by index")
            self.notes.append(f"{word} is read as noise(1), which goes by index and not by value")
            return node("noise", 1)
        found = self.sums.meaning(word)
        return self.naming.meaning(word) if found is None else found

    def _big(self, syntax: Syntax) -> Expr:
        raise FormulaError(f"put this {syntax.text} in brackets, with what it covers")

    def _indexed(self, syntax: Syntax) -> Expr:
        base, index = syntax.parts
        return substitute(parse(f"v{index.text}"), {name("v"): self.read(base)})

    def _binary(self, syntax: Syntax) -> Expr:
        first, second = map(self.read, syntax.parts[1:])
        if syntax.text == "root":
            return second ** div(1, first)
        return div(first, second) if syntax.text == "frac" else node("binomial", first, second)

    def _root(self, syntax: Syntax) -> Expr:
        return sqrt(self.read(syntax.parts[1]))

    def _cases(self, syntax: Syntax) -> Expr:
        rows = [[p for p in row.parts if p.kind.islower()] for row in syntax.parts if row.kind == "case"]
        if any(len(row) == 1 for row in rows[:-1]):
            raise FormulaError("only the last case can be 'otherwise'")
        if len(rows[-1]) == 2:
            self.coverage.append((any_of(self.read(row[1]) for row in rows), syntax.token))
        value = self.read(rows[-1][0])
        for chosen, test in reversed(rows[:-1]):
            value = self._bounded(where(self.read(test), self.read(chosen), value))
        return value

    def _group(self, syntax: Syntax) -> Expr:
        if syntax.text == "‖":
            return self._norm(syntax, None)
        items = list(map(self.read, syntax.parts[1:-1:2]))
        if syntax.text == "⟨":
            if len(items) != 2:
                raise FormulaError("an inner product needs two arguments, as in <x, y>")
            return self.products.inner(*items)
        if syntax.text == "[" and len(items) > 1:
            return node("list", *items)
        if len(items) != 1:
            hint = ": write <x, y> for an inner product, or [a, b] for a vector" if items else ""
            raise FormulaError(f"expected one expression in these brackets{hint}")
        if syntax.text == "|":
            return norm(items[0]) if self._is_length(items[0]) else absolute(items[0])
        return node("floor", items[0]) if syntax.text == "⌊" else items[0]

    def _norm(self, group: Syntax, subscript: Syntax | None) -> Expr:
        if len(group.parts) != 3:
            raise FormulaError("expected one expression inside the norm")
        vector = self.read(group.parts[1])
        multiplied = vector.op == "mul" and sum(map(self.products.is_vector, vector.args)) > 1
        if multiplied and not any(token.kind == "TIMES" for token in group.tokens()):
            raise FormulaError("nothing joins the points in this norm, which is ambiguous: was a minus sign lost?")
        if subscript is None:
            return norm(vector)
        written = "".join(token.text for token in subscript.tokens()[1:]).strip("{}")
        space = re.fullmatch(r"(?:L|l|ell)[_^]?\{?(\d+|p|inf|infty)", written)
        order = parse(space[1].removesuffix("ty")) if space else self.read(subscript.parts[1])
        if self.products.is_matrix(order):
            return sqrt(node("dot", vector, node("matmul", order, vector)))
        if any(symbol[0].isupper() for symbol in order.names):
            raise FormulaError(f"the norm with subscript {order} is ambiguous: give its order, or assume psd({order})")
        return norm(vector) if order is number(2) else norm(vector, order)

    def _arguments(self, function: str, group: Syntax) -> list[Expr]:
        if group.text not in "([{":
            return [self.read(group)]
        found = []
        for item in group.parts[1:-1:2]:
            is_keyword = item.kind == "comparison" and item.parts[1].text == "=" and function not in ("where", "I")
            keyword = "".join(token.text for token in item.tokens()) if is_keyword else ""
            if is_keyword and function == "norm" and item.text in ("ord", "p"):
                found.append(self.read(item.parts[2]))
            elif is_keyword and keyword not in ("axis=-1", "dim=-1"):
                raise item.token.error(f"cannot read {keyword}: write the formula for one pair of points")
            elif not is_keyword:
                found.append(self.read(item))
        return found

    def _call(self, syntax: Syntax, args: list[Expr] | None = None) -> Expr:
        function, group, subscript, power = syntax.text, *map(syntax.part, ("group", "subscript", "power"))
        height = self._exponent([power]) if power else None
        if height is number(-1):
            if function not in calls.INVERSES:
                raise FormulaError(f"{function}^-1 is ambiguous: it may be the inverse function or the reciprocal")
            function, height = calls.INVERSES[function], None
        if args is None:
            if group is None:
                raise FormulaError(f"{function} is a function: expected '(' after it")
            args = (self._reduced if calls.core_name(function) in _REDUCTIONS else self._arguments)(function, group)
        if subscript is None:
            value = self._applied(function, args)
        elif function == "log" and len(args) == 1:
            value = log(*args) / log(self.read(subscript.parts[1]))
        elif function in calls.BESSELS and len(args) == 1:
            value = node(calls.BESSELS[function], self.read(subscript.parts[1]), *args)
            self.notes.append(f"{function} with a subscript is read as the Bessel function {value.op}")
        else:
            raise unknown_function("".join(token.text for token in [syntax.token, *subscript.tokens()]), self.naming)
        return value if height is None else value**height

    def _reduced(self, function: str, group: Syntax) -> list[Expr]:
        """The argument of sum(...), in which x_i is x and bars act on each coordinate."""
        self._elementwise += 1
        with self.sums.implied(group.tokens()) as finish:
            args = list(map(finish, self._arguments(function, group)))
        self._elementwise -= 1
        return args

    def _applied(self, function: str, args: list[Expr]) -> Expr:
        op = calls.core_name(function)
        if function in self.naming.assumptions.callables:
            return node("apply", *args, value=function)
        if op not in FUNCTIONS and op not in calls.ALIASES:
            raise unknown_function(function, self.naming)
        if op == "dot" and len(args) == 2:
            return self.products.dot(*args)
        if function in ("gamma", "beta", "delta") and len(args) == 1 and args[0].points:
            is_sum = args[0].op in ("add", "name") and not contains(args[0], "neg")
            if function != "gamma" or not is_sum:
                call = {"gamma": "Gamma(t)", "beta": "beta(a, b)", "delta": "delta(x, y)"}[function]
                raise FormulaError(f"{function}(...) is ambiguous: write {function}*(...), or {call} for the function")
        return calls.called(function, args)
