"""Unicode, LaTeX and program text, rewritten in one plain spelling: ASCII, with LaTeX's names for symbols."""

from __future__ import annotations

import re
import unicodedata

from kernelalgebra.interop.notation.programs import without_commentary
from kernelalgebra.interop.notation.source import Source
from kernelalgebra.kernels.letters import LETTERS

# Ends a symbol's name without being a space, since spacing helps to tell a/2b from a/2 b.
GLUE = "`"
LETTER_NAMES = frozenset(LETTERS.values())

_SYMBOLS = {
    "-": "−–—‐‑‒",
    "*": "∗⊙",
    "/": "÷∕⁄",
    "'": "′’‘´ʹʼ",
    "|": "∣│",
    "^": "ˆ",
    "<=": "≤⩽≦",
    ">=": "≥⩾≧",
    "!=": "≠",
    "=": "≔≜≡",
    "->": "→↦",
    "...": "…⋯",
    "": "\u200b\u200c\u200d\u2060\u2061\ufeff\u00ad\u20d7\u20d1∀",
    GLUE: "\u2062",
    ",": "\u2063",
    "_{tilde}": "\u0303",
    "_{hat}": "\u0302",
    "_{bar}": "\u0304\u0305",
    r"\|": "‖∥ǁ",
}
_MACROS = {
    "cdot": "·⋅∙•",
    "times": "×",
    "langle": "⟨〈〈‹",
    "rangle": "⟩〉〉›",
    "infty": "∞",
    "surd": "√",
    "sum": "∑",
    "prod": "∏",
    "int": "∫",
    "in": "∈∊",
    "top": "⊤⊺",
    "wedge": "∧",
    "vee": "∨",
    "neg": "¬",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "pm": "±",
    "setminus": "∖",
    "succeq": "⪰≽",
    "succ": "≻",
}
_CHARACTERS = (
    {character: plain for plain, characters in _SYMBOLS.items() for character in characters}
    | {character: f"\\{macro}{GLUE}" for macro, characters in _MACROS.items() for character in characters}
    | {letter: f"\\{word}{GLUE}" for letter, word in LETTERS.items()}
)

# LaTeX commands that are only another way to write something plain.
_COMMANDS = {
    "<=": "le leq leqslant",
    ">=": "ge geq geqslant",
    "!=": "ne neq",
    "<": "lt",
    ">": "gt",
    "=": "coloneqq triangleq equiv",
    "->": "mapsto to rightarrow",
    "*": "ast star odot",
    "/": "div",
    "|": "vert mid",
    "...": "dots ldots cdots",
    "[": "lbrack",
    "]": "rbrack",
    " and ": "land",
    " or ": "lor",
    " not ": "neg lnot",
    " in ": "in",
    r"\{": "lbrace",
    r"\}": "rbrace",
    r"\|": "Vert parallel",
    r"\frac`": "dfrac tfrac cfrac nicefrac",
    r"\binom`": "dbinom tbinom",
    r"\cdot`": "bullet centerdot cdotp",
    r"\top`": "intercal transpose T",
    r"\quad`": "qquad",
    "R": "R Reals",
    GLUE: """left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr displaystyle textstyle
        limits nolimits nonumber notag forall bf rm it sf cal""",
}
_PLAIN = {command: plain for plain, commands in _COMMANDS.items() for command in commands.split()}
_PLAIN |= {f"var{word}": f"\\{word}{GLUE}" for word in ("epsilon", "theta", "phi", "rho", "sigma", "kappa")}

WORD_FONTS = "text|textrm|textit|mbox|mathrm|mathit|operatorname"
_FONTS = rf"{WORD_FONTS}|textbf|textsf|mathbf|mathsf|mathbb|mathbbm|mathds|mathcal|boldsymbol|bold|bm|pmb|vec|underline"
_END = r"(?![A-Za-z])"
# A group in braces, with at most one level of braces inside.
BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_ARGUMENT = rf"(?:{BRACED}|\\[A-Za-z]+`?|[A-Za-z0-9])"
_MODULES = r"np|numpy|jnp|jax|torch|tf|[Mm]ath|scipy|sp|sympy|special|linalg|LA|la|spatial|distance|self"
_INFIX_SIDE = rf"(?:[^{{}}]|{BRACED}){{1,300}}"

_LAYOUT = [
    (r"\\(?:begin|end)\{(?:equation|align|aligned|gather|split|displaymath|math)\*?\}|\\(?:tag|label)\{[^{}]*\}", " "),
    (r"(?<!\\)\\[()\[\]]", " "),
    (r"\\begin\{d?cases\}|\\left\s*\\\{\s*\\begin\{array\}\{\w*\}", r"\\cases`"),
    (r"\\end\{d?cases\}|\\end\{array\}\s*\\right\s*\.", r"\\endcases`"),
    (r"\\\\(?![A-Za-z]{2})", r"\\cr`"),
    (r"\\[,;:! ]|~|\\(?:left|right)\.", " "),
    (r"\\left\s*<", r"\\langle`"),
    (r"\\right\s*>", r"\\rangle`"),
    (r"\\left\s*(?:\\\||\\Vert|\\lVert)", r"\\lVert`"),
    (r"\\right\s*(?:\\\||\\Vert|\\rVert)", r"\\rVert`"),
    (r"\\([_%])", r"\1"),
    (rf"\{{({_INFIX_SIDE})\\over{_END}({_INFIX_SIDE})\}}", r"{\\frac{\1}{\2}}"),
    (rf"\{{({_INFIX_SIDE})\\choose{_END}({_INFIX_SIDE})\}}", r"{\\binom{\1}{\2}}"),
    (rf"\\(?:inner|innerprod|ip|braket)\s*({BRACED})\s*({BRACED})", r"\\langle`\1,\2\\rangle`"),
    (r"\\braket\s*\{([^{}|]*)\|([^{}|]*)\}", r"\\langle`\1,\2\\rangle`"),
]
# A formula as Wikipedia copies it, in quotes, or as a spreadsheet's cell.
_WRAPPERS = r"""(?s)^\s*(?:\{\s*\\(?:display|text)style(?P<inside>.*)\}|["“](?P<quoted>[^"]*)["”]|=(?P<cell>.*))\s*$"""
_PROGRAM_TEXT = [
    (rf"(?<![\w.])(?:(?:{_MODULES})\.)+sinc\b", "normalised_sinc"),
    (rf"(?<![\w.])(?:(?:{_MODULES})\.)+(?=[A-Za-z])", ""),
    # Julia's dots, R's transpose and Mathematica's patterns.
    (r"(?<=[\sA-Za-z)])\.(?=[-+])|(?<=[a-z]{3})\.(?=\()", ""),
    (r"(?<![\w.])t(\([^()]*\))(?=\s*%\*%)", r"\1^T`"),
    (r"(?<=[A-Za-z])_(?=\s*[,\]].{0,200}:=)", ""),
    (r"(?<=\.sum\()-1(?=\))", ""),
]
_SCRIPTS = [
    (r"`+", GLUE),
    (r"(?<![A-Za-z])`|(?<=\s)`", ""),
    (r"\s*\^\s*(?:\\prime`?|\{\s*(?:\\prime`?|')\s*\})|\\prime`?", "'"),
    (r"\^\{\s*(?:\\prime`?|')\s*(\\top`?|T)\s*\}", r"'^T`"),
    (r"\^\s*(?:\\top`?|\{\s*(?:\\top`?|T`?)\s*\})|\\top`?|\.T\b|\.t\(\)|\.transpose\(\)", "^T`"),
    (r"(?<=[\w')])\^T(?=[A-Z]*[a-z]\d?\b)(?!au)", "^T`"),
    (r"(?<=[xyz])`?\^\{\(([ij]|\d)\)\}", r"_{\1}"),
    (r"(?<=[A-Za-z])`?(?:[_^]\{\*\}|_\*|\^\*(?!\*))", "_{star}"),
    # Braces that only hold a name together, as in {x}' or {x_i}'.
    (r"(?<![\^_}A-Za-z`])\{\s*(\\?[A-Za-z]+`?(?:_\w|_\{\w+\})?)\s*\}(?=['_])", r"\1"),
    (r"`?_\{\+\}", "_+"),
    # The subscript goes first: x^2_i is x_i^2.
    (rf"(\^(?:{BRACED}|\d+|T`)|(?<=[|`])\^[a-z])(_{_ARGUMENT})", r"\2\1`"),
    (r"(\\rangle`?)_(?:2|\{2\}|\{[\s`{]*R[\s`}]*\^(?:\w|\{\w\})\})", r"\1"),
    (r"(?<![\w.])1_(?=\{|\\\{)", "1"),
    (rf"\\(frac|binom)`?\s*(\d)\s*({_ARGUMENT})", r"\\\1{\2}\3`"),
    (rf"\\(frac|binom)`?\s*({_ARGUMENT})\s*([A-Za-z0-9])", r"\\\1`\2{\3}"),
    (rf"\\sqrt{_END}`?\s*([A-Za-z0-9])", r"\\sqrt{\1}"),
    (r"\\sqrt`?\[([^\[\]]+)\]", r"\\root{\1}"),
]


def plain(typed: str) -> Source:
    source = without_commentary(Source.of(typed)).sub(f"[{GLUE}$]", " ")
    if wrapped := re.match(_WRAPPERS, source.text):
        source = source.part(*wrapped.span(str(wrapped.lastgroup)))
    if not typed.isascii():
        source = source.sub("[²³¹⁰-ⁿᴬ-ᵡᶜ-ᶿʰ-ʸˡ-ˣ]+", lambda run: f"^{{{_ascii(run[0])}}}")
        source = source.sub("[₀-ₜᵢ-ᵪⱼ]+", lambda run: f"_{{{_ascii(run[0])}}}")
        source = source.sub("[¼-¾⅐-⅞]", lambda fraction: f"({_ascii(fraction[0])})")
        source = source.sub(r"[^\x00-\x7f]", lambda character: _ascii(character[0]))
        if strange := re.search(r"[^\x00-\x7f]", source.text):
            raise source.error(f"cannot read the character {unicodedata.name(strange[0], '?')}", strange.start())
    if "\\" in source.text:
        source = _without_latex_layout(source)
    source = source.sub(r"\s{2,}", lambda space: "\n" if "\n" in space[0] else " ")
    for pattern, replacement in _PROGRAM_TEXT + _SCRIPTS:
        source = source.sub(pattern, replacement)
    # The punctuation of the sentence around a formula.
    bare = source.text.rstrip(f" \t\r\n.,;{GLUE}")
    return source.part(0, None if source.text[len(bare) :].endswith("...") else len(bare))


def _ascii(characters: str) -> str:
    """Styled letters become plain ones. What has no plain form stays, for the lexer to point at."""
    parts = (c if c in _CHARACTERS else unicodedata.normalize("NFKD", c) for c in characters)
    return "".join(_CHARACTERS.get(character, character) for character in "".join(parts))


def _without_latex_layout(source: Source) -> Source:
    for pattern, replacement in _LAYOUT:
        source = source.sub(pattern, replacement)
    source = source.sub(r"\\([A-Za-z]+)", lambda command: _PLAIN.get(command[1], command[0]))
    # Twice, for one font inside another.
    for _ in range(2):
        source = source.sub(rf"\\(?:{_FONTS}){_END}\*?\s*({_ARGUMENT})", _unstyled)
    source = source.sub(
        rf"\\(?:wide|over)?(tilde|hat|bar){_END}\s*(?:\{{([^{{}}]*)\}}|(\\[A-Za-z]+|[A-Za-z]))",
        lambda accent: f"{GLUE}{(accent[2] or accent[3] or '').strip(GLUE)}_{{{accent[1]}}}",
    )
    if r"\cases" not in source.text:
        source = source.sub(r"&(?!&)|\\cr`", " ")
    return source


def _unstyled(styled: re.Match[str]) -> str:
    """The content stays in braces only where it is more than a name or words."""
    content = styled[1].removeprefix("{").removesuffix("}") if styled[1].startswith("{") else styled[1]
    in_script = styled.string.endswith(("_", "^"), 0, styled.start())
    is_words = re.fullmatch(r"[\w\s'\\`,]*(?:[_^]\{[^{}]*\}'?)?", content)
    return f"{GLUE}{content}{GLUE}" if is_words and not in_script else f"{{{content}}}"
