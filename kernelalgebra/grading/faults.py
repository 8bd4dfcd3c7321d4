"""What stops an answer."""

from __future__ import annotations


class Fault(Exception):
    """`outcome` is "wrong", "unreadable", "undecided" or "incomplete". The text is for the student."""

    def __init__(self, reason: str, outcome: str = "wrong") -> None:
        super().__init__(reason)
        self.outcome = outcome
