"""A thread for each core that BLAS would have used, with BLAS itself held to one meanwhile."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

# NumPy copies rows shorter than its buffer before it broadcasts along them, which would double the cost of x - y.
_BUFFER_SIZE = 256
_in_use = threading.Lock()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def cores() -> Iterator[int]:
    """How many threads to use. BLAS's limit may belong to the whole process, so only one caller at a time sets it.

    That caller has every core, and any other works in its own thread alone.
    """
    if not _in_use.acquire(blocking=False):
        yield 1
        return
    try:
        count = min((library.num_threads for library in _blas().lib_controllers), default=os.cpu_count() or 1)
        with _blas().limit(limits=1):
            yield count
    finally:
        _in_use.release()


def in_parallel(work: Callable[[int, threading.Event], None], workers: int) -> None:
    """Call `work` with each worker's number, and an event that is set when another has failed or is interrupted."""
    stop = threading.Event()

    def run(worker: int) -> None:
        try:
            with np.errstate(all="ignore"):
                np.setbufsize(_BUFFER_SIZE)
                work(worker, stop)
        except BaseException:
            stop.set()
            raise

    # Some BLAS libraries keep a limit for each thread. In the others, this sets what `cores` has set already.
    with ThreadPoolExecutor(workers, initializer=lambda: _blas().limit(limits=1)) as pool:
        others = [pool.submit(run, worker) for worker in range(1, workers)]
        run(0)
        for other in others:
            other.result()
