"""From the replayed cases of a certificate to one tree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import kernelalgebra.features.rules  # noqa: F401  (registers the entries)
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.certificate import Proof
from kernelalgebra.features import nodes
from kernelalgebra.features.builder import Builder
from kernelalgebra.features.descriptions import SYMBOLIC_ONLY
from kernelalgebra.features.laws import UNKNOWN_LAW
from kernelalgebra.features.nodes import Node
from kernelalgebra.kernels.substitution import put_constants
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import ONE, Expr, X, all_of, equals, node


def fold(proofs: Sequence[Proof], claim: Claim, constants: Mapping[Expr, Expr], random: bool) -> Node:
    """`claim` has the constants put in already. A case that they leave open is weighted by its condition."""
    context, passed, parts = Context.of(claim), list[Expr](), []
    for proof in proofs:
        when, last = put_constants(proof.when, constants), proof.steps[-1]
        if when is not ONE and context.holds(node("not", when)):
            continue
        tree = nodes.with_constants(Builder(last.context, random).fold(last), constants)
        is_certain = when is ONE or context.holds(when)
        parts.append(nodes.product(nodes.weight(all_of(passed if is_certain else [*passed, when])), tree))
        if is_certain:
            break
        passed.append(node("not", when))
    return _with_listed_values(context, nodes.total(parts))


def _with_listed_values(context: Context, tree: Node) -> Node:
    """Coordinates that lie in a finite set need only finitely many indicators."""
    if isinstance(tree, nodes.Combination):
        return tree
    if not isinstance(tree, nodes.Delta):
        return nodes.with_children(tree, lambda child: _with_listed_values(context, child))
    value = nodes.unwrapped(tree.value)
    if value is not X and not (value.op in ("index", "slice") and value.args[0] is X):
        return tree
    places = (at if value is X else context.position_within(value, at) for at in context.positions(value))
    block, *others = set(map(context.block_at, places))
    if others or block is None or not block.members:
        return tree
    indicators = nodes.feature(*(equals(value, member) for member in block.members))
    return indicators if value is tree.value else nodes.Coordinates(indicators, tree.value, None)


def obstacle(tree: Node) -> str | None:
    """Which step keeps the map from being computed, and why."""
    for each in nodes.walk(tree):
        is_unknown = isinstance(each, nodes.Mixture) and each.law.op == UNKNOWN_LAW
        if is_unknown or isinstance(each, nodes.Canonical):
            rule = vars(each)["law"].value if is_unknown else vars(each)["rule"]
            why = SYMBOLIC_ONLY.get(rule, "its features have no closed form where this proof uses it")
            return f"the proof's step `{rule}` gives a symbolic map only: {why}"
    return None
