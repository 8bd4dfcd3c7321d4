"""Domains as people write them: ℝⁿ, [0, ∞), \\mathbb{S}^{d-1}, {1, …, 5}."""

from __future__ import annotations

import re
from contextlib import suppress

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.spelling import plain
from kernelalgebra.language.domains import Domain, parse_domain

_LISTED_MEMBERS = 1_000
_WORDS = {
    "R": "reals|real numbers|real line|real|IR|RR",
    "(0,inf)": "positive reals|positive real numbers|positive reals?|positive numbers?|positive",
    "[0,inf)": "non-?negative reals?|non-?negative real numbers|non-?negative numbers?|non-?negative",
    "(-inf,0)": "negative",
    "Z": "integers?|int|whole numbers?",
    "N+": "positive integers?",
    "N0": "non-?negative integers?",
    "N": "natural numbers?|naturals?",
    "[0,1]": "unit interval",
    "S^1": "(?:unit )?circle",
    "S^d": "(?:unit )?(?:hyper)?spheres?",
    "B^d": "open unit ball",
    "simplex^d": "(?:probability )?simplex",
}
_REWRITES = [
    (r"[\s`]", ""),
    (r"\\([{}])", r"\1"),
    (r"\+?(?:\\infty|[Ii]nfinity|Inf|oo)|\+inf", "inf"),
    (r"\\times", "×"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)"),
    (r"(?<=\d)\\?pi", "*pi"),
    (r"\\pi", "pi"),
    (r"\*\*", "^"),
    (r"\\Delta(?=[\^_])[\^_]", "simplex^"),
    (r"(?<![A-Za-z])r(?![A-Za-z])", "R"),
    (r"^\](?=[^\[\]]*[\[\]])", "("),
    (r"(?<=[\w)])\[(?=$|\^)", ")"),
    (r"(?<=[\w)]);(?=[-\w])", ","),
    (r"([RZN])(\^(?:\{\w+\}|\w))(_(?:\{[^{}]*\}|\+\+?))", r"\1\3\2"),
    (r"R[_^]?(?:\{(?:\+\+|>0)\}|\+\+|>0)", "(0,inf)"),
    (r"R[_^]?(?:\{>=0\}|>=0)", "[0,inf)"),
    (r"[ZN][_^]?(?:\{(?:\+|\*|>0|>=1|star)\}|\+|\*|>0)", "N+"),
    (r"[ZN][_^]?(?:\{>=0\}|>=0)|N[_^](?:0|\{0\})", "N0"),
    (r"(?<=[RZS])(\d+|[dn])(?![A-Za-z])", r"^\1"),
    (r"(?:(?<=S)|(?<=simplex))\^[{(][A-Za-z]-1[})]", "^d"),
    (r"\^[{(](\w+)[})]", r"^\1"),
    (r"\^(?:dim|[a-df-wA-Z])(?![a-wyz])", "^d"),
    (r"^\((\(.*[)\]]|\[.*[)\]])\)(?=\^)", r"\1"),
    (
        r"\{([01]),\d,(?:\d,)*\.\.\.\}",
        lambda run: "N+" if run[0].startswith("{1,2") else "N0" if run[0].startswith("{0,1") else run[0],
    ),
]


def read_domain(text: str) -> tuple[Domain, list[str]]:
    """The domain, with notes on what was not read literally."""
    with suppress(FormulaError):
        return parse_domain(text), []
    written = re.sub(r"^[^\[({]*\bin\b", "", plain(text).text)
    core, notes = core_set(written)
    return parse_domain(core), notes


def core_set(text: str) -> tuple[str, list[str]]:
    """Plain text in the core syntax of domains, as far as it is understood."""
    phrase = re.sub(r"^(?:an?|the) ", "", text.strip(" `"))
    for core, words in _WORDS.items():
        if re.fullmatch(words, phrase, re.IGNORECASE):
            return core, []
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    text = re.sub(r"\{(-?\d{1,9}),(?:(-?\d{1,9}),)?\.\.\.,(-?\d{1,9})\}", _listed, text)
    text, count = re.subn(r"R[_^]?(?:\{\+\}|\+)", "[0,inf)", text)
    return text, ["R+ is read as [0,inf): write (0,inf) to leave out 0"] if count else []


def _listed(run: re.Match[str]) -> str:
    first, last = int(run[1]), int(run[3])
    members = range(first, last + 1, max(int(run[2] or first + 1) - first, 1))
    if last not in members or len(members) > _LISTED_MEMBERS or int(run[2] or last) <= first:
        raise FormulaError(
            f"cannot list {run[0]}: it must rise in equal steps, with at most {_LISTED_MEMBERS:,} members"
        )
    return "{" + ",".join(map(str, members)) + "}"
