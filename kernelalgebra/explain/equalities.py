"""The intermediate lines of a rewrite. The checker compared only its two ends, so each line here is an identity."""

from __future__ import annotations

from kernelalgebra.language import functions as fn
from kernelalgebra.language.tree import Expr, add, mul, number, subterms, swap, transform

_TWO = number(2)


def size(expr: Expr) -> int:
    """The number of nodes when it is written out."""
    sizes: dict[Expr, int] = {}
    for term in subterms(expr):
        sizes[term] = 1 + sum(sizes[arg] for arg in term.args)
    return sizes[expr]


def rewriting(source: Expr, target: Expr, remark: str) -> list[tuple[Expr, str]]:
    """The links of a chain from the source, ending at the target."""
    kept = set(subterms(target))
    expanded = transform(source, lambda term: term if term in kept else _expanded(term))
    # Where the target still has the difference of the points, it was not reached by expanding.
    still_there = any(_is_gap(term) for term in kept) or not remark
    middle = [] if expanded in (source, target) or still_there else [(expanded, "expand the square")]
    return [*middle, (target, remark)]


def _is_gap(term: Expr) -> bool:
    """Whether it is f(x) - f(y)."""
    return term.op == "add" and len(term.args) == len(term.points) == 2 and swap(term.args[0]) is -term.args[1]


def _expanded(term: Expr) -> Expr:
    if term.op != "pow" or term.args[1] is not _TWO:
        return term
    base = term.args[0]
    gap = base.args[0] if base.op in ("norm", "abs") and len(base.args) == 1 else base
    if not _is_gap(gap):
        return term
    first, second = gap.args[0], -gap.args[1]
    if base.op != "norm":
        return add(first**2, -mul(2, first, second), second**2)
    return add(fn.norm(first) ** 2, -mul(2, fn.dot(first, second)), fn.norm(second) ** 2)
