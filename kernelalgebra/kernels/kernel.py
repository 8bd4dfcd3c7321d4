"""A formula with its domain, assumptions and bound values, and the operators that build one from others."""

from __future__ import annotations

import difflib
import numbers
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from kernelalgebra.errors import DataError, FormulaError
from kernelalgebra.kernels.intersection import intersect
from kernelalgebra.kernels.letters import respelled
from kernelalgebra.kernels.substitution import at_points, fresh_names, renamed, renamed_assumptions, with_values
from kernelalgebra.kernels.values import Value, exactly, read_operand, read_value, require_admitted
from kernelalgebra.language import functions
from kernelalgebra.language.assumptions import CALLABLE_KINDS, Assumptions, parse_assumptions
from kernelalgebra.language.claim import Claim, default_domain
from kernelalgebra.language.domains import EVERY_DIMENSION, Domain, parse_domain
from kernelalgebra.language.tree import (
    RESERVED,
    Expr,
    X,
    Y,
    add,
    mul,
    subterms,
    swap,
    transform,
)

if TYPE_CHECKING:
    from kernelalgebra.numeric.evaluator import Evaluator


@dataclass(frozen=True, eq=False, repr=False)
class Kernel:
    """A candidate kernel. Building one never judges it: `check` does."""

    formula: Expr
    domain: Domain | None = None
    assumptions: Assumptions = Assumptions()
    values: Mapping[str, Value] = field(default_factory=dict)
    # How the input was read, where that was not literal.
    notes: tuple[str, ...] = ()
    # Values that an optimiser will move: arrays are computed at them, but the claim leaves them free.
    tunable: frozenset[str] = frozenset()

    # Makes a NumPy number on the left defer to the reflected operators.
    __array_ufunc__ = None

    def __post_init__(self) -> None:
        if not isinstance(self.formula, Expr):
            raise FormulaError("Kernel takes an expression tree: to read a formula, call kernel(...)")
        values = self._read_values(self.values)
        require_admitted(self.assumptions, values)
        object.__setattr__(self, "values", MappingProxyType(values))

    def _read_values(self, given: Mapping[str, object]) -> dict[str, Value]:
        self._require_known(given)
        return {symbol: read_value(symbol, value, self.assumptions.kind(symbol)) for symbol, value in given.items()}

    def _require_known(self, symbols: Iterable[str]) -> None:
        for symbol in symbols:
            if symbol not in self._names:
                near = difflib.get_close_matches(symbol, self.parameters, 1)
                advice = f"did you mean {near[0]}?" if near else f"it has {', '.join(self.parameters) or 'none'}"
                raise DataError(f"the kernel has no parameter {symbol}: {advice}")

    def _with(self, **changes: Any) -> Kernel:
        """A copy whose values are not read and tested again, which would make long sums quadratic."""
        return _assemble({part.name: getattr(self, part.name) for part in fields(self)} | changes)

    @cached_property
    def _names(self) -> frozenset[str]:
        declared = (declaration.name for declaration in self.assumptions.declarations)
        return self.formula.names.union(declared, *(c.names for c in self.assumptions.conditions)) - RESERVED

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Every parameter, bound or not, in order of appearance."""
        return self.unbound_claim.parameters

    @cached_property
    def unbound_claim(self) -> Claim:
        """The claim for every admitted value, whatever is bound."""
        return _claim(self.formula, self.domain, self.assumptions)

    def claim(self) -> Claim:
        """What `check` judges: the default domain is filled in, and bound values are substituted exactly."""
        fixed = {symbol: value for symbol, value in self.values.items() if symbol not in self.tunable}
        return with_values(self.unbound_claim, fixed) if fixed else self.unbound_claim

    def bind(self, /, **given: object) -> Kernel:
        """Set parameters to numbers, exact strings or arrays, and declared functions and kernels to formulas."""
        labels = [respelled(key, self._names) for key in given]
        if len(set(labels)) < len(labels):
            raise DataError(f"{max(labels, key=labels.count)} is given twice, in different spellings")
        given = dict(zip(labels, given.values(), strict=True))
        self._require_known(given)
        formulas = {key: given.pop(key) for key in list(given) if self.assumptions.kind(key) in CALLABLE_KINDS}
        values = {**self.values, **self._read_values(given)}
        require_admitted(self.assumptions, values)
        bound = self._with(values=values, tunable=self.tunable.difference(given))
        for symbol, formula in formulas.items():
            bound = bound._defining(symbol, formula)
        return bound

    def _defining(self, symbol: str, source: object) -> Kernel:
        outer, inner = _apart(self, self._operand(source))
        if symbol in inner.formula.names:
            raise FormulaError(f"the formula for {symbol} cannot use {symbol}")
        if self.assumptions.kind(symbol) != "kernel":
            _require_one_point(inner.formula, f"the function {symbol}")
        on_points = any(term.value == symbol and term.args == (X, Y) for term in subterms(outer.formula))
        merged = _merged(outer, inner if on_points else inner._with(domain=None), outer.formula, bool(on_points))

        def expand(term: Expr) -> Expr:
            if term.op != "apply" or term.value != symbol:
                return term
            return at_points(inner.formula, term.args[0], term.args[-1], merged.unbound_claim.shapes(term.args[0]))

        assumptions = Assumptions(
            tuple(transform(condition, expand) for condition in merged.assumptions.conditions),
            tuple(declared for declared in merged.assumptions.declarations if declared.name != symbol),
        )
        return replace(merged, formula=transform(outer.formula, expand), assumptions=assumptions)._validated()

    def _validated(self) -> Kernel:
        self.claim()
        return self

    @cached_property
    def _evaluator(self) -> tuple[Evaluator, dict[str, Value]]:
        values = {key: float(v) if isinstance(v, float) else v.astype(float) for key, v in self.values.items()}
        return _compiled(self.unbound_claim), values

    def gram(self, X: Any, Y: Any = None, **options: Any) -> Any:
        """The matrix of k(X[i], Y[j]). Rows are points, and a 1-D array is n numbers."""
        evaluator, values = self._evaluator
        return evaluator.gram(X, Y, values=values, **options)

    __call__ = gram

    def diag(self, X: Any) -> Any:
        evaluator, values = self._evaluator
        return evaluator.diag(X, values)

    def gradient(self, X: Any) -> Any:
        """The Gram matrix, and its derivative by each parameter at the bound values."""
        evaluator, values = self._evaluator
        return evaluator.gradient(X, values)

    def operator(self, X: Any) -> Any:
        """The Gram matrix as a SciPy LinearOperator that never stores it."""
        evaluator, values = self._evaluator
        return evaluator.operator(X, values)

    def weighted(self, function: object, assume: str = "") -> Kernel:
        """f(x)·k(x, y)·f(y), for a formula f in x."""
        extended = self._assuming(assume)
        weight = _require_one_point(extended._operand(function).formula, "a weight")
        return extended._combine(weight, lambda k, f: mul(f, k, swap(f)))._validated()

    def mapped(self, function: object, domain: str | None = None, assume: str = "") -> Kernel:
        """k(φ(x), φ(y)), for a formula φ in x, or a list of them. `domain` is where the new x lies."""
        extended = self._assuming(assume)
        outer, inner = _apart(extended, extended._operand(function))
        image = _require_one_point(inner.formula, "an input map")
        points, declarations = parse_domain(domain) if domain else None, outer.assumptions.declarations
        length = _claim(functions.dot(image, image), points, Assumptions((), declarations)).shapes(image)
        size, offset = length or (None, 1)
        if points is None and size == "dim" and self.domain and self.domain.dimension:
            points = EVERY_DIMENSION.with_dimension(self.domain.dimension - offset)
        if size is None:
            # A vector with an entry for each coordinate now has one for each coordinate of the image.
            own = [d for d in declarations if d.kind == "vector" and d.size is None and d.name in self._names]
            declarations = tuple(replace(d, size=offset) if d in own else d for d in declarations)

        def moved(expr: Expr) -> Expr:
            return at_points(expr, image, swap(image), length)

        old = len(self.assumptions.conditions)
        conditions = (*map(moved, outer.assumptions.conditions[:old]), *outer.assumptions.conditions[old:])
        assumptions = Assumptions(conditions, declarations)
        return replace(outer, formula=moved(outer.formula), domain=points, assumptions=assumptions)._validated()

    def _assuming(self, assume: str) -> Kernel:
        return replace(self, assumptions=self.assumptions & parse_assumptions(assume, self.assumptions.callables))

    def _operand(self, other: object) -> Kernel:
        if isinstance(other, Kernel):
            return other
        formula = read_operand(other, self.assumptions.callables)
        declarations = (d for d in self.assumptions.declarations if d.name in formula.names - self.values.keys())
        return Kernel(formula, assumptions=Assumptions((), tuple(declarations)))

    def _combine(self, other: object, join: Callable[[Expr, Expr], Expr]) -> Kernel:
        if not isinstance(other, Kernel | Expr | str | numbers.Number) and getattr(other, "ndim", None) != 0:
            return NotImplemented  # type: ignore[no-any-return]
        left, right = _apart(self, self._operand(other))
        return _merged(left, right, join(left.formula, right.formula))

    def __add__(self, other: object) -> Kernel:
        return self._combine(other, _sum)

    def __radd__(self, other: object) -> Kernel:
        # The built-in sum starts from 0.
        return self if isinstance(other, int) and other == 0 else self._combine(other, lambda k, c: _sum(c, k))

    def __sub__(self, other: object) -> Kernel:
        return self._combine(other, operator.sub)

    def __rsub__(self, other: object) -> Kernel:
        return self._combine(other, lambda k, c: c - k)

    def __mul__(self, other: object) -> Kernel:
        return self._combine(other, _product)

    def __rmul__(self, other: object) -> Kernel:
        return self._combine(other, lambda k, c: _product(c, k))

    def __truediv__(self, other: object) -> Kernel:
        return self._combine(other, operator.truediv)

    def __rtruediv__(self, other: object) -> Kernel:
        return self._combine(other, lambda k, c: c / k)

    def __pow__(self, other: object) -> Kernel:
        return self._combine(other, operator.pow)

    def __rpow__(self, other: object) -> Kernel:
        return self._combine(other, lambda k, c: c**k)

    def __neg__(self) -> Kernel:
        return self._with(formula=-self.formula)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        """Kept, since a tree hashes by its address, which changes once nothing holds it."""
        values = frozenset((symbol, exactly(value)) for symbol, value in self.values.items())
        return self.formula, self.domain, self.assumptions, values, self.tunable

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kernel) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.formula, self.domain, self.assumptions, dict(self.values), self.notes, self.tunable)

    def __str__(self) -> str:
        return str(self.claim().formula)

    def _repr_latex_(self) -> str:
        from kernelalgebra.explain.latex import latex

        return f"$\\displaystyle k(x, y) = {latex(self.claim().formula)}$"

    def __repr__(self) -> str:
        """A call that builds an equal kernel."""
        options = {"domain": str(self.domain or ""), "assume": str(self.assumptions)}
        arguments = [repr(str(self.formula)), *(f"{key}={text!r}" for key, text in options.items() if text)]
        values = [f"{'lambda_' if key == 'lambda' else key}={_literal(value)}" for key, value in self.values.items()]
        return f"kernel({', '.join(arguments)})" + (f".bind({', '.join(values)})" if values else "")


def exp(kernel: Kernel) -> Kernel:
    """The exponential of each value of a kernel."""
    if not isinstance(kernel, Kernel):
        raise FormulaError(f"exp takes a Kernel, not {type(kernel).__name__}: to read a formula, call kernel(...)")
    return kernel._with(formula=functions.exp(kernel.formula))


def Features(function: object, domain: str | None = None, assume: str = "") -> Kernel:
    """The kernel ⟨φ(x), φ(y)⟩ of a feature map, such as "[x[0], x[1]^2]"."""
    return Kernel(functions.dot(X, Y)).mapped(function, domain, assume)


def _assemble(parts: dict[str, Any]) -> Kernel:
    kernel = object.__new__(Kernel)
    vars(kernel).update(parts, values=MappingProxyType(dict(parts["values"])))
    return kernel


@lru_cache(maxsize=128)
def _claim(formula: Expr, domain: Domain | None, assumptions: Assumptions) -> Claim:
    return Claim(formula, domain or default_domain(formula, assumptions), assumptions)


@lru_cache(maxsize=128)
def _compiled(claim: Claim) -> Evaluator:
    from kernelalgebra.numeric.evaluator import Evaluator

    return Evaluator(claim)


def _literal(value: Value) -> str:
    if not isinstance(value, float):
        return f"[{', '.join(map(_literal, value))}]"
    exact = exactly(value)
    return repr(float(value)).removesuffix(".0") if exact is exactly(float(value)) else repr(str(exact))


def _require_one_point(formula: Expr, role: str) -> Expr:
    if "y" in formula.names:
        raise FormulaError(f"{role} is a formula in x alone, but {formula} mentions y")
    return formula


def _sum(*terms: Expr) -> Expr:
    return add(*(part for term in terms for part in (term.args if term.op == "add" else [term])))


def _product(*factors: Expr) -> Expr:
    return mul(*(part for factor in factors for part in (factor.args if factor.op == "mul" else [factor])))


def _apart(left: Kernel, right: Kernel) -> tuple[Kernel, Kernel]:
    """Free names are shared. A bound one belongs to its own operand, so it is renamed where the other uses it."""
    shared = left._names & right._names
    taken = {*left._names, *right._names} if shared else set()
    for symbol in shared.difference(left.values, right.values):
        if left.assumptions.kind(symbol) != right.assumptions.kind(symbol):
            raise FormulaError(f"{symbol} is declared in two different ways: rename it in one of the kernels")
    right = _renamed(right, shared.intersection(right.values), taken)
    return _renamed(left, (shared & right._names).intersection(left.values), taken), right


def _renamed(kernel: Kernel, symbols: frozenset[str], taken: set[str]) -> Kernel:
    if not symbols:
        return kernel
    names = fresh_names(symbols, taken)
    notes = (f"{new} is the bound {old} of an operand, renamed to keep it apart" for old, new in names.items())
    return kernel._with(
        formula=renamed(kernel.formula, names),
        assumptions=renamed_assumptions(kernel.assumptions, names),
        values={names.get(symbol, symbol): value for symbol, value in kernel.values.items()},
        notes=(*kernel.notes, *notes),
        tunable=frozenset(names.get(symbol, symbol) for symbol in kernel.tunable),
    )


def _merged(left: Kernel, right: Kernel, formula: Expr, same_points: bool = True) -> Kernel:
    domain, assumptions = left.domain, left.assumptions & right.assumptions
    if same_points and (left.domain or right.domain):
        first, second = (k.domain or default_domain(k.formula, k.assumptions) for k in (left, right))
        domain, conditions = intersect(first, second)
        assumptions = assumptions.adding(conditions) if conditions else assumptions
    return left._with(
        formula=formula,
        domain=domain,
        assumptions=assumptions,
        values={**left.values, **right.values},
        notes=tuple(dict.fromkeys(left.notes + right.notes)),
        tunable=left.tunable | right.tunable,
    )
