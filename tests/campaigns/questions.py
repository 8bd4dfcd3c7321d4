"""Questions for `check`: random ones, near the edge of validity, and labelled cases with one change."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.campaigns import grammar


class Question(NamedTuple):
    formula: str
    domain: str
    assume: str = ""


@cache
def labelled():
    lines = (Path(__file__).parents[1] / "cases" / "labelled.jsonl").read_text(encoding="utf-8").splitlines()
    return [Question(case["formula"], case["domain"], case.get("assume", "")) for case in map(json.loads, lines)]


# A slot is $ and a letter. In one template, slots that are written alike get the same text.
_SLOT = re.compile(r"\$([A-Za-z])(\d?)(?:\((x|y)\))?")
_NAME = re.compile(r"\b[a-zA-Z]\w*\b")


def _expanded(rng, template, choices, depth):
    drawn = {}

    def fill(slot):
        letter, index, point = slot.groups()
        if (letter, index) not in drawn:
            deeper = letter in grammar.COMPOUND and rng.random() < depth
            options = grammar.COMPOUND[letter] if deeper else choices[letter]
            drawn[letter, index] = _expanded(rng, rng.choice(options), choices, depth / 3)
        text = drawn[letter, index].replace("@", point or "@")
        return text if letter == "F" or re.fullmatch(r"\w+", text) else f"({text})"

    return _SLOT.sub(fill, template)


def _assumptions(rng, formula, on_line):
    names = dict.fromkeys(_NAME.findall(formula))
    stated = [grammar.DECLARATIONS[name] for name in names if name in grammar.DECLARATIONS]
    stated += [rng.choice(grammar.RANGES[name]) for name in names if name in grammar.RANGES]
    if rng.random() < 0.06:
        stated.append(rng.choice(grammar.LINE_CONFINEMENTS if on_line else grammar.SPACE_CONFINEMENTS))
    return ", ".join(filter(None, stated))


def invented(rng):
    domains, own = rng.choices(grammar.FAMILIES, grammar.FAMILY_WEIGHTS)[0]
    choices = grammar.COMMON | own
    if rng.random() < 0.07:
        choices = {letter: options + grammar.DECLARED.get(letter, []) * 6 for letter, options in choices.items()}
    formula = _expanded(rng, "$K", choices, 0.8)[1:-1] or "1"
    return Question(formula, rng.choice(domains), _assumptions(rng, formula, domains in grammar.ON_LINE))


def _other_number(rng, old):
    return rng.choice([f"({old}+1)", f"({old}-1)", f"({old}+1/100)", f"({old}-1/100)", f"({old}/2)", *grammar.NUMBERS])


def _other_member(rng, old):
    return rng.choice([new for group in grammar.ALIKE if old in group for new in group if new != old])


_MEMBERS = sorted({member for group in grammar.ALIKE for member in group}, key=lambda text: (-len(text), text))
_EDITS = [
    (re.compile(r"(?<![\w.\[:])(?<!:-)\d+(\.\d+)?(?![\]\w])"), _other_number),
    (re.compile("|".join(rf"\b{m}(?=\()" if m.isalpha() else re.escape(m) for m in _MEMBERS)), _other_member),
    (re.compile(r"\b[xy]\b(?!\[)"), lambda rng, old: rng.choice(["x", "y", f"(-{old})", f"abs({old})", f"(2*{old})"])),
]


def edited(rng, text):
    """With one constant, sign, function or point changed. A repeated one is sometimes changed throughout."""
    for pattern, other in rng.choices(_EDITS, [5, 5, 1], k=4):
        if spots := list(pattern.finditer(text)):
            spot = rng.choice(spots)
            new, everywhere = other(rng, spot.group()), rng.random() < 0.5
            chosen = [each for each in spots if each is spot or (everywhere and each.group() == spot.group())]
            for each in reversed(chosen):
                text = text[: each.start()] + new + text[each.end() :]
            break
    return text


def other_domain(rng, domain):
    if "^" not in domain:
        return rng.choice(grammar.LINES + grammar.HALF_LINES + grammar.WHOLE)
    if rng.random() < 0.4:
        return f"{domain.rpartition('^')[0]}^{rng.choice('123456d')}"
    return rng.choice(grammar.SPACES + grammar.ORTHANTS + grammar.SPHERES)


def changed(rng, question):
    formula, domain, assume = question
    kind = rng.random()
    if kind < 0.2:
        return Question(formula, other_domain(rng, domain), assume)
    if kind < 0.35 and assume:
        parts = assume.split(", ")
        parts.pop(rng.randrange(len(parts)))
        return Question(formula, domain, rng.choice([edited(rng, assume), ", ".join(parts)]))
    return Question(edited(rng, formula), domain, assume)


def drawn(rng):
    kind = rng.random()
    if kind < 0.25:
        return changed(rng, rng.choice(labelled()))
    return invented(rng) if kind < 0.85 else changed(rng, invented(rng))
