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
    "R^2": "plane",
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
    (r"\\pm(\w+)", r"-\1,\1"),
    (r"^(\d+)-?[dD]$", r"R^\1"),
    (r"(?<=\d)\.\.\.?(?=\d+\})", ",...,"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)"),
    (r"(?<=\d)\\?pi", "*pi"),
    (r"\\pi", "pi"),
    (r"\*\*", "^"),
    # Δ^2 is not read: authors differ on whether its points have two coordinates or three.
    (r"\\Delta[\^_](?![{(]?\d)", "simplex^"),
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
    return typed_domain(plain(text).text)


def typed_domain(written: str, of_pairs: bool = False) -> tuple[Domain, list[str]]:
    """With `of_pairs`, as after "on", D × D says that both points lie in D."""
    core, notes = core_set(re.sub(r"^[^\[({]*\bin\b", "", written))
    if re.search(r"\\(?:setminus|backslash)|[-\w]\{0\}$", core):
        raise FormulaError("a domain cannot leave points out: assume norm(x) > 0 to leave out the origin")
    if re.search(r"\.\.\.,[A-Za-z]", core):
        raise FormulaError("a finite set must end in a number: for every length at once, write N+ or N0")
    twice = re.fullmatch(r"(.+)[x×]\1", core)
    if twice and (of_pairs or "^d" in core):
        core, notes = twice[1], [*notes, f"{twice[1]} × {twice[1]} is read as both points lying in {twice[1]}"]
    return parse_domain(_as_interval(core)), notes


def _as_interval(core: str) -> str:
    """0 <= x < 1 as [0,1)."""
    point = r"[a-z](?:,[a-z]'?)?"
    if below := re.fullmatch(rf"({point})>(=?)([^<>]+)", core):
        core = f"{below[3]}<{below[2]}{below[1]}"
    ends = re.fullmatch(rf"(?:([^<>]+)<(=?))?{point}(?:<(=?)([^<>]+))?", core)
    if not ends or not (ends[1] or ends[4]):
        return core
    return f"{'[' if ends[2] else '('}{ends[1] or '-inf'},{ends[4] or 'inf'}{']' if ends[3] else ')'}"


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
