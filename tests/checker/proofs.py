"""Certificates written as nested calls."""

from typing import NamedTuple

from kernelalgebra.checker.certificate import replay
from kernelalgebra.checker.facts import RULES
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.tree import ONE

CLOSED, OPEN = "[0,inf)", "(0,inf)"


class Step(NamedTuple):
    rule: str
    premises: tuple
    arguments: tuple
    domain: str

    def on(self, domain):
        """This step on another domain, with those of its premises that name none."""
        return (
            self if self.domain else self._replace(domain=domain, premises=tuple(p.on(domain) for p in self.premises))
        )

    @property
    def judgment(self):
        gives = RULES[self.rule].gives
        return gives[0] if len(gives) == 1 else self.premises[0].judgment


def by(rule, *parts):
    """Each part is a premise or an argument."""
    premises = tuple(part for part in parts if isinstance(part, Step))
    return Step(rule, premises, tuple(str(part) for part in parts if not isinstance(part, Step)), "")


def steps_of(last):
    steps, places = [], {}

    def place(step):
        if id(step) not in places:
            premises = [place(premise) for premise in step.premises]
            places[id(step)] = len(steps)
            steps.append(
                {"rule": step.rule, "premises": premises, "arguments": list(step.arguments), "domain": step.domain}
            )
        return places[id(step)]

    place(last)
    return steps


def replayed_fact(step, formula="0", domain="R", assume="", judgment="psd"):
    """The conclusion of a certificate with one case."""
    certificate = {"cases": [{"steps": steps_of(step)}]}
    return replay(read_claim(formula, domain, assume), ONE, certificate, judgment)[0].steps[-1]


LINEAR, COORDINATES, SQUARE = by("features", "x"), by("coordinate_features", "x"), by("squared_distance", "x")
IDENTITY, DECAY = by("bernstein_affine", 0, 1), by("cm_exp", 1)
ROOT, MONOMIAL = by("bernstein_power", "1/2"), by("series_polynomial", 0, 1)
SHIFTED_SQUARE = by("sum", SQUARE, by("separable", "1/2"))
