import os
import re
import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def address():
    """Of a real `kernelalgebra serve`, which must also stop cleanly."""
    program = "from kernelalgebra.cli import main; main(['serve', '--port', '0', '--timeout', '60'])"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()
        # The pipe closes only when every worker has ended too.
        server.communicate(timeout=60)
    assert server.returncode == 0 or os.name == "nt"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync window-size=1300,1000" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in (*flags.split(), f"user-data-dir={tmp_path_factory.mktemp('chromium')}"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started
