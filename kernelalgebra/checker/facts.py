"""What a proof establishes, and the one way to establish it: `derive`, which applies a rule."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kernelalgebra.algebra.budget import Undecided, checkpoint
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.language.domains import NONNEGATIVES, POSITIVES
from kernelalgebra.language.tree import ZERO, Expr, as_written

# Every judgment also says that its expression is defined. A vector is judged coordinate by coordinate.
JUDGMENTS = {
    "psd": "a valid kernel: symmetric, with every Gram matrix positive semidefinite",
    "cnd": "symmetric and conditionally negative definite",
    "cm": "a continuous function of x that is completely monotone for x > 0",
    "bernstein": "a continuous function of x that is not negative, with a completely monotone derivative for x > 0",
    "series": "a function of x that equals a power series with no negative coefficient",
    "radial": "a continuous function of x >= 0 that gives a valid kernel of the distance, up to some dimension",
}
KERNELS = ("psd", "cnd")
FUNCTION_CLASSES = ("cm", "bernstein", "series", "radial")


@dataclass(frozen=True, eq=False)
class Fact:
    judgment: str
    expr: Expr
    context: Context
    rule: str
    premises: tuple[Fact, ...]
    arguments: tuple[Expr, ...]
    dimension: Expr  # up to which a radial function is valid; 0 for the other judgments


@dataclass(frozen=True)
class Rule:
    """`conclude(context, *premises, *arguments)` checks the side conditions and gives the expression.

    A radial function's dimension is the rule's first argument, or else that of its premises.
    """

    name: str
    statement: str
    conclude: Callable[..., Expr]
    gives: tuple[str, ...]  # if several, whichever its first premise has
    premises: tuple[str, ...]  # each a judgment, or "same" for the conclusion's; a last "..." repeats
    arguments: tuple[str, ...]  # each a key of ARGUMENT_KINDS; a last "..." repeats
    moves: bool  # whether premises may lie on other domains, which `conclude` then checks


# The points that each kind of argument may mention, and whether it may be a vector.
ARGUMENT_KINDS = {
    "number": ("", False),
    "numbers": ("", True),
    "function": ("x", False),
    "map": ("x", True),
    "kernel": ("xy", True),
}
RULES: dict[str, Rule] = {}


def rule(
    gives: str, premises: str = "", arguments: str = "", moves: bool = False
) -> Callable[[Callable[..., Expr]], Callable[..., Expr]]:
    """Register a function as the rule of its name. Its docstring is the statement."""

    def register(conclude: Callable[..., Expr]) -> Callable[..., Expr]:
        name, statement = conclude.__name__.rstrip("_"), " ".join((inspect.getdoc(conclude) or "").split())
        words = (tuple(text.split()) for text in (gives, premises, arguments))
        RULES[name] = Rule(name, statement, conclude, next(words), next(words), next(words), moves)
        return conclude

    return register


def insist(satisfied: object, reason: str) -> None:
    if not satisfied:
        raise Undecided(reason)


def _paired(kinds: tuple[str, ...], given: Sequence[Any], what: str) -> list[tuple[str, Any]]:
    if kinds[-1:] == ("...",):
        kinds = kinds[:-1] + kinds[-2:-1] * (len(given) - len(kinds) + 1)
    insist(len(kinds) == len(given), f"the rule takes {len(kinds)} {what}, not {len(given)}")
    return list(zip(kinds, given, strict=True))


def admitted(context: Context, expr: Expr) -> Expr:
    """An expression from outside, with its removable singularities filled in, once it is proved defined."""
    written = as_written(expr)
    context.shapes(written)
    filled = with_limits(written, context)
    context.require_defined(filled)
    return filled


def derive(context: Context, name: str, premises: Sequence[Fact] = (), arguments: Sequence[Expr] = ()) -> Fact:
    """Apply a rule, or raise Undecided with the reason why it does not apply."""
    checkpoint()
    insist(name in RULES, f"there is no rule named {name}")
    chosen = RULES[name]
    wanted = _paired(chosen.premises, premises, "premise(s)")
    judgment = chosen.gives[0] if len(chosen.gives) == 1 else premises[0].judgment
    insist(judgment in chosen.gives, f"the rule does not apply to {JUDGMENTS[judgment]}")
    for kind, premise in wanted:
        kind = judgment if kind == "same" else kind
        insist(premise.judgment == kind, f"a premise must be {JUDGMENTS[kind]}")
        foreign = chosen.moves or (kind in FUNCTION_CLASSES and judgment in KERNELS)
        insist(foreign or premise.context is context, "a premise is proved on another domain")
    if judgment in FUNCTION_CLASSES:
        _require_line(context, judgment)
    checked = []
    for kind, argument in _paired(chosen.arguments, arguments, "argument(s)"):
        points, may_be_vector = ARGUMENT_KINDS[kind]
        insist(argument.points <= set(points), f"an argument may depend on {' and '.join(points) or 'parameters'} only")
        insist(may_be_vector or not context.shapes(argument), "an argument must be a number, not a vector")
        checked.append(admitted(context, argument))
    expr = chosen.conclude(context, *premises, *checked)
    is_vector = context.shapes(expr)
    insist(judgment in KERNELS or not (is_vector or "y" in expr.names), "a function must be a number that depends on x")
    dimension = ZERO
    if judgment == "radial":
        dimensions = {premise.dimension for premise in premises} if len(chosen.gives) > 1 else {checked[0]}
        insist(len(dimensions) == 1, "the premises hold up to different dimensions")
        dimension = dimensions.pop()
    return Fact(judgment, expr, context, name, tuple(premises), tuple(checked), dimension)


def _require_line(context: Context, judgment: str) -> None:
    domain, block = context.domain, context.domain.blocks[0]
    if judgment == "series":
        symmetric = block.low is (None if block.high is None else -block.high) and block.closed[0] == block.closed[1]
        suitable = domain.dimension == 1 and block.kind == "interval" and symmetric
        suitable = suitable and (block.high is None or context.holds(block.high > 0))
    else:
        suitable = domain == NONNEGATIVES or (domain == POSITIVES and judgment != "radial")
    insist(suitable and not context.confinement, f"{domain} is not a domain for a {judgment} function")
