"""Deadlines in CPU time, so that a seed gives much the same answer on a busy machine."""

import time
from types import SimpleNamespace
from unittest.mock import patch

from kernelalgebra.algebra import budget


def cpu_deadlines():
    return patch.object(budget, "time", SimpleNamespace(monotonic=time.thread_time))
