"""The words after `by`, to the rules that they cite."""

from __future__ import annotations

import difflib
import re
import unicodedata
from functools import cache, lru_cache

import kernelalgebra.checker.rules  # noqa: F401  (registers the rules)
from kernelalgebra.checker.facts import RULES

_FRIENDLY = {
    "rewrite": "algebra, algebraic, rewriting, expand, expanding, expansion, simplify, simplifying, simplification, "
    "rearranging, factoring, factorising, factorizing, identity, equality, above, same, bilinearity, linearity, "
    "symmetry, expanding the square, expanding the norm, completing the square, law of exponent, laws of exponent, "
    "combining the exponent, combining the exponential, splitting the exponent, splitting the exponential",
    "features coordinate_features": "feature, feature map, linear, linear kernel, inner product, dot product, "
    "scalar product, rank one, rank 1, outer product, base kernel",
    "sum coordinate_sum": "sum, add, adding, addition, plus",
    "product coordinate_product": "product, multiply, multiplying, multiplication, times, schur, hadamard",
    "scale": "scaled, scalar, multiple, positive scaling, scalar multiple, scalar multiplication, constant multiple",
    "scale conjugate input_map": "scaling, rescale, rescaling",
    "sum scale": "linear combination, conic combination, nonnegative combination, positive combination",
    "power": "square, squaring, cube, cubing",
    "sum product scale power": "polynomial",
    "exp": "exponential, exponentiation, exponentiating, exponent",
    "exp power_series": "power series, taylor, taylor series, series",
    "conjugate": "conjugation, conjugating, sandwich, weighting, conformal, normalise, normalize, normalising, "
    "normalizing, normalisation, normalization",
    "input_map features": "input map, map, mapping, warp, warping, substitution, substituting, composition, "
    "change of variable, restriction",
    "declared": "given, assumption, assumed, hypothesis",
    "minimum": "min, brownian",
}
BECAUSE = re.compile(
    r"(?:[\s,;]+[(\[]?|(?<=\)))(?:(?:follows\s)?(?:by|from)|because|since|using|via)\b[\s:]*"
    r"|(?:(?<=kernel)|(?<=valid)|(?<=psd)),?\sas\s",
    re.IGNORECASE,
)
SANDWICH = re.compile(r"f\s*\(\s*x\s*\)\W*[kK].*f\s*\(")
# These name no rule, though one of their words does.
_NOT_RULES = re.compile(r"\b(?:square root|gram matri\w*|kernel matri\w*)")
# What is often cited, and is no rule.
FALLACY = re.compile(r"differen|subtract|minus|negat|root|sqrt|quotient|divi[ds]|logarithm", re.IGNORECASE)
SAMPLING = re.compile(
    r"eigen|eigval|cholesky|determinant|sylvester|numeric|simulat|sampl(?:e|ing)|experiment|(?:gram|kernel) matri",
    re.IGNORECASE,
)


@cache
def _phrases() -> dict[str, tuple[str, ...]]:
    phrases: dict[str, tuple[str, ...]] = {name.replace("_", " "): (name,) for name in RULES}
    for rules, words in _FRIENDLY.items():
        phrases |= dict.fromkeys(words.split(", "), tuple(rules.split()))
    return phrases | {"features": phrases["feature"]}


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", text).lower().replace("\u0308", "")))


@lru_cache(maxsize=1024)
def cited(reason: str) -> tuple[tuple[str, ...], ...]:
    """For each rule that is named, those that its name may mean. A slip of the keyboard is forgiven."""
    phrases = _phrases()
    text = _NOT_RULES.sub(" ", _words(SANDWICH.sub(" conjugate ", reason)))
    choices = "|".join(sorted(phrases, key=len, reverse=True))
    found = re.findall(rf"\b({choices})s?\b", text)
    near = (match for word in text.split() for match in difflib.get_close_matches(word, phrases, 1, 0.85))
    return tuple(phrases[phrase] for phrase in found or near)


def is_reason(words: str) -> bool:
    """Whether words beside a formula are meant to justify it, rightly or not."""
    return bool(cited(words) or FALLACY.search(words))
