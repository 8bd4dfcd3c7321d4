"""Pair the brackets, deciding which bars open or close, and which < and > are an inner product."""

from __future__ import annotations

from kernelalgebra.interop.notation.tokens import OPERAND_ENDS, Token
from kernelalgebra.language import limits

_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "|": "|", "‖": "‖", "⌊": "⌋"}
# How far to look for the > that would close an inner product.
_LOOKAHEAD = 200


def paired(tokens: list[Token]) -> list[Token]:
    """Every bracket as OPEN or CLOSE, with ||…|| as one pair."""
    done: list[Token] = []
    opened: list[int] = []
    partners: dict[int, int] = {}
    for place, token in enumerate(tokens):
        follows_operand = bool(done) and done[-1].kind in OPERAND_ENDS
        innermost = done[opened[-1]].text if opened else ""
        if token.kind == "BAR":
            if innermost == "⟨" and opened[-1] == place - 2 and token.text == "|":
                token = token.to("COMMA" if follows_operand else "OPEN")
            else:
                token = token.to("CLOSE" if follows_operand and innermost == token.text else "OPEN")
        elif token.text == "<" and (not follows_operand or _starts_inner_product(tokens, place, done, opened)):
            token = token.to("OPEN", "⟨")
        elif token.text == ">" and innermost == "⟨":
            token = token.to("CLOSE", "⟩")
        done.append(token)
        if token.kind == "OPEN":
            opened.append(place)
            if len(opened) > limits.MAX_NESTING:
                raise token.error(f"brackets are nested more than {limits.MAX_NESTING} deep")
        elif token.kind == "CLOSE":
            if _CLOSERS.get(innermost) != token.text:
                wanted = f"expected {_CLOSERS[innermost]!r} first" if innermost else "it closes nothing"
                raise token.error(f"found {token.text!r}, but {wanted}")
            partners[opened.pop()] = place
    if opened:
        unclosed = done[opened[-1]]
        raise unclosed.error(f"this {unclosed.text!r} is never closed: expected {_CLOSERS[unclosed.text]!r}")
    return _with_norms(done, partners)


def _starts_inner_product(tokens: list[Token], start: int, done: list[Token], opened: list[int]) -> bool:
    """In a<x,y> it does. In where(x<y, x>0, 1) it does not."""
    if opened and opened[-1] and done[opened[-1] - 1].text == "where":
        return False
    depth = commas = 0
    for token in tokens[start + 1 : start + _LOOKAHEAD]:
        depth += (token.kind == "OPEN") - (token.kind == "CLOSE")
        commas += depth == 0 and token.kind == "COMMA"
        if depth < 0 or (depth == 0 and token.kind == "COMPARE"):
            return token.text == ">" and commas == 1
    return False


def _with_norms(tokens: list[Token], partners: dict[int, int]) -> list[Token]:
    dropped: set[int] = set()
    for start, stop in sorted(partners.items()):
        doubled = tokens[start].text == tokens[start + 1].text == "|" and partners.get(start + 1) == stop - 1
        if doubled and start not in dropped:
            tokens[start] = tokens[start].to("OPEN", "‖")
            dropped |= {start + 1, stop - 1}
    return [token for place, token in enumerate(tokens) if place not in dropped]
