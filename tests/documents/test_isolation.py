import os
import time
from contextlib import closing

import pytest

from readspan.documents.index.store import Index
from readspan.documents.index.updating import update_index
from readspan.documents.sources import find_sources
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


def test_the_time_limit_is_for_each_step():
    steps = "import time; from readspan.parallel.processes import report_steps as r; r(planned=9)"
    with closing(Processes()) as processes:
        processes.call(os.getpid)
        processes._seconds = 1  # Only now, since starting a process can take longer.
        processes.call(exec, f"{steps}\nfor _ in range(5): time.sleep(0.3); r(done=1)")
        assert processes.steps == (5, 5)
    with closing(Processes(most_steps=8)) as processes, pytest.raises(UnreadableError, match="8"):
        processes.call(exec, f"{steps}; time.sleep(600)")


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        ("os.kill(os.getpid(), 9)", "crashed"),
        ("raise MemoryError", "memory"),
        ("raise RuntimeError('std::bad_alloc')", "memory"),
        ("import a_missing_library", "a_missing_library"),
    ],
)
def test_a_failure_that_is_not_the_file_s_is_tried_again(tmp_path, monkeypatch, failure, reason):
    (tmp_path / "a.md").write_text("The bridge opened in 1890.")
    (library := tmp_path / "site").mkdir()
    (library / "markdown_it.py").write_text(f"import os\n{failure}")
    sources = find_sources([tmp_path / "a.md"])
    with closing(Index()) as index:
        with monkeypatch.context() as patch:
            patch.syspath_prepend(library)
            update_index(index, sources, None)
        assert reason in index.files()[sources[0].path][1]
        update_index(index, sources, None)
        assert index.files()[sources[0].path][1:] == ("", 1)


def test_a_damaged_file_is_not_parsed_again(tmp_path):
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4")
    reports = []
    with closing(Index()) as index:
        for _ in range(2):
            update_index(index, find_sources([tmp_path]), lambda *counts: reports.append(counts))
    assert reports == [(1, 1)]
