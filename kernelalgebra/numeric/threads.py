"""A thread for each core that BLAS would have used, with BLAS itself held to one meanwhile."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

# NumPy copies rows shorter than its buffer before it broadcasts along them, which would double the cost of x - y.
_BUFFER_SIZE = 256


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


class _Hold:
    """The limit belongs to the whole process, so the first caller sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock, self._limit = threading.Lock(), ExitStack()
        self._holders = self._cores = 0

    @contextmanager
    def cores(self) -> Iterator[int]:
        with self._lock:
            if not self._holders:
                counts = (library.num_threads for library in _blas().lib_controllers)
                self._cores = min(counts, default=os.cpu_count() or 1)
                self._limit.enter_context(_blas().limit(limits=1))
            self._holders += 1
        try:
            yield self._cores
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.close()


cores = _Hold().cores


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

    with ThreadPoolExecutor(workers) as pool:
        others = [pool.submit(run, worker) for worker in range(1, workers)]
        run(0)
        for other in others:
            other.result()
