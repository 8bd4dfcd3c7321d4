"""SymPy expressions, in and out."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.calls import ALIASES, called
from kernelalgebra.interop.notation.names import Name, symbol_name
from kernelalgebra.interop.notation.points import Naming, name_points
from kernelalgebra.interop.notation.reader import assembled, read_assumptions
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.sympy_form import SYMPY_CONDITIONS, SYMPY_CONSTANTS, SYMPY_FUNCTIONS, sympy_form
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.functions import integer, sqrt, where
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import (
    DIM,
    HALF,
    RESERVED,
    Expr,
    differs,
    div,
    equals,
    mul,
    name,
    node,
    number,
    substitute,
)

_OPS = {head: op for op, head in (SYMPY_FUNCTIONS | SYMPY_CONDITIONS).items()}
_CONSTANTS = {constant: name(label) for label, constant in SYMPY_CONSTANTS.items()}


def to_sympy(source: object, domain: str | None = None, assume: str = "") -> Any:
    """Any kernel, or a tree, as a SymPy expression with its bound values in place.

    Names are plain Symbols. A point is a Symbol in one dimension, else an IndexedBase counted from 0.
    """
    from kernelalgebra.interop.reading import kernel

    claim = kernel(Kernel(source) if isinstance(source, Expr) else source, domain, assume).claim()
    return sympy_form(claim.formula, claim)


def from_sympy(source: Any, domain: Domain | None, assume: str) -> Kernel:
    """The points are found by name, as in typed maths. What a symbol is declared to be becomes an assumption."""
    stated = read_assumptions(assume, domain, Assumptions())
    header = None
    if isinstance(source, sympy.Lambda):
        if len(source.variables) != 2:
            raise FormulaError(f"a Lambda must take the two points, but this takes {len(source.variables)} argument(s)")
        header, source = (_name(source.variables[0]), _name(source.variables[1])), source.expr
    importer = _Importer(stated.assumptions)
    written = importer.read(source)
    words = set(importer.symbols)
    primed = next(((word._replace(primes=0), word) for word in sorted(words) if word.primes == 1), None)
    naming = name_points(words, stated.assumptions, "core", header, primed)
    formula = naming.resolved(written)
    if importer.dimension:
        if any(symbol == importer.dimension for symbol in importer.symbols.values()):
            formula = substitute(formula, {name(str(_name(importer.dimension))): DIM})
            naming.notes.append(f"{importer.dimension}, the number of coordinates, is read as the dimension")
        if domain is None and importer.dimension.is_Integer:
            domain = parse_domain(f"R^{importer.dimension}")
    kept = {word: symbol for word, symbol in importer.symbols.items() if symbol != importer.dimension}
    stated.assumptions = stated.assumptions.adding(_declared_ranges(kept, naming, domain))
    return assembled(formula, naming, domain, stated)


def _declared_ranges(symbols: dict[Name, Any], naming: Naming, domain: Domain | None) -> list[Expr]:
    """A domain that is given replaces what is declared of the points."""
    conditions = []
    for word, symbol in symbols.items():
        if word.base in RESERVED - {"x", "y"} or (domain and naming.is_point(word)):
            continue
        subject = name(str(word))
        signs = {
            "positive": subject > 0,
            "negative": subject < 0,
            "nonnegative": subject >= 0,
            "nonpositive": subject <= 0,
            "nonzero": differs(subject, 0),
        }
        conditions += [condition for fact, condition in signs.items() if symbol.assumptions0.get(fact)][:1]
        conditions += [integer(subject)] if symbol.assumptions0.get("integer") else []
    return conditions


def _name(symbol: Any) -> Name:
    # SymPy's own spelling, since lambda is a keyword.
    word = symbol_name("lambda" if symbol.name == "lamda" else symbol.name)
    if word is None or str(word) in ("e", "inf"):
        raise FormulaError(f"the symbol {symbol} cannot name a parameter: rename it, or use SymPy's E or oo")
    return word


class _Importer:
    """To a tree whose names are the symbols' own."""

    def __init__(self, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self.symbols: dict[Name, Any] = {}
        # The number of coordinates, where a sum or a matrix shows it.
        self.dimension: Any = None
        self.index: Any = None
        self.depth = 0

    def read(self, term: Any) -> Expr:
        self.depth += 1
        expr = self._converted(term) if self.depth <= 2 * limits.MAX_NESTING else None
        if expr is None or expr.depth > 2 * limits.MAX_NESTING:
            raise FormulaError(f"operations are nested more than {2 * limits.MAX_NESTING} deep")
        self.depth -= 1
        return expr

    def _converted(self, term: Any) -> Expr:
        if isinstance(term, sympy.MatrixBase | sympy.MatrixExpr | MatrixElement):
            return self._matrix_entry(term)
        if term in _CONSTANTS:
            return _CONSTANTS[term]
        if term.is_Rational or term.is_Float or term in (sympy.true, sympy.false):
            return _number(term)
        if isinstance(term, sympy.Indexed):
            return self._indexed(term)
        if isinstance(term, sympy.Symbol):
            return self._symbol(term)
        if isinstance(term, sympy.Mul | sympy.Pow):
            return self._product(term)
        if isinstance(term, sympy.Piecewise):
            return self._piecewise(term)
        if isinstance(term, sympy.Sum | sympy.Product):
            return self._reduction(term)
        if isinstance(term, sympy.Add):
            return node("add", *map(self.read, term.as_ordered_terms()))
        return self._call(term)

    def _symbol(self, symbol: Any) -> Expr:
        if symbol == self.index:
            raise FormulaError(f"{symbol} counts the coordinates, so it can only be an index, as in x[{symbol}]")
        word = _name(symbol)
        if self.symbols.setdefault(word, symbol) != symbol:
            raise FormulaError(f"two different symbols are both named {word}")
        return name(str(word))

    def _product(self, term: Any) -> Expr:
        above, below = [], []
        for factor in sympy.Mul.make_args(term):
            if factor.is_Pow and factor.exp.is_Number and factor.exp.is_negative:
                below.append(_power(self.read(factor.base), -self.read(factor.exp)))
            else:
                above.append(_power(*map(self.read, factor.args)) if factor.is_Pow else self.read(factor))
        negated = bool(above) and above[0] is number(-1)
        quotient = div(mul(*above[negated:]), mul(*below)) if below else mul(*above[negated:])
        return -quotient if negated else quotient

    def _piecewise(self, term: Any) -> Expr:
        *cases, (value, last) = term.args
        if last != sympy.true:
            raise FormulaError("a Piecewise may not cover every pair of points: end it with (value, True)")
        expr = self.read(value)
        for chosen, test in reversed(cases):
            expr = where(self.read(test), self.read(chosen), expr)
        return expr

    def _call(self, term: Any) -> Expr:
        label = type(term).__name__
        if term.func in _OPS:
            op, args = _OPS[term.func], list(map(self.read, term.args))
            return node(op, *args) if op in SYMPY_CONDITIONS else called(op, args)
        if isinstance(term, AppliedUndef):
            label = str(symbol_name(label) or label)
            if label not in self.assumptions.callables:
                raise FormulaError(f"unknown function {label}: assume function({label}) or kernel({label})")
            return node("apply", *map(self.read, term.args), value=label)
        if isinstance(term, sympy.KroneckerDelta):
            return equals(*map(self.read, term.args))
        if isinstance(term, sympy.sinc):
            return called("sin", [argument := self.read(term.args[0])]) / argument
        if isinstance(term, sympy.Heaviside):
            return self.read(term.rewrite(sympy.Piecewise))
        # Every value is real.
        if isinstance(term, sympy.conjugate | sympy.UnevaluatedExpr):
            return self.read(term.args[0])
        if isinstance(term, sympy.Function) and label in ALIASES:
            return called(label, list(map(self.read, term.args)))
        raise FormulaError(f"SymPy's {label} has no counterpart in the formula language")

    def _indexed(self, term: Any) -> Expr:
        base, (place, *others) = self._symbol(term.base.label), term.indices
        if len(others) == 1:
            return node("entry", base, *map(self.read, term.indices))
        if not others and place == self.index:
            return base
        # x[dim - 1] is the last coordinate.
        from_back = place - (self.dimension or sympy.Symbol("dim"))
        position = from_back if from_back.is_Integer and not place.is_Integer and from_back < 0 else place
        if others or not position.is_Integer or abs(position) > limits.MAX_DIMENSION:
            raise FormulaError(f"cannot read {term}: an index is a whole number, or runs over all the coordinates")
        return node("index", base, value=int(position))

    def _note_dimension(self, count: Any) -> None:
        if self.dimension not in (None, count):
            raise FormulaError(f"the points cannot have both {self.dimension} and {count} coordinates")
        self.dimension = count

    def _reduction(self, term: Any) -> Expr:
        (index, low, high), *others = term.limits
        op, count = "sum" if isinstance(term, sympy.Sum) else "prod", high - low + 1
        indexed = any(index in part.indices for part in term.function.atoms(sympy.Indexed))
        if count.is_Integer and 0 < count <= limits.MAX_POINTS and (low == 0 or not indexed) and not others:
            terms = [self.read(term.function.subs(index, low + step)) for step in range(count)]
            return node("add" if op == "sum" else "mul", *terms) if count > 1 else terms[0]
        if others or not indexed or low not in (0, 1) or not (count.is_Symbol or count.is_Integer):
            raise FormulaError(f"cannot read {term}: it must run over all the coordinates, or between two numbers")
        if self.index is not None and self.index in term.free_symbols:
            raise FormulaError("a sum inside a sum over coordinates cannot use the outer index")
        self._note_dimension(count)
        outer, self.index = self.index, index
        body = self.read(term.function)
        self.index = outer
        return node(op, body)

    def _matrix_entry(self, term: Any) -> Expr:
        """The one entry of a 1 by 1 matrix, such as x.T*y."""
        if isinstance(term, MatrixElement) and isinstance(term.parent, sympy.MatrixSymbol) and term.parent.cols == 1:
            self._note_dimension(term.parent.rows)
            return self._indexed(sympy.IndexedBase(term.parent.name)[term.i])
        if isinstance(term, MatrixElement) or term.shape != (1, 1):
            raise FormulaError(f"{term} is a matrix: expected one number, such as (x.T*y)[0, 0] for column vectors")
        return self.read(term[0, 0])


def _number(term: Any) -> Expr:
    if term.is_Float:
        # A Python float means its shortest decimal, and any other the digits that SymPy prints.
        return parse(repr(float(term)) if sympy.Float(float(term)) == term else str(term))
    return number(Fraction(term.p, term.q) if term.is_Rational else int(bool(term)))


def _power(base: Expr, exponent: Expr) -> Expr:
    return base if exponent is number(1) else sqrt(base) if exponent is HALF else base**exponent
