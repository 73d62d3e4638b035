import os
import subprocess
import sys
import threading

import pytest

from readspan.parallel.threads import in_halves


@pytest.fixture(autouse=True)
def _any_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def test_halves_are_worked_on_at_once_and_come_back_in_order():
    both = threading.Barrier(2, timeout=30)

    def work(items):
        both.wait()
        return [-item for item in items]

    assert in_halves(work, range(5)) == [0, -1, -2, -3, -4]


def test_a_process_that_is_to_keep_to_one_thread_does(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert in_halves(lambda items: [(threading.get_ident(), *items)], "ab") == [
        (threading.get_ident(), "a", "b")
    ]


@pytest.mark.parametrize("items", [(0, 1), (1, 0)])
def test_a_failure_in_either_half_is_raised(items):
    with pytest.raises(ZeroDivisionError):
        in_halves(lambda some: (1 / item for item in some), items)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here")
def test_halves_are_shared_after_a_fork_and_still_done_after_the_main_thread_ends():
    code = """
import os, threading
from readspan.parallel.threads import in_halves
both = threading.Barrier(2, timeout=30)
shared = lambda: in_halves(lambda items: both.wait() * [] + [*items], "ab")
shared()
if not os.fork():
    os._exit(shared() != ["a", "b"])
print(os.wait()[1])
late = lambda: print(threading.main_thread().join() or in_halves(list, "cd"))
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0\n['c', 'd']\n"
