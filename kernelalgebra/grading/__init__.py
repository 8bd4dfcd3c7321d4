"""Marks a student's derivation, feature map or counterexample against a claim."""

from __future__ import annotations

from collections.abc import Iterable

from kernelalgebra.algebra.budget import OutOfTime, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.errors import FormulaError
from kernelalgebra.grading.marking import Mark, mark
from kernelalgebra.interop.reading import kernel
from kernelalgebra.search.parameters import without_zero_divisors
from kernelalgebra.search.rulesets import allowed_rules

__all__ = ["Mark", "grade"]


def grade(
    claim: object,
    answer: str,
    domain: str | None = None,
    assume: str = "",
    rules: str | Iterable[str] | None = None,
    timeout: float = 10,
) -> Mark:
    """Whether the text `answer` proves or refutes that `claim` is a valid kernel, or else its first fault.

    A fault in the answer gives a Mark. Only a fault in the claim or the rules raises.
    """
    if not isinstance(answer, str):
        raise FormulaError(f"an answer is its text, not {type(answer).__name__}: read the file first")
    if not timeout > 0:
        raise FormulaError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    asked, allowed = kernel(claim, domain, assume).claim(), allowed_rules(rules)
    try:
        with time_limit(timeout):
            asked = without_zero_divisors(asked)[0]
            # From assumptions that contradict each other, every answer would follow.
            if asked.assumptions.conditions and Context.of(asked).is_empty():
                raise FormulaError(f"nothing satisfies the assumptions {asked.assumptions} on {asked.domain}")
            return mark(asked, answer, allowed)
    except (OutOfTime, Undecided):
        return Mark("undecided", "the claim and the answer could not be read in time")
