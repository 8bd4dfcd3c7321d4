"""Which names are the two points, which are their coordinates, and which are products written without a sign."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.names import Name, whole_name
from kernelalgebra.interop.notation.spelling import LETTER_NAMES
from kernelalgebra.language import limits
from kernelalgebra.language.assumptions import Assumptions
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.tree import RESERVED, Expr, X, Y, name, node, substitute

Pair = tuple[Name, Name]
USUAL: Pair = (Name("x"), Name("y"))
TRANSPOSED = Name("^T")


def _pairs(text: str) -> list[Pair]:
    def named(label: str) -> Name:
        base, _, sub = label.partition("_")
        return Name(base, sub)

    return [(named(first), named(second)) for first, second in map(str.split, text.split(","))]


# What people call the points when they write no header, most usual first.
_PAIRS = _pairs("""x z, x_i x_j, x_1 x_2, x1 x2, xi xj, x_n x_m, x_p x_q, x_a x_b, xa xb, x x2, x x_star, x x_tilde,
    x xp, x xprime, x x_prime, x x_i, x x_j, X Y, X Z, X1 X2, X_1 X_2, X X2, X_[i] X_[j], u v, s t, x t, t1 t2,
    t_1 t_2, t_i t_j, z_i z_j, z1 z2, z_1 z_2, m n, i j""")
# In the core syntax, these are more likely the parameters of a constant kernel.
_RARE_PAIRS = _pairs("a b, p q")
_PREFIX = "|".join(sorted(LETTER_NAMES | FUNCTIONS.keys() | {"ln"}, key=len, reverse=True))


def mentioned(assumptions: Assumptions) -> set[str]:
    declared = {declaration.name for declaration in assumptions.declarations}
    return declared.union(*(condition.names for condition in assumptions.conditions))


class Naming:
    """`words` are the names in a formula. `style` is "core", "typed" or "latex": how freely letters run together."""

    def __init__(self, points: Pair, words: Iterable[Name], assumptions: Assumptions, style: str) -> None:
        self.points, self.assumptions, self.style = points, assumptions, style
        self.words = set(words)
        self.known = mentioned(assumptions)
        self.notes: list[str] = []
        stems = sorted({point.base for point in points}, key=len, reverse=True)
        self._point = "|".join(rf"{stem}\d*" if len(stem) == 1 else stem for stem in stems)
        self.names = {piece for word in self.words for piece in self.pieces(word, strict=False)}
        self.bare = [any(self._is(word, point) for word in self.names) for point in points]
        self._zero_based = any(sub == "0" for _, sub in filter(None, map(self.coordinate, self.names)))

    def _is(self, word: Name, point: Name) -> bool:
        """A prime that is no part of a point's name is a transpose."""
        return word == point or (word == point._replace(primes=point.primes + 1) and word not in self.points)

    def _has(self, base: str) -> bool:
        return any(word.base.rstrip("0123456789") == base for word in self.words)

    def pieces(self, word: Name, strict: bool = True) -> list[Name]:
        """The factors of a word such as xy. The last keeps the subscript and the primes."""
        try:
            letters = self._letters(word)
        except FormulaError:
            if strict:
                raise
            letters = [word.base]
        return [*map(Name, letters[:-1]), word._replace(base=letters[-1])]

    def _letters(self, word: Name) -> list[str]:
        text, point = word.base, self._point
        if word.is_letter or word in self.points or text in RESERVED or text in FUNCTIONS or len(text) > 40:
            return [text]
        if re.fullmatch(f"(?:{point}){{2,}}", text):
            return re.findall(point, text)
        if str(word) in self.known or text in self.known:
            return [text]
        if match := re.fullmatch(f"({point})T?([A-Z]?)({point})", text):
            return list(filter(None, [match[1], TRANSPOSED.base, match[2], match[3]]))
        if self.style != "core" and text[-1] == "T" and Name(text[:-1]) in self.points:
            return [text[:-1], TRANSPOSED.base]
        prefix = "[A-Za-z]{1,2}?" if self.style == "latex" else "[A-Za-z]"
        if match := re.fullmatch(f"({_PREFIX}|{prefix})((?:{point})+)", text):
            return self._scaled_points(text, match[1], re.findall(point, match[2]))
        apart = all(Name(letter) in self.words or letter in self.known for letter in text)
        if len(text) == 2 and text.isalpha() and (self.style == "latex" or (apart and self.style == "typed")):
            return list(text)
        return [text]

    def _scaled_points(self, text: str, prefix: str, points: list[str]) -> list[str]:
        """A word like ax is a product if that is the only way in which the formula has x."""
        letters = [*([prefix] if prefix in LETTER_NAMES or prefix in (*FUNCTIONS, "ln") else prefix), *points]
        elsewhere = any(map(self._has, points))
        if self.style == "core" and elsewhere and len(points) == 1:
            return [text]
        clear = self.style == "latex" or not elsewhere or Name(prefix) in self.words or prefix in self.known
        if prefix == "d" or not (clear or (self.style == "typed" and len(points) > 1) or len(letters[0]) > 1):
            raise FormulaError(
                f"{text} is ambiguous: write {'*'.join(letters)} for the product, or mention {text} in the "
                "assumptions if it is one parameter"
            )
        return letters

    def coordinate(self, word: Name) -> tuple[int, str] | None:
        """Which point a name such as x_1, x1 or x_i belongs to, with its subscript."""
        if word in self.points or self.assumptions.kind(str(word)):
            return None
        for side, point in enumerate(self.points):
            if word.primes != point.primes:
                continue
            if word.base == point.base and word.sub.startswith(point.sub) and word.sub != point.sub:
                sub = word.sub.removeprefix(point.sub).removeprefix("_")
                is_place = sub.isdigit() or (len(sub) == 1 and sub.isalpha()) or sub.startswith("[")
                # x_0 or x_c beside the points themselves is a centre.
                centre = self.bare[side] and sub in ("0", "c")
                return (side, sub) if is_place and not centre else None
            sub = word.base.removeprefix(point.base)
            if sub != word.base and not word.sub and not point.sub and not self.bare[side]:
                is_place = sub.isdigit() or (sub == "i" and self._is_matched(word, side))
                return (side, sub) if is_place else None
        return None

    def _is_matched(self, word: Name, side: int) -> bool:
        """Whether the other point has the same decoration."""
        this, other = self.points[side], self.points[1 - side]
        return Name(other.base + word.base.removeprefix(this.base), word.sub, other.primes) in self.names

    def mentions(self, side: int) -> bool:
        return self.bare[side] or any(found[0] == side for found in filter(None, map(self.coordinate, self.names)))

    def numbered(self, side: int, place: int, word: Name) -> Expr:
        first = 0 if self._zero_based else 1
        if not first <= place <= limits.MAX_DIMENSION:
            raise FormulaError(f"{word} does not exist: coordinates are counted from {first} here")
        self.notes.append(f"numbered names are coordinates counted from {first}: x_{first} is x[0]")
        return node("index", (X, Y)[side], value=place - first)

    def meaning(self, word: Name) -> Expr:
        """Of a name outside any sum over coordinates."""
        if word in self.points:
            return (X, Y)[self.points.index(word)]
        if found := self.coordinate(word):
            if found[1].isdigit():
                return self.numbered(found[0], int(found[1][:9]), word)
            raise FormulaError(
                f"{word} is ambiguous: no sum or product covers it, so it may be a coordinate, a point or a parameter. "
                "Bracket all that the sum covers, or name the points in a header such as k(x_i, x_j) ="
            )
        text, named = str(word), " and ".join(map(str, self.points))
        if text in ("x", "y") or word.primes:
            raise FormulaError(f"{text} is neither a parameter's name nor one of the points, which are {named}")
        if text in FUNCTIONS and text not in LETTER_NAMES | {"noise"}:
            raise FormulaError(f"{text} is a function: expected '(' after it")
        if not re.fullmatch(r"[A-Za-z_]\w*", text) or re.fullmatch("[xy]{2,}", text):
            raise FormulaError(f"cannot read {text} as the name of a parameter")
        for side, point in enumerate(self.points):
            numbered = re.fullmatch(rf"{point.base}(?:[1-9]\d*|_0)", text)
            if numbered and text not in self.known and self._is_matched(word, side):
                raise FormulaError(
                    f"{text} is ambiguous beside {named}: write x_1 or x[0] for the first coordinate, or mention "
                    f"{text} in the assumptions if it is a parameter"
                )
        return name(text)

    def resolved(self, expr: Expr) -> Expr:
        """A tree whose names are as they were written, in terms of x and y."""
        labels = expr.names - set(self.assumptions.callables) - ({"x", "y"} - set(map(str, self.points)))
        words = {label: word for label in labels if (word := whole_name(label)) and str(word) == label}
        return substitute(expr, {name(label): self.meaning(word) for label, word in words.items()})

    def is_point(self, word: Name) -> bool:
        return word in self.points or bool(self.coordinate(word))

    def is_literal(self) -> bool:
        """Whether every name means what it does in the core syntax."""
        if self.points != USUAL or any(len(self.pieces(word)) > 1 or self.coordinate(word) for word in self.words):
            return False
        return all(self.meaning(word).value == str(word) for word in self.words)


def name_points(
    words: Collection[Name],
    assumptions: Assumptions,
    style: str,
    header: Pair | None = None,
    primed: Pair | None = None,
) -> Naming:
    """`primed` is a pair such as x and x', where the prime cannot be a transpose."""
    if header or primed:
        naming = Naming(header or primed or USUAL, words, assumptions, style)
        # Cov(X_s, X_t) is a kernel of s and t.
        first, second = (Name(point.sub) for point in naming.points)
        if not any(map(naming.mentions, (0, 1))) and first != second and first in words and second in words:
            naming = Naming((first, second), words, assumptions, style)
        # K(i, j) is a kernel of x_i and x_j.
        elif not any(map(naming.mentions, (0, 1))):
            guess = _guessed(words, assumptions, style)
            naming = guess if tuple(Name(point.sub.strip("[]")) for point in guess.points) == header else naming
    else:
        naming = _guessed(words, assumptions, style)
    if naming.points != USUAL:
        naming.notes.append("the points {} and {} are written x and y".format(*naming.points))
    return naming


def _guessed(words: Collection[Name], assumptions: Assumptions, style: str) -> Naming:
    usual = Naming(USUAL, words, assumptions, style)
    if usual.mentions(1):
        return usual
    primed = [(word._replace(base=word.base[-1], primes=0), word) for word in sorted(words) if word.primes == 1]
    primed = [(first, first._replace(primes=1)) for first, _ in primed]
    for pair in [*_PAIRS, *primed, *(_RARE_PAIRS if style != "core" else ())]:
        # A formula with x in it has x among its points.
        if (usual.bare[0] and USUAL[0] not in pair) or any(assumptions.kind(str(point)) for point in pair):
            continue
        if not all(any(point.base in word.base for word in words) for point in pair):
            continue
        naming = Naming(pair, words, assumptions, style)
        spelled = all(any(point.base == word.base for word in words) for point in pair) or pair[0].base == "x"
        if spelled and naming.mentions(0) and naming.mentions(1):
            constrained = [str(point) for point in pair if str(point) in naming.known]
            if len(constrained) == 1 and constrained != ["x"]:
                raise FormulaError(
                    f"{constrained[0]} is ambiguous: it is named like a point, but constrained like a parameter. "
                    f"Start with k({pair[0]}, {pair[1]}) = for a point, or with k(x, y) = for a parameter"
                )
            return naming
    return usual
