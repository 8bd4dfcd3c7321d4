from pathlib import Path

import numpy as np
import pytest

from kernelalgebra.cli import gram, main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("x.csv").write_text("a,b\n1,2\n3,4\n")

    def command(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(["gram", *arguments])
        return ending.value.code, *capsys.readouterr()

    return command


def test_it_prints_csv(run):
    assert run("-a*dot(x,y)", "x.csv", "--set", "a=-1/2") == (0, "2.5,5.5\n5.5,12.5\n", "")


def test_it_writes_either_format(run):
    np.save("y.npy", [[1, 1]])
    arguments = ("dot(l*x, y)", "x.csv", "y.npy", "--assume", "vector(l)", "--set", "l=[1, 10]", "-o")
    assert run(*arguments, "k.npy")[0] == run(*arguments, "k.csv")[0] == 0
    assert np.load("k.npy").tolist() == [[21], [43]]
    assert Path("k.csv").read_text() == "21.0\n43.0\n"


def test_a_failed_write_leaves_the_old_file(run, monkeypatch):
    def full_disk(matrix, file, report):
        file.write(b"5.0,")
        raise OSError("No space left on device")

    monkeypatch.setattr(gram, "_write_csv", full_disk)
    Path("k.csv").write_text("old")
    assert run("dot(x,y)", "x.csv", "-o", "k.csv")[0] == 2
    assert Path("k.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["k.csv", "x.csv"]


def test_long_work_shows_a_bar_on_a_terminal(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(gram, "_QUIET_SECONDS", -1)
    np.save("x.npy", np.arange(300))
    assert "Computing" in run("x*y", "x.npy", "-o", "k.npy")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a*dot(x,y)", "x.csv"], "--set"),
        (["a*dot(x,y)", "x.csv", "--set", "a"], "NAME=VALUE"),
        (["a*dot(x,y)", "x.csv", "--set", "a=1", "--set", "a=2"], "two values"),
        (["dot(x,y)", "missing.csv"], "missing.csv"),
        (["dot(x,y)", "x.csv", "--domain", "[0,3]^d"], "row 1, column 1"),
        (["dot(x,y)", "x.csv", "-o", "k.xlsx"], ".npy or .csv"),
        (["dot(x,y)", "x.csv", "-o", "no/k.npy"], "no folder"),
        (["dot(x,y)", "x.csv", "-o", "x.csv"], "would replace the data"),
    ],
)
def test_bad_input(run, arguments, message):
    status, printed, error = run(*arguments)
    assert (status, printed) == (2, "")
    assert message in error
