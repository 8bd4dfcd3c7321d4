"""The ASCII names of Greek letters, and the spellings of a parameter's name that are taken for one another."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau
upsilon phi chi psi omega"""
LETTERS = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
LETTERS |= {letter.upper(): word.title() for letter, word in LETTERS.items()} | {"ℓ": "ell", "𝓁": "ell", "∆": "Delta"}


def _bare(symbol: str) -> str:
    spelled = "".join(LETTERS.get(character, character) for character in unicodedata.normalize("NFKC", symbol))
    return spelled.replace("_", "").replace("ell", "l")


def respelled(symbol: str, names: Collection[str]) -> str:
    """The one name that `symbol` is another spelling of, as σ₀ is of sigma_0 and lambda_ of lambda; else itself."""
    alike = [] if symbol in names else [other for other in names if _bare(other) == _bare(symbol)]
    return alike[0] if len(alike) == 1 else symbol
