"""What the Gram benchmarks share: interleaved timing, and our kernels under each backend."""

import os
import random
import time

import jax

jax.config.update("jax_enable_x64", True)

BACKENDS = ("numba", "numpy")


def ours(call, *labels):
    """The same call under each backend, which `best_times` selects from the contender's name."""
    return {(backend, *labels): call for backend in BACKENDS}


def picked(title, words):
    return not words or any(word in title for word in words)


def select_backend(name):
    if name[0] in BACKENDS:
        os.environ["KERNELALGEBRA_BACKEND"] = name[0]


def jitted(function, *arrays):
    compiled, resident = jax.jit(function), [jax.numpy.asarray(array) for array in arrays]
    return lambda: jax.block_until_ready(compiled(*resident))


def best_times(contenders, check, rounds=5, calls=1, pause=0.0):
    """The least seconds a call for each contender, warm, in shuffled order. `check` sees each first result.

    The pause lets the last contender's threads stop spinning.
    """
    for name, run in contenders.items():
        select_backend(name)
        check(name, run())
    best = dict.fromkeys(contenders, float("inf"))
    for seed in range(rounds):
        for name in random.Random(seed).sample(list(contenders), len(contenders)):
            run = contenders[name]
            select_backend(name)
            time.sleep(pause)
            start = time.perf_counter()
            for _ in range(calls):
                result = run()
            best[name] = min(best[name], (time.perf_counter() - start) / calls)
            del result
    return best
