"""One document model for every format. A `str` is always plain text, which each format escapes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kernelalgebra.language.domains import Domain
from kernelalgebra.language.tree import Expr


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Link:
    text: str
    target: str  # a page of the handbook, never a user's text


@dataclass(frozen=True)
class Symbols:
    """Mathematics that is not a tree. It never holds a user's text."""

    text: str
    tex: str


@dataclass(frozen=True)
class Equation:
    left: Expr
    right: Math


Math = Expr | Domain | Symbols | Equation
Inline = str | Code | Link | Math
Text = Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Callout:
    """A paragraph that stands out."""

    tone: str  # a verdict, whose colour it takes
    label: str
    text: Text


@dataclass(frozen=True)
class Fields:
    """Labelled rows. Mathematics in the first is set large."""

    rows: Sequence[tuple[str, Text]]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Table:
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Matrix:
    name: Expr
    rows: Sequence[Sequence[Math]]


@dataclass(frozen=True)
class Chain:
    """first = a = b = ..., where each link may have a remark."""

    first: Math
    links: Sequence[tuple[Math, str]]


@dataclass(frozen=True)
class Step:
    number: int
    rule: str
    chain: Chain
    reason: Text


Block = Heading | Paragraph | Callout | Fields | Bullets | Table | Matrix | Chain | Step


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    vectors: frozenset[str] = frozenset()  # the names of vectors, besides x and y


def enumerated(items: Iterable[Text], last: str = " and ") -> list[Inline]:
    """a, b and c."""
    parts = list(items)
    words: list[Inline] = []
    for place, part in enumerate(parts):
        words += [*([last if place == len(parts) - 1 else ", "] if place else []), *part]
    return words
