"""What is known about the points and the parameters, and what follows from it."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self, cast

from kernelalgebra.algebra import definedness, normal, powers
from kernelalgebra.algebra.budget import TooLarge, Undecided, Unproved, checkpoint
from kernelalgebra.algebra.factoring import without_common_factor
from kernelalgebra.algebra.forms import BINDERS, UNIT, Atom, Form, Position, alone, make_atom
from kernelalgebra.algebra.signs import Signs
from kernelalgebra.algebra.space import Space, usual_cuts
from kernelalgebra.algebra.special import linearised
from kernelalgebra.algebra.statements import Junction, Relation, Statement, positive_sense, relations, statement
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.tree import COMPARISONS, Expr, X, Y, conjuncts, equals, node, swap

_MAX_SPLITS = 7
_FALSE = Junction("or", ())


class Context(Space):
    """Every tree given to a method but `require_defined` must be known to be defined here."""

    effort = 2_000_000  # z3's resource limit

    def __init__(self, claim: Claim, domain: Domain, cuts: tuple[int, int], confined: bool) -> None:
        """If `confined`, the points also meet the claim's assumptions about x."""
        super().__init__(claim, domain, cuts)
        self.facts: list[Statement] = []
        self.lemmas: list[Statement] = []
        self.branch_facts: list[Statement] = []
        self.replacements: dict[Atom, Form] = {}
        self.signs = Signs(self)
        # Without the facts about one generic coordinate, which say nothing inside a sum over all of them.
        self.outer: Context = self
        conditions = [part for condition in claim.assumptions.conditions for part in conjuncts(condition)]
        self.confinement = [part for part in conditions if part.points and confined]
        self._spaces: dict[Domain, Self] = {} if self.confinement else {domain: cast(Self, self)}
        self._reset()
        for block in domain.blocks:
            for end in (block.low, block.high, *block.members):
                if end is not None:
                    self.require_defined(end)
        for point in (X, Y):
            for block, part in domain.parts(point):
                for condition in block.joint_conditions(part):
                    self._assume(statement(self, condition), solve_for=("sum",))
        self._assume_all(part for part in conditions if confined or not part.points)

    @classmethod
    def of(cls, claim: Claim, cuts: tuple[int, int] | None = None) -> Self:
        return cls(claim, claim.domain, cuts or usual_cuts(claim), confined=True)

    def on(self, domain: Domain) -> Self:
        """The claim's parameters, with the points anywhere in a domain."""
        if domain.dimension is None and self.claim.domain.dimension:
            domain = domain.with_dimension(self.claim.domain.dimension)
        if domain not in self._spaces:
            if domain.dimension is None and domain.least_dimension > self.claim.least_dimension:
                raise Undecided(f"{domain} does not exist in every dimension of the claim")
            self._spaces[domain] = other = type(self)(self.claim, domain, self.cuts, confined=False)
            other._spaces = self._spaces
        return self._spaces[domain]

    def _reset(self) -> None:
        self._forms: dict[tuple[Expr, Position], Form | None] = {}
        self._children: dict[tuple[Expr, Position], Self] = {}
        self._answers: dict[tuple[Expr, Position, int], bool] = {}
        self.defined: set[tuple[Expr, Position]] = set()

    def _assume_all(self, conditions: Iterable[Expr]) -> None:
        """An assumption that may be undefined is left out, which only makes a proof harder."""
        for condition in sorted(conditions, key=lambda condition: condition.depth):
            for version in dict.fromkeys((condition, swap(condition))):
                with suppress(Undecided):
                    definedness.require_defined(self, version)
                    if self.shapes(version):
                        self.bound_vector(version)
                        self.signs.forget()
                    else:
                        self._assume(statement(self, version), solve_for=("name", "sum"))

    def _assume(self, fact: Statement, solve_for: tuple[str, ...] | None = None) -> Statement:
        self.facts.append(fact)
        if isinstance(fact, Relation) and fact.op == "==":
            self._solve(self.signs.reduced(fact).form, solve_for)
        self.signs.record(fact)
        self._reset()
        return fact

    def _solve(self, zero: Form, kinds: tuple[str, ...] | None) -> None:
        """From now on, write one atom of an equation through the others."""
        inner = {atom for outer in zero.atoms for arg in outer.args for atom in arg.nested_atoms()}
        for atom in sorted(zero.atoms, key=lambda atom: (bool({"x", "y"} & atom.names), atom.key), reverse=True):
            parts = zero.by_power(atom)
            wanted = atom.kind in (kinds or ("name", "sum", "apply", "log", "floor")) and atom.names != {"pi"}
            if wanted and atom not in inner and parts.keys() - {0} == {1} and self.signs.of(parts[1]).nonzero:
                self.replacements[atom] = (alone(atom) * parts[1] - zero) * powers.power(self, parts[1], -UNIT)
                return

    def given(self, condition: Expr, at: Position = None) -> Self:
        """The part of this context in which a condition holds."""
        at = at if self.shapes(condition) else None
        if (condition, at) not in self._children:
            child = copy.copy(self)
            child.facts, child.replacements = list(self.facts), dict(self.replacements)
            child.signs = Signs(child, self.signs)
            child._reset()
            # The first part is read here, where its form is at hand. Each other part may lean on those before it.
            parts = enumerate(conjuncts(positive_sense(condition)))
            added = [child._assume(statement(child if place else self, part, at)) for place, part in parts]
            child.branch_facts = self.branch_facts + added
            generic = any(relation.form.generic for fact in added for relation in relations(fact))
            if self.outer is self and not generic:
                child.outer = child
                child._reset()
            self._children[condition, at] = child
        return self._children[condition, at]

    def learn(self, condition: Expr) -> None:
        """Keep what a theorem has shown to hold everywhere. It helps `holds`, and leaves normal forms as they were."""
        for at in self.positions(condition):
            if not self.evidently(condition, at):
                with suppress(Undecided):
                    self.lemmas.append(statement(self, condition, at))

    def atom(self, kind: str, *args: Form, value: tuple[Any, ...] = ()) -> Form:
        made = make_atom(kind, args, value)
        return self.replacements[made] if made in self.replacements else alone(made)

    def positions(self, expr: Expr) -> list[Position]:
        return [at for at, _ in self.coordinates(expr)]

    def form(self, expr: Expr, at: Position = None) -> Form:
        if not self.shapes(expr):
            at = None
        elif at is None:
            raise Undecided(f"{expr} is a vector where a number is needed")
        if (expr, at) not in self._forms:
            checkpoint()
            try:
                self._forms[expr, at] = normal.normalise(self, expr, at)
            except TooLarge:  # slow to find out, so it is kept
                self._forms[expr, at] = None
        if (found := self._forms[expr, at]) is None:
            raise TooLarge("an expansion is too large to work out")
        return found

    def require_defined(self, expr: Expr) -> None:
        definedness.require_defined(self, expr)

    def require(self, condition: Expr, reason: str, at: Position = None, subject: Expr | None = None) -> None:
        if not self.holds(condition, at):
            raise Unproved(reason, condition, subject)

    def holds(self, condition: Expr, at: Position = None) -> bool:
        """Whether it is proved for all points and parameters; for a vector, at `at` or else at every position."""
        if at is None and self.shapes(condition):
            return all(self.holds(condition, place) for place in self.positions(condition))
        key = (condition, at, len(self.lemmas))
        if key not in self._answers:
            plain = positive_sense(condition)
            try:
                parts = conjuncts(plain)
                self._answers[key] = all(self.evidently(part, at) or self._by_cases(part, at, 0) for part in parts)
            except Undecided:
                self._answers[key] = False
        return self._answers[key]

    def evidently(self, condition: Expr, at: Position = None) -> bool:
        """Whether it holds by bounds and the normal form, with no solver."""
        plain = positive_sense(condition)
        op, args = plain.op, plain.args
        if op in ("and", "or"):
            return (all if op == "and" else any)(self.evidently(arg, at) for arg in args)
        if op == "==" and args[0] is args[1]:
            return True
        with suppress(Undecided):
            if op in COMPARISONS and op != "==":
                left, right = (self.signs.of_tree(arg, at) for arg in args)
                if (left if args[1].op == "number" and not args[1].value else left.plus(-right)).meets(op):
                    return True
            return all(map(self._is_evident, relations(statement(self, plain, at))))
        return False

    def _is_evident(self, fact: Relation) -> bool:
        if fact.op == "integer":
            return self.signs.is_integer(fact.form)
        if fact.op == "fractional":
            low, high = self.signs.of(fact.form).whole()[:2]
            return low > high
        return self.is_zero(fact.form) if fact.op == "==" else self._meets(fact.form, fact.op)

    def _meets(self, form: Form, relation: str) -> bool:
        if self.signs.of(form).meets(relation):
            return True
        has_waves = any(atom.kind in ("sin", "cos") for atom in form.atoms)
        return has_waves and self.signs.of(linearised(self, form)).meets(relation)

    def is_zero(self, form: Form) -> bool:
        return not form.terms or not linearised(self, without_common_factor(form)[1]).terms

    def equal(self, left: Expr, right: Expr) -> bool:
        # Three cases that spare multiplying out.
        if left.op == right.op == "pow" and left.args[1] is right.args[1] and self.equal(left.args[0], right.args[0]):
            return True
        if left.op == right.op in ("add", "mul") and _operands(left, left.op) == _operands(right, left.op):
            return True
        alike = left.op == right.op == "mul" and [arg.op for arg in left.args] == [arg.op for arg in right.args]
        if alike and all(map(self.equal, left.args, right.args)):
            return True
        return left is right or (self.shapes(left) == self.shapes(right) and self.holds(equals(left, right)))

    def _by_cases(self, condition: Expr, at: Position, depth: int) -> bool:
        """Split on the sign of what an abs, a where or a power turns on, and end with the solver."""
        goal = statement(self, condition, at)
        is_equation = goal.op == "=="
        kinds = ("abs", "sign", "pow") if is_equation else ("where",)
        pivots = (pivot for relation in relations(goal) for pivot in _pivots(relation.form, kinds))
        split = {relation.form for fact in self.branch_facts for relation in relations(fact)}
        pivot = next((p for p in pivots if p not in split and -p not in split and not self._is_settled(p)), None)
        if pivot is None or depth >= _MAX_SPLITS:
            # Without an equation among the facts, the solver proves no identity that the normal form missed.
            hopeless = is_equation and not self.branch_facts and not any(fact.op in ("==", "or") for fact in self.facts)
            return not hopeless and self._solves(goal)
        values = self.signs.of(pivot)
        cases = [
            op
            for op, possible in ((">", values.high > 0), ("<", values.low < 0), ("==", not values.nonzero))
            if possible
        ]
        children = (self.given(node(op, pivot.expr, 0)) for op in cases)
        return all(child._holds_in_case(condition, at, depth + 1) for child in children)

    def _holds_in_case(self, condition: Expr, at: Position, depth: int) -> bool:
        with suppress(Undecided):
            return self.evidently(condition, at) or self._by_cases(condition, at, depth)
        # A division by zero in a defined tree: the case may be empty.
        return self._solves(_FALSE)

    def is_empty(self) -> bool:
        """Whether the facts are shown to contradict one another."""
        with suppress(Undecided):
            return self._follows(_FALSE, self.facts)
        return False

    def _is_settled(self, form: Form) -> bool:
        values = self.signs.of(form)
        return values.positive or values.negative

    def related_facts(self, goal: Statement) -> list[Statement]:
        """The facts that share a name with the goal, or with another such fact."""
        names = {
            name for fact in (goal, *self.branch_facts) for relation in relations(fact) for name in relation.form.names
        }
        pending = [(fact, {name for r in relations(fact) for name in r.form.names} - {"pi"}) for fact in self.facts]
        found: list[Statement] = []
        while linked := [pair for pair in pending if pair[1] & names or not pair[1]]:
            pending = [pair for pair in pending if pair[1] and not pair[1] & names]
            found += [fact for fact, _ in linked]
            names.update(*(used for _, used in linked))
        return found

    def _solves(self, goal: Statement) -> bool:
        atoms = {atom for relation in relations(goal) for atom in relation.form.nested_atoms()}
        lemmas = [fact for fact in self.lemmas if any(atoms.intersection(r.form.atoms) for r in relations(fact))]
        if isinstance(goal, Relation) and goal.op not in ("integer", "fractional"):
            informed = Signs(self, self.signs)
            for lemma in lemmas:
                informed.record(lemma)
            if lemmas and informed.of(goal.form).meets(goal.op):
                return True
            goal = self.signs.reduced(goal)
        return self._follows(goal, self.related_facts(goal) + lemmas[-6:])

    def _follows(self, goal: Statement, facts: list[Statement]) -> bool:
        from kernelalgebra.algebra import solver  # slow to import, and most claims never need it

        return solver.follows(self, goal, facts)


def _operands(expr: Expr, op: str) -> Counter[Expr]:
    """Of a sum or a product, whatever their order and their brackets."""
    found: Counter[Expr] = Counter()
    for arg in expr.args:
        found.update(_operands(arg, op) if arg.op == op else [arg])
    return found


def _pivots(form: Form, kinds: tuple[str, ...]) -> Iterable[Form]:
    """The arguments of atoms of these kinds, innermost first, outside sums and unchosen branches."""
    for atom in form.nested_atoms(lambda atom: () if atom.kind in (*BINDERS, "where") else atom.args):
        checkpoint()
        if atom.kind == "where":
            yield from _pivots(atom.args[0], ("abs", "sign"))
        elif atom.kind in kinds:
            yield atom.args[0]
