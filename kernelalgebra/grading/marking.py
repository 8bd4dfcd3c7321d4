"""One answer, from its text to its mark."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from kernelalgebra.algebra.budget import OutOfTime, Undecided, checkpoint
from kernelalgebra.checker.facts import KERNELS
from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.derivation import Derivation
from kernelalgebra.grading.faults import Fault
from kernelalgebra.grading.lines import HYPOTHETICAL, MAP_NAME, Statement, split_items, statements, unbracketed
from kernelalgebra.grading.mistakes import ONE_MATRIX
from kernelalgebra.grading.ordering import in_order_of_use
from kernelalgebra.grading.reasons import SAMPLING, cited, is_reason
from kernelalgebra.grading.refuting import refute
from kernelalgebra.grading.scope import DECIMAL_COMMA, word_of
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import COMPARISONS, Expr
from kernelalgebra.search.rulesets import BASIC

MAX_CHARACTERS, MAX_LINES, MAX_LINE = 100_000, 1_000, 5_000
_POINT_NAME = re.compile(r"[xyp]_?\{?[\d₀-₉]*\}?|q|X")
_WEIGHT_NAME = re.compile(r"(?:[acvwα]|\\?alpha)(?:_?\{?[\d₀-₉]+\}?)?")
_NUMBER = r"\s*(-?[\d./]+|\([-\d./, ]+\))\s*"
_EVALUATION = re.compile(rf"\b[kK]\({_NUMBER},{_NUMBER}\)")
_CONCLUSION = re.compile(
    r"(?:^|[:,.] |\b(?:so|hence|thus|therefore) )(?:(?:it|this|k(?:\(x, ?y\))?|the (?:kernel|function|claim)) is )?"
    r"(?P<denial>not |in)?(?:an? )?(?:valid(?: kernel)?|kernel|psd|positive semi-?definite)[.!]?$",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\A(?:%PDF-|\{\\rtf|PK\x03)|\0")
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
    if _DOCUMENT.search(answer):
        return Mark("unreadable", "this is not plain text: save the answer as a .txt file")
    lengths = [len(line) for line in answer.splitlines() if line.strip()]
    if len(answer) > MAX_CHARACTERS or len(lengths) > MAX_LINES or max(lengths, default=0) > MAX_LINE:
        limits = f"{MAX_CHARACTERS:,} characters, in {MAX_LINES:,} lines of at most {MAX_LINE:,}"
        return Mark("unreadable", f"an answer may have {limits}")
    marker = _Marker(Derivation(claim, allowed, bool(_COORDINATE.search(answer))), statements(answer))
    try:
        found = marker.agreeing_with_conclusion(marker.run())
    except _Stop as stop:
        found = stop.mark
    return replace(found, remarks=tuple(sorted(marker.remarks - marker.checked - {found.line or 0})))


class _Marker:
    def __init__(self, derivation: Derivation, written: list[Statement]) -> None:
        self.derivation, self.written, self.scope = derivation, written, derivation.scope
        self.remarks: set[int] = set()
        self.checked: set[int] = set()
        # Faults that matter only if the answer does not settle the claim without their lines.
        self.doubts: list[Mark] = []
        self.previous: tuple[Statement, Expr] | None = None
        self.last_step: Statement | None = None
        self.feature_maps: list[tuple[Statement, Expr]] = []
        self.assertions: list[tuple[Statement, Expr]] = []

    def run(self) -> Mark:
        offered = [each for each in self.written if self._part_of_counterexample(each)]
        if not any(self._part_of_counterexample(each) == "points" for each in offered):
            offered += self._evaluated_points()
        if points := [each for each in offered if self._part_of_counterexample(each) == "points"]:
            try:
                return self._counterexample(offered, points[0])
            except _Stop as stop:
                self.doubts.append(stop.mark)
        rest = [each for each in self.written if each not in offered or (not points and each.name and not each.label)]
        for statement in in_order_of_use(rest):
            self._line(statement)
        if self.feature_maps and not self.last_step:
            return self._feature_map()
        if self.last_step:
            with _at(self.last_step):
                if self.derivation.is_complete():
                    return self._proved("every step is right, and they reach the claim")
                if not self.doubts:
                    raise self.derivation.shortfall()
        lack = "no line gives a reason" if self.checked else "there is nothing to check"
        return next(iter(self.doubts), Mark("incomplete", f"{lack}: {_FORMS}"))

    def _feature_map(self) -> Mark:
        """The last map is the answer. Earlier ones may be its parts, but not other tries under the same name."""
        last = self.feature_maps[-1][0]
        for statement, feature_map in self.feature_maps:
            if statement.name == last.name:
                with _at(statement):
                    self.derivation.use_features(feature_map)
        return self._proved("the inner product of the features is the claim's formula")

    def _proved(self, reason: str) -> Mark:
        for statement, feature_map in self.feature_maps:
            if self.last_step and statement.line > self.last_step.line and feature_map in self.derivation.unused:
                with _at(statement):
                    self.derivation.use_features(feature_map)
        self.remarks |= {each.line for each in self.written}
        for statement, kernel in self.assertions:
            with _at(statement):
                self.derivation.require_valid(statement, kernel)
        return Mark("proved", reason)

    def agreeing_with_conclusion(self, found: Mark) -> Mark:
        """Evidence that is right does not save an answer that ends by saying the opposite."""
        for statement in reversed(self.written if found else ()):
            said = _CONCLUSION.search(statement.text)
            if said and statement.line >= max(self.checked) and not HYPOTHETICAL.search(statement.text[: said.start()]):
                if bool(said["denial"]) == (found.outcome == "refuted"):
                    break
                reason = f"the conclusion is the opposite of what the answer shows: the claim is {found.outcome}"
                return Mark("wrong", reason, statement.line, statement.text)
        return found

    def _line(self, statement: Statement) -> None:
        is_step = bool(statement.reason) and not re.match(r"(?i)(?:the )?def", statement.reason)
        try:
            with _at(statement):
                sides, hints = self.derivation.read(statement, self.previous[1] if self.previous else None)
        except _Stop as stop:
            return self._unread(statement, stop.mark, is_step)
        if not sides or (len(sides) == 1 and not _says_something(statement, sides[0], is_step)):
            return self._unread(statement, None, False)
        with _at(statement):
            # A name that is defined again, with no step, must keep its meaning.
            earlier = self.scope.meaning(statement.name) if statement.name else None
            if statement.continues and self.previous:
                statement = replace(statement, name=self.previous[0].name, variables=self.previous[0].variables)
            is_map = statement.label == "features" or bool(MAP_NAME.match(statement.name) and "y" not in sides[0].names)
            chain = sides if earlier is None or is_map else [earlier, *sides]
            if index := self.scope.index_of(statement.name):
                self.derivation.use_family(sides[0], index)
                self.last_step = statement
            elif is_map or not is_step or self._only_names_a_function(statement):
                self._define(statement, chain, is_map)
            elif len(chain) > 1 and _is_algebra(statement):
                self.last_step = statement if self.derivation.equate(statement, chain) else self.last_step
            else:
                self.derivation.justify(statement, sides, hints)
                self.last_step = statement
            if statement.name:
                self.scope.define(statement.name, sides[0], statement.variables)
        self.previous = statement, sides[-1]
        self.checked.add(statement.line)
        return None

    def _only_names_a_function(self, statement: Statement) -> bool:
        """Unlike `f(t) = 1/t by cm_power`, `f(x) = exp(-x^2) (a weighting)` puts f in no class."""
        is_elementary = all(BASIC.issuperset(names) for names in cited(statement.reason))
        no_class = all(fact.judgment in KERNELS for fact in self.derivation.facts)
        return len(statement.variables) == 1 and (not cited(statement.reason) or (is_elementary and no_class))

    def _define(self, statement: Statement, sides: list[Expr], is_map: bool) -> None:
        """A line with no reason names a formula, or says that some are equal. It shows nothing to be valid."""
        self.derivation.require_equal(statement, sides)
        value = sides[-1]
        is_map = is_map or (value.op == "list" and value.points == {"x"})
        if value.points == {"x"} and statement.variables in ((), ("x",)) and (is_map or statement.variables):
            self.derivation.unused[value] = is_map
        if is_map:
            self.feature_maps.append((statement, value))
        elif value.op == "list" and value.args[0].op == "list":
            self.doubts.append(Mark("wrong", ONE_MATRIX, statement.line, statement.text))
        elif statement.says_valid:
            self.assertions.append((statement, value))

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
            reason = refute(self.derivation.claim, parts["points"], parts["weights"], values)
        self.checked, self.remarks = {each.line for each in offered}, {each.line for each in self.written}
        return Mark("refuted", reason)

    def _evaluated_points(self) -> list[Statement]:
        """Those of an answer such as `k(0, 0) = -1 < 0`, which lists none."""
        if any(cited(each.reason) for each in self.written):
            return []
        found = [(each, pair) for each in self.written for pair in _EVALUATION.findall(each.text)]
        points = ", ".join(dict.fromkeys(point for _, pair in found for point in pair))
        return [Statement(each.line, each.text, "points", sides=(f"[{points}]",)) for each, _ in found[:1]]

    def _constant(self, text: str) -> Expr:
        value = self.scope.read(text)
        if value.names - {"pi", "e"}:
            raise Fault(f"points and weights are numbers, unlike {value}", "unreadable")
        return value

    def _constants(self, text: str) -> list[Expr]:
        text = unbracketed(text) or text
        flat = re.sub(r"[(\[].*[)\]]", "", text)
        if re.search(r"\d,\d", flat) and re.search(r";|\d,? +[-−\d]", flat):
            raise Fault(f"these commas are ambiguous: {DECIMAL_COMMA}, and a point in brackets", "unreadable")
        items = text.split() if _SPACED_NUMBERS.fullmatch(text) else split_items(re.sub(r"\)\s+\(", "),(", text))
        return list(map(self._constant, items))


def _says_something(statement: Statement, formula: Expr, is_step: bool) -> bool:
    """A formula on its own does not, nor does a remark such as `s > 0 by assumption`."""
    is_remark = formula.op in COMPARISONS and not formula.points
    return bool(statement.name or statement.label or ((is_step or statement.says_valid) and not is_remark))


def _is_algebra(statement: Statement) -> bool:
    names = cited(statement.reason)
    is_identity = not (statement.name or is_reason(statement.reason) or SAMPLING.search(statement.reason))
    return not statement.says_valid and (set(names) == {("rewrite",)} or is_identity)
