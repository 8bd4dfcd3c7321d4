"""Plain text to tokens."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.calls import ALIASES, BRACKETLESS
from kernelalgebra.interop.notation.names import Name, name_at
from kernelalgebra.interop.notation.source import Source
from kernelalgebra.interop.notation.spelling import BRACED, LETTER_NAMES
from kernelalgebra.language.functions import FUNCTIONS


@dataclass(frozen=True)
class Token:
    """`kind` is a terminal of grammar.lark, or one that brackets.py resolves: BAR."""

    kind: str
    text: str
    source: Source
    place: int
    # Whether no space comes before it.
    tight: bool = False
    name: Name = Name("")

    def error(self, message: str) -> FormulaError:
        return self.source.error(message, self.place)

    def to(self, kind: str, text: str | None = None) -> Token:
        return replace(self, kind=kind, text=self.text if text is None else text)


@contextmanager
def pointing(token: Token) -> Iterator[None]:
    """Give a place to an error that has none."""
    try:
        yield
    except FormulaError as error:
        if "\n" in str(error):
            raise
        raise token.error(str(error)) from None


MAX_TOKENS = 20_000
OPERAND_ENDS = ("NUMBER", "NAME", "CLOSE", "TRANSPOSE", "POSTFIX", "INDEX", "ENDCASES")
OPERAND_STARTS = ("NUMBER", "NAME", "OPEN", "FUNCTION", "BIG", "BINARY", "ROOT", "CASES")

_SPELLINGS = {
    "SIGN": {"+": "+", "-": "-"},
    "POWER": {"^": "^ ** .^"},
    "TIMES": {"*": r"* .* \times", "/": "/ ./", "·": r"\cdot .", "@": "@ %*%", "min": r"\wedge", "max": r"\vee"},
    "COMPARE": {op: op for op in ("<", "<=", ">", "==", "=")} | {">=": ">= =>", "!=": "!= <>"},
    "AND": {"and": "and &&"},
    "OR": {"or": "or"},
    "NOT": {"not": "not"},
    "IF": {"if": "if when for"},
    "ELSE": {"else": "else otherwise elsewhere"},
    "OPEN": {"(": "(", "[": "[", "{": r"{ \{", "⟨": r"\langle", "|": r"\lvert", "‖": r"\lVert", "⌊": r"\lfloor"},
    "CLOSE": {")": ")", "]": "]", "}": r"} \}", "⟩": r"\rangle", "|": r"\rvert", "‖": r"\rVert", "⌋": r"\rfloor"},
    "BAR": {"|": "|", "‖": r"\|"},
    "COMMA": {",": ","},
    "UNDER": {"_": "_"},
    "TRANSPOSE": {"'": "' .'"},
    "POSTFIX": {"!": "!", "+": "_+ ^+ ^{+}"},
    "BINARY": {"frac": r"\frac", "binom": r"\binom", "root": r"\root"},
    "ROOT": {"√": r"\surd"},
    "CASES": {"cases": r"\cases"},
    "ENDCASES": {"end": r"\endcases"},
    "COLUMN": {"&": "&"},
    "ROW": {"\\\\": r"\cr"},
}
_FIXED = {
    spelling: (kind, text)
    for kind, texts in _SPELLINGS.items()
    for text, spellings in texts.items()
    for spelling in spellings.split()
}


def _pattern(spelling: str) -> str:
    # ^+ is the positive part only where no exponent follows.
    guard = r"(?![A-Za-z])" if spelling[1:].isalpha() and spelling[0] == "\\" else r"(?!\w)" * spelling.isalpha()
    return re.escape(spelling) + (r"(?![\w(\\])" if spelling == "^+" else guard)


_SCRIPT = rf"(?:{BRACED}|\\[A-Za-z]+`?|\d+|[A-Za-z])"
_TOKEN = re.compile(
    r"(?P<NUMBER>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    rf"|(?P<BIG>(?:\\sum|\\prod|SUM|PROD|(?:sum|prod|Sum|\\Sigma`?|\\Pi`?)(?=_[{{ijk])|\\Sigma`?(?=[^^]{{0,200}}_\{{?i))"
    rf"(?![A-Za-z])`?\s*(?:_\s*(?P<low>{_SCRIPT}))?\s*(?:\^\s*(?P<high>{_SCRIPT}))?)"
    r"|(?P<METHOD>\.[a-z]{3,}(?=\())"
    r"|(?P<INDEX>(?<=[\w')\]])\[\s*(?:-?\d+|-?\d*\s*:\s*-?\d*)\s*\])"
    rf"|(?P<FUNCTION>(?:[JKI]|\\?log)(?=`?_{_SCRIPT}[\s`]*[(\[{{\\])|\\?log(?=`?_[{{\d]))"
    rf"|(?P<fixed>{'|'.join(map(_pattern, sorted(_FIXED, key=len, reverse=True)))})",
    re.ASCII,
)
_GAP = re.compile(r"(?:[\s`]|\\quad)*")
_OPENS = re.compile(r"[\s`]*(?:\(|\[|\\?\{)")
_PROSE = r"is|the|of|kernel|over|by|times|plus|minus|squared|cubed|transpose|in|let|be|def|return|valid|all|any"
_CONSTANTS = {"infty": "inf", "Inf": "inf", "Pi": "pi", "PI": "pi"}


def tokenize(source: Source, callables: Collection[str]) -> list[Token]:
    tokens = list(islice(_tokens(source, callables), MAX_TOKENS + 1))
    if len(tokens) > MAX_TOKENS:
        raise tokens[-1].error(f"typed maths may have at most {MAX_TOKENS:,} symbols: use the core syntax for more")
    return tokens


def _tokens(source: Source, callables: Collection[str]) -> Iterator[Token]:
    text, end = source.text, 0
    # k_1 is the declared k1, and the other way round.
    declared = {symbol.replace("_", ""): symbol for symbol in callables} | {symbol: symbol for symbol in callables}
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text):
        token = Token("", "", source, start, not gap[0].strip("`"))
        named = name_at(text, start)
        label = str(named[0]) if named else ""
        if named and (own := declared.get(label) or declared.get(label.replace("_", ""))):
            end = named[1]
            yield token.to("FUNCTION", own)
        elif named and text[start].isalpha() and _is_scaled_call(label, declared) and _OPENS.match(text, named[1]):
            end = start + 1
            yield replace(token, kind="NAME", text=label[0], name=Name(label[0]))
        elif (match := _TOKEN.match(text, start)) and not (match[0] == "_" and named and not token.tight):
            end = match.end()
            yield _matched(token, match)
        elif named:
            word, end = named
            yield _word(token, word, is_command=text[start] == "\\", opens=bool(_OPENS.match(text, end)))
        else:
            raise token.error(f"cannot read the character {text[start]!r}")


def _is_scaled_call(label: str, declared: Collection[str]) -> bool:
    """As in ak1(x, y)."""
    return label[1:].replace("_", "") in declared and label not in FUNCTIONS and label not in ALIASES | LETTER_NAMES


def _matched(token: Token, match: re.Match[str]) -> Token:
    if match["fixed"]:
        return token.to(*_FIXED[match[0]])
    if match["BIG"]:
        low, high = (re.sub(r"[\s`{}]", "", match[end] or "") for end in ("low", "high"))
        op = "sum" if match[0].lstrip("\\")[0] in "sS" else "prod"
        # The limits travel as the two parts of a name.
        return replace(token, kind="BIG", text=op, name=Name(low, high))
    return token.to(str(match.lastgroup), match[0].lstrip("\\") if match["FUNCTION"] else match[0])


def _word(token: Token, word: Name, is_command: bool, opens: bool) -> Token:
    text = str(word)
    # The letters γ and β are parameters, unlike the words gamma and beta before a bracket.
    letter = is_command and text in ("gamma", "beta")
    if (text in FUNCTIONS or text in ALIASES) and not letter and (opens or text in BRACKETLESS):
        return token.to("FUNCTION", text)
    if text == "dot" and not is_command:
        return token.to("TIMES", "·")
    if re.fullmatch(_PROSE, text, re.IGNORECASE):
        raise token.error(f"expected a formula alone, but found the word {text!r}")
    if text in ("norm", "abs"):
        return token.to("FUNCTION", text)
    if is_command and word.base not in LETTER_NAMES | _CONSTANTS.keys():
        raise token.error(f"the symbol \\{word.base} has no meaning in a kernel's formula here")
    word = Name(_CONSTANTS[text]) if text in _CONSTANTS else word
    return replace(token, kind="NAME", text=str(word), name=word)
