"""A cooperative deadline. It can only stop work, never change an answer."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """The deadline passed."""


class Undecided(Exception):
    """Something needed could not be established, or is too large to work out. It may still be true."""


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
