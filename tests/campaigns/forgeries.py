"""Saved results with one thing changed. `verify` must reject each with CertificateError, or it must still be true."""

import json
import random
import re
from functools import partial

import kernelalgebra as ka
from kernelalgebra.checker.facts import RULES
from tests.campaigns import grammar, questions
from tests.campaigns.clock import cpu_deadlines
from tests.campaigns.formulas import answered, judged

PER_RESULT = 25
_STRAYS = [None, True, 0, -1, 1, 2, 10**9, 0.5, "", "x", "y", "inf", "1/0", "[1]", "dim", "a", [], [[]], ["0"], {}]


def places(data):
    """Each member and item at any depth, as its holder and its key."""
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from places(data[key])


def _evidence(data):
    return [*places(data["certificate"]), *places(data["counterexample"])]


def _claim(rng, data):
    keys = ("formula", "domain", "assume")
    data.update(zip(keys, questions.changed(rng, questions.Question(*map(data.get, keys))), strict=True))


def _domain(rng, data):
    """Of the claim, and of the steps that name the same one."""
    old, new = data["domain"], questions.other_domain(rng, data["domain"])
    for holder, key in places(data):
        if key == "domain" and holder[key] == old:
            holder[key] = new


def _throughout(rng, data):
    """The same change to the claim and to its proof, which then still fit. Only a side condition can refuse it."""
    old = rng.choice(re.findall(r"\d+/\d+|\w+", data["formula"]))
    new = f"({rng.choice([*grammar.NUMBERS, f'-{old}', f'{old}+1', f'{old}-1/100', f'{old}*101/100'])})"
    new = questions.edited(rng, f"{old}(")[:-1] if f"{old}(" in data["formula"] else new
    pattern = re.compile(rf"(?<![\w\[]){re.escape(old)}(?![\w\]])")
    for holder, key in [(data, "formula"), *places(data["certificate"])]:
        if isinstance(holder[key], str) and key not in ("rule", "domain") and (key == "formula" or rng.random() < 0.9):
            holder[key] = pattern.sub(new, holder[key])


def _condition(rng, data):
    """Widened or dropped, in the claim and in the cases alike."""
    key = "condition" if data["condition"] else "assume"
    old, new = data[key], rng.choice([questions.edited(rng, data[key]), ""])
    data[key] = new
    for holder, place in _evidence(data):
        if place == "when" and (holder[place] == old or rng.random() < 0.3):
            holder[place] = new or "1"
    if key == "condition" and not new:
        data.update(verdict="valid", condition=None, counterexample=None)


def _text(rng, data):
    if texts := [(holder, key) for holder, key in _evidence(data) if isinstance(holder[key], str)]:
        holder, key = rng.choice(texts)
        others = {"rule": sorted(RULES), "kind": ["indefinite", "asymmetric", "undefined"]}
        holder[key] = rng.choice(others.get(key) or [questions.edited(rng, holder[key]), rng.choice(grammar.NUMBERS)])


def restructure(rng, data):
    everywhere = list(places(data))
    (holder, key), (other, place) = rng.choices(everywhere, k=2)
    match rng.randrange(4):
        case 0:
            del holder[key]
        case 1 if isinstance(holder, list):
            holder.insert(rng.randrange(len(holder)), json.loads(json.dumps(holder[key])))
        case 2:
            holder[key] = json.loads(json.dumps(other[place]))
        case _:
            holder[key] = json.loads(json.dumps(rng.choice(_STRAYS)))


def _verdict(rng, data):
    data["verdict"] = rng.choice(["valid", "invalid", "conditional"])
    data[rng.choice(["condition", "certificate", "counterexample"])] = None


_FORGERS = {_claim: 5, _domain: 4, _throughout: 6, _condition: 2, _text: 5, restructure: 3, _verdict: 1}


def forged(rng, text):
    data = json.loads(text)
    rng.choices(list(_FORGERS), list(_FORGERS.values()))[0](rng, data)
    return json.dumps(data)


def outcome_of(text, seed=0):
    try:
        with cpu_deadlines():
            result = ka.verify(text, timeout=2)
    except ka.CertificateError:
        return "rejected"
    if result.verdict == "unknown":
        return "accepted, and claims nothing"
    return f"accepted and true: {judged(json.loads(text), seed)}"


def run(seed):
    rng = random.Random(seed)
    try:
        result = answered(rng.choice([rng.choice(questions.labelled()), questions.invented(rng)]))
    except ka.FormulaError:
        return
    if result.verdict != "unknown":
        original = json.dumps({key: value for key, value in result.to_data().items() if key != "hints"})
        for text in dict.fromkeys(forged(rng, original) for _ in range(PER_RESULT)):
            if text != original:
                yield text, partial(outcome_of, text, seed)
