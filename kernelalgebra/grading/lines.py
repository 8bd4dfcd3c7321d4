"""An answer's sentences, as statements. No formula is read here."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.grading.layout import ASSIGNS, NAME, Sentence, depth, sentences, split_outside
from kernelalgebra.grading.reasons import BECAUSE, SANDWICH, is_reason

_CONNECTIVE = r"so|then|now|next|hence|thus|therefore|finally|and"
_OPENING = re.compile(
    rf"^(?:(?:{_CONNECTIVE}|let|first|define|take|set|put|choose|consider|with|where"
    r"|note that|we have|we get|(?:claim|proof|answer)\s*[:.])(?:[\s,:]+|$))+",
    re.IGNORECASE,
)
# Words before the mathematics: "By the sum rule, ...", "It follows that ...", "The linear kernel k1 = ...".
_LEAD = re.compile(
    r"(?:(?P<reason>by|from|using|applying|via)|(?P<cause>since|because|as))\s(?P<why>[^=]+)[,:]\s"
    r"|[a-z]+\s[a-z' ]*?\bthat\s|(?P<heading>[a-z][a-z' ]+):\s"
    rf"|[a-z]{{2,}}(?:[\s,:]+[a-z']+)*?[\s,:]+(?=(?=[\w{{}}\\]*[\d(]|k\b){ASSIGNS})",
    re.IGNORECASE,
)
HYPOTHETICAL = re.compile(r"\b(?:if|suppose|assume|unless|otherwise|would|whether)\b", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|false|wrong)\b", re.IGNORECASE)
_VERDICT = re.compile(
    r",?\s+(?:which\s+)?is\s+(?:also\s+)?(?:an?\s+)?(?:valid|psd|cnd|conditionally|positive|kernel)[a-z -]*$",
    re.IGNORECASE,
)
_SAYS_VALID = re.compile(r"(?!.*(?:cnd|conditionally)).*(?:valid|psd|kernel|definite)", re.IGNORECASE)
_WORDS = rf"[A-Za-z][A-Za-z ,_'-]{{2,}}(?:\sk_?\d+)?|{SANDWICH.pattern}[^()]*\)"
_ASIDE = re.compile(rf"\s[(\[]({_WORDS})[)\]]$|(?:\t|\s(?:-+|[–—←]|<-+)\s|[,;:]\s*)({_WORDS})$")
_NEXT_STEP = re.compile(rf"(?:,|\s(?:{_CONNECTIVE})\b)+\s*(?={ASSIGNS}.*\sby\s)")
_WITH = re.compile(r",?\s+(?:with|where)\s+", re.IGNORECASE)
_ON = re.compile(r",?\s+on\s+(?=[\[({RZNSBℝ]|simplex)")
_EQUALS = re.compile(r":=|(?<![<>=!])=(?!=)")
_SIGN = re.compile(r"\s*(?:>=?|≥|\\geq?)\s*0$")
_HEAD = re.compile(rf"({NAME})\s*(?:\(\s*([^(),]{{1,12}}(?:,[^(),]{{1,12}})?)\))?")
_VARIABLE = re.compile(r"[^\W\d]['′’]?|x_?[12ij]")
_ASSIGNMENT = re.compile(rf"(?:[,;]|\sand\s)\s*(?={NAME}\s*(?:\(\s*\w\s*\))?\s*:?=(?!=|\s*\d,\s*\d\b))")
_FROM_ZERO = re.compile(r"(?:,|,?\sfor(?: all| each)?)\s+[a-z]\s*(?:=\s*0,\s*1[\d\s,.…]*(?:\\\w*dots)?|(?:>=|≥)\s*0)$")
MAP_NAME = re.compile(r"\\?(?:var)?phi|[φϕΦ𝜙𝜑]", re.IGNORECASE)
_MAPS_TO = r"\s*(?:\|?->|→|↦|\\mapsto)"
_MAP_HEAD = re.compile(
    rf"^(?:(?P<named>{MAP_NAME.pattern})\s*:\s*)?x{_MAPS_TO}"
    rf"|^(?P<listed>{MAP_NAME.pattern})\s*\(+x_?[1₁](?:,\s*x_?[\d₀-₉])+\)+\s*=",
    re.IGNORECASE,
)
_NAME_AND_COLON = re.compile(r"^([kK]_?\d+): (?!.*=.*\sby\s)")
_LABELS = {
    "points": r"points?|counter-?\s?example",
    "weights": r"weights?|coefficients?|vector",
    "parameters": r"parameters?|values?",
    "features": r"features?(?:\s+map)?",
}
_ANY_LABEL = "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items())
_LABEL = re.compile(
    rf"(?:(?:we|take|use|the|two|three|four)\s+)*(?:{_ANY_LABEL})\s*(?:[:=]|\s(?=[-\d(\[{{]|{ASSIGNS}))", re.IGNORECASE
)
_LATER_LABEL = re.compile(r"(?:[,;]|\s(?:and|with))\s*(?=(?:the\s+)?(?:points|weights|parameters)\b)", re.IGNORECASE)
_ITEM_END = re.compile(r",?\s+and\s+|[,;]")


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
    says_valid: bool = False  # whether it has words such as "is a kernel"


def statements(answer: str) -> list[Statement]:
    written = list(sentences(answer))
    found = _statements(written)
    if any(is_reason(each.reason) for each in found):
        return found
    # Some give all their reasons as comments.
    explained = (f"{each.text} by {each.comment}" if is_reason(each.comment) else each.text for each in written)
    return _statements([replace(each, text=text) for each, text in zip(written, explained, strict=True)])


def _statements(written: list[Sentence]) -> list[Statement]:
    found: list[Statement] = []
    for sentence in written:
        checkpoint()
        blank, text = Statement(sentence.line, sentence.typed), _OPENING.sub("", sentence.text).rstrip(" \t.,;∎□")
        opens_as_reason = re.match(r"[(\[]?(?:By\s|[a-z])", text) and BECAUSE.match(f" {text}")
        is_reason_alone = opens_as_reason and _without_lead(text) == (text, "")
        if is_reason_alone and found and found[-1].sides and not found[-1].reason:
            reason, hints = _reason(blank, BECAUSE.sub("", f" {text}", count=1))
            found[-1] = replace(found[-1], reason=reason, hints=found[-1].hints + hints)
        elif text:
            found += [part for piece in _LATER_LABEL.split(text) for part in _read(blank, piece)]
    return found


def _without_lead(text: str) -> tuple[str, str]:
    """The mathematics, and the reason that was given before it."""
    lead = _LEAD.match(text)
    if not lead or HYPOTHETICAL.search(lead[0]) or _DENIAL.search(lead[0]) or depth(lead[0]):
        return text, ""
    rest = _OPENING.sub("", text[lead.end() :])
    says_valid = _VERDICT.search(BECAUSE.split(rest, maxsplit=1)[0])
    if not (says_valid or _EQUALS.search(rest)) or (not lead["why"] and BECAUSE.search(lead[0])):
        return text, ""
    why = lead["why"] if lead["reason"] or (lead["cause"] and says_valid) else ""
    if lead["heading"] and len(lead["heading"].removesuffix(" rule").split()) == 1:
        why = lead["heading"]
    return rest, why if is_reason(why) else ""


def _read(blank: Statement, text: str) -> list[Statement]:
    if label := _LABEL.match(text):
        kind, rest = label.lastgroup or "", text[label.end() :].strip()
        if (_EQUALS.search(rest) or _MAP_HEAD.match(rest)) and kind != "weights":
            return _read(blank, rest)
        listed = _EQUALS.split(rest)[-1]
        if kind == "features" and unbracketed(listed) is None:
            listed = f"[{listed}]"
        return [replace(blank, label=kind, sides=(listed,))] if rest else []
    text, early_reason = _without_lead(_FROM_ZERO.sub("", text))
    text = _NAME_AND_COLON.sub(r"\1 = ", text)
    text = _MAP_HEAD.sub(lambda head: f"{head['named'] or head['listed'] or 'phi'}(x) =", text)
    body, *reason = BECAUSE.split(text, maxsplit=1)
    if not reason and (aside := _ASIDE.search(text)) and is_reason(aside[1] or aside[2]):
        body, reason = text[: aside.start()], [aside[1] or aside[2]]
    because, *next_step = _NEXT_STEP.split("".join(reason) or early_reason, maxsplit=1)
    words, hints = _reason(blank, because)
    body, *definitions = _WITH.split(body, maxsplit=1)
    hints += _assignments(blank, "".join(definitions))
    body, *domain = _ON.split(body, maxsplit=1)
    words, *late_domain = _ON.split(words, maxsplit=1)
    where = "".join(domain or late_domain)
    verdict = _VERDICT.search(body) or _VERDICT.search(where)
    *earlier, last = _assignments(blank, _VERDICT.sub("", body)) or (blank,)
    says_valid = bool(verdict and _SAYS_VALID.match(verdict[0]))
    last = replace(last, domain=_VERDICT.sub("", where), reason=words, hints=hints, says_valid=says_valid)
    return [*earlier, last, *(each for rest in next_step for each in _read(blank, rest))]


def _reason(blank: Statement, text: str) -> tuple[str, tuple[Statement, ...]]:
    words, *rest = _WITH.split(text, maxsplit=1)
    hints = re.sub(rf"\bx{_MAPS_TO}", "", "".join(rest))
    if hints.count(")") > hints.count("("):
        hints = hints.removesuffix(")")
    return " ".join(words.split()), _assignments(blank, hints)


def _assignments(blank: Statement, text: str) -> tuple[Statement, ...]:
    return tuple(_equation(blank, part) for part in split_outside(_ASSIGNMENT, text) if part.strip())


def _equation(blank: Statement, text: str) -> Statement:
    first, *rest = (" ".join(side.split()) for side in split_outside(_EQUALS, text))
    # In c = 1/s^2 > 0, c is not the comparison.
    rest[-1:] = [_SIGN.sub("", side) for side in rest[-1:]]
    if rest and (head := _HEAD.fullmatch(first)):
        variables = tuple(variable.strip() for variable in head[2].split(",")) if head[2] else ()
        if all(map(_VARIABLE.fullmatch, variables)) and len(set(variables)) == len(variables):
            return replace(blank, name=head[1], variables=variables, sides=tuple(rest))
    return replace(blank, sides=(first, *rest) if first else tuple(rest), continues=not first)


def split_items(text: str) -> list[str]:
    return [item.strip() for item in split_outside(_ITEM_END, text)]


def unbracketed(text: str) -> str | None:
    """What is inside, if the text is one list such as (1, x), [1, x]^T or {0, 1}."""
    match = re.fullmatch(r"(?:\\left)?\\?[(\[{](.*?)(?:\\right)?\\?[)\]}](?:\^\{?(?:T|\\top)\}?|ᵀ|')?", text.strip())
    if not match or any(depth(match[1][: closing.end()]) < 0 for closing in re.finditer(r"[)\]}]", match[1])):
        return None
    return match[1] if len(split_items(match[1])) > 1 or text.lstrip().startswith("[") else None
