"""An answer's text, cut into sentences: without its Markdown or LaTeX dress, and with wrapped lines joined."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kernelalgebra.algebra.budget import checkpoint
from kernelalgebra.grading.reasons import BECAUSE

NAME = r"\\?[^\W\d][\w{}']*"
ASSIGNS = rf"{NAME}\s*(?:\([^()]{{1,25}}\))?\s*:?=(?!=)"
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]|\x1b\\[[0-9;]*m")
_COLUMN_VECTOR = re.compile(r"\\begin\{[pb]matrix\}([^&]{0,2000}?)\\end\{[pb]matrix\}")
_COMMENT = re.compile(r"#|//|(?<!\S)%")
# Each pattern with what replaces it. A tab stands for any gap between columns.
_DRESS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^\s*\\(?:documentclass|usepackage|maketitle|title|author|date|(?:sub)*section).*", ""),
        (r"\\(?:begin|end)\{(?!cases)\w+\*?\}|\\(?:label|tag)\{[^{}]*\}|\\nonumber|\\qed\w*", ""),
        (r"\\(?:text|textbf|textit|emph|mbox)\s*\{([^{}]*)\}", r" \1 "),
        (r"&&|\\q?quad", "\t"),
        (r"""[`$&"“”]|\\[\[\]()]|\\\\""", ""),
        (r"(?<![^\s(])\*\*([^\s*][^*]*)\*\*(?![^\s.,;:)])", r"\1"),
        (r"^\s*\|[\s|:-]*$", ""),
        (r"^\s*\| (.* \| .*) \|\s*$", lambda row: row[1].replace(" | ", "\t")),
        (r"[^\S\t]", " "),
        (r"[ \t]*\t[ \t]*| {3,}", "\t"),
        (r" +", " "),
    )
]
_NUMBERING = re.compile(
    r"^(?:(?:step|line)\s*\d+\s*[.:)]?\s+|\(?\d+[.:)](?:\s+|(?=[^\W\d]\w*\s*=))|\d+\t(?=[^\W\d])"
    r"|(?:\(?(?:[a-z]|[ivx]+)\)|[-*•–>]|\\item|=>|⇒|∴)\s+)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(rf"(?<!\s)\.\s+(?=[A-Z][a-z ]|{ASSIGNS})|;\s*(?={ASSIGNS}|(?:so|hence|thus|then)\b)")
_NUMBERS = re.compile(r"[-−\d\s.,/()\[\]]+")


@dataclass(frozen=True)
class Sentence:
    line: int  # where it starts, counted from 1
    typed: str
    text: str
    comment: str = ""


def depth(text: str) -> int:
    """How many brackets are left open. Any kinds pair up, as in (0, 1]."""
    return sum(map(text.count, "([{⟨")) - sum(map(text.count, ")]}⟩"))


def split_outside(separator: re.Pattern[str], text: str) -> list[str]:
    """At the matches that no bracket encloses."""
    edges = [edge for cut in separator.finditer(text) if depth(text[: cut.start()]) <= 0 for edge in cut.span()]
    return [text[start:stop] for start, stop in zip([0, *edges[1::2]], [*edges[::2], len(text)], strict=True)]


def sentences(answer: str) -> Iterator[Sentence]:
    for row in _joined(_rows(answer)):
        checkpoint()
        *earlier, last = split_outside(_SENTENCE_END, _NUMBERING.sub("", row.text))
        yield from (replace(row, text=text, comment="") for text in earlier)
        yield replace(row, text=last)


def _rows(answer: str) -> Iterator[Sentence]:
    written = re.split(r"\r\n?|\n", _INVISIBLE.sub("", answer))
    listed = _COLUMN_VECTOR.sub(lambda vector: "[" + vector[1].replace("\\\\", ",") + "]", "\n".join(written))
    for number, (typed, line) in enumerate(zip(written, listed.split("\n"), strict=True), 1):
        text, *comment = _COMMENT.split(line, maxsplit=1)
        for pattern, replacement in _DRESS:
            text = pattern.sub(replacement, text)
        if re.search(r"[^\W_]|[)\]]", text):
            yield Sentence(number, " ".join(typed.split()), text.strip(), "".join(comment).strip())


def _joined(rows: Iterator[Sentence]) -> list[Sentence]:
    whole: list[Sentence] = []
    for row in rows:
        checkpoint()
        if whole and (glue := _glue(whole[-1].text, row.text)):
            last = whole.pop()
            row = Sentence(last.line, f"{last.typed} {row.typed}", last.text + glue + row.text, row.comment)
        whole.append(row)
    return whole


def _glue(above: str, below: str) -> str:
    """What joins a line to the one above it; nothing if it stands alone."""
    _, colon, listed = above.rpartition(":")
    if colon and not depth(above) and _NUMBERS.fullmatch(f"{listed} {below}"):
        return ", " if listed.rstrip(",") == listed != "" else " "
    if re.search(r"[\s\d)][+*·×/]$", above) and "=" not in below:
        return " "
    if "=" not in above and not BECAUSE.search(above):
        return ""
    if re.match(r"(?:with|where)\s", below) and not above.endswith("."):
        return " "
    if "=" in below or BECAUSE.search(above):
        return ""
    is_operator = below[0] in "+-−*·×/" and below[0] != above[0]
    return " " if depth(above) > 0 or above[-1] in "+-−*·×/=" or is_operator else ""
