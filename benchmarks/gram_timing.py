"""What the Gram benchmarks share: interleaved timing, and our kernels under each backend."""

import os
import random
import time

import jax

jax.config.update("jax_enable_x64", True)

BACKENDS = ("numba", "numpy")


def ours(call):
    """The same call, once under each backend."""

    def under(backend):
        def run():
            os.environ["KERNELALGEBRA_BACKEND"] = backend
            return call()

        return run

    return {backend: under(backend) for backend in BACKENDS}


def jitted(function, *arrays):
    compiled, resident = jax.jit(function), [jax.numpy.asarray(array) for array in arrays]
    return lambda: jax.block_until_ready(compiled(*resident))


def best_times(contenders, check, rounds=5, calls=1, pause=0.0):
    """The least seconds a call for each contender, warm, in shuffled order. `check` sees each first result.

    The pause lets the last contender's threads stop spinning.
    """
    for name, run in contenders.items():
        check(name, run())
    best = dict.fromkeys(contenders, float("inf"))
    for seed in range(rounds):
        for name in random.Random(seed).sample(list(contenders), len(contenders)):
            run = contenders[name]
            time.sleep(pause)
            start = time.perf_counter()
            for _ in range(calls):
                result = run()
            best[name] = min(best[name], (time.perf_counter() - start) / calls)
            del result
    return best
