"""Times grading, plots and the playground's requests, on small and large inputs: python -m benchmarks.classroom"""

import io
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import kernelalgebra as ka
from tests.grading.answers import BY_CONJUGATION, FAULTS, GAUSSIAN, PROOFS

COMMAND = [sys.executable, "-c", "from kernelalgebra.cli import main; main()"]
RBF = "exp(-||x - y||^2/(2*s^2))"


def timed(label, action, *arguments, **options):
    start = time.perf_counter()
    outcome = action(*arguments, **options)
    print(f"{time.perf_counter() - start:6.2f} s  {label}")
    return outcome


def grading(folder):
    answers = [answer for exercise, answer, *_ in (*PROOFS.values(), *FAULTS.values()) if exercise == GAUSSIAN]
    for place in range(200):
        (folder / f"{place}.txt").write_text(answers[place % len(answers)], "utf-8")
    grade = [*COMMAND, "grade", "--claim", GAUSSIAN["claim"], "--rules", "basic"]
    assert timed("grade command, one answer", subprocess.run, [*grade, folder / "0.txt"], capture_output=True).stdout
    table = timed("grade command, 200 answers", subprocess.run, [*grade, folder], capture_output=True, text=True).stdout
    print(f"{'':10}{table.splitlines()[-1]}")
    ka.grade("x*y", "k = xy by linear")
    assert timed("grade(), the Gaussian in 5 lines", ka.grade, answer=BY_CONJUGATION, **GAUSSIAN)
    long = "k0 = xy by linear\n" + "".join(f"k{n} = k{n - 1} + {n}*xy by sum\n" for n in range(1, 101))
    assert timed("grade(), a proof of 100 steps", ka.grade, "5051*x*y", long)


def plots(folder):
    timed(
        "plot command", subprocess.run, [*COMMAND, "plot", RBF, "-o", folder / "k.png"], capture_output=True, check=True
    )

    def draw(count):
        points = np.random.default_rng(0).normal(size=(count, 3))
        ka.plot(RBF, points=points, figure=Figure()).savefig(io.BytesIO(), dpi=150)

    draw(2)
    for count in (60, 2000, 5000):
        timed(f"plot() and saving, {count} points", draw, count)


def requests(address):
    def ask(job, **fields):
        request = urllib.request.Request(f"{address}api/{job}", json.dumps(fields).encode())
        request.add_header("Content-Type", "application/json")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    timed("serve, first verdict after starting", ask, "verdict", formula="x*y")
    for formula in (RBF, "tanh(x^T y + 1)", "(x^T y + 1)^30*exp(-||x - y||)"):
        answer = timed(f"verdict on {formula}", ask, "verdict", formula=formula)
        timed("  its plots", ask, "plots", saved=answer["saved"])
        if answer["verdict"] == "valid":
            timed("  its feature map", ask, "features", saved=answer["saved"])
    for degree in (3, 60):
        timed(f"lesson 1, degree {degree}", ask, "curve", formula=f"(x*y + 1)^{degree}")
    for formula in ("exp(-gamma*||x - y||^2)", "(x^T y + 1)^9"):
        timed(f"lesson 2, {formula}", ask, "machine", formula=formula, gamma="10", penalty="100")


if __name__ == "__main__":
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            requests(re.search(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()
    with tempfile.TemporaryDirectory() as scratch:
        grading(Path(scratch))
        plots(Path(scratch))
