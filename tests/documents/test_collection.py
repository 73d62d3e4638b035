import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readspan import Documents, Reader
from readspan.documents.index.cache import index_file

FILES = Path(__file__).parents[1] / "formats/files"
QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."


@pytest.fixture(scope="module")
def always():
    return Reader.load(min_score=0)


def fill(folder, count=40):
    for number in range(count):
        (folder / f"{number}.txt").write_text(f"Hive {number} gave {number + 7} jars of honey.")
    (folder / "bridge.txt").write_text(BRIDGE)
    return folder


@pytest.fixture(scope="module")
def hives(tmp_path_factory, always):
    with Documents(fill(tmp_path_factory.mktemp("hives")), always) as documents:
        yield documents


def test_an_answer_has_the_page_on_which_it_stands(always):
    answer = Documents(FILES / "handbook.pdf", always).answer("When was the lighthouse built?")
    assert (answer.text, answer.file, answer.page) == ("1874", str(FILES / "handbook.pdf"), 2)
    assert answer.sentence.startswith("After many years")
    assert answer.sentence[slice(*answer.highlight)] == "1874"


def test_one_paragraph_in_a_file_is_answered_as_the_same_text_is(tmp_path, reader):
    (tmp_path / "a.txt").write_text(BRIDGE)
    answer, plain = Documents(tmp_path, reader).answer(QUESTION), reader.answer(QUESTION, BRIDGE)
    assert (answer.text, answer.start, answer.end) == (plain.text, plain.start, plain.end)


def test_spans_are_the_file_s_characters_and_never_cross_a_heading(tmp_path, always):
    text = "Notes 👍\r\nHistory\r\nAda Lovelace\r\nBoris Chen\r\n\r\nOPENED\r\nIt opened in 1890"
    (tmp_path / "a.txt").write_bytes(text.encode("utf-16"))
    spans = Documents(tmp_path, always).answers("Who opened it?", top_k=20)
    assert len(spans) > 5
    for span in spans:
        assert text[span.start : span.end] == span.text
        assert "OPENED" not in span.text or span.text == "OPENED"


def test_the_one_file_with_the_answer_is_found_among_many(hives):
    found = hives.answer(QUESTION)
    assert (found.text, Path(found.file).name) == ("1890", "bridge.txt")


def test_a_folder_on_another_subject_gives_no_answer(tmp_path, reader):
    answer = Documents(fill(tmp_path, 200), reader).answer("How many goals did Pelé score?")
    assert (answer.text, answer.file) == ("", None)
    assert answer.best_guess.file
    assert answer.score > 0.5 > 0.05 > answer.best_guess.score


@given(st.lists(st.sampled_from([*'"*^():-+{}\0\udc80', "NEAR", "NOT", "OR", " ", "text:"])))
def test_a_question_is_never_query_syntax(hives, parts):
    assert hives.answer("?" + "".join(parts))


def test_only_changed_files_are_read_again_and_deleted_ones_go(tmp_path, always):
    totals = []
    options = {"reader": always, "progress": lambda _, total: totals.append(total)}
    Documents(fill(tmp_path), **options).close()
    before = sorted(tmp_path.iterdir())
    totals.clear()
    documents = Documents(tmp_path, **options)
    assert (totals, sorted(tmp_path.iterdir())) == ([], before)

    status = (tmp_path / "bridge.txt").stat()
    (tmp_path / "bridge.txt").write_text(BRIDGE.replace("1890", "1964"))
    os.utime(tmp_path / "bridge.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    documents.refresh()
    assert (totals, documents.answer(QUESTION).text) == ([1], "1964")

    (tmp_path / "bridge.txt").unlink()
    documents.refresh()
    assert all("bridge" not in span.file for span in documents.answers(QUESTION, 50))


def test_bad_files_are_named_and_the_rest_go_on(tmp_path, always):
    fill(tmp_path, 2)
    shutil.copy(FILES / "encrypted.pdf", tmp_path)
    for name in ("empty.md", "book.epub", ".hidden.txt", "~$lock.docx"):
        (tmp_path / name).touch()
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(500_000_001)
    os.mkfifo(tmp_path / "pipe.txt")
    for name, target in (("self", "self"), ("here", "."), ("up", ".."), ("twin.txt", "0.txt")):
        (tmp_path / name).symlink_to(target)
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("Tea.")
    documents = Documents(tmp_path, always)
    assert {Path(name).name: why.split()[0] for name, why in documents.problems.items()} == {
        "empty.md": "empty:",
        "encrypted.pdf": "encrypted.",
        "huge.pdf": "too",
        "pipe.txt": "unsupported:",
        "self": "cannot",
        "book.epub": "unsupported:",
        "up": "skipped:",
    }
    assert [Path(name).stem for name in documents.files] == ["0", "1", "bridge", "caf\udce9"]
    assert documents.answer(QUESTION).text == "1890"


def test_a_damaged_index_is_built_again(tmp_path, always):
    Documents(fill(tmp_path), always).close()
    index_file([tmp_path]).write_bytes(b"not a database" * 500)
    assert Documents(tmp_path, always).answer(QUESTION).text == "1890"


def test_killed_and_concurrent_runs_leave_the_index_usable(cli, tmp_path):
    index = index_file([fill(tmp_path, 4000)])
    with subprocess.Popen([sys.executable, "-m", "readspan", "ask", QUESTION, tmp_path]) as first:
        while first.poll() is None and not index.with_name(f"{index.name}-journal").exists():
            time.sleep(0.001)
        first.kill()
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: cli("ask", QUESTION, tmp_path), range(3)))
    assert {run.stdout.split()[0] for run in runs} == {"1890"}
    assert all(line.startswith("Reading files") for run in runs for line in run.stderr.splitlines())
    assert len(Documents(tmp_path).files) == 4001
