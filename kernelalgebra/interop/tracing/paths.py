"""Runs a function once for each way through its `if`s, and joins the results with `where`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NoReturn

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.functions import where
from kernelalgebra.language.shapes import Length
from kernelalgebra.language.tree import Expr, node

MAX_PATHS = 64
MAX_QUESTIONS = 16


class Refusal(Exception):
    """The function does something that no formula is sure to match."""


@dataclass
class _Run:
    claim: Claim
    # The answers to give to the first open questions. Later ones are answered yes.
    script: tuple[bool, ...]
    asked: dict[Expr, bool] = field(default_factory=dict)
    # Kept here as well as raised, because the function or NumPy may swallow the exception.
    refusal: str | None = None


_run: ContextVar[_Run] = ContextVar("run")


def refuse(reason: str) -> NoReturn:
    run = _run.get()
    run.refusal = run.refusal or reason
    raise Refusal(reason)


def length(expr: Expr) -> Length | None:
    return _run.get().claim.shapes(expr)


def _settled(run: _Run, condition: Expr) -> bool | None:
    """Whether the domain and the path so far decide it, as they do for a check of the input."""
    context = Context.of(run.claim)
    with suppress(Undecided):
        for earlier, answer in run.asked.items():
            context.require_defined(earlier)
            context = context.given(earlier if answer else node("not", earlier))
        context.require_defined(condition)
        if context.holds(condition):
            return True
        if context.holds(node("not", condition)):
            return False
    return None


def decide(condition: Expr) -> bool:
    """The truth of a condition on the current path."""
    run = _run.get()
    if condition not in run.asked:
        if (settled := _settled(run, condition)) is not None:
            return settled
        if len(run.asked) >= MAX_QUESTIONS:
            refuse("it branches too often on its points, as an open-ended loop does")
        run.asked[condition] = (*run.script, True)[min(len(run.asked), len(run.script))]
    return run.asked[condition]


def over_all_paths(compute: Callable[[], Expr], claim: Claim) -> Expr:
    """`claim` gives the domain and the parameters. Raises Refusal."""
    paths = 0

    def follow(script: tuple[bool, ...]) -> Expr:
        nonlocal paths
        paths += 1
        if paths > MAX_PATHS:
            raise Refusal(f"it has more than {MAX_PATHS} paths through its branches")
        run = _Run(claim, script)
        token = _run.set(run)
        try:
            result = compute()
        except Exception as error:
            raise Refusal(run.refusal or f"on symbolic points it raises {type(error).__name__}: {error}") from error
        finally:
            _run.reset(token)
        if run.refusal:
            raise Refusal(run.refusal)
        conditions, answers = list(run.asked), tuple(run.asked.values())
        for place in reversed(range(len(script), len(conditions))):
            otherwise = follow((*answers[:place], False))
            result = result if otherwise is result else where(conditions[place], result, otherwise)
        return result

    return follow(())
