import multiprocessing
import os
import sys
from dataclasses import dataclass
from functools import partial

import pytest

from verify.work.processes import apart, spread
from verify.work.workers import Workers, choose_executor


@dataclass
class Square:
    number: int
    room: int = 100
    cost: int = 15_000

    def run(self, kept):
        kept[self.number] = None
        if len(kept) > self.room:
            os._exit(1)
        return {"square": self.number**2}

    def answered_by(self, record):
        return True

    def failed(self, cause):
        return {"error": cause}


@pytest.mark.parametrize("jobs", [1, 3, -1])
def test_only_a_task_that_kills_a_new_worker_fails(jobs, monkeypatch):
    # A test whose executor stayed in this process has filled it.
    monkeypatch.setattr("verify.work.workers._KEPT_BY_WORKER", {})
    rooms = {2: 0, 4: 1, 9: 0}
    found = Workers(choose_executor(jobs, None)).run([Square(i, rooms.get(i, 100)) for i in range(10)])
    assert all("exit status 1" in found.pop(i)["error"] for i in (9, 2))
    assert found == [{"square": i * i} for i in range(10) if i not in (2, 9)]


def test_workers_stop_when_no_more_is_wanted():
    before = multiprocessing.active_children()
    outcomes = choose_executor(2, None)([{i: partial(abs, -i)} for i in range(20)])
    assert next(outcomes) in [(0, 0), (1, 1)]
    outcomes.close()
    assert multiprocessing.active_children() == before


def test_an_error_comes_back_from_another_process():
    assert apart(os.getppid) == os.getpid()
    with pytest.raises(TypeError, match="abs"):
        apart(abs)


def test_spread_work_comes_back_in_order_from_several_processes():
    found = spread(2, [lambda k=k: (k, os.getpid()) for k in range(5)])
    assert [k for k, _ in found] == list(range(5))
    assert len({pid for _, pid in found} - {os.getpid()}) == 2 * (sys.platform == "linux")
