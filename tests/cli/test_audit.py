import json
from pathlib import Path

import numpy as np
import pytest

from verify.auditing.tasks import Subtrees as Job

DATA = "x,y\n-2,-1\n-1,-1\n-0.5,-1\n0.5,1\n1,1\n2,1\n"
AUDIT = "audit data.csv --at at.csv --loss hinge --kernel gaussian:width=1 --C 1 --intercept"


def stored(folder="out"):
    return json.loads(Path(folder, "audit.json").read_text())


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("verify.report.write_report", lambda *_, jobs: None)


@pytest.mark.parametrize(
    ("at", "options", "status", "words"),
    [
        ("1", "--drop 1", 0, "1 is proved to keep"),
        ("0.1", "--drop 1", 1, "drop row 3"),
        ("0", "--C-range 0.5 2", 3, "undecided"),
        ("1", "--width-range 0.9 1.1 --tolerance 1", 0, "within 1"),
    ],
)
def test_the_exit_status_follows_the_points(verify, no_report, at, options, status, words):
    done = verify(AUDIT, options, data_csv=DATA, at_csv=f"x\n{at}\n")
    assert done.status == status
    assert words in done.out


@pytest.mark.parametrize(
    ("options", "at", "cause"),
    [
        ("", "x\n1\n", "name a neighbourhood"),
        ("--drop 6", "x\n1\n", "from 0 to 5"),
        ("--C-range 2 1", "x\n1\n", "reversed"),
        ("--lambda-range 1 2", "x\n1\n", "misses the fitted value"),
        ("--drop 1", "1,2,3\n", "at.csv"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(verify, options, at, cause):
    done = verify(AUDIT, options, data_csv=DATA, at_csv=at)
    assert (done.status, Path("out").exists()) == (2, False)
    assert cause in done.err


def test_a_witness_counts_the_rows_of_the_file(verify, no_report):
    verify(AUDIT, "--drop 1 --missing drop", data_csv=DATA.replace("y\n", "y\nNA,1\n"), at_csv="x\n0.1\n")
    assert stored()["points"][0]["witness"]["drop"] == [4]


@pytest.mark.slow
def test_the_report_has_the_plots_the_rows_and_a_sentence_and_can_be_rendered_again(verify):
    verify(AUDIT, "--drop 2", data_csv=DATA, at_csv="x\n0.1\n1\n")
    page = Path("out/report.html").read_text()
    for part in ("figure-audit-ranges", "figure-audit-growth", "table-audit-rows", "drop row 3"):
        assert part in page
    for part in ("any 2 rows or fewer are dropped", "counterexample"):
        assert part in Path("out/fragments/audit-sentence.tex").read_text()
    assert verify("report out/audit.json --out again").status == 0
    assert Path("again/report.html").read_text() == page
    assert verify("check out/audit.json").status == 0
    Path("edited.json").write_text(json.dumps(stored()).replace('"status": "fragile"', '"status": "stable"'))
    assert "does not count" in verify("report edited.json --out edited").err


def test_an_audit_of_the_first_format_still_opens(verify):
    assert verify("report", Path(__file__).parents[1] / "formats/audit-1.json", "--out out").status == 0
    assert "drop row 3" in Path("out/report.html").read_text()


@pytest.mark.slow
def test_a_suite_sets_an_audit_beside_the_theorem(verify):
    suite = """[[experiment]]
name = "one-row"
loss = "hinge"
first = { data = { file = "data.csv" }, lambda = 0.05, kernel = "gaussian:width=1" }
second = { data = { drop = { rows = 1, seed = 1 } } }
audit = { drop = 1 }
"""
    assert verify("run suite.toml --digits 10", data_csv=DATA, suite_toml=suite).status == 0
    assert "By the audit, none moves by more than" in Path("out/report.html").read_text()
    assert "the audit 'one-row' is borne out" in verify("check out/results.json").out
    assert "drop" in verify("run suite.toml", suite_toml=suite.replace("drop = 1 }", "dorp = 1 }")).err


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr("verify.auditing.tasks._TASK", 0.05)


def larger_files():
    x = np.random.default_rng(0).normal(size=(70, 2)).round(2)
    rows = [f"{a},{b},{1 if a + 0.7 * np.sin(9 * b) > 0 else -1}" for a, b in x]
    return {"data_csv": "\n".join(["a,b,y", *rows[:60]]), "at_csv": "\n".join(["a,b,y", *rows[60:]])}


@pytest.mark.slow
@pytest.mark.parametrize("change", ["--flip 2", "--drop 3"])
def test_the_bytes_are_the_same_for_any_jobs_and_after_an_interruption(
    verify, no_report, small_tasks, monkeypatch, change
):
    command, run, calls = f"{AUDIT} {change}", Job.run, []
    verify(command, "--out one", **larger_files())
    verify(command, "--out two --jobs 2")

    def interrupted(job, kept):
        calls.append(job.key)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return run(job, kept)

    monkeypatch.setattr(Job, "run", interrupted)
    assert verify(command).status == 130
    verify(command)
    assert calls.count(calls[0]) == 1
    assert len({Path(folder, "audit.json").read_bytes() for folder in ("one", "two", "out")}) == 1


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes(verify, no_report, small_tasks):
    distributed = pytest.importorskip("distributed")
    verify(AUDIT, "--flip 2 --out one", **larger_files())
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        verify(AUDIT, f"--flip 2 --scheduler {cluster.scheduler_address}")
    assert Path("out/audit.json").read_bytes() == Path("one/audit.json").read_bytes()


def test_standardizing_follows_the_rows_as_the_same_options_would(verify, no_report):
    """Without the outlier the second column is scaled up, and decides the point."""
    rows = [
        f"{a},{b},{y}"
        for a, b, y in zip([0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1, 1], [*range(11), 200], [-1] * 6 + [1] * 6, strict=True)
    ]
    options, files = (
        "--loss logistic --kernel linear --C 1 --intercept --standardize --features a,b",
        {"at_csv": "a,b\n0,12\n"},
    )
    assert (
        verify("audit data.csv --at at.csv --drop 1", options, data_csv="\n".join(["a,b,y", *rows]), **files).status
        == 1
    )
    witness = stored()["points"][0]["witness"]
    assert (witness["drop"], witness["lines"]) == ([11], [13])
    verify("solve less.csv --at at.csv --digits 15 --out less.json", options, less_csv="\n".join(["a,b,y", *rows[:-1]]))
    (refit,) = json.loads(Path("less.json").read_text())["predictions"]
    assert float(witness["value"][0]) <= float(refit[0]) <= float(witness["value"][1]) < float(refit[0]) + 1e-6


def test_a_coefficient_is_named_and_groups_come_from_a_column(verify, no_report):
    data = "site,dose,y\n" + "\n".join(
        f"{site},{dose},{y}" for site, dose, y in zip("aabbccdee", "000011111", "122311166", strict=True)
    )
    command = "audit data.csv --loss squared --kernel linear --C 1e9 --intercept --group site --drop 1 --coefficient"
    assert "drop group e" in verify(command, "dose", data_csv=data).out
    assert (done := verify(command, "does")).status == 2
    assert "one of 'dose'" in done.err


def test_a_class_may_go_only_where_the_labels_keep_their_signs(verify, no_report):
    """Alone in a file, the label 1 is +1. Beside 2 it is −1."""
    command, files = AUDIT.removesuffix(" --intercept"), {"data_csv": "x,y\n0,1\n1,1\n5,2\n", "at_csv": "x\n0\n"}
    done = verify(command, "--drop 1", **files)
    assert (done.status, "can empty a class: '2'" in done.err) == (2, True)
    assert verify(command, "--drop 1 --positive 2").status == 0


def test_the_sentence_names_what_the_reading_of_the_file_holds(verify, no_report):
    data = "x,site,y\n-2,a,-1\n-1,b,-1\n1,a,1\n2,b,1\n3,c,1\n"
    done = verify(AUDIT, "--drop 1 --rows 4 --one-hot site", data_csv=data, at_csv="x,site\n2,a\n")
    assert "with the choice of the first rows and the categories held" in done.out
