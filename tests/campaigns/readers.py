"""Damaged text for each reader. It is read or refused, and what is read prints as text that reads back the same."""

import json
import random
import re
from functools import cache, partial
from pathlib import Path

import kernelalgebra as ka
from kernelalgebra.language.claim import read_claim
from tests.campaigns import forgeries, grammar, questions
from tests.campaigns.clock import cpu_deadlines
from tests.campaigns.formulas import Wrong

_TESTS = Path(__file__).parents[1]
_TOKEN = re.compile(r"\\?[A-Za-z]+|\d+|.", re.DOTALL)
_AWKWARD = [
    *"\0\n\t\\'\"#$%&;:?`~_{}[]()|²⁻½٣∞√∑∫‖⟨⟩·×−≤∈ℝ\u200b\ufeff\u0301\ud800",
    "1e999",
    "1e-9",
    "0x1",
    "1j",
    "...",
]


def _read_back(read, *texts):
    try:
        claim = read(*texts)
    except ka.FormulaError:
        return "refused"
    printed = str(claim.formula), str(claim.domain), str(claim.assumptions)
    again = read_claim(*printed)
    if (str(again.formula), str(again.domain), str(again.assumptions)) != printed:
        raise Wrong(f"{printed} reads back as {again}")
    return "read"


def _typed(*texts):
    return ka.kernel(*texts).claim()


def _replayed(text):
    try:
        with cpu_deadlines():
            return ka.verify(text, timeout=1).verdict
    except ka.CertificateError:
        return "refused"


# A core text holds a formula, a domain and assumptions, a line each.
READERS = {
    "core": lambda text: _read_back(read_claim, *text.split("\n", 2)),
    "formula": partial(_read_back, _typed),
    "domain": partial(_read_back, _typed, "exp(dot(x,y))"),
    "assume": partial(_read_back, _typed, "a*dot(x,y)^n + b", None),
    "result": _replayed,
}


@cache
def examples(reader):
    """Sound input, for damaging."""
    if reader == "result":
        return (Path(__file__).parent / "results.jsonl").read_text(encoding="utf-8").splitlines()
    asked = questions.labelled() + [questions.invented(random.Random(seed)) for seed in range(200)]
    lines = (_TESTS / "interop" / "notation" / "spellings.jsonl").read_text(encoding="utf-8").splitlines()
    found = {
        "core": ["\n".join(question) for question in asked],
        "formula": [json.loads(line)["typed"] for line in lines],
        "domain": [question.domain for question in asked] + grammar.TYPED_DOMAINS,
        "assume": [question.assume for question in asked] + grammar.TYPED_ASSUMPTIONS,
    }
    return sorted(set(filter(None, found[reader])))


@cache
def vocabulary(reader):
    return sorted({token for text in examples(reader) for token in _TOKEN.findall(text)})


def _spliced(rng, reader, text):
    tokens, donor = _TOKEN.findall(text), _TOKEN.findall(rng.choice(examples(reader)))
    start, cut = rng.randint(0, len(tokens)), rng.randrange(len(donor))
    pieces = [[], [rng.choice(vocabulary(reader))], [rng.choice(_AWKWARD)], donor[cut : cut + rng.randint(1, 8)]]
    tokens[start : start + rng.choice([0, 1, 1, 2, 5])] = rng.choice(pieces)
    return "".join(tokens)


def damaged(rng, reader, text, damage=None):
    """A result mostly stays JSON, since otherwise nothing past the JSON parser would be tried."""
    if reader != "result" or rng.random() < 0.05:
        return (damage or partial(_spliced, rng, reader))(text)
    try:
        data = json.loads(text)
        holder, key = rng.choice(list(forgeries.places(data)))
    except (ValueError, IndexError):
        return rng.choice(examples(reader))
    if isinstance(holder[key], str):
        holder[key] = damaged(rng, "core", holder[key], damage)
    else:
        forgeries.restructure(rng, data)
    return json.dumps(data)


def run(seed):
    rng = random.Random(seed)
    for reader, read in READERS.items():
        text = rng.choice(examples(reader))
        for _ in range(rng.randint(1, 3)):
            text = damaged(rng, reader, text)
        yield (reader, text), lambda reader=reader, read=read, text=text: f"{reader}: {read(text)}"
