import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from verify.work.deadline import Unfinished, within


def test_results_and_errors_come_back_from_another_process():
    assert within(20, os.getpid) != os.getpid()
    with pytest.raises(ZeroDivisionError):
        within(20, partial(divmod, 1, 0))


@pytest.mark.slow
def test_work_that_holds_the_interpreter_is_stopped_from_any_thread():
    with ThreadPoolExecutor(1) as thread, pytest.raises(Unfinished):
        thread.submit(within, 0.1, partial(sum, range(10**15))).result()
    assert within(20, partial(sum, range(4))) == 6
