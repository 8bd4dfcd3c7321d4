"""Runs each job in another process, which is killed if it overruns or if its answer is no longer wanted."""

from __future__ import annotations

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from pebble import ProcessPool
from threadpoolctl import threadpool_limits

_PROCESSES = 3
# A check keeps its own deadline, except inside one call to a native library. This is the allowance beyond it.
GRACE_SECONDS = 10
_PRELOADED = ["kernelalgebra.playground.jobs", "kernelalgebra.algebra.solver", "matplotlib.backends.backend_agg"]


class Workers:
    def __init__(self, timeout: float) -> None:
        self.timeout, self.limit = timeout, timeout + GRACE_SECONDS
        context: Any = multiprocessing.get_context("spawn")
        if "forkserver" in multiprocessing.get_all_start_methods():
            # A killed worker is then replaced at once, with its libraries already imported.
            context = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload(_PRELOADED)
        self._pool: Any = ProcessPool(_PROCESSES, initializer=threadpool_limits, initargs=[1], context=context)
        # A first job starts the workers while the browser opens.
        self._pool.schedule(int)
        self._running: dict[str, Future[Any]] = {}
        self._lock = threading.Lock()

    def run(self, slot: str, job: Callable[..., Any], *arguments: Any) -> Any:
        """A later job in the same slot cancels this one. Raises TimeoutError, CancelledError or ProcessExpired."""
        with self._lock:
            if slot in self._running:
                self._running[slot].cancel()
            future = self._running[slot] = self._pool.schedule(job, list(arguments), timeout=self.limit)
        try:
            return future.result()
        finally:
            with self._lock:
                if self._running.get(slot) is future:
                    del self._running[slot]

    def close(self) -> None:
        with self._lock:
            for future in self._running.values():
                future.cancel()
        self._pool.stop()
        self._pool.join()
