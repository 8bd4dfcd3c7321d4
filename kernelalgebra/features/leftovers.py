"""A proof for every dimension may speak of the coordinates that are left over, such as x[1:]. In one dimension there
may be none."""

from __future__ import annotations

from dataclasses import replace

from kernelalgebra.features import nodes
from kernelalgebra.features.nodes import EMPTY, Node
from kernelalgebra.features.setting import Setting
from kernelalgebra.language.tree import ONE, ZERO, Expr, subterms, transform

_OF_NOTHING = {"sum": ZERO, "dot": ZERO, "norm": ZERO, "prod": ONE, "delta": ONE}


def without_empty_slices(setting: Setting, tree: Node) -> Node:
    if not setting.dimension:
        return tree

    def is_empty(vector: Expr) -> bool:
        # Inner slices come first, so that no length is asked of an empty one.
        slices = (term for term in subterms(vector) if term.op == "slice")
        return any(not range(setting.length(term.args[0]))[slice(*term.value)] for term in slices)

    def reduced(term: Expr) -> Expr:
        return _OF_NOTHING[term.op] if term.op in _OF_NOTHING and is_empty(term) else term

    def pruned(part: Node) -> Node:
        match part:
            case nodes.Combination(inner, domain):
                return replace(part, inner=without_empty_slices(setting.on(domain), inner))
            case nodes.Explicit(terms):
                return nodes.Explicit(tuple(term for term in terms if not is_empty(term.feature)))
            case nodes.Coordinates(_, vector, order) if is_empty(vector):
                return nodes.weight(ONE) if order is None else EMPTY
            case nodes.Delta(value) if is_empty(value):
                return nodes.weight(ONE)
        return nodes.with_children(part, pruned)

    return pruned(nodes.rewritten(tree, lambda expr: transform(expr, reduced)))
