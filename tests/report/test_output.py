"""The files in the output folder, with and without a working TeX."""

import json
import math
import os
import re
import sys

import pytest

from tests.loading import assert_loads
from verify.report import check_output, drawing, write_report, write_results
from verify.report.pdf import compile_pdf
from verify.trusted.errors import InputError


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Leaves nothing on the PATH but a stand-in for pdflatex, if one is given."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(code):
        (tmp_path / "pdflatex").write_text(f"#!{sys.executable}\nimport sys, time\n{code}\n")
        (tmp_path / "pdflatex").chmod(0o755)

    return install


@pytest.fixture
def out(tmp_path, install, undrawn):
    return tmp_path / "out"


WORKING = "open('report.pdf', 'w').write(' '.join(sys.argv))"
FAILING = "open('report.log', 'w').write('! Emergency stop.'); sys.exit(1)"


def test_without_tex_everything_else_is_written(results, out):
    write_results(results, out)
    assert "no pdflatex found" in write_report(results, out)
    assert not (out / "report.pdf").exists()
    assert json.loads((out / "results.json").read_text()) == results
    assert {"report.tex", "report.html", "macros.tex", "fragments", "figures"} <= set(os.listdir(out))


def test_rendering_again_leaves_the_results_alone(results, out):
    out.mkdir()
    (out / "results.json").write_text("mine")
    write_report(results, out)
    assert (out / "results.json").read_text() == "mine"


@pytest.mark.slow
def test_a_failure_of_tex_names_the_log_and_leaves_no_stale_pdf(results, out, install):
    install(WORKING)
    write_report(results, out)
    assert "-no-shell-escape" in (out / "report.pdf").read_text()
    install(FAILING)
    assert str(out / "report.log") in write_report(results, out)
    assert (out / "report.log").read_text() == "! Emergency stop."
    assert (out / "report.html").exists()
    assert not (out / "report.pdf").exists()
    install(WORKING)
    assert write_report(results, out) is None
    assert not (out / "report.log").exists()


def test_a_users_log_is_kept(results, out, install):
    out.mkdir()
    (out / "report.log").write_text("mine")
    install(FAILING)
    assert "log was not written" in write_report(results, out)
    assert (out / "report.log").read_text() == "mine"


def test_tex_that_hangs_is_stopped(install):
    install("time.sleep(60)")
    assert "stopped after 0.2 seconds" in compile_pdf("a.tex", {"a.tex": b""}, seconds=0.2).failure


def test_our_stale_files_go_and_the_users_stay(results, out):
    write_report(results, out)
    (out / "figures" / "mine.csv").write_text("mine")
    assert list(out.glob("f*/*sweep*"))
    del results["experiments"][:3]
    write_report(results, out)
    assert not list(out.glob("f*/*sweep*"))
    assert (out / "figures" / "mine.csv").exists()


@pytest.mark.parametrize("name", ["results.json", "report.tex", "report.html", "report.pdf", "macros.tex", "figures"])
def test_a_users_file_is_refused_before_any_work_and_kept(results, out, name):
    out.mkdir()
    (out / name).write_text("mine")
    for attempt in (
        lambda: check_output(out),
        lambda: (write_results if name == "results.json" else write_report)(results, out),
    ):
        with pytest.raises(InputError, match=name):
            attempt()
    assert {path.name: path.read_text() for path in out.iterdir()} == {name: "mine"}


def test_an_edited_fragment_is_refused_before_any_work(results, out):
    write_report(results, out)
    check_output(out)
    (out / "fragments" / "table-verdicts.tex").write_text("mine")
    with pytest.raises(InputError, match="changed after"):
        check_output(out)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_figures_take_any_name_and_numbers_beyond_floats():
    nothing = [math.nan] * 2
    pictures = [
        drawing.strips([("$\\bad 中", [(-5000, False), (900, True)])]),
        drawing.sweep("δ", [-900, -899.9], nothing, nothing, [("_hidden", [400, 400])], True),
    ]
    assert all(p.pdf.startswith(b"%PDF") and b"Date" not in p.pdf and b"date" not in p.svg for p in pictures)
    assert b"$\\bad [U+4E2D]" in pictures[0].svg
    assert b"_hidden" in pictures[1].svg


def test_all_the_text_that_is_drawn_is_lifted_and_no_other():
    stages = [[0, 1, 1, 1, 1], [4, -2, 2, -1, 1.5]]
    picture = drawing.reach("lead", "rows changed", [("one", stages, [0]), ("two", stages, [0])])
    words = re.findall(r"\\smash\{(.*?)\}", picture.lettering)
    assert {"one", "two", "lead", "rows changed", "proved range"} <= set(words)
    assert len(words) == picture.svg.count(b'<g id="text_')
    assert (b"DejaVu" in picture.pdf, b"DejaVu" in picture.bare_pdf) == (True, False)


def test_the_package_is_light_and_never_loads_sympy():
    assert_loads("import verify.report", "verify.report", but_not=["matplotlib", "pydantic", "jinja2"])
    assert_loads("import verify.report.render", "jinja2", but_not=["sympy", "verify.suites"])
