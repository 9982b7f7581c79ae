"""The accidents of a working day. None loses finished work, and each is called by its name."""

import errno
import faulthandler
import json
import os
import resource
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from flint import arb_mat

from tests.cli.test_parallel import ONE, SUITE, entries, results, wait_for
from verify.suites import tasks
from verify.work import cluster
from verify.work.store import KEPT_DAYS, Store

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the mishaps are staged through fork and /proc")

COMMAND = [sys.executable, "-m", "verify"]
PROBLEM = "--loss huber:alpha=1 --kernel gaussian:width=1 --lambda 0.1"
DATA = "x,y\n0,1\n1,3\n"
THREE = ONE.replace("lambda = 0.2", "lambda = { sweep = [0.2, 0.3, 0.4] }")


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    monkeypatch.setattr("verify.report.render.render", lambda *_: {"report.tex": b""})


def exhaust_flint():
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (2**36, 2**36))
    arb_mat(10**5, 10**5)


def raiser(error):
    def fail(*_):
        raise error

    return fail


def test_a_comparison_keeps_the_progress_of_a_stopped_run(verify, monkeypatch):
    def interrupt(*given, write=Store.write):
        write(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Store, "write", interrupt)
        assert verify("run suite.toml", suite_toml=THREE).status == 130
    assert verify("compare data.csv --lambda2 0.2", PROBLEM, data_csv=DATA).status == 0
    assert "1 of 3 experiments were taken" in verify("run suite.toml").out


def test_only_entries_that_were_long_unused_are_forgotten(verify):
    verify("run suite.toml", suite_toml=THREE)
    for entry in entries():
        os.utime(entry, (0, entry.stat().st_mtime - (KEPT_DAYS + 1) * 86_400))
    assert "2 of 2" in verify("run suite.toml", suite_toml=THREE.replace(", 0.4", "")).out
    assert len(entries()) == 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_flint_finds_no_memory_and_the_other_experiments_are_kept(verify, monkeypatch, jobs):
    def settle(pair, *rest, settle=tasks.settle):
        return exhaust_flint() if pair.second.lam * 10 == 3 else settle(pair, *rest)

    monkeypatch.setattr(tasks, "settle", settle)
    done = verify(f"run suite.toml --jobs {jobs}", suite_toml=THREE)
    assert (done.status, len(entries())) == (70, 2)
    assert "lack of memory" in done.out
    assert ["error" in record for record in json.loads(results())["experiments"]] == [False, True, False]


@pytest.mark.parametrize(
    ("mishap", "status", "message"),
    [
        (lambda *_: exhaust_flint(), 70, "lack of memory"),
        (lambda *_: bytearray(2**60), 70, "the memory ran out"),
        (lambda *_: Path("/dev/full").write_text("x"), 2, "no room on the disk"),
    ],
)
def test_a_shortage_is_no_fault_of_ours(verify, monkeypatch, mishap, status, message):
    monkeypatch.setattr("verify.solve.minimizer.minimize_unchecked", mishap)
    done = verify("solve data.csv --out ref.json", PROBLEM, data_csv=DATA)
    assert (done.status, len(done.err.splitlines())) == (status, 1)
    assert message in done.err


@pytest.mark.parametrize(("error", "status"), [(ValueError(), 70), (OSError(errno.ENOSPC, "full"), 2)])
def test_a_failure_in_rendering_keeps_the_results_and_no_earlier_report(verify, monkeypatch, error, status):
    verify("run suite.toml", suite_toml=ONE)
    monkeypatch.setattr("verify.report.render.render", raiser(error))
    done = verify("run suite.toml --digits 12")
    assert (done.status, json.loads(results())["digits"]) == (status, 12)
    assert "The results are in out/results.json" in done.err
    assert not Path("out/report.tex").exists()


@pytest.mark.slow
def test_a_notebooks_back_end_does_no_harm(verify, monkeypatch):
    verify("run suite.toml", suite_toml=ONE)
    monkeypatch.setenv("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    subprocess.run([*COMMAND, "report", "out/results.json"], check=True)
    assert list(Path("out/figures").glob("*.svg"))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_second_run_is_refused_and_a_killed_one_leaves_no_worker_and_no_lock(verify, monkeypatch):
    from multiprocessing import get_context

    def endless(*_):
        Path(f"{os.getpid()}.worker").touch()
        sum(range(10**11))  # Holds the interpreter's lock, as FLINT does.

    with monkeypatch.context() as patch:
        patch.setattr(tasks, "settle", endless)
        first = get_context("fork").Process(target=lambda: verify("run suite.toml --jobs 2", suite_toml=SUITE))
        first.start()
    try:
        wait_for(lambda: len(list(Path().glob("*.worker"))) == 2)
        second = verify("run other.toml", other_toml=ONE)
    finally:
        first.kill()
        first.join()
    assert second.status == 2
    assert "out: another verify command is writing there" in second.err
    assert verify("run other.toml").status == 0
    wait_for(lambda: not any(is_running(path.stem) for path in Path().glob("*.worker")))


@pytest.fixture
def scheduler(monkeypatch):
    """One without workers."""
    from distributed import LocalCluster

    monkeypatch.setattr(cluster, "CONNECTING_SECONDS", 3)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        yield local


@pytest.mark.slow
def test_a_scheduler_that_is_lost(verify, scheduler):
    closer = threading.Thread(target=lambda: (wait_for(lambda: scheduler.scheduler.tasks), scheduler.close()))
    closer.start()
    done = verify("run suite.toml --scheduler", scheduler.scheduler_address, suite_toml=ONE)
    closer.join()
    assert done.status == 2
    assert "was lost" in done.err
    assert "Traceback" not in done.err


@pytest.mark.slow
@pytest.mark.parametrize("out", ["-", pytest.param("/dev/stdout", marks=pytest.mark.slow)])
def test_solving_from_a_pipe_into_a_pipe(verify, out):
    command = [*COMMAND, "solve", "-", *PROBLEM.split(), "--out", out]
    done = subprocess.run(command, input=DATA, capture_output=True, text=True, timeout=120, check=True)
    assert os.listdir() == []
    assert "2 rows" in done.stderr
    verify("solve data.csv --out ref.json", PROBLEM, data_csv=DATA)
    assert done.stdout == Path("ref.json").read_text()


def test_a_named_pipe_is_written_and_a_dash_is_no_folder(verify):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert verify("solve data.csv --out pipe", PROBLEM, data_csv=DATA).status == 0
        assert len(json.load(reader)["fitted"]) == 2
    assert "give a folder" in verify("compare data.csv --out -", PROBLEM).err
    assert sorted(os.listdir()) == ["data.csv", "pipe"]
