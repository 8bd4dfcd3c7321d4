"""Quick bounds on forms and trees, by intervals, factors and squares. The normal form relies on these alone."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from flint import arb

from kernelalgebra.algebra import normal
from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.algebra.factoring import factored, value_of
from kernelalgebra.algebra.forms import (
    NOTHING,
    PI_ATOM,
    UNIT,
    Atom,
    Form,
    Monomial,
    Position,
    Rational,
    alone,
    make_atom,
    term,
    total,
)
from kernelalgebra.algebra.intervals import AT_LEAST_ZERO, EVERYTHING, RELATED, Interval, evaluated, point
from kernelalgebra.algebra.statements import (
    Junction,
    Relation,
    Statement,
    cauchy_schwarz,
    is_bilinear,
    range_conditions,
    statement,
)
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.shapes import Length
from kernelalgebra.language.tree import Expr

if TYPE_CHECKING:
    from kernelalgebra.algebra.context import Context

_PI = evaluated(arb.pi)
_MAX_TERMS_TO_REFINE = 300


def _affine(form: Form) -> tuple[Form, Rational, Rational]:
    """(p, c, d) with form = c*p + d, where p is primitive and has no constant term."""
    shift = form.terms.get((), 0)
    rest = form - shift if shift else form
    return rest.primitive, rest.content, shift


def _solved(relation: Relation) -> tuple[Form, Interval]:
    core, scale, shift = _affine(relation.form)
    values = RELATED[relation.op]
    return core, (values.plus(point(-shift)) if shift else values).times(point(1 / Fraction(scale)))


class Signs:
    def __init__(self, context: Context, parent: Signs | None = None) -> None:
        self.context = context
        self._stated: dict[Form, Interval] = dict(parent._stated) if parent else {}
        self._nonzero: set[Form] = set(parent._nonzero) if parent else set()
        self._integers: set[Form] = set(parent._integers) if parent else set()
        self.forget()

    def forget(self) -> None:
        self._forms: dict[Form, Interval] = {}
        self._atoms: dict[Atom, Interval] = {}
        self._trees: dict[tuple[Expr, Position], Interval] = {}

    def record(self, fact: Statement) -> None:
        if isinstance(fact, Junction):
            for part in fact.parts if fact.op == "and" else ():
                self.record(part)
        elif fact.op == "integer":
            self._integers.add(fact.form)
        elif fact.op in RELATED:
            for relation in (fact, self.reduced(fact)):
                core, values = _solved(relation)
                self._stated[core] = self._stated.get(core, EVERYTHING) & values
            if fact.op in (">", "!="):
                factors = (value_of(factor) for factor in factored(fact.form)[1])
                self._nonzero |= {(f.atom.args[0] if f.atom and f.atom.kind == "abs" else f).primitive for f in factors}
        self.forget()

    def reduced(self, relation: Relation) -> Relation:
        """An equivalent relation without the factors whose sign is settled, and without denominators."""
        coefficient, factors = factored(relation.form)
        rest = UNIT * ((coefficient > 0) - (coefficient < 0))
        for factor, count in factors.items():
            value = value_of(factor)
            values = self.of(value)
            if values.positive or values.negative:
                rest *= -1 if values.negative and count % 2 == 1 else 1
            elif relation.op in ("==", "!="):
                bare = factor.args[0] if isinstance(factor, Atom) and factor.kind == "abs" else value
                rest *= UNIT if count < 0 or values.nonzero else bare
            elif count > 0 or count % 2 == 1:
                rest *= value ** (2 if count % 2 == 0 else 1)
        return Relation(relation.op, rest)

    def stated(self, form: Form) -> Interval:
        """What the recorded facts say outright."""
        if not self._stated or form.rational is not None:
            return EVERYTHING
        core, scale, shift = _affine(form)
        found = self._stated.get(core)
        values = EVERYTHING if found is None else found.times(point(scale))
        values = values.plus(point(shift)) if shift and found else values
        return values & RELATED["!="] if self._nonzero and form.primitive in self._nonzero else values

    def of(self, form: Form) -> Interval:
        if form.rational is not None:
            return point(form.rational)
        if form not in self._forms:
            checkpoint()
            terms = (self._of_term(monomial, c) for monomial, c in form.terms.items())
            # Stored before it is refined, so that a refinement that comes back to it ends.
            values = self._forms[form] = reduce(Interval.plus, terms) & self.stated(form)
            refinable = 1 < len(form.terms) <= _MAX_TERMS_TO_REFINE
            for refine in (self._by_factors, self._by_sums, self._by_sizes, self._by_squares) if refinable else ():
                if (
                    values.positive
                    or values.negative
                    or (refine != self._by_factors and not values.low < 0 < values.high)
                ):
                    break
                values = self._forms[form] = values & refine(form)
        return self._forms[form]

    def _of_term(self, monomial: Monomial, coefficient: Rational) -> Interval:
        values = [self.of_atom(atom).power(e) for atom, e in monomial]
        return reduce(Interval.times, values if coefficient == 1 and values else [*values, point(coefficient)])

    def _by_factors(self, form: Form) -> Interval:
        coefficient, factors = factored(form)
        values = [self.of(value_of(factor)).power(count) for factor, count in factors.items()]
        return reduce(Interval.times, values, point(coefficient))

    def _by_sums(self, form: Form) -> Interval:
        """Multiples of one sum each go back under the sum; or the part free of the points is set aside."""
        lengths = [atom.value[0] for atom in form.atoms if atom.kind == "sum"]
        inside, outside = [], []
        for monomial, c in form.terms.items() if lengths else ():
            sums = [(atom, e) for atom, e in monomial if atom.kind == "sum"]
            if len(sums) == 1 and sums[0][1] == 1 and sums[0][0].value[0] == lengths[0] and not form.generic:
                inside.append(Form({tuple(pair for pair in monomial if pair not in sums): c}) * sums[0][0].args[0])
            else:
                outside.append(Form({monomial: c}))
        found = self._of_sum(total(inside), lengths[0]).plus(self.of(total(outside))) if inside else EVERYTHING
        fixed = Form({m: c for m, c in form.terms.items() if not any({"x", "y"} & atom.names for atom, _ in m)})
        return found & self.of(fixed).plus(self.of(form - fixed)) if fixed.terms and fixed != form else found

    def _of_sum(self, body: Form, length: Length) -> Interval:
        return self.context.outer.signs.of(body).times(self.of(normal.count(self.context, length)))

    def _by_sizes(self, form: Form) -> Interval:
        """abs(F) is F or -F."""
        for atom in form.atoms:
            if atom.kind == "abs" and (parts := form.by_power(atom)).keys() <= {0, 1}:
                rest, turned = parts.get(0, NOTHING), parts[1] * atom.args[0]
                one, other = self.of(rest + turned), self.of(rest - turned)
                # With a coefficient of known sign, it is the larger or the smaller of the two.
                weight = self.of(parts[1])
                if weight.low >= 0 or weight.high <= 0:
                    return one.larger(other) if weight.low >= 0 else -(-one).larger(-other)
                return one.hull(other)
        return EVERYTHING

    def _by_squares(self, form: Form) -> Interval:
        """4a(av^2 + bv + c) is at least 4ac - b^2."""
        for atom in form.atoms if len(form.terms) < 40 else ():
            parts = form.by_power(atom)
            if {1, 2} <= parts.keys() <= {0, 1, 2} and len(parts[2].terms) == 1 and self.of(parts[2]).nonzero:
                ((monomial, c),) = parts[2].terms.items()
                inverse = term((factor, -e) for factor, e in monomial) * (1 / Fraction(4 * c))
                lead = self.of(parts[2]).times(AT_LEAST_ZERO)
                return lead.plus(self.of(parts.get(0, NOTHING) - parts[1] ** 2 * inverse))
        return EVERYTHING

    def of_atom(self, atom: Atom) -> Interval:
        if atom is PI_ATOM:
            return _PI
        if atom not in self._atoms:
            self._atoms[atom] = EVERYTHING
            own = Form({((atom, 1),): 1})
            values = self._from_arguments(atom) & self.stated(own)
            for condition in range_conditions(self.context, atom):
                values &= self._allowed(atom, statement(self.context, condition))
            self._atoms[atom] = values.whole() if self.is_integer(own) else values
        return self._atoms[atom]

    def _allowed(self, atom: Atom, fact: Statement) -> Interval:
        if isinstance(fact, Junction):
            parts = [self._allowed(atom, part) for part in fact.parts]
            return reduce(Interval.__and__ if fact.op == "and" else Interval.hull, parts)
        powers = fact.form.by_power(atom)
        if fact.op not in RELATED or powers.keys() - {0} != {1} or not (scale := powers[1].rational):
            return EVERYTHING
        values = RELATED[fact.op].plus(-self.of(powers[0])) if 0 in powers else RELATED[fact.op]
        return values.times(point(1 / Fraction(scale)))

    def _from_arguments(self, atom: Atom) -> Interval:
        kind = atom.kind
        if kind == "sum":
            values = self._of_sum(atom.args[0], atom.value[0])
            if is_bilinear(atom):
                left, right = map(self.of, cauchy_schwarz(self.context, atom))
                root = left.times(right).power(Fraction(1, 2))
                values &= root.hull(-root)._replace(skips_zero=False)
            return values
        if kind == "prod":
            factor = self.context.outer.signs.of(atom.args[0])
            return Interval(0 if factor.low >= 0 else -math.inf, low_open=factor.low < 0, skips_zero=factor.nonzero)
        # The branches of a `where` may be undefined here, so nothing is read from them.
        if kind in ("base", "pow", *FUNCTIONS) and kind != "where":
            return _image(kind, [self.of(arg) for arg in atom.args]) if atom.args else EVERYTHING
        return EVERYTHING

    def is_integer(self, form: Form) -> bool:
        shift = form.terms.get((), 0)
        if shift.denominator == 1 and (form in self._integers or form - shift in self._integers):
            return True
        return all(
            c.denominator == 1 and all(e.denominator == 1 and e > 0 and self._is_integer_atom(a) for a, e in monomial)
            for monomial, c in form.terms.items()
        )

    def _is_integer_atom(self, atom: Atom) -> bool:
        own = Form({((atom, 1),): 1})
        if atom.kind == "name":
            conditions = (statement(self.context, c) for c in range_conditions(self.context, atom))
            return own in self._integers or any(_makes_integer(own, fact) for fact in conditions)
        if atom.kind in ("abs", "sum"):
            return (self.context.outer.signs if atom.kind == "sum" else self).is_integer(atom.args[0])
        return atom.kind in ("floor", "gcd", "lcm", "sign") or own in self._integers

    def of_tree(self, expr: Expr, at: Position = None) -> Interval:
        """From the way it is written, which needs no expansion."""
        if (expr, at) not in self._trees:
            checkpoint()
            self._trees[expr, at] = self._as_written(expr, at)
        return self._trees[expr, at]

    def _as_written(self, expr: Expr, at: Position) -> Interval:
        op, context = expr.op, self.context
        if op == "sum":
            places = context.coordinates(expr.args[0])
            sizes = [self.of(normal.count(context, length)) if length else point(1) for _, length in places]
            terms = [context.outer.signs.of_tree(expr.args[0], place) for place, _ in places]
            return reduce(Interval.plus, map(Interval.times, terms, sizes))
        if op == "norm":
            return AT_LEAST_ZERO
        if op not in ("add", "mul", "neg", "div", "pow") and (op not in FUNCTIONS or not FUNCTIONS[op].ball):
            return self.of(context.form(expr, at))
        args = [self.of_tree(arg, at) for arg in expr.args]
        if op in ("add", "mul"):
            return reduce(Interval.plus if op == "add" else Interval.times, args)
        if op in ("neg", "div"):
            return -args[0] if op == "neg" else args[0].times(args[1].power(-1))
        values = _image(op, args)
        stand_in = make_atom("name", value=("", None))
        for condition in FUNCTIONS[op].range(alone(stand_in).expr) if op != "pow" else ():
            values &= self._allowed(stand_in, statement(context, condition))
        return values


def _makes_integer(value: Form, fact: Statement) -> bool:
    if isinstance(fact, Junction):
        return all(_makes_integer(value, part) for part in fact.parts)
    member = (value - fact.form).rational
    return fact == ("integer", value) or (fact.op == "==" and member is not None and member.denominator == 1)


def _image(op: str, args: list[Interval]) -> Interval:
    """Bounds on a function's value from bounds on its arguments, where it is defined."""
    first, last = args[0], args[-1]
    match op:
        case "base":
            return first
        case "abs":
            return abs(first)
        case "sqrt":
            return first.power(Fraction(1, 2))
        case "max":
            return first.larger(last)
        case "min":
            return -(-first).larger(-last)
        case "pow" if last.low == last.high and not isinstance(last.low, float):
            return first.power(last.low)
        case "pow" if first.low >= 0:
            size = first.image(lambda t: t.log()).times(last).image(lambda t: t.exp()) if first.positive else EVERYTHING
            capped = Interval(high=1, high_open=False) if first.high <= 1 and last.low >= 0 else EVERYTHING
            return size & capped & RELATED[">" if first.positive else ">="]
        case "pow":
            return Interval(skips_zero=first.nonzero)
        case "gcd" if first.nonzero or last.nonzero:
            return RELATED[">"]
        case "floor":
            return first.plus(Interval(-1, 0, True, False))
    function = FUNCTIONS[op]
    if function.ball is None:
        return EVERYTHING
    if function.slope:
        return first.image(function.ball, function.slope)._replace(skips_zero=function.odd and first.nonzero)
    positive = op in ("gamma", "beta", "besseli") and all(arg.positive for arg in args)
    modest = all(arg.low > -1000 and arg.high < 1000 for arg in args)
    return (evaluated(function.ball, *args) if modest else EVERYTHING) & (RELATED[">"] if positive else EVERYTHING)
