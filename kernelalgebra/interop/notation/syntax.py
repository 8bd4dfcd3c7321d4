"""Tokens to a syntax tree, by grammar.lark."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

import lark

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.source import Source
from kernelalgebra.interop.notation.tokens import Token
from kernelalgebra.language import limits


@dataclass(frozen=True)
class Syntax:
    """A rule of the grammar with its parts, or a token, whose kind is in capitals. `token` is the first inside."""

    kind: str
    token: Token
    parts: tuple[Syntax, ...] = ()

    @property
    def text(self) -> str:
        return self.token.text

    def part(self, kind: str) -> Syntax | None:
        return next((part for part in self.parts if part.kind == kind), None)

    def tokens(self) -> list[Token]:
        return [token for part in self.parts for token in part.tokens()] if self.parts else [self.token]


@cache
def _parser() -> lark.Lark:
    return lark.Lark.open("grammar.lark", rel_to=__file__, parser="lalr", lexer="basic", maybe_placeholders=False)


def parse_tokens(tokens: list[Token], source: Source) -> Syntax:
    parser: Any = _parser().parse_interactive()
    token = Token("", "", source, len(source.text))
    try:
        for token in tokens:
            terminal = lark.Token(token.kind, token.text)
            terminal.value = token
            parser.feed_token(terminal)
        token = Token("", "", source, len(source.text))
        return _converted(parser.feed_eof(), 0)
    except lark.UnexpectedToken as error:
        wanted = "an operator such as * or the end" if "TIMES" in error.expected else "a number, a name or '('"
        wanted = "'else'" if "ELSE" in error.expected and not token.kind and "TIMES" in error.expected else wanted
        found = f"found {token.text[:30]!r}" if token.kind else "the text ends"
        raise token.error(f"expected {wanted}, but {found}") from None


def _converted(tree: Any, depth: int) -> Syntax:
    if isinstance(tree, lark.Token):
        return Syntax(tree.type, tree.value)
    # Brackets were counted already, but roots, `not` and `else` nest without them.
    depth += tree.data not in ("sum", "term", "factor")
    if depth > 2 * limits.MAX_NESTING:
        raise FormulaError(f"operations are nested more than {2 * limits.MAX_NESTING} deep")
    parts = tuple([_converted(child, depth) for child in tree.children])
    return Syntax(str(tree.data), parts[0].token, parts)
