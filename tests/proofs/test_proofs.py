import json
import re
import shutil
from pathlib import Path

import pytest

from verify.cli import main
from verify.files import MANIFEST
from verify.notation.macros import in_formula
from verify.notation.typeset import latex
from verify.proofs import MAIN, drift, sources
from verify.proofs.chapters import chapters, cited, labels
from verify.proofs.smtlib import step_file
from verify.proofs.sources import TRACE
from verify.report.pdf import compile_pdf
from verify.theory.catalogue import theorems

COMMITTED = Path(__file__).parents[2] / "proofs"


@pytest.fixture
def proofs(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["proofs", *map(str, arguments)])
        return stop.value.code, "".join(capsys.readouterr())

    return run


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_the_bytes_are_those_that_another_process_committed(tmp_path, proofs):
    assert drift(COMMITTED) == {}, "run `verify proofs`, and commit the result"
    assert proofs("--out", tmp_path)[0] == proofs("--out", tmp_path)[0] == 0
    assert contents(tmp_path) == {**sources(), MANIFEST: (tmp_path / MANIFEST).read_bytes()}


def test_check_names_each_kind_of_drift_and_writes_nothing(tmp_path, proofs):
    folder = shutil.copytree(COMMITTED, tmp_path / "proofs")
    (folder / "notes.txt").write_text("mine")
    (folder / "losses.tex").write_bytes(sources()["losses.tex"].replace(b"\n", b"\r\n"))
    assert proofs("--check", "--out", folder)[0] == 0
    (folder / "constants.json").write_text("{}")
    (folder / "theorems/risk.tex").rename(folder / "theorems/old.tex")
    (folder / "coq/Statements.v").write_bytes(sources()["coq/Statements.v"].replace(b"(4*lam_max)", b"(5*lam_max)"))
    before = contents(folder)
    status, printed = proofs("--check", "--out", folder)
    assert status == 1
    assert all(line in printed for line in ("constants.json differs", "risk.tex is missing", "old.tex is left over"))
    assert "Statements.v differs" in printed
    assert proofs("--check", "--out", tmp_path / "nowhere")[0] == 1
    assert contents(folder) == before
    assert not (tmp_path / "nowhere").exists()


def test_bad_requests_are_refused_and_a_users_file_is_kept(tmp_path, proofs, monkeypatch):
    (tmp_path / MAIN).write_text("mine")
    monkeypatch.setenv("PATH", "")
    for arguments, message in (
        (["--out", tmp_path], "verify did not write it"),
        (["--out", tmp_path / MAIN], "a folder is needed"),
        (["--check", "--pdf"], "writes nothing"),
    ):
        status, printed = proofs(*arguments)
        assert (status, message in printed) == (2, True)
    assert contents(tmp_path) == {MAIN: b"mine"}
    status, printed = proofs("--pdf", "--out", tmp_path / "new")
    assert (status, "no pdflatex" in printed, drift(tmp_path / "new")) == (2, True, {})


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")
def test_the_appendix_and_the_trace_compile_and_fit_their_pages(tmp_path, proofs):
    trace, compiled = compile_pdf(TRACE, sources()), compile_pdf(MAIN, sources(), passes=2)
    for each in (trace, compiled):
        assert each.pdf, each.log[-2000:]
        assert not re.search("Missing character|undefined|multiply|Overfull", each.log)
    assert proofs("--pdf", "--out", tmp_path)[0] == 0
    assert (tmp_path / "proofs.pdf").read_bytes() == compiled.pdf
    assert drift(tmp_path) == {}


def test_one_theorem_comes_with_just_what_it_needs(tmp_path, proofs):
    assert proofs("--theorem", "total-smooth", "--out", tmp_path)[0] == 0
    assert proofs("--theorem", "risk", "--out", tmp_path)[0] == 0
    written = contents(tmp_path)
    lemmas = {f"lemmas/{name}.tex" for name in ("setting", "representer", "one-kernel", "two-kernels")}
    assert {name for name in written if name.startswith("lemmas/")} == lemmas
    assert set(written) - set(sources()) == {"total-smooth.tex", "risk.tex", MANIFEST}
    assert all(written[name] == sources()[name] for name in written.keys() & sources().keys())
    assert b"two-kernels" not in written["theorems/risk.tex"]
    assert proofs("--check", "--theorem", "total-smooth", "--out", tmp_path)[0] == 0
    assert proofs("--check", "--theorem", "rkhs", "--out", tmp_path)[0] == 1
    status, printed = proofs("--theorem", "total-smoth", "--out", tmp_path)
    assert (status, "did you mean 'total-smooth'" in printed) == (2, True)


def test_the_trace_prints_every_step_once_as_it_was_checked():
    printed = sources()[TRACE].decode()
    displays = {
        label: re.sub(r"\\penalty-?\d+|\s", "", formula)
        for label, formula in re.findall(r"\\\[\\tag\{([\d.]+)\}\\verifyfit\{(.*)\.\}\\\]", printed)
    }
    assert len(displays) == printed.count(r"\tag") == len({step for each in theorems() for step in each.steps})
    for theorem in chapters():
        for step in theorem.steps:
            checked = in_formula(latex(step.statement))
            assert displays[str(labels()[step])] == checked.replace(" ", "")
            assert all(labels()[used] < labels()[step] for used in step.uses)
            if step.uses:
                assert sources()[step_file(step)].decode().endswith(step.smtlib)
    assert printed.count("By z3, from") == len({step for each in theorems() for step in each.steps if step.smtlib})


def test_a_citation_lists_exactly_its_steps():
    steps = list(chapters())[1].steps
    assert cited([steps[i] for i in (8, 0, 1)]) == "(2.1), (2.2) and (2.9)"


def test_constants_json():
    document = json.loads(sources()["constants.json"])
    losses = {row["name"]: (row["lip"]["text"], row["smooth"] and row["smooth"]["text"]) for row in document["losses"]}
    assert losses == {
        "logistic": ("1", "1/4"),
        "logistic-regression": ("1", "1/2"),
        "huber": ("alpha", "1"),
        "hinge": ("1", None),
        "epsilon-insensitive": ("1", None),
        "pinball": ("max(tau, 1 - tau)", None),
        "squared": ("2*ymax + kappa*ymax/sqrt(lam_min)", "2"),
        "squared-hinge": ("2 + kappa/sqrt(lam_min)", "2"),
    }
    by_id = {theorem["id"]: theorem for theorem in document["theorems"]}
    assert set(by_id) == {theorem.id for theorem in theorems()}
    assert by_id["total-contraction"]["constants"]["c3"]["text"] == "lip/(2*lam_max - kappa**2*smooth)"
    for step in (step for theorem in by_id.values() for step in theorem["steps"]):
        assert "rests_on" in step or step["smt"] in sources()
