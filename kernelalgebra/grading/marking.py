"""One answer, from its text to its mark."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from kernelalgebra.algebra.budget import OutOfTime, Undecided, checkpoint
from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.derivation import Derivation
from kernelalgebra.grading.faults import Fault
from kernelalgebra.grading.lines import Statement, split_items, statements, unbracketed
from kernelalgebra.grading.mistakes import ONE_MATRIX
from kernelalgebra.grading.reasons import SAMPLING, cited
from kernelalgebra.grading.refuting import refute
from kernelalgebra.grading.scope import word_of
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import Expr

MAX_CHARACTERS, MAX_LINE = 100_000, 5_000
_POINT_NAME = re.compile(r"[xyp]_?\{?[\d₀-₉]*\}?|q|X")
_WEIGHT_NAME = re.compile(r"(?:[acvwα]|\\?alpha)(?:_?\{?[\d₀-₉]+\}?)?")
_MAP_NAME = re.compile(r"\\?(?:var)?phi|[φϕΦ𝜙𝜑]", re.IGNORECASE)
_COORDINATE = re.compile(r"x(?:\[|_?\{?[\d₀-₉])")
_SPACED_NUMBERS = re.compile(r"-?[\d./]+(?: -?[\d./]+)+")
_FORMS = "write steps such as `k2 = k1 + 1 by sum`, a map such as `phi(x) = [1, x]`, or `points: 0, 1`"


@dataclass(frozen=True)
class Mark:
    """`outcome` is "proved", "refuted", "wrong", "incomplete", "unreadable" or "undecided"."""

    outcome: str
    reason: str
    line: int | None = None  # of the first step that is at fault, counted from 1
    step: str = ""  # that line's text
    remarks: tuple[int, ...] = ()  # the lines that were taken as prose, and not checked

    @property
    def accepted(self) -> bool:
        """Whether the answer settles the claim, by a proof or by a counterexample."""
        return self.outcome in ("proved", "refuted")

    def __bool__(self) -> bool:
        return self.accepted

    def __str__(self) -> str:
        place = f" at line {self.line}, `{self.step}`" if self.line else ""
        return f"{self.outcome}{place}: {self.reason}"


class _Stop(Exception):
    def __init__(self, mark: Mark) -> None:
        self.mark = mark


@contextmanager
def _at(statement: Statement) -> Iterator[None]:
    """Give whatever goes wrong its line."""
    try:
        checkpoint()
        yield
    except Fault as fault:
        outcome, reason = fault.outcome, str(fault)
    except FormulaError as error:
        outcome, reason = "unreadable", str(error)
    except (Undecided, RecursionError) as error:
        outcome, reason = "undecided", f"the checker could not work this out: {error}"
    except OutOfTime:
        raise _Stop(Mark("undecided", "the time ran out here", statement.line, statement.text)) from None
    else:
        return
    raise _Stop(Mark(outcome, reason, statement.line, statement.text))


def mark(claim: Claim, answer: str, allowed: Collection[str]) -> Mark:
    if "\0" in answer:
        return Mark("unreadable", "this is not text: save the answer as a plain .txt file")
    if len(answer) > MAX_CHARACTERS or any(len(line) > MAX_LINE for line in answer.splitlines()):
        return Mark("unreadable", f"an answer may have {MAX_CHARACTERS:,} characters, and {MAX_LINE:,} in a line")
    marker = _Marker(Derivation(claim, allowed, bool(_COORDINATE.search(answer))), statements(answer))
    try:
        found = marker.run()
    except _Stop as stop:
        found = stop.mark
    return replace(found, remarks=tuple(sorted(marker.remarks - {found.line or 0})))


class _Marker:
    def __init__(self, derivation: Derivation, written: list[Statement]) -> None:
        self.derivation, self.written, self.scope = derivation, written, derivation.scope
        self.remarks: set[int] = set()
        # Faults that matter only if the answer does not settle the claim without their lines.
        self.doubts: list[Mark] = []
        self.previous: tuple[Statement, Expr] | None = None
        self.last_step: Statement | None = None
        self.feature_map: tuple[Statement, Expr] | None = None

    def run(self) -> Mark:
        offered = [each for each in self.written if self._part_of_counterexample(each)]
        if points := [each for each in offered if self._part_of_counterexample(each) == "points"]:
            try:
                return self._counterexample(offered, points[0])
            except _Stop as stop:
                self.doubts.append(stop.mark)
        for statement in self.written:
            if statement not in offered or (not points and statement.name and not statement.label):
                self._line(statement)
        if self.feature_map and not self.last_step:
            with _at(self.feature_map[0]):
                self.derivation.use_features(self.feature_map[1])
            return Mark("proved", "the inner product of the features is the claim's formula")
        if self.last_step:
            with _at(self.last_step):
                if self.derivation.is_complete():
                    return Mark("proved", "every step is right, and they reach the claim")
                if not self.doubts:
                    raise self.derivation.shortfall()
        return next(iter(self.doubts), Mark("incomplete", f"there is nothing to check: {_FORMS}"))

    def _line(self, statement: Statement) -> None:
        is_step = bool(statement.reason) and not re.match(r"(?i)def", statement.reason)
        try:
            with _at(statement):
                sides, hints = self.derivation.read(statement, self.previous[1] if self.previous else None)
        except _Stop as stop:
            return self._unread(statement, stop.mark, is_step)
        if not sides or (len(sides) == 1 and not (is_step or statement.name or statement.label)):
            return self._unread(statement, None, False)
        if statement.continues and self.previous:
            statement = replace(statement, name=self.previous[0].name, variables=self.previous[0].variables)
        with _at(statement):
            is_map = statement.label == "features" or (_MAP_NAME.match(statement.name) and "y" not in sides[0].names)
            if is_step and not is_map and (len(statement.variables) != 1 or cited(statement.reason)):
                self.derivation.justify(statement, sides, hints)
                self.last_step = statement
            else:
                self._define(statement, sides, bool(is_map))
            if statement.name:
                self.scope.define(statement.name, sides[0], statement.variables)
        self.previous = statement, sides[-1]
        return None

    def _define(self, statement: Statement, sides: list[Expr], is_map: bool) -> None:
        """A line with no reason names a formula, or says that some are equal. It shows nothing to be valid."""
        earlier = self.scope.meaning(statement.name) if statement.name and not statement.continues else None
        self.derivation.require_equal(statement, sides if earlier is None or is_map else [earlier, *sides])
        value = sides[-1]
        if is_map or (value.op == "list" and value.points == {"x"}):
            self.feature_map = statement, value
        elif value.op == "list" and value.args[0].op == "list":
            self.doubts.append(Mark("wrong", ONE_MATRIX, statement.line, statement.text))

    def _unread(self, statement: Statement, failure: Mark | None, is_step: bool) -> None:
        if failure is not None and failure.outcome == "undecided":
            raise _Stop(failure)
        is_prose = not (statement.name or statement.label or statement.continues) and (
            not is_step
            or not cited(statement.reason)
            or re.search(
                r"[A-Za-z]{2} [A-Za-z]{2}|^[A-Za-z]{3,}$", statement.sides[0] if statement.sides else "no formula"
            )
        )
        if failure is not None and is_step and not is_prose:
            raise _Stop(next((doubt for doubt in self.doubts if doubt.outcome == "unreadable"), failure))
        self.remarks.add(statement.line)
        if SAMPLING.search(statement.text):
            self.doubts.append(Mark("wrong", ONE_MATRIX, statement.line, statement.text))
        elif failure is not None and not is_prose and re.search(r"[^\w\s.,]|\d", statement.sides[-1]):
            self.doubts.append(failure)

    def _part_of_counterexample(self, statement: Statement) -> str:
        if statement.label:
            return statement.label if statement.label in ("points", "weights") else ""
        if statement.name and not statement.reason:
            with suppress(Fault):
                if str(word_of(statement.name)) in self.derivation.claim.parameters:
                    return "parameters"
            if not statement.variables and not re.search(r"\b[xy]\b", statement.sides[-1]):
                if _POINT_NAME.fullmatch(statement.name):
                    return "points"
                return "weights" if _WEIGHT_NAME.fullmatch(statement.name) else ""
        return ""

    def _counterexample(self, offered: list[Statement], first: Statement) -> Mark:
        parts: dict[str, list[Expr]] = {"points": [], "weights": []}
        values = {}
        for statement in offered:
            with _at(statement):
                kind, text = self._part_of_counterexample(statement), statement.sides[-1]
                if kind == "parameters":
                    values[str(word_of(statement.name))] = self.scope.read(text, statement.variables)
                elif kind == "points" and statement.name not in ("", "X"):
                    parts[kind] += [self._constant(text)] * len(statement.sides)
                else:
                    parts[kind] += self._constants(text)
        with _at(first):
            return Mark("refuted", refute(self.derivation.claim, parts["points"], parts["weights"], values))

    def _constant(self, text: str) -> Expr:
        value = self.scope.read(text)
        if value.names - {"pi", "e"}:
            raise Fault(f"points and weights are numbers, unlike {value}", "unreadable")
        return value

    def _constants(self, text: str) -> list[Expr]:
        text = unbracketed(text) or text
        items = text.split() if _SPACED_NUMBERS.fullmatch(text) else split_items(re.sub(r"\)\s+\(", "),(", text))
        return list(map(self._constant, items))
