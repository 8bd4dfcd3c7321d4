"""The normal form: a sum of rational multiples of products of atoms, each to a rational power."""

from __future__ import annotations

import hashlib
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from kernelalgebra.algebra.budget import TooLarge, Undecided, checkpoint
from kernelalgebra.language.tree import Expr, node

Rational = int | Fraction
MAX_PRODUCTS = 60_000  # of one term by another, in one expansion
MAX_BITS = 14_000  # Python refuses to print a longer number
BINDERS = ("sum", "prod", "maxnorm", "apply", "linear")


class Window(NamedTuple):
    """The generic coordinate of a vector, with `front` and `back` coordinates cut off."""

    front: int
    back: int


Position = int | Window | None


class Atom:
    """A value that the normal form does not look into. Equal atoms are one object. The kinds are:

    name     value[0] at the position value[1]         base   args[0], kept whole under a root or in a denominator
    pow      args[0] to the symbolic power args[1]     where  args[1] if args[0] is 1, args[2] if it is 0
    sum, prod, maxnorm   of args[0] over the generic coordinate, which takes value[0] values
    apply    the declared value[0] at args, at the position value[1]
    linear   the matrix value[0] times the vector args, at the position value[1]
    entry    of the matrix value[0]                    noise  1 for the same index, else 0
    and the functions of the table, at args.
    """

    __slots__ = ("__weakref__", "args", "generic", "key", "kind", "names", "value")
    kind: str
    args: tuple[Form, ...]
    value: tuple[Any, ...]
    names: frozenset[str]
    generic: bool  # whether it varies with the generic coordinate
    key: str  # orders atoms in the same way in every run

    def __repr__(self) -> str:
        return self.key


_interned: WeakValueDictionary[tuple[Any, ...], Atom] = WeakValueDictionary()
_interning = threading.Lock()


def make_atom(kind: str, args: tuple[Form, ...] = (), value: tuple[Any, ...] = ()) -> Atom:
    with _interning:
        found = _interned.get((kind, args, value))
        if found is None:
            found = _interned[kind, args, value] = Atom()
            found.kind, found.args, found.value = kind, args, value
            own = value[:1] if kind in ("name", "apply", "linear", "entry") else ("x", "y") if kind == "noise" else ()
            sized = (value[0].symbol,) if kind in ("sum", "prod", "maxnorm") and value[0].symbol else ()
            found.names = frozenset(own + sized).union(*(arg.names for arg in args))
            found.generic = any(isinstance(part, Window) for part in value) or (
                kind not in BINDERS and any(arg.generic for arg in args)
            )
            key = f"{kind}{value or ''}{args or ''}"
            found.key = key if len(key) < 200 else key[:100] + hashlib.sha256(key.encode()).hexdigest()
        return found


Monomial = tuple[tuple[Atom, Rational], ...]


def tidy(value: Rational) -> Rational:
    """Whole numbers as int, which is several times faster than Fraction."""
    top, bottom = value.as_integer_ratio()
    if top.bit_length() > MAX_BITS or bottom.bit_length() > MAX_BITS:
        raise Undecided("a number is too large to work out")
    return top if bottom == 1 else value


def magnitude(value: Rational) -> Rational:
    return -value if value < 0 else value


def rational_power(base: Rational, exponent: int) -> Rational:
    if (max(abs(base.numerator), base.denominator).bit_length() - 1) * abs(exponent) > MAX_BITS:
        raise Undecided("a number is too large to work out")
    return tidy(Fraction(base) ** exponent)


def _order(monomial: Monomial) -> list[tuple[str, Rational]]:
    return [(atom.key, exponent) for atom, exponent in monomial]


class Form:
    """Immutable. Build one with `constant`, `term`, `total` and the operators."""

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __repr__(self) -> str:
        return "+".join(f"{coefficient}{monomial}" for monomial, coefficient in self.ordered)

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Rational]]:
        """The terms in a fixed order, the constant last."""
        return sorted(self.terms.items(), key=lambda item: (not item[0], _order(item[0])))

    @cached_property
    def atoms(self) -> list[Atom]:
        return sorted({atom for monomial in self.terms for atom, _ in monomial}, key=lambda atom: atom.key)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(atom.names for atom in self.atoms))

    @property
    def generic(self) -> bool:
        return any(atom.generic for atom in self.atoms)

    @property
    def rational(self) -> Rational | None:
        return self.terms.get((), 0) if len(self.terms) == (() in self.terms) else None

    @property
    def atom(self) -> Atom | None:
        """The atom, if the form is just that."""
        return self.atoms[0] if len(self.atoms) == 1 and self.terms == {((self.atoms[0], 1),): 1} else None

    @property
    def expr(self) -> Expr:
        """A tree that stands for this form."""
        return node("form", value=self)

    @cached_property
    def content(self) -> Rational:
        """Dividing by this leaves coprime whole coefficients, the first of them positive."""
        values = self.terms.values()
        size = Fraction(math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values)))
        return tidy(-size if values and self.ordered[0][1] < 0 else size or 1)

    @property
    def primitive(self) -> Form:
        return self if self.content == 1 else self * (1 / Fraction(self.content))

    def nested_atoms(self, entered: Callable[[Atom], Iterable[Form]] = lambda atom: atom.args) -> Iterator[Atom]:
        """Every atom at any depth, once, arguments first. `entered` chooses which arguments to look into."""
        seen: set[Atom] = set()

        def visit(form: Form) -> Iterator[Atom]:
            for atom in form.atoms:
                if atom not in seen:
                    seen.add(atom)
                    for arg in entered(atom):
                        yield from visit(arg)
                    yield atom

        return visit(self)

    def by_power(self, atom: Atom) -> dict[Rational, Form]:
        """The coefficient of each power of an atom."""
        groups: dict[Rational, dict[Monomial, Rational]] = {}
        for monomial, coefficient in self.terms.items():
            rest = tuple(pair for pair in monomial if pair[0] is not atom)
            groups.setdefault(dict(monomial).get(atom, 0), {})[rest] = coefficient
        return {exponent: Form(terms) for exponent, terms in groups.items()}

    def __add__(self, other: Form | Rational) -> Form:
        return total([self, other if isinstance(other, Form) else constant(other)])

    def __neg__(self) -> Form:
        return self * -1

    def __sub__(self, other: Form | Rational) -> Form:
        return self + -other

    def __mul__(self, other: Form | Rational) -> Form:
        if not isinstance(other, Form):
            return Form({monomial: tidy(c * other) for monomial, c in self.terms.items()} if other else {})
        require_affordable(len(self.terms) * len(other.terms))
        found: dict[Monomial, Rational] = {}
        for left, a in self.terms.items():
            checkpoint()
            for right, b in other.terms.items():
                for monomial, c in _reduced(left + right) if left and right else ((left or right, 1),):
                    found[monomial] = found.get(monomial, 0) + a * b * c
        return Form({monomial: tidy(c) for monomial, c in found.items() if c})

    def __pow__(self, count: int) -> Form:
        """To a whole power, not a negative one."""
        if len(self.terms) == 1:
            ((monomial, coefficient),) = self.terms.items()
            return term((atom, e * count) for atom, e in monomial) * rational_power(coefficient, count)
        if count > 200:
            raise Undecided("a power is too large to expand")
        return product([self] * count)


def constant(value: Rational) -> Form:
    return Form({(): tidy(value)} if value else {})


def term(powers: Iterable[tuple[Atom, Rational]]) -> Form:
    return Form(dict(_reduced(powers)))


def alone(atom: Atom) -> Form:
    return term([(atom, 1)])


def total(forms: Iterable[Form]) -> Form:
    found: dict[Monomial, Rational] = {}
    for form in forms:
        for monomial, coefficient in form.terms.items():
            found[monomial] = tidy(found[monomial] + coefficient) if monomial in found else coefficient
    return Form({monomial: c for monomial, c in found.items() if c})


def product(forms: Iterable[Form]) -> Form:
    ordered = sorted(forms, key=lambda form: len(form.terms)) or [UNIT]
    found, spent = ordered[0], 0
    for form in ordered[1:]:
        spent += len(found.terms) * len(form.terms)
        require_affordable(spent)
        found *= form
    return found


def require_affordable(products: int) -> None:
    if products > MAX_PRODUCTS:
        raise TooLarge("an expansion is too large to work out")


def _reduced(powers: Iterable[tuple[Atom, Rational]]) -> Iterable[tuple[Monomial, Rational]]:
    """Multiply out, using base(F) = F, abs(F)^2 = F^2, sign(F)^3 = sign(F) and ((-1)^n)^2 = 1."""
    merged: dict[Atom, Rational] = {}
    for atom, exponent in powers:
        merged[atom] = merged[atom] + exponent if atom in merged else exponent
    kept, spilled = [], []
    for atom, exponent in merged.items():
        kind = atom.kind
        if kind == "base" and atom.args[0].rational is not None:
            spilled.append(constant(rational_power(atom.args[0].terms[()], math.floor(exponent))))
            exponent %= 1
        elif kind in ("base", "abs") and exponent >= (step := 1 if kind == "base" else 2):
            spilled.append(atom.args[0] ** int(exponent // step * step))
            exponent %= step
        elif kind == "noise" and exponent > 0:
            exponent = 1
        elif kind == "sign" and exponent:
            exponent = 1 if exponent % 2 == 1 else 2
        elif kind == "pow" and atom.args[0].rational == -1:
            exponent %= 2
        if exponent:
            kept.append((atom, tidy(exponent)))
    monomial = tuple(sorted(kept, key=lambda pair: pair[0].key))
    return product([Form({monomial: 1}), *spilled]).terms.items() if spilled else ((monomial, 1),)


NOTHING, UNIT = constant(0), constant(1)
PI_ATOM = make_atom("name", value=("pi", None))
PI_FORM = alone(PI_ATOM)
