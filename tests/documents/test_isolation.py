import os
import time
from contextlib import closing

import pytest

from readspan.errors import UnreadableError
from readspan.parallel.processes import Processes


def test_a_crash_or_a_hang_loses_one_call():
    with closing(Processes()) as processes:
        with pytest.raises(UnreadableError, match="crashed"):
            processes.call(os.abort)
        first = processes.call(os.getpid)
        assert first == processes.call(os.getpid) != os.getpid()
    with closing(Processes(seconds=0.5)) as processes, pytest.raises(UnreadableError, match="slow"):
        processes.call(time.sleep, 600)


def test_a_process_killed_from_outside_is_not_blamed_on_the_file():
    with closing(Processes()) as processes:
        os.kill(processes.call(os.getpid), 9)
        assert processes.call(int, "7") == 7


def test_errors_come_back_and_printing_does_no_harm():
    with closing(Processes()) as processes:
        assert processes.call(os.write, 1, b"noise") == 5
        with pytest.raises(ValueError, match="seven"):
            processes.call(int, "seven")
