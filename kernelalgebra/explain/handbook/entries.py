"""Reads the handbook's source texts.

A rule's entry has a `proof`, in which {name} refers to another page; an `example`, as [formula, domain, assumptions];
its `steps`, each [rule, numbers of its premises, arguments, "on DOMAIN"]; and `needs`, each
[condition, remark, formula, domain, assumptions], where the kernel is one that fails without the condition. A need
with no kernel is only sufficient, or only structural.
"""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from kernelalgebra.checker.findings import Findings, replayed
from kernelalgebra.language.claim import Claim, read_claim

CHAPTERS = ("closure", "negative", "functions", "line", "special", "radial", "curved")


@dataclass(frozen=True)
class Need:
    condition: str
    remark: str
    failure: Claim | None


@dataclass(frozen=True)
class Entry:
    name: str
    chapter: str  # its title
    proof: str
    example: Claim
    certificate: dict[str, Any]
    needs: tuple[Need, ...]

    def replayed(self) -> Findings:
        """The example, checked."""
        return replayed(Findings("valid", self.example, certificate=self.certificate).to_data())


@cache
def source(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def entries() -> dict[str, Entry]:
    return {
        name: _entry(name, source(chapter)["title"], given)
        for chapter in CHAPTERS
        for name, given in source(chapter)["rules"].items()
    }


def _entry(name: str, chapter: str, given: dict[str, Any]) -> Entry:
    needs = (Need(what, why, read_claim(*claim) if claim else None) for what, why, *claim in given.get("needs", []))
    certificate = {"cases": [{"steps": [_step(*step) for step in given["steps"]]}]}
    return Entry(name, chapter, given["proof"], read_claim(*given["example"]), certificate, tuple(needs))


def _step(rule: str, *parts: int | str) -> dict[str, Any]:
    texts = [part for part in parts if isinstance(part, str)]
    domain = texts.pop().removeprefix("on ") if texts and texts[-1].startswith("on ") else ""
    premises = [part - 1 for part in parts if isinstance(part, int)]
    step = {"rule": rule, "premises": premises, "arguments": texts, "domain": domain}
    return {key: value for key, value in step.items() if value}
