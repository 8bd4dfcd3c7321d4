"""Signs that copying from a PDF has lost a raised position or a symbol, and left text that still parses."""

from __future__ import annotations

import re
from itertools import pairwise

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.points import Naming
from kernelalgebra.interop.notation.syntax import Syntax
from kernelalgebra.interop.notation.tokens import Token
from kernelalgebra.language.tree import RESERVED, Expr


def require_kept_exponents(tokens: list[Token]) -> None:
    """Copied from a PDF, e^{−|x−y|} comes out as e−|x−y|, and e^{xy} as exy."""
    for token, following in pairwise(tokens):
        runs_on = following.kind in ("NAME", "OPEN") or (following.text == "-" and following.tight)
        if token.kind == "NAME" and token.text == "e" and runs_on:
            raise token.error(
                "this is ambiguous: write exp(...) if what follows e is an exponent, which copying may have lowered, "
                "or exp(1) for the number"
            )


def require_no_lowered_power(terms: Syntax) -> None:
    """(1 + r)^{−α} comes out as (1 + r)−α: brackets that serve no purpose, or a minus spaced unlike the others."""
    for before, sign, after in zip(terms.parts, terms.parts[1:], terms.parts[2:], strict=False):
        if (before.kind, sign.text, after.kind) != ("term", "-", "term"):
            continue
        source, (base, *marks) = sign.token.source, before.parts[-1].parts
        is_typeset = source.typed[source.origins[sign.token.place]] != "-"
        is_attached = sign.token.tight and after.token.tight and base.text == "(" and not marks
        is_short = re.fullmatch(r"\w+(?: / \w+)?", " ".join(token.text for token in after.tokens()))
        if is_typeset and is_attached and is_short and (len(before.parts) == 1 or re.search(r" [-+] ", source.text)):
            raise sign.token.error(
                "this is ambiguous: write ^(-...) if it is an exponent, which copying may have lowered, or put spaces "
                "round the minus to subtract"
            )


def require_no_lost_point(formula: Expr, naming: Naming) -> None:
    """A PDF may give ‖x − z‖² as kx − zk2, in which a point has become part of a parameter's name."""
    for point, symbol in zip(naming.points, "xy", strict=True):
        words = sorted(formula.names - naming.known - RESERVED)
        hiding = [w for w in words if w.startswith(str(point))]
        if hiding and symbol not in formula.points:
            raise FormulaError(
                f"{hiding[0]} is ambiguous: the point {point} appears nowhere else, so a symbol may have been lost in "
                f"copying. Mention {hiding[0]} in the assumptions if it is a parameter"
            )
