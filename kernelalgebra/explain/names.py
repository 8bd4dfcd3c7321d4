"""Letters for an explanation, none of which the claim already uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import chain, count

from kernelalgebra.language.claim import Claim

_CHOICES = {
    "psd": ("k", "K", "kappa", "q"),
    "cnd": ("psi", "chi", "h"),
    "cm": ("phi", "F"),
    "bernstein": ("g", "G"),
    "series": ("p", "P", "Q"),
    "radial": ("rho", "R"),
    "map": ("f", "u", "v"),
    "variable": ("t", "r", "s", "z"),
    "point": ("p", "q", "z"),
    "weight": ("w", "c", "v"),
    "gram": ("K", "G", "M"),
}


class Names:
    def __init__(self, claim: Claim, others: Iterable[str] = ()) -> None:
        self._stems = {symbol.rstrip("0123456789_") for symbol in chain(claim.parameters, others)}
        self._letters: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def letter(self, role: str) -> str:
        if role not in self._letters:
            choices = chain(_CHOICES[role], (_CHOICES[role][0] * length for length in count(2)))
            self._letters[role] = next(choice for choice in choices if choice not in self._stems)
            self._stems.add(self._letters[role])
        return self._letters[role]

    def numbered(self, role: str) -> str:
        self._counts[role] += 1
        return f"{self.letter(role)}{self._counts[role]}"
