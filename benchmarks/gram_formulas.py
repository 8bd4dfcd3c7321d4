"""Formulas from across the language against the same tree under jax.jit: python benchmarks/gram_formulas.py [WORD...]

Words pick the rows whose title contains one of them. JAX does the same work for K(X,X) as for K(X,Y).
"""

import argparse
import operator
from functools import cache, partial, reduce

import jax.numpy as jnp
import numpy as np
from gram_timing import best_times, jitted, ours, picked
from jax.scipy import special

from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.tree import INF
from kernelalgebra.numeric.evaluator import Evaluator
from kernelalgebra.numeric.facts import completed

RANDOM = np.random.default_rng(0)
COSINE = "dot(x,y)/(norm(x)*norm(y))"
# A title, the formula, its domain, and the least and greatest coordinate of the data.
FORMULAS = [
    ("Brownian bridge", "min(x,y) - x*y", "[0,1]", 0, 1),
    ("fractional Brownian", "(x^0.6 + y^0.6 - abs(x-y)^0.6)/2", "[0,inf)", 0, 5),
    ("sinc", "sin(x-y)/(x-y)", "R", -9, 9),
    ("divided difference", "(log(x) - log(y))/(x-y)", "(0,inf)", 0.1, 5),
    ("damped wave", "exp(-abs(x-y))*(cos(3*abs(x-y)) + sin(3*abs(x-y))/3)", "R", -9, 9),
    ("Gibbs", "sqrt(2*(1+x^2)*(1+y^2)/((1+x^2)^2+(1+y^2)^2))*exp(-(x-y)^2/((1+x^2)^2+(1+y^2)^2))", "R", -3, 3),
    ("same cell", "floor(x) == floor(y)", "R", -9, 9),
    ("gamma of a sum", "gamma(x+y)", "(0,inf)", 0.1, 5),
    ("Wendland", "max(0, 1-norm(x-y))^4*(4*norm(x-y)+1)", "R^3", 0, 1),
    ("circular", "where(norm(x-y) < 1, acos(norm(x-y)) - norm(x-y)*sqrt(1-norm(x-y)^2), 0)", "R^2", 0, 2),
    ("Gneiting", "exp(-norm(x[:2]-y[:2])^1.4/(abs(x[2]-y[2])^1.2+1)^0.7)/(abs(x[2]-y[2])^1.2+1)", "R^3", -2, 2),
    ("spectral mixture", "prod(exp(-(x-y)^2)*cos(2*(x-y))) + prod(exp(-(x-y)^2/9)*cos(7*(x-y)))", "R^4", -2, 2),
    ("rational quadratic", "(1 + norm(x-y)^2/1.4)^(-0.7)", "R^8", -2, 2),
    ("ANOVA", "sum(exp(-(x-y)^2))^2", "R^8", -2, 2),
    ("arc-cosine", f"norm(x)*norm(y)*(sqrt(1-({COSINE})^2) + (pi-acos({COSINE}))*{COSINE})", "(0,inf)^8", 0.1, 1),
    ("neural network", "asin(dot(x,y)/sqrt((1+dot(x,x))*(1+dot(y,y))))", "R^16", -2, 2),
    ("sigmoid", "tanh(dot(x,y)/16 + 1)", "R^16", -2, 2),
    ("min-max", "sum(min(x,y))/sum(max(x,y))", "(0,inf)^16", 0.1, 1),
    ("exp-χ²", "exp(-sum((x-y)^2/(x+y)))", "[0,inf)^32", 0, 0.1),
]
OPERATIONS = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "and": lambda *tests: reduce(operator.mul, tests),
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": operator.pow,
    "min": jnp.minimum,
    "max": jnp.maximum,
    "limit": lambda u, value, original: jnp.where(u == 0, value, original),
} | {
    op: lambda a, b, name=name: 1.0 * getattr(operator, name)(a, b)
    for op, name in {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}.items()
}


def in_jax(formula, values, products, x, y):
    """A vector is a list of its coordinates, which is the spelling that XLA fuses best."""
    points = {"x": list(x.T[:, :, None]), "y": list(y.T[:, None, :])}
    numbers = {"pi": np.pi, "e": np.e, "dim": x.shape[1], **values}

    def each(op, *vectors):
        function = OPERATIONS.get(op) or getattr(jnp, op, None) or getattr(special, op)
        return [function(*(v[k % len(v)] for v in vectors)) for k in range(max(map(len, vectors)))]

    def gathered(op, vector):
        return [reduce(OPERATIONS[op], vector)]

    @cache
    def value(term):
        args = [value(arg) for arg in term.args if arg is not INF]
        match term.op:
            case "number":
                return [int(term.value) if term.value.denominator == 1 else float(term.value)]
            case "name":
                return points.get(term.value) or [numbers[term.value]]
            case "index":
                return [args[0][term.value]]
            case "slice":
                return args[0][slice(*term.value)]
            case "dot" if products and [arg.value for arg in term.args] == ["x", "y"]:
                return [x @ y.T]
            case "dot":
                return gathered("add", each("mul", *args))
            case "delta":
                return gathered("mul", each("==", *args))
            case "sum" | "prod":
                return gathered("add" if term.op == "sum" else "mul", args[0])
            case "norm" if INF in term.args:
                return gathered("max", each("abs", args[0]))
            case "norm":
                [order] = args[1] if args[1:] else [2]
                [total] = gathered("add", each("pow", each("abs", args[0]), [order]))
                return [jnp.sqrt(total) if order == 2 else total ** (1 / order)]
        return each(term.op, *args)

    return jnp.broadcast_to(value(formula)[0], (len(x), len(y)))


def ratios(evaluator, values, x, y, rounds=3):
    """JAX's milliseconds, then its time over ours: K(X,X) and K(X,Y) with `fast`, and the same with NumPy."""
    formula = completed(evaluator.claim)
    spellings = (False, True) if "dot(x, y)" in str(formula) else (False,)
    contenders = {("JAX", products): jitted(partial(in_jax, formula, values, products), x, y) for products in spellings}
    for cross, other in enumerate((None, y)):
        contenders |= ours(partial(evaluator.gram, x, other, values), cross)
    expected = evaluator.gram(x[:2], y, values)

    def check(name, result):
        if name[0] == "JAX" or name[1]:
            np.testing.assert_allclose(result[:2], expected, atol=1e-6 * abs(expected).max())

    times = best_times(contenders, check, rounds)
    peer = min(times["JAX", products] for products in spellings)
    return 1e3 * peer, *(peer / times[backend, cross] for backend in ("numba", "numpy") for cross in (0, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--points", type=int, default=3000)
    options = parser.parse_args()
    print("| formula | domain | JAX, ms | `fast` K(X,X) | `fast` K(X,Y) | NumPy K(X,X) | NumPy K(X,Y) |")
    print("|---" * 7 + "|")
    for title, formula, domain, low, high in FORMULAS:
        if not picked(title, options.words):
            continue
        claim = read_claim(formula, domain)
        x, y = RANDOM.uniform(low, high, (2, options.points, claim.domain.dimension))
        peer, *found = ratios(Evaluator(claim), {}, x, y)
        print(f"| {title} | `{domain}` | {peer:.0f} | {' | '.join(f'{ratio:.1f}' for ratio in found)} |", flush=True)


if __name__ == "__main__":
    main()
