"""Products of powers, in a class of functions that is closed under products."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from kernelalgebra.algebra.budget import Undecided
from kernelalgebra.algebra.context import Context
from kernelalgebra.checker.facts import Fact, admitted
from kernelalgebra.language.tree import ONE, Expr, mul
from kernelalgebra.search.prover import Prover, in_groups, need
from kernelalgebra.search.tactics.structure import product_of
from kernelalgebra.search.trees import Power, power_factors

ProvePower = Callable[[Prover, Context, Expr, Expr], Fact]


def of_powers(
    prover: Prover, judgment: str, context: Context, scale: Expr, pieces: list[Power], prove_power: ProvePower
) -> Fact:
    written = {product_of([piece]): piece for piece in pieces}
    need(len(written) == len(pieces))

    def attempt(group: list[Expr]) -> Fact:
        if len(group) == 1:
            with suppress(Undecided):
                return prove_power(prover, context, *written[group[0]])
        need(len(pieces) > 1 or scale is not ONE)
        return prover.guess(judgment, context, admitted(context, mul(*group)))

    return prover.scaled(prover.combined("product", in_groups(list(written), attempt)), scale)


def of_written_powers(prover: Prover, judgment: str, context: Context, goal: Expr, prove_power: ProvePower) -> Fact:
    pieces = power_factors(goal)
    moving = [(base, e) for base, e in pieces if base.points or e.points]
    scale = product_of([piece for piece in pieces if piece not in moving])
    return of_powers(prover, judgment, context, scale, moving, prove_power)
