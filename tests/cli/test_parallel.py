"""However a run is split, stopped or damaged, results.json comes out as from one undisturbed job."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import chdir
from pathlib import Path

import pytest

from verify.cli import main
from verify.suites import read_suite, tasks
from verify.work import processes
from verify.work.cluster import run_batch
from verify.work.store import Store
from verify.work.workers import Workers

ONE = """
digits = 30

[[claim]]
name = "mine"
quantity = "sup"
bound = "lip * kappa**2 / lam_min"

[[experiment]]
name = "smooth"
loss = "huber:alpha=1"
first = { data = { x = [0, 0.5, 3], y = [1, -3, 0.25] }, lambda = 0.1, kernel = "gaussian:width=1" }
second.kernel = { name = "gaussian", width = 1.1 }
second.lambda = 0.2
"""
# More than one batch, with shared minimizers.
SUITE = f"""{ONE.replace("1.1", "{ sweep = [1, 1.1] }").replace("= 0.2", "= { sweep = [0.01, 0.02, 0.05, 0.2, 1] }")}
[[experiment]]
name = "kinked"
loss = "hinge"
first = {{ data = {{ x = [0, 1], y = [1, -1] }}, lambda = 0.1, kernel = "table:matrix=[[2,1],[1,1]]" }}
second.data.weights = [1, {{ sweep = [2, 3, 4, 5, 6, 7] }}]
"""
EXPERIMENTS = 16


def entries():
    return sorted(Path("out/.verify-cache").glob("*.entry"))


def results():
    return Path("out/results.json").read_bytes()


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    """Rendering takes longer than these experiments, and reads results.json alone."""
    monkeypatch.setattr("verify.report.render.render", lambda *_: {"report.tex": b""})


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("one-job")), pytest.MonkeyPatch.context() as patch:
        patch.setattr("verify.report.render.render", lambda *_: {"report.tex": b""})
        patch.setenv("PATH", "")
        Path("suite.toml").write_text(SUITE)
        with pytest.raises(SystemExit, match="0"):
            main(["run", "suite.toml"])
        assert len(json.loads(results())["experiments"]) == EXPERIMENTS
        return results()


@pytest.mark.slow
def test_two_jobs(verify, undisturbed):
    assert verify("run suite.toml --jobs 2", suite_toml=SUITE).status == 0
    assert results() == undisturbed


@pytest.mark.slow
def test_a_killed_run_goes_on(verify, undisturbed):
    Path("suite.toml").write_text(SUITE)
    with subprocess.Popen([sys.executable, "-m", "verify", "run", "suite.toml"]) as run:
        wait_for(lambda: len(entries()) >= 3)
        run.kill()
    assert not Path("out/results.json").exists()
    assert f"{len(entries())} of {EXPERIMENTS} experiments were taken" in verify("run suite.toml").out
    assert results() == undisturbed


def test_ctrl_c_keeps_what_is_finished(verify, monkeypatch):
    def interrupt(*given, write=Store.write):
        write(*given)
        raise KeyboardInterrupt

    monkeypatch.setattr(Store, "write", interrupt)
    done = verify("run suite.toml", suite_toml=SUITE)
    assert (done.status, len(entries())) == (130, 1)
    assert "goes on from here" in done.err


@pytest.mark.slow
def test_a_full_disk_and_damaged_entries(verify, undisturbed, monkeypatch):
    def replace(draft, path, replace=Path.replace):
        if len(entries()) >= 12:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        done = verify("run suite.toml", suite_toml=SUITE)
    assert done.status == 2
    assert "No space left" in done.err
    assert sorted(Path("out/.verify-cache").iterdir()) == entries()

    cut, edited, swapped, empty, intact, *_ = entries()
    cut.write_bytes(cut.read_bytes()[:-40])
    edited.write_bytes(edited.read_bytes().replace(b'"confirmed"', b'"tight"', 1))
    swapped.write_bytes(intact.read_bytes())
    empty.write_bytes(b"")
    assert f"8 of {EXPERIMENTS} experiments were taken" in verify("run suite.toml").out
    assert results() == undisturbed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("digits = 30", "digits = 31"),
        ("alpha=1", "alpha=2"),
        ("0.25]", "0.5]"),
        ("0.25]", "0.25], weights = [1, 1, 2]"),
        ("0.25]", '0.25], noise = { name = "normal", scale = 1 }'),
        ("0.5, 3]", "0.5, 2]"),
        ("width = 1.1", "width = 1.2"),
        ("lambda = 0.2", "lambda = 0.3"),
        ("/ lam_min", "/ lam_max"),
        ('"sup"', '"lp"'),
        ('"sup"', '"sup"\nwhen = "tv > 1"'),
        *(
            ('loss = "', f'{key}\nloss = "')
            for key in ("p = 3", "offset = 1", "box = [0, 3]", 'pairwise = "difference"')
        ),
    ],
)
def test_a_changed_experiment_has_another_entry(tmp_path, old, new):
    def task(text):
        (tmp_path / "suite.toml").write_text(text)
        suite = read_suite(tmp_path / "suite.toml")
        return tasks.Task(suite.experiments[0], suite.claims, suite.digits)

    record = {"fingerprint": task(ONE).key}
    Store(tmp_path).write(task(ONE), record)
    assert Store(tmp_path).read(task(ONE.replace('"smooth"', '"renamed"'))) == record
    assert Store(tmp_path).read(task(ONE.replace(old, new))) is None


def test_changed_code_computes_again(verify, monkeypatch):
    verify("run suite.toml", suite_toml=ONE)
    assert "taken from an earlier run" in verify("run suite.toml").out
    monkeypatch.setattr("verify.work.store._code_version", lambda: "another")
    assert "taken from an earlier run" not in verify("run suite.toml").out


@pytest.mark.slow
def test_one_failing_experiment_loses_no_other(verify, undisturbed, monkeypatch):
    def settle(pair, *rest, settle=tasks.settle):
        if pair.second.lam == 1 and pair.first.kernel == pair.second.kernel:
            raise MemoryError("no room")
        return settle(pair, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(tasks, "settle", settle)
        done = verify("run suite.toml", suite_toml=SUITE)
    assert done.status == 70
    assert "FAILED smooth (second.kernel.width=1, second.lambda=1): the memory ran out" in done.out
    assert f"{EXPERIMENTS - 1} of {EXPERIMENTS} experiments were taken" in verify("run suite.toml").out
    assert results() == undisturbed


def test_a_worker_with_other_code_decides_nothing(tmp_path):
    (tmp_path / "suite.toml").write_text(ONE)
    suite = read_suite(tmp_path / "suite.toml")
    workers = Workers(lambda batches: (outcome for outcome in run_batch(*batches, "another digest").items()))
    (record,) = workers.run([tasks.Task(suite.experiments[0], (), 30)])
    assert {check["verdict"] for check in record["checks"]} == {"undecided"}


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker(verify, undisturbed, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=tmp_path
    ) as cluster:
        lost = []

        def kill_a_busy_worker():
            wait_for(lambda: any(worker.processing for worker in list(cluster.scheduler.workers.values())))
            busy = next(worker for worker in list(cluster.scheduler.workers.values()) if worker.processing)
            lost.append(busy.address)
            os.kill(cluster.workers[busy.name].pid, signal.SIGKILL)

        killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
        killer.start()
        done = verify("run suite.toml --scheduler", cluster.scheduler_address, suite_toml=SUITE)
        assert len(lost) == 1
        assert lost[0] not in cluster.scheduler.workers
    assert done.status == 0
    assert results() == undisturbed


@pytest.mark.slow
def test_a_scheduler_without_workers_is_named_before_the_wait(verify, monkeypatch, tmp_path):
    from distributed import LocalCluster

    monkeypatch.setattr("verify.work.cluster.WORKERLESS_SECONDS", 1)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path) as cluster:
        done = verify("run suite.toml --scheduler", cluster.scheduler_address, suite_toml=ONE)
        assert f"has no workers: start one with `dask worker {cluster.scheduler_address} " in done.err
    assert (done.status, "no workers came" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [("--jobs 0", "--jobs"), ("--jobs 2 --scheduler x", "not both"), ("--scheduler nonsense://", "no Dask scheduler")],
)
def test_bad_options(verify, options, message):
    done = verify("run suite.toml", options, suite_toml=ONE)
    assert done.status == 2
    assert message in done.err


LARGE = "solve data.csv --loss logistic --kernel gaussian:width=1 --lambda 0.01 --digits 8 --intercept --out"
ROWS = "x,y\n" + "".join(f"{i / 20},{i % 3 % 2}\n" for i in range(60))


@pytest.fixture
def alone_in_shares(verify, monkeypatch):
    """The reference of one job, for a problem that counts as large."""
    monkeypatch.setattr("verify.solve.size.DENSE_POINTS", 39)
    monkeypatch.setattr("verify.trusted.fast.passes.SHARE_ROWS", 15)
    assert verify(LARGE, "alone.json", data_csv=ROWS).status == 0
    return Path("alone.json").read_bytes()


def test_passes_spread_over_jobs_give_the_same_bytes(verify, alone_in_shares, monkeypatch):
    started, start = [], processes._Worker.__init__
    monkeypatch.setattr(processes._Worker, "__init__", lambda *a, **k: started.append(1) or start(*a, **k))
    assert verify(LARGE, "two.json --jobs 2").status == 0
    assert len(started) >= 4
    assert Path("two.json").read_bytes() == alone_in_shares
    assert verify("check two.json").status == 0


@pytest.mark.slow
def test_passes_spread_over_a_cluster_give_the_same_bytes(verify, alone_in_shares, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path) as cluster:
        assert verify(LARGE, "spread.json --scheduler", cluster.scheduler_address).status == 0
        assert cluster.scheduler.n_tasks >= 12
    assert Path("spread.json").read_bytes() == alone_in_shares


def test_a_reference_too_large_for_arb_is_checked_without_it(verify, alone_in_shares, monkeypatch):
    monkeypatch.setattr("verify.check.reference._STREAMED_POINTS", 39)
    monkeypatch.setattr("verify.check.reference._gram_kind", None)
    assert verify("check alone.json").status == 0
    document = json.loads(alone_in_shares)
    document["coefficients"][0] = "0.5"
    done = verify("check spoilt.json", spoilt_json=json.dumps(document))
    assert done.status == 1
    assert "radius" in done.out
