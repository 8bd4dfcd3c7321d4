"""The page behind `kernelalgebra serve`."""

from __future__ import annotations

import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from kernelalgebra.extras import require

LOOPBACK = "127.0.0.1"


@contextmanager
def open_server(port: int, timeout: float = 10) -> Iterator[Any]:
    """A Waitress server, bound and ready to `run()`. Port 0 takes any free one. `timeout` bounds each check."""
    for library in ("flask", "pebble", "matplotlib", "sklearn"):
        require(library, "playground")
    waitress = require("waitress", "playground")
    from kernelalgebra.playground.app import MAX_REQUEST_BYTES, create_app
    from kernelalgebra.playground.workers import Workers

    # Waitress would leak its own socket if the port were taken.
    with socket.create_server((LOOPBACK, port)) as listener, closing(Workers(timeout)) as workers:
        options = {"sockets": [listener], "threads": 16, "max_request_body_size": MAX_REQUEST_BYTES}
        with closing(waitress.create_server(create_app(workers), **options)) as server:
            yield server
