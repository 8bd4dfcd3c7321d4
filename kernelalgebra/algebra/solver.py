"""Statements about forms, put to z3's decision procedure for real polynomials. Each atom is a variable."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations
from typing import TYPE_CHECKING

import z3

from kernelalgebra.algebra.budget import Undecided, checkpoint, seconds_left
from kernelalgebra.algebra.forms import NOTHING, UNIT, Atom, Form, Rational, alone
from kernelalgebra.algebra.special import cosine, sine, turned
from kernelalgebra.algebra.statements import (
    Junction,
    Relation,
    Statement,
    defining_conditions,
    range_conditions,
    same_sign,
    statement,
)
from kernelalgebra.language.functions import FUNCTIONS

if TYPE_CHECKING:
    from kernelalgebra.algebra.context import Context

MAX_DEGREE, MAX_VARIABLES, MAX_TERMS = 40, 60, 600


def _numeral(value: Rational) -> str:
    return f"(- {_numeral(-value)})" if value < 0 else f"(/ {value.numerator}.0 {value.denominator}.0)"


class Problem:
    """SMT-LIB text, in which names are all our own. Whatever is asserted is true in the context."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.lines: list[str] = []
        self.symbols: dict[object, str] = {}
        self.terms = 0

    def _declare(self, meaning: object, sort: str = "Real") -> str:
        if len(self.symbols) > MAX_VARIABLES:
            raise Undecided("too many variables")
        self.symbols[meaning] = symbol = f"v{len(self.symbols)}"
        self.lines.append(f"(declare-const {symbol} {sort})")
        return symbol

    def require(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def variable(self, atom: Atom) -> str:
        if atom not in self.symbols:
            symbol = self._declare(atom)
            low, high, low_open, high_open, skips_zero = self.context.signs.of_atom(atom)
            for end, side, is_open in ((low, 1, low_open), (high, -1, high_open)):
                if not isinstance(end, float):
                    rounded = end if end.denominator < 10**6 else side * Fraction(math.floor(side * end * 10**6), 10**6)
                    self.require(f"({'>' if side > 0 else '<'}{'' if is_open else '='} {symbol} {_numeral(rounded)})")
            if skips_zero:
                self.require(f"(distinct {symbol} 0.0)")
            for condition in range_conditions(self.context, atom) + defining_conditions(self.context, atom):
                self.require(self.text(statement(self.context, condition)))
        return self.symbols[atom]

    def _power(self, atom: Atom, exponent: Rational) -> list[str]:
        """Roots and reciprocals are new variables. They exist, since forms come from defined trees."""
        if abs(exponent.numerator) + exponent.denominator > MAX_DEGREE:
            raise Undecided("too high a degree")
        symbol = self.variable(atom)
        if exponent.denominator > 1:
            if (atom, exponent.denominator) not in self.symbols:
                root = self._declare((atom, exponent.denominator))
                self.require(f"(and (>= {root} 0.0) (= {symbol} (* {' '.join([root] * exponent.denominator)})))")
            symbol = self.symbols[atom, exponent.denominator]
        if exponent < 0:
            if symbol not in self.symbols:
                self.require(f"(= 1.0 (* {symbol} {self._declare(symbol)}))")
            symbol = self.symbols[symbol]
        return [symbol] * abs(exponent.numerator)

    def _polynomial(self, form: Form) -> str:
        self.terms += len(form.terms)
        if self.terms > MAX_TERMS:
            raise Undecided("too many terms")
        terms = (
            f"(* 1.0 {' '.join([_numeral(c), *(s for pair in monomial for s in self._power(*pair))])})"
            for monomial, c in form.ordered
        )
        return f"(+ 0.0 0.0 {' '.join(terms)})"

    def text(self, fact: Statement) -> str:
        if isinstance(fact, Junction):
            return f"({fact.op} {'true' if fact.op == 'and' else 'false'} {' '.join(map(self.text, fact.parts))})"
        if fact.op in ("integer", "fractional"):
            if self.context.signs.is_integer(fact.form):
                whole = "true"
            elif fact.form.rational is not None:
                whole = "false"
            else:
                whole = self.symbols.get(fact.form) or self._declare(fact.form, "Bool")
            return whole if fact.op == "integer" else f"(not {whole})"
        relation = {"==": "=", "!=": "distinct"}.get(fact.op, fact.op)
        return f"({relation} {self._polynomial(fact.form)} 0.0)"

    def finished(self, facts: Iterable[Statement]) -> str:
        """The text, with the facts and with what relates the atoms to one another."""
        for fact in facts:
            self.require(self.text(fact))
        atoms = [atom for atom in self.symbols if isinstance(atom, Atom) and atom.kind in FUNCTIONS]
        for a, b in combinations(atoms, 2):
            if a.kind == b.kind and (slope := FUNCTIONS[a.kind].slope):
                ordered = same_sign((alone(a) - alone(b)).expr, ((a.args[0] - b.args[0]) * slope).expr)
                self.require(self.text(statement(self.context, ordered)))
        for a, b in permutations((atom for atom in atoms if atom.kind in ("sin", "cos")), 2):
            if a.args[0].primitive == b.args[0].primitive and (
                ratio := Fraction(b.args[0].content) / a.args[0].content
            ) in range(2, 9):
                real, imaginary = turned(
                    UNIT, NOTHING, cosine(self.context, a.args[0]), sine(self.context, a.args[0]), int(ratio)
                )
                self.require(self.text(Relation("==", alone(b) - (real if b.kind == "cos" else imaginary))))
        return "\n".join(self.lines)


@lru_cache(maxsize=2000)
def _is_unsatisfiable(text: str, effort: int) -> bool:
    """In a z3 context of its own: what a used one can prove depends on what it was asked before."""
    solver = z3.Tactic("qfnra-nlsat", z3.Context()).solver()
    # The resource limit keeps answers repeatable, but does not bound time. z3 would swallow the user's Ctrl-C.
    solver.set(rlimit=effort, timeout=1 + int(1000 * max(0, min(seconds_left(), effort / 2e5))), ctrl_c=False)
    solver.from_string(text)
    answer = solver.check()
    checkpoint()
    return bool(answer == z3.unsat)


def follows(context: Context, goal: Statement, facts: Iterable[Statement]) -> bool:
    problem = Problem(context)
    problem.require(f"(not {problem.text(goal)})")
    return _is_unsatisfiable(problem.finished(facts), context.effort)
