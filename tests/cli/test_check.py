import json

import pytest

from kernelalgebra.cli import main


@pytest.fixture
def run(capsys):
    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["x*y"], 0, "Verdict: valid"),
        (["-x*y"], 1, "Verdict: invalid"),
        (["-min(x,y)", "--domain", "(-inf,0]", "--assume", "-1 < x"], 1, "-1 < x"),
        (["c*x*y"], 3, "c >= 0"),
        (["exp(-abs(x-y))", "--rules", "basic", "--timeout", "1"], 4, "Verdict: unknown"),
        (["x*y", "--format", "html"], 0, "<html"),
    ],
)
def test_the_exit_status_is_the_verdicts(run, arguments, status, text):
    code, out, _ = run("check", *arguments)
    assert code == status
    assert text in out


@pytest.mark.parametrize("arguments", [["check", "x*"], ["check"], ["check", "--file", "none"], ["verify", "none"]])
def test_bad_input_gets_a_message(run, arguments):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert "error" in err.lower()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_result_verifies_until_it_is_edited(run, tmp_path, encoding):
    saved, text = tmp_path / "result.json", run("check", "1 + x*y", "--format", "json")[1]
    saved.write_text(text, encoding=encoding)
    assert run("verify", saved)[0] == 0
    saved.write_text(text.replace("1 + x*y", "1 - x*y"), encoding=encoding)
    assert run("verify", saved)[0] == 2


def test_an_interrupt_is_not_taken_for_a_verdict(run, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("kernelalgebra.checking.check", interrupted)
    assert run("check", "x*y")[0] == 130


def test_a_file_gives_a_json_line_for_each_formula(run, tmp_path):
    listed = tmp_path / "kernels.txt"
    listed.write_text('# mine\nx*y\n\n{"formula": "min(x,y)", "domain": "[0,1]"}\nx +\nx + y\n', encoding="utf-8-sig")
    code, out, _ = run("check", "--file", listed)
    found = [(row["line"], row["verdict"]) for row in map(json.loads, out.splitlines())]
    assert (code, found) == (2, [(2, "valid"), (4, "valid"), (5, "error"), (6, "invalid")])
