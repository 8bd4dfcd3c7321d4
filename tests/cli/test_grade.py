import csv
import io

import pytest

from kernelalgebra.cli import main

RIGHT = "Name: José\nk1 = x·y by linear\nk2 = (k1 + 1)² by sum and power\n"


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["grade", "--claim", "(x*y + 1)^2", "--rules", "basic", *map(str, arguments)])
    return stop.value.code, capsys.readouterr()


def test_a_folder_gives_one_table(tmp_path, capsys):
    (tmp_path / "ann.txt").write_text(RIGHT, "utf-8")
    (tmp_path / "bob.txt").write_text("k1 = xy by linear\nk2 = 1 - k1 by [bold]sum\x1b[2J")
    (tmp_path / "cy.pdf").write_bytes(b"%PDF-1.4\n" + bytes(range(256)))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    status, output = run(capsys, tmp_path)
    assert status == 1
    assert "3 answers: 1 proved, 1 wrong, 1 unreadable" in output.out
    assert "[bold]" in output.out and "\x1b" not in output.out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_answer_may_be_saved_in_any_usual_way(tmp_path, capsys, encoding, newline):
    (tmp_path / "a.txt").write_bytes(RIGHT.replace("\n", newline).encode(encoding))
    assert run(capsys, tmp_path / "a.txt")[0] == 0


def test_no_cell_of_the_csv_is_a_spreadsheet_formula(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1.txt").write_text("k = xy by linear\n= 2 by sum;@SUM(A1)")
    (tmp_path / "007").write_text("-x*y by scale")
    _, output = run(capsys, "--format", "csv", "=1+1.txt", "007")
    first, second = csv.DictReader(io.StringIO(output.out))
    assert (first["answer"], first["line"], first["step"]) == ("'=1+1.txt", "2", "'= 2 by sum;'@SUM(A1)")
    assert (second["answer"], second["accepted"], second["step"]) == ("'007", "no", "'-x*y by scale")


def test_the_saved_table_keeps_accents_and_is_not_graded_next_time(tmp_path, capsys):
    (tmp_path / "José.txt").write_text(RIGHT, "utf-8")
    assert [run(capsys, tmp_path, "-o", tmp_path / "marks.csv")[0] for _ in range(2)] == [0, 0]
    saved = (tmp_path / "marks.csv").read_text("utf-8")
    assert saved.startswith("\ufeffanswer,") and "José.txt,proved" in saved and saved.count("\n") == 2
    assert run(capsys, tmp_path, "-o", tmp_path / "José.txt")[0] == 2


@pytest.mark.parametrize(("name", "message"), [("missing.txt", "no file or folder"), ("", "no answers")])
def test_missing_answers_are_bad_input(tmp_path, capsys, name, message):
    status, output = run(capsys, tmp_path / name)
    assert status == 2 and message in output.err
