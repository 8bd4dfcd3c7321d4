"""Runs the examples of the README and of docs/, each page from top to bottom in an empty folder.

- A `python` block is executed. Where an expression's comment is a literal, it must have that value.
- A block after a line that ends in "`name.ext`:" is saved as that file.
- On the pages in WITH_COMMANDS, each `kernelalgebra` command is run. A comment that starts with a verdict fixes its
  exit status, and in a `console` block its output must be the lines below it.
"""

import ast
import re
import shlex
from pathlib import Path

import matplotlib
import pytest

from kernelalgebra.cli import build, main
from kernelalgebra.cli.options import STATUS

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
WITH_COMMANDS = ("README.md", "docs/tutorial.md", "docs/grading.md", "docs/playground.md")
BLOCK = re.compile(r"(?:`(?P<file>[\w/]+\.\w+)`:\n\n)?^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^(?:\$ )?(?:uv run (?:--extra \w+ |--\S+ )*)?kernelalgebra (.*)\n", re.M)


def run_python(source, names, place):
    lines = source.splitlines()
    for statement in ast.parse(source).body:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement], []), place, "exec"), names)
            continue
        value = eval(compile(ast.Expression(statement.value), place, "eval"), names)
        comment = lines[statement.end_lineno - 1].partition("  # ")[2]
        try:
            promised = ast.literal_eval(comment)
        except (SyntaxError, ValueError):
            continue
        assert value == promised, ast.unparse(statement)


def run_command(line, capsys):
    arguments, target = shlex.split(line, comments=True), None
    if arguments[-2:-1] == [">"]:
        *arguments, _, target = arguments
    if arguments[0] == "serve":
        # It would never return. The playground's own tests start it.
        build().commands["serve"].make_context("serve", arguments[1:])
        return ""
    capsys.readouterr()
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    output = capsys.readouterr()
    assert stop.value.code != STATUS["error"], f"{line}: {output.err}"
    if verdict := re.search(rf"  # ({'|'.join(STATUS)})\b", line):
        assert stop.value.code == STATUS[verdict[1]], line
    if target:
        Path(target).write_text(output.out, "utf-8")
    return output.out


def words(text):
    return re.findall(r"[^\s─]+", text)


def run_page(page, text, capsys):
    names = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        if block["file"]:
            Path(block["file"]).parent.mkdir(exist_ok=True)
            Path(block["file"]).write_text(block["body"], "utf-8")
        elif block["language"] == "python":
            run_python("\n" * text.count("\n", 0, block.start("body")) + block["body"], names, str(ROOT / page))
        elif block["language"] in ("sh", "console") and page in WITH_COMMANDS:
            _, *parts = COMMAND.split(block["body"].replace("\\\n", ""))
            for line, shown in zip(parts[::2], parts[1::2], strict=True):
                output = run_command(line, capsys)
                assert block["language"] == "sh" or words(output) == words(shown), output


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page in WITH_COMMANDS or "```python" in (ROOT / page).read_text("utf-8")]
)
def test_the_examples_run(page, capsys):
    text = (ROOT / page).read_text("utf-8")
    if "import gpytorch" in text:
        pytest.importorskip("gpytorch")
    run_page(page, text, capsys)


@pytest.mark.parametrize(
    "text",
    [
        "```python\n1 + 1  # 3\n```",
        '```sh\nuv run --no-dev kernelalgebra check "x*y +"\n```',
        '```sh\nkernelalgebra check "x*y"  # invalid\n```',
        '```console\n$ kernelalgebra check "x*y"\nsomething else\n```',
    ],
)
def test_a_false_example_is_caught(text, capsys):
    with pytest.raises(AssertionError):
        run_page("README.md", text, capsys)
