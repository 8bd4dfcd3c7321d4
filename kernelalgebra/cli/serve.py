"""kernelalgebra serve"""

from __future__ import annotations

import errno
import signal
import webbrowser

import click

from kernelalgebra.errors import DataError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@click.option("--timeout", type=click.FloatRange(0.1, 3600), default=10, help="Seconds for each check.")
@click.option("--open", "browser", is_flag=True, help="Open the page in a browser.")
def command(port: int, timeout: float, browser: bool) -> None:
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
