"""Remove each guard of the checker in turn, on a temporary copy, and see that a test fails.

    python benchmarks/guards.py [FILE ...]

A guard is a `raise`, a call of `insist`, `require` or a helper named like them, or one part of such a call's `and`.
Only the tests that reach a guard are run against its removal. The exit status is 1 if any removal goes unnoticed.
"""

import ast
import copy
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import coverage
import pytest

ROOT = Path(__file__).parent.parent
CHECKER, TESTS = "kernelalgebra/checker", "tests/checker"
GUARD = re.compile(r"insist|_?require(_\w+)?|_between|whole_number|interval_of")
SECONDS = 60


def _is_guard(statement: ast.AST) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    called = ast.unparse(call.func).split(".")[-1] if isinstance(call, ast.Call) else ""
    return isinstance(statement, ast.Raise) or bool(GUARD.fullmatch(called))


def _conjuncts(guard: ast.stmt) -> list[ast.expr]:
    """The list, inside the tree, of the parts of a guard that must all hold."""
    test = next(iter(guard.value.args), None) if isinstance(guard, ast.Expr) else None
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return test.values
    return test.args if isinstance(test, ast.Call) and ast.unparse(test).startswith("node('and'") else []


def removals(source: str) -> Iterator[tuple[int, str, str]]:
    """The line of each guard, its text, and the source without it."""
    lines = source.splitlines()
    for guard in filter(_is_guard, ast.walk(ast.parse(source))):
        weakened = [("pass", guard)]
        for place, part in enumerate(_conjuncts(guard)):
            if not isinstance(part, ast.Constant):
                shorter = copy.deepcopy(guard)
                del _conjuncts(shorter)[place]
                weakened.append((ast.unparse(shorter), part))
        for replacement, removed in weakened:
            changed = [*lines[: guard.lineno - 1], " " * guard.col_offset + replacement, *lines[guard.end_lineno :]]
            yield guard.lineno, ast.unparse(removed), "\n".join(changed)


class Only:
    """A pytest plugin that keeps the given tests. Those that expect a refusal are the likeliest to fail, so go first."""

    def __init__(self, tests: set[str]) -> None:
        self.tests = tests

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        kept = (item for item in items if item.nodeid in self.tests)
        items[:] = sorted(kept, key=lambda item: not re.search("reject|refuse", item.name))


def _run(tests: set[str]) -> None:
    files = sorted({test.split("::")[0] for test in tests})
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    options = ["-xq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
    os._exit(pytest.main([*options, *files], plugins=[Only(tests)]))


def noticed(tests: set[str]) -> bool:
    """Whether one of the tests fails. A fork spares each run the import of pytest."""
    if not tests:
        return False
    process = multiprocessing.get_context("fork").Process(target=_run, args=(tests,))
    process.start()
    process.join(SECONDS)
    process.kill()
    process.join()
    return process.exitcode == pytest.ExitCode.TESTS_FAILED


def main(chosen: list[str]) -> int:
    removed, survivors = Counter[str](), []
    with tempfile.TemporaryDirectory() as folder:
        for part in ("kernelalgebra", "tests"):
            shutil.copytree(ROOT / part, Path(folder, part), ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", folder)
        os.chdir(folder)
        baseline = ["-q", f"--cov={CHECKER}", "--cov-context=test", "--cov-report=", TESTS]
        subprocess.run([sys.executable, "-m", "pytest", *baseline], check=True, stdout=sys.stderr)
        reached = coverage.CoverageData()
        reached.read()
        # A cached module must never stand in for a changed one.
        sys.dont_write_bytecode = True
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        for path in sorted(Path(CHECKER).rglob("*.py")):
            if chosen and path.name not in chosen:
                continue
            source, tests_by_line = path.read_text(), reached.contexts_by_lineno(str(path.resolve()))
            for line, text, changed in removals(source):
                path.write_text(changed)
                removed[str(path)] += 1
                if not noticed({context.rpartition("|")[0] for context in tests_by_line.get(line, []) if context}):
                    survivors.append((str(path), f"{line}: {text}"))
            path.write_text(source)
    print("| file | guards removed | unnoticed |\n|---|---|---|")
    for file, count in removed.items():
        print(f"| {file} | {count} | {sum(where == file for where, _ in survivors)} |")
    print(f"| all | {removed.total()} | {len(survivors)} |")
    for file, guard in survivors:
        print(f"unnoticed: {file}:{guard}")
    return bool(survivors)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
