"""Text that remembers where each character was typed, so that errors point at the user's own spelling."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from kernelalgebra.errors import FormulaError
from kernelalgebra.language import limits
from kernelalgebra.language.parser import pointing_at

_BRACKET = r"(?P<open>[(\[{]|\\langle|\\cases)|(?P<close>[)\]}]|\\rangle|\\endcases)"


@dataclass(frozen=True)
class Source:
    typed: str
    text: str
    # For each character of `text`, and for its end, an offset in `typed`.
    origins: Sequence[int]

    @classmethod
    def of(cls, typed: str) -> Source:
        if len(typed) > limits.MAX_CHARACTERS:
            raise FormulaError(f"the text has {len(typed):,} characters; the limit is {limits.MAX_CHARACTERS:,}")
        return cls(typed, typed, range(len(typed) + 1))

    def error(self, message: str, place: int = 0) -> FormulaError:
        return pointing_at(self.typed, self.origins[place], message)

    def part(self, start: int, stop: int | None = None) -> Source:
        """Without the space around it."""
        text = self.text[start:stop]
        start += len(text) - len(text.lstrip())
        return Source(self.typed, text.strip(), self.origins[start : start + len(text.strip()) + 1])

    def sub(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> Source:
        pieces: list[str] = []
        origins: list[int] = []
        done = 0
        for match in re.finditer(pattern, self.text):
            new = replacement(match) if callable(replacement) else match.expand(replacement)
            pieces += [self.text[done : match.start()], new]
            origins += [*self.origins[done : match.start()], *[self.origins[match.start()]] * len(new)]
            done = match.end()
        if not pieces:
            return self
        return Source(self.typed, "".join(pieces) + self.text[done:], [*origins, *self.origins[done:]])

    def outside_brackets(self, pattern: str) -> Iterator[re.Match[str]]:
        """Brackets of any kind pair up, as in (0, 1]."""
        depth = 0
        for match in re.finditer(f"{_BRACKET}|{pattern}", self.text):
            if match["open"] or match["close"]:
                depth += 1 if match["open"] else -1
            elif depth == 0:
                yield match

    def split(self, pattern: str) -> list[Source]:
        """The parts that are not empty."""
        edges = [0, *(edge for match in self.outside_brackets(pattern) for edge in match.span()), len(self.text)]
        return [part for part in map(self.part, edges[::2], edges[1::2]) if part.text]
