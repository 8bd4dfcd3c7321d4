"""What is asked: a formula, on a domain, under assumptions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from kernelalgebra.errors import FormulaError
from kernelalgebra.language.assumptions import Assumptions, parse_assumptions
from kernelalgebra.language.domains import EVERY_DIMENSION, REALS, Domain, parse_domain
from kernelalgebra.language.magnitudes import require_modest_powers
from kernelalgebra.language.parser import parse
from kernelalgebra.language.shapes import Shapes, length_of
from kernelalgebra.language.tree import RESERVED, Expr, conjuncts, subterms


@dataclass(frozen=True)
class Claim:
    formula: Expr
    domain: Domain
    assumptions: Assumptions

    def __post_init__(self) -> None:
        require_modest_powers(self.formula)
        if taken := self.sizes & (RESERVED - {"dim"} | {each.name for each in self.assumptions.declarations}):
            raise FormulaError(f"{min(taken)} has another meaning, so it cannot name a number of coordinates")
        if self.shapes(self.formula):
            raise FormulaError(
                f"on {self.domain}, {self.formula} is a vector and not a number: did you mean dot(x, y) for x*y, "
                "or norm(x - y) for abs(x - y)? sum(...) and prod(...) also reduce a vector"
            )
        for condition in self.assumptions.conditions:
            if "y" in condition.names:
                raise FormulaError(f"the assumption {condition} mentions y: state it for x, and it holds for both")
            if any(part.op == "!=" and part.points and self.shapes(part) for part in conjuncts(condition)):
                raise FormulaError(
                    f"the assumption {condition} is ambiguous for a vector: write norm(x) > 0 to leave out one point, "
                    "or abs(x) > 0 for every coordinate"
                )
            if any(self.shapes(part) and part.op in ("or", "not") for part in conjuncts(condition)):
                raise FormulaError(f"the assumption {condition} applies `or` or `not` to a vector, which is ambiguous")

    @cached_property
    def shapes(self) -> Shapes:
        length = length_of(self.domain.dimension)
        return Shapes(length, length, self.assumptions)

    @cached_property
    def sizes(self) -> set[str]:
        """The names that count coordinates. In a formula, each stands for that count."""
        return {each.size for each in self.assumptions.declarations if isinstance(each.size, str)} - {"d"} | {"dim"}

    @cached_property
    def least_sizes(self) -> dict[str, int]:
        """The least value of `dim`, and of each declared size, at which the claim's indices exist."""
        length = length_of(self.domain.dimension)
        shapes = Shapes(length, length, self.assumptions)
        for expr in (self.formula, *self.assumptions.conditions):
            shapes(expr)
        return shapes.needs | {"dim": max(shapes.needs.get("dim", 1), self.domain.least_dimension)}

    @property
    def least_dimension(self) -> int:
        return self.least_sizes["dim"]

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Every name that needs a value, declared ones included, in order of appearance."""
        terms = (term for expr in (self.formula, *self.assumptions.conditions) for term in subterms(expr))
        return tuple(dict.fromkeys(t.value for t in terms if t.op in ("name", "apply") and t.value not in RESERVED))


def default_domain(formula: Expr, assumptions: Assumptions) -> Domain:
    """R for a formula that only makes sense on numbers, else R^d."""
    try:
        return Claim(formula, EVERY_DIMENSION, assumptions).domain
    except FormulaError:
        return REALS


def read_claim(formula: str, domain: str | None = None, assume: str = "") -> Claim:
    """A claim from text in the core syntax."""
    assumptions = parse_assumptions(assume)
    expr = parse(formula, assumptions.callables)
    return Claim(expr, parse_domain(domain) if domain else default_domain(expr, assumptions), assumptions)
