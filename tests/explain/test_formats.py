import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from kernelalgebra.explain import explain, html_fragment
from kernelalgebra.explain.document import Chain, Document, Paragraph
from kernelalgebra.explain.formats import html, latex, markdown, text
from kernelalgebra.explain.handbook.entries import entries
from kernelalgebra.explain.report import report
from kernelalgebra.language.functions import FUNCTIONS
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import X, node
from tests.explain.samples import ODD_TEXT, all_samples, gaussian, unknown

SHOWN = ODD_TEXT.replace("\n", " ").replace("\x1b", " ")
ODD_FORMULAS = [
    "_*a__b*x_1[0][1]",
    "norm(x, 1)[0]^2",
    "[[1, 2], [3, 4]] @ x[1:-1]",
    "where(x, 1, not x < 1)",
    "B[x, y]",
]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(key for key, _ in attrs)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def everything():
    """Every kind of result, a step of every rule, and every function, as one document."""
    results = [*all_samples(), *(entry.replayed() for entry in entries().values())]
    calls = [node(op, *[X / 2] * function.arities[-1]) for op, function in FUNCTIONS.items()]
    chains = [Chain(X, [(formula, "")]) for formula in (*calls, *map(parse, ODD_FORMULAS))]
    return Document("", [*(block for result in results for block in report(result).blocks), *chains])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_and_stays_on_the_page(everything, tmp_path):
    (tmp_path / "all.tex").write_text(latex.render(everything), encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert "Overfull" not in run.stdout


def test_the_html_is_all_converted_and_needs_nothing_else(everything):
    page = Page(html.render(everything))
    assert "math" in page.tags and not page.tags & {"script", "link", "img"}
    assert not page.attributes & {"src", "href", "style"}
    assert not re.search(r"\\[A-Za-z]", page.text.replace(SHOWN, ""))


def test_the_fragment_is_the_body_of_the_page():
    assert html_fragment(gaussian()) in explain(gaussian(), "html")


def test_a_users_text_stays_text():
    result = unknown()
    assert Page(explain(result, "html")).text.count(SHOWN) == 6
    assert Page(MarkdownIt().render(explain(result, "markdown"))).text.count(SHOWN) == 6
    assert r"\textbf{x}" not in explain(result, "latex")
    assert "\x1b" not in explain(result)


def test_text_is_wrapped():
    assert max(len(line) for line in explain(gaussian()).splitlines()) <= 100


def test_a_long_formula_breaks_between_its_large_parts_and_reads_back():
    formula = parse(
        "(1 + sqrt(5)*norm(x - y)/l + 5*norm(x - y)^2/(3*l^2))*exp(-sqrt(5)*norm(x - y)/l)" + "*cos(x - y)" * 9
    )
    lines = text.render(Document("", [Paragraph([formula])])).splitlines()
    assert len(lines) > 1 and all(line.count("(") == line.count(")") for line in lines)
    assert parse("".join(lines)) is formula


def test_markdown_starts_no_emphasis_inside_mathematics(everything):
    assert "em" not in Page(MarkdownIt().render(markdown.render(everything))).tags


def test_accents_reach_the_latex():
    assert r"Mat\'{e}rn" in latex.render(Document("", [Paragraph(["Matérn"])]))
