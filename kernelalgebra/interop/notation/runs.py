"""A term as a run of factors, and the neighbours in one that people write with more than one meaning."""

from __future__ import annotations

import difflib
from dataclasses import dataclass, replace

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.points import Naming
from kernelalgebra.interop.notation.spelling import LETTER_NAMES
from kernelalgebra.interop.notation.syntax import Syntax
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import Expr

# Letters that stand for a function before a bracket, and those that often do, as capitals do.
_FUNCTION_LETTERS = ("f", "g", "h", "d", "e", "phi", "psi", "zeta")
_EITHER_LETTERS = ("k", "p", "rho", "sigma")
_DEGREES = ("d", "k", "m", "n", "p", "q", "D", "M", "N", "P", "Q", "alpha", "beta", "gamma", "nu")


@dataclass(frozen=True)
class Piece:
    """A factor that is not yet read, with the sign that joins it to the one before."""

    op: str
    negated: bool
    factor: Syntax

    @property
    def atom(self) -> Syntax:
        return self.factor.parts[0]

    @property
    def is_open_call(self) -> bool:
        return self.atom.kind == "call" and not self.atom.part("group")


def pieces_of(term: Syntax) -> list[Piece]:
    found, joint = [], Piece("", False, term)
    for part in term.parts:
        if part.kind == "factor":
            found.append(replace(joint, factor=part))
            joint = Piece("", False, term)
        elif part.kind == "TIMES":
            joint = replace(joint, op=part.text)
        else:
            joint = replace(joint, negated=joint.negated ^ (part.text == "-"))
    return found


def reach(pieces: list[Piece], start: int) -> int:
    """A sum covers its term up to the next sum. A function covers what is written against it, up to the next one."""
    for place in range(start + 1, len(pieces)):
        piece = pieces[place]
        ends_call = place > start + 1 and (piece.op or piece.atom.kind == "call")
        if piece.atom.kind == "BIG" or (pieces[start].is_open_call and ends_call):
            return place
    return len(pieces)


def _ends_open_call(pieces: list[Piece], place: int) -> bool:
    for earlier in reversed(range(place)):
        if pieces[earlier].op or pieces[earlier].atom.kind == "call":
            return pieces[earlier].is_open_call
    return False


def require_clear(pieces: list[Piece], place: int, left: Expr, right: Expr) -> None:
    """`right` is the value of the piece at `place`, and `left` that of what comes before it."""
    before, piece = pieces[place - 1 : place + 1]
    _require_clear_exponent(before, piece, left, right)
    if piece.op == "/" and not right.points and _ends_open_call(pieces, place):
        raise FormulaError("sin a/b is ambiguous: write sin(a/b) or sin(a)/b")
    if piece.op:
        return
    token, plain, is_last = piece.atom.token, len(piece.factor.parts) == 1, place == len(pieces) - 1
    equation_number = right.op == "number" and is_last and not token.tight and token.text == "("
    if (piece.atom.kind == "NUMBER" and plain) or equation_number:
        raise FormulaError(
            "a number after a factor is ambiguous: write ^ for a power or _ for a subscript, which copying may "
            "have lost, or * for a product"
        )
    closed = before.atom.kind == "group" and before.atom.text != "{" and len(before.factor.parts) == 1
    if closed and left.points and token.tight and is_last and plain and token.text in _DEGREES:
        raise FormulaError(f"this is ambiguous: write ^{token.text} for a power, or *{token.text} for a product")
    if right.op in ("<", "<=", ">", ">=", "and") and not right.points:
        raise FormulaError("a condition on parameters belongs after a comma, or in the assumptions")
    open_root = before.atom.kind == "root" and before.atom.parts[1].kind != "group"
    if open_root and token.tight and piece.atom.kind == "NAME" and bool(left.points) == bool(right.points):
        raise FormulaError("how far the root reaches is ambiguous: write √(a b) or √(a) b")


def _require_clear_exponent(before: Piece, piece: Piece, left: Expr, right: Expr) -> None:
    power, token = before.factor.part("power"), piece.atom.token
    if power is None:
        return
    height = power.parts[-1]
    run_on = not piece.op and token.tight and height.text not in ("(", "{", "[")
    if before.atom.text == "e" != token.text and (run_on or (power.part("SIGN") and piece.op in ("", "/"))):
        raise FormulaError("where the exponent of e ends is ambiguous: write exp(...) around all of it")
    if piece.op == "/" and height.text == "1":
        raise FormulaError("a^1/b is ambiguous: write a^(1/b) or a/b")
    if run_on and piece.atom.kind == "NAME" and len(piece.factor.parts) == 1:
        to_a_point = left.op == "pow" and left.args[1].points and height.kind == "NAME"
        if to_a_point or (height.kind == "NUMBER" and left.points and not right.points):
            raise FormulaError(f"a^{height.text}{token.text} is ambiguous: bracket the exponent, or write *")


def require_factor(piece: Piece, following: Piece, value: Expr, naming: Naming) -> None:
    """A name before a bracket is a factor only if it cannot well be a function."""
    group, word, text = following.atom, piece.atom.token.name, piece.atom.text
    if piece.atom.kind != "NAME" or following.op or group.kind != "group" or group.text not in ("(", "[", "{"):
        return
    if (group.text != "(" and word.is_letter and text != "E") or naming.assumptions.kind(text):
        return
    inside, raised = group.parts[1:-1], len(piece.factor.parts) > 1
    alone = tokens[0] if len(tokens := group.tokens()[1:-1]) == 1 else None
    if value.points and not raised and alone and alone.kind == "NUMBER":
        raise FormulaError(f"{text}(1) is ambiguous: write {text}_1 for the first coordinate, or * for a product")
    if len(inside) == 1 and (value.points or text == "pi"):
        return
    apart = raised or not group.token.tight
    either = word.base in _EITHER_LETTERS or not word.base.islower()
    usual = word.base not in _FUNCTION_LETTERS and (not either or following.factor.part("power"))
    is_number = raised or text in naming.known or (word.is_letter and (apart or usual))
    if len(inside) != 1 or (alone and alone.name in naming.points) or not is_number:
        raise unknown_function(text, naming)
    if not apart:
        naming.notes.append(f"{text}(...) is read as the product {text}*(...)")


def unknown_function(function: str, naming: Naming) -> FormulaError:
    if function in ("d", "dist", "distance", "D"):
        return FormulaError(f"{function}(...) is ambiguous: name the distance, such as ||x-y||, ||x-y||_1 or acos(x·y)")
    near = difflib.get_close_matches(function.lower(), [*FUNCTIONS, *naming.assumptions.callables], 1)
    near = [] if function in LETTER_NAMES else near
    advice = f"write {function}*(...) for a product, or assume function({function}) or kernel({function})"
    return FormulaError(f"unknown function {function}: " + (f"did you mean {near[0]}?" if near else advice))
