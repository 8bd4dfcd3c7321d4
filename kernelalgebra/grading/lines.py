"""An answer's text, cut into statements. No formula is read here."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from kernelalgebra.grading.reasons import cited

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]")
_COMMENT = re.compile(r"(?:#|//|(?<!\S)%).*")
_DECORATION = re.compile(r"`|\$|\\[\[\]()]|\\\\|\\q?quad|&")
_WORDS_IN_LATEX = re.compile(r"\\text\s*\{([^{}]*)\}")
_NUMBERING = re.compile(r"^(?:(?:step|line)\s*\d+\s*[.:)]?|\(?\d+[.:)]|\(?[a-z]\)|[-*•–>]|\\item)\s+", re.IGNORECASE)
_OPENING = re.compile(
    r"^(?:(?:let|so|then|now|next|hence|thus|therefore|finally|first|and|define|take|set|put|choose|consider|with"
    r"|note that|we have|we get|(?:claim|proof|answer)\s*[:.])(?:[\s,:]+|$))+",
    re.IGNORECASE,
)
_VERDICT = re.compile(
    r",?\s+(?:which\s+)?is\s+(?:also\s+)?(?:an?\s+)?(?:valid|psd|cnd|positive|kernel)[a-z -]*$", re.IGNORECASE
)
_BECAUSE = re.compile(r"(?:[\s,;]+[(\[]?|(?<=\)))(?:by|because|since|using|via)\b[\s:]*", re.IGNORECASE)
_ASIDE = re.compile(r"\s[(\[]([A-Za-z][A-Za-z ,_'-]+)[)\]]$")
_WITH = re.compile(r",?\s+(?:with|where)\s+", re.IGNORECASE)
_ON = re.compile(r",?\s+on\s+(?=[\[({RZNSBℝ]|simplex)")
_EQUALS = re.compile(r":=|(?<![<>=!])=(?!=)")
_NAME = r"\\?[^\W\d][\w{}']*"
_HEAD = re.compile(rf"({_NAME})\s*(?:\(\s*([^(),]{{1,12}}(?:,[^(),]{{1,12}})?)\))?")
_VARIABLE = re.compile(r"[^\W\d]['′’]?|x_?[12ij]")
_ASSIGNMENT = re.compile(rf"(?:[,;]|\sand\s)\s*(?={_NAME}\s*(?:\(\s*\w\s*\))?\s*:?=(?!=))")
_LABELS = {
    "points": r"points?|counter-?\s?example",
    "weights": r"weights?|coefficients?|vector",
    "parameters": r"parameters?|values?",
    "features": r"features?(?:\s+map)?",
}
_ANY_LABEL = "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items())
_LABEL = re.compile(
    rf"(?:the\s+)?(?:{_ANY_LABEL})\s*(?:[:=]|\s(?=[-\d(\[{{]))",
    re.IGNORECASE,
)
_LATER_LABEL = re.compile(r"(?:[,;]|\s(?:and|with))\s*(?=(?:the\s+)?(?:points|weights|parameters)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    """`name(variables) = sides[0] = sides[1] on domain by reason with hints`. All but one side may be missing."""

    line: int
    text: str
    label: str = ""  # a key of _LABELS
    name: str = ""
    variables: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()
    domain: str = ""
    reason: str = ""
    hints: tuple[Statement, ...] = ()
    continues: bool = False  # whether it starts with "=", and so follows on from the last formula


def statements(answer: str) -> list[Statement]:
    found: list[Statement] = []
    for number, written in enumerate(re.split(r"\r\n?|\n", _INVISIBLE.sub("", answer)), 1):
        text = " ".join(written.split())
        plain = _DECORATION.sub("", _WORDS_IN_LATEX.sub(r" \1 ", _COMMENT.sub("", text))).strip()
        plain = _OPENING.sub("", _NUMBERING.sub("", plain)).rstrip(" .,;∎□")
        if found and found[-1].sides and not found[-1].reason and _BECAUSE.match(f" {plain}"):
            reason, hints = _reason(Statement(number, text), _BECAUSE.sub("", f" {plain}", 1))
            found[-1] = replace(found[-1], reason=reason, hints=found[-1].hints + hints)
        elif plain:
            found += [part for piece in _LATER_LABEL.split(plain) for part in _read(Statement(number, text), piece)]
    return found


def _read(blank: Statement, text: str) -> list[Statement]:
    if label := _LABEL.match(text):
        kind, rest = label.lastgroup or "", text[label.end() :].strip()
        if _EQUALS.search(rest) and kind != "weights":
            return _read(blank, rest)
        listed = _EQUALS.split(rest)[-1]
        if kind == "features" and unbracketed(listed) is None:
            listed = f"[{listed}]"
        return [replace(blank, label=kind, sides=(listed,))] if rest else []
    body, *reason = _BECAUSE.split(text, 1)
    if not reason and (aside := _ASIDE.search(text)) and len(aside[1]) > 2 and cited(aside[1]):
        body, reason = text[: aside.start()], [aside[1]]
    words, hints = _reason(blank, "".join(reason))
    body, *definitions = _WITH.split(body, 1)
    hints += _assignments(blank, "".join(definitions))
    body, *domain = _ON.split(body, 1)
    words, *late_domain = _ON.split(words, 1)
    *earlier, last = _assignments(blank, _VERDICT.sub("", body)) or (blank,)
    return [*earlier, replace(last, domain=_VERDICT.sub("", "".join(domain or late_domain)), reason=words, hints=hints)]


def _reason(blank: Statement, text: str) -> tuple[str, tuple[Statement, ...]]:
    words, *rest = _WITH.split(text, 1)
    hints = re.sub(r"\bx\s*(?:->|→|↦)", "", "".join(rest))
    if hints.count(")") > hints.count("("):
        hints = hints.removesuffix(")")
    return words.strip(), _assignments(blank, hints)


def _assignments(blank: Statement, text: str) -> tuple[Statement, ...]:
    return tuple(_equation(blank, part) for part in _ASSIGNMENT.split(text) if part.strip())


def _equation(blank: Statement, text: str) -> Statement:
    first, *rest = (side.strip() for side in _EQUALS.split(text))
    if rest and (head := _HEAD.fullmatch(first)):
        variables = tuple(variable.strip() for variable in head[2].split(",")) if head[2] else ()
        if all(map(_VARIABLE.fullmatch, variables)) and len(set(variables)) == len(variables):
            return replace(blank, name=head[1], variables=variables, sides=tuple(rest))
    return replace(blank, sides=(first, *rest) if first else tuple(rest), continues=not first)


def split_items(text: str) -> list[str]:
    """At the commas and semicolons that are outside all brackets."""
    items, depth = [""], 0
    for character in re.sub(r",?\s+and\s+", ",", text):
        depth += (character in "([{⟨") - (character in ")]}⟩")
        if character in ",;" and not depth:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]


def unbracketed(text: str) -> str | None:
    """What is inside, if the text is one list such as (1, x), [1, x]^T or {0, 1}."""
    match = re.fullmatch(r"(?:\\left)?\\?[(\[{](.*?)(?:\\right)?\\?[)\]}](?:\^\{?(?:T|\\top)\}?|ᵀ|')?", text.strip())
    depth = 0
    for character in match[1] if match else "":
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return None
    return match[1] if match and (len(split_items(match[1])) > 1 or text.lstrip().startswith("[")) else None
