"""A name as it is written: letters, a subscript and primes."""

from __future__ import annotations

import re
from typing import NamedTuple

from kernelalgebra.interop.notation.spelling import BRACED, LETTER_NAMES, plain

_BASE = re.compile(r"\\?_{0,4}[A-Za-z][A-Za-z0-9]*")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_PRIME_OR_INDEX = r"`?(?P<prime>')|`?(?P<sub>\[[ijk]\]"
# After one letter, x_1y_1 and x_iy_i are two names each. After a word, the subscript is the rest of the word.
_AFTER_LETTER = re.compile(
    rf"{_PRIME_OR_INDEX}|_(?:{BRACED}|\\[A-Za-z]+|\d+|[A-Za-z](?=[A-Za-z]'?_)|[A-Za-z][A-Za-z0-9]*|(?![+(])))"
)
_AFTER_WORD = re.compile(rf"{_PRIME_OR_INDEX}|_(?:{BRACED}|\\[A-Za-z]+|[A-Za-z0-9]*))")


class Name(NamedTuple):
    base: str
    sub: str = ""
    primes: int = 0

    def __str__(self) -> str:
        sub = self.sub if self.sub.startswith("[") else f"_{self.sub}" if self.sub else ""
        return self.base + sub + "'" * self.primes

    @property
    def is_letter(self) -> bool:
        return len(self.base) == 1 or self.base in LETTER_NAMES


def name_at(text: str, start: int) -> tuple[Name, int] | None:
    """The name that starts there in plain text, and its end."""
    match = _COMMAND.match(text, start) or _BASE.match(text, start)
    if not match:
        return None
    base, end, subs, primes = match[0].removeprefix("\\"), match.end(), [], 0
    decoration = _AFTER_LETTER if len(base) <= 2 or match[0] != base else _AFTER_WORD
    while found := decoration.match(text, end):
        end = found.end()
        if found["prime"]:
            primes += 1
        elif sub := re.sub(r"[\s`\\{},]", "", found["sub"].removeprefix("_")):
            subs.append(sub)
        else:
            base += "_"
    return Name(base, "_".join(subs), primes), end


def whole_name(text: str) -> Name | None:
    """The name that some plain text is, if it is just one."""
    bare = text.strip(" `")
    bare = bare[1:-1].strip(" `") if bare.startswith("{") and bare.endswith("}") else bare
    found = name_at(bare, 0)
    return found[0] if found and found[1] == len(bare) else None


def symbol_name(label: str) -> Name | None:
    """The name of a symbol that another program labelled, such as σ or x_{1}."""
    return whole_name(plain(label).text)
