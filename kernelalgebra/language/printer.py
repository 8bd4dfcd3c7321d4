"""A tree as text in the core syntax, which parses back to an expression of the same value."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from kernelalgebra.language.tree import COMPARISONS, Expr, is_negated

OR, AND, NOT, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(8)


def show(expr: Expr, at_least: int = OR) -> str:
    """The text, in brackets if it binds more loosely than `at_least`."""
    text, binding = _render(expr)
    return text if binding >= at_least else f"({text})"


def _number(value: Fraction) -> tuple[str, int]:
    if value.denominator == 1:
        return str(value), ATOM
    decimal = f"{Decimal(value.numerator) / value.denominator:f}"
    if len(decimal) < len(str(value)) and Fraction(decimal) == value:
        return decimal, ATOM
    return str(value), PRODUCT


def _render(expr: Expr) -> tuple[str, int]:
    op, args = expr.op, expr.args
    if is_negated(expr):
        return "-" + show(-expr, PRODUCT), SUM
    match op:
        case "number":
            return _number(expr.value)
        case "name":
            return expr.value, ATOM
        case "limit":
            return _render(args[2])
        case "add":
            rest = (f" - {show(-t, PRODUCT)}" if is_negated(t) else f" + {show(t, PRODUCT)}" for t in args[1:])
            return show(args[0], SUM if is_negated(args[0]) else PRODUCT) + "".join(rest), SUM
        case "mul":
            first = show(args[0], POWER if args[0].op == "mul" else PRODUCT)
            return "*".join([first, *(show(factor, POWER) for factor in args[1:])]), PRODUCT
        case "div" | "matmul":
            return show(args[0], PRODUCT) + ("/" if op == "div" else " @ ") + show(args[1], POWER), PRODUCT
        case "pow":
            return f"{show(args[0], ATOM)}^{show(args[1], ATOM)}", POWER
        case "index":
            return f"{show(args[0], ATOM)}[{expr.value}]", ATOM
        case "slice":
            start, stop = expr.value
            return f"{show(args[0], ATOM)}[{start or ''}:{'' if stop is None else stop}]", ATOM
        case "entry":
            return f"{show(args[0], ATOM)}[{show(args[1], SUM)}, {show(args[2], SUM)}]", ATOM
        case "list":
            return f"[{', '.join(map(show, args))}]", ATOM
        case "not":
            return f"not {show(args[0], NOT)}", NOT
        case "or":
            return " or ".join(show(arg, NOT if arg.op == "and" and not _is_chain(arg) else AND) for arg in args), OR
        case "and" if _is_chain(expr):
            return f"{show(args[0])} {args[1].op} {show(args[1].args[1], SUM)}", COMPARISON
        case "and":
            return " and ".join(show(arg, NOT) for arg in args), AND
    if op in COMPARISONS:
        return f"{show(args[0], SUM)} {op} {show(args[1], SUM)}", COMPARISON
    return f"{expr.value or op}({', '.join(map(show, args))})", ATOM


def _is_chain(expr: Expr) -> bool:
    """Whether a conjunction reads as `0 < p <= 2`."""
    links = expr.args
    return len(links) == 2 and all(link.op in ("<", "<=") for link in links) and links[0].args[1] is links[1].args[0]
