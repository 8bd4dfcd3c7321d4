"""kernelalgebra serve"""

from __future__ import annotations

import errno
import signal
import webbrowser
from typing import Annotated

import typer

from kernelalgebra.errors import DataError


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds for each check.")] = 10,
    browser: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Serve the playground and its two lessons, to this computer only."""
    from kernelalgebra.playground import LOOPBACK, open_server

    # Stop as Ctrl+C does, so that no worker is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with open_server(port, timeout) as server:
            address = f"http://{LOOPBACK}:{server.effective_port}/"
            print(f"The playground is at {address} (Ctrl+C stops it)", flush=True)
            if browser:
                webbrowser.open(address)
            server.run()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise DataError(f"port {port} is in use: choose another with --port, or any free one with --port 0") from None
