"""A cooperative deadline. It can only stop work, never change an answer."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kernelalgebra.language.tree import Expr, contains

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """The deadline passed."""


class Undecided(Exception):
    """Something needed could not be established, or is too large to work out. It may still be true."""


class TooLarge(Undecided):
    """An expansion was given up part of the way through."""


class Unproved(Undecided):
    """A side condition was not established. The message is built late, since the search discards most."""

    def __init__(self, reason: str, condition: Expr, subject: Expr | None = None) -> None:
        self.reason, self.condition, self.subject = reason, condition, subject

    def __str__(self) -> str:
        reason = self.reason if self.subject is None else f"{_shown(self.subject)} {self.reason}"
        return f"{reason}, but {_shown(self.condition)} is not established"


def _shown(expr: Expr) -> str:
    return "this" if contains(expr, "form") or expr.size > 1000 else str(expr)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Tighten the deadline of this thread."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def checkpoint() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime
