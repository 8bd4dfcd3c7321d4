"""LaTeX with a rough width, cut into pieces between which a line may break."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

# Widths are in characters. Anything up to NARROW stays in one piece.
NARROW, LINE = 50, 66


class Piece(NamedTuple):
    """Its braces and its \\left and \\right are balanced, so it can be set alone."""

    tex: str
    width: float


@dataclass(frozen=True)
class Box:
    pieces: tuple[Piece, ...]
    tall: bool = False

    @property
    def tex(self) -> str:
        return " ".join(piece.tex for piece in self.pieces)

    @property
    def width(self) -> float:
        return sum(piece.width for piece in self.pieces)

    @property
    def narrow(self) -> bool:
        return self.width <= NARROW

    def lines(self, width: float = LINE) -> list[str]:
        return [piece.tex for piece in _filled(self.pieces, width)]


def box(tex: str, width: float = 1, tall: bool = False) -> Box:
    return Box((Piece(tex, width),), tall)


def _filled(pieces: Iterable[Piece], width: float) -> list[Piece]:
    filled: list[Piece] = []
    for piece in pieces:
        if filled and filled[-1].width + piece.width <= width:
            filled[-1] = Piece(f"{filled[-1].tex} {piece.tex}", filled[-1].width + piece.width)
        else:
            filled.append(piece)
    return filled


def loose(boxes: Iterable[Box]) -> Box:
    """Side by side. If that is wide, a line may break between them."""
    parts = list(boxes)
    whole = Box(tuple(piece for part in parts for piece in part.pieces), any(part.tall for part in parts))
    return box(whole.tex, whole.width, whole.tall) if whole.narrow else whole


def tight(first: Box, second: Box) -> Box:
    """Side by side, with no break between them unless they would overfill a line."""
    seam = _filled((first.pieces[-1], second.pieces[0]), LINE)
    return loose([Box((*first.pieces[:-1], *seam, *second.pieces[1:]), first.tall or second.tall)])


def fenced(inner: Box, left: str = "(", right: str = ")") -> Box:
    if not inner.tall:
        return tight(tight(box(left, 0.8), inner), box(right, 0.8))
    if inner.narrow:
        return box(rf"\left{left} {inner.tex} \right{right}", inner.width + 3, True)
    return tight(tight(box(rf"\Bigl{left}", 1.5, True), inner), box(rf"\Bigr{right}", 1.5))


def scripted(base: Box, mark: str, script: Box) -> Box:
    """With a subscript or a superscript, which must be narrow."""
    last = base.pieces[-1]
    return Box(
        (*base.pieces[:-1], Piece(f"{last.tex}{mark}{{{script.tex}}}", last.width + 0.7 * script.width)), base.tall
    )


def listed(boxes: Iterable[Box]) -> Box:
    *first, last = boxes
    return loose([*(tight(part, box(",")) for part in first), last])


def chunked(text: str, command: str = "") -> Box:
    """A long run of digits or letters."""
    chunks = (text[start : start + NARROW // 2] for start in range(0, len(text), NARROW // 2))
    return loose(box(f"{command}{{{c}}}".replace("_", r"\_") if command else c, len(c)) for c in chunks)
