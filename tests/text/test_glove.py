import numpy as np
import pytest

from readspan import ReadspanError
from readspan.text.glove import build_exact_table, build_table, read_table
from readspan.text.lexicon import Lexicon
from readspan.text.tokens import question_tokens
from readspan.text.vectors import NO_VECTOR, VectorTable

CLEAN = "the 1 2 3 4\nParis 0 -1 5 2\nbridge 3 3 -2 0\n"


def table_of(tmp_path, text, **options):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    return build_table(tmp_path / "glove.txt", **options)


def test_quantised_vectors_keep_their_direction_and_length():
    vectors = np.random.default_rng(0).normal(size=(50, 300)).astype(np.float32)
    table = VectorTable.from_bytes(
        VectorTable.quantise(list(map(str, range(50))), vectors).to_bytes()
    )
    decoded = table.lookup(np.array([table.rows[str(n)] for n in range(50)], np.int32))
    lengths = np.linalg.norm(vectors, axis=1)
    assert np.linalg.norm(decoded, axis=1) == pytest.approx(lengths, rel=1e-3)
    assert ((decoded * vectors).sum(axis=1) / lengths**2).min() > 0.99
    assert not table.lookup(np.array([NO_VECTOR], np.int32)).any()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", " \r\n") + "\r\n",
        "3 4\n" + CLEAN,
        CLEAN.replace(" ", "\t"),
        CLEAN + ". . . 9 9 9 9\nparis 9 9 9 9\nwell-known 9 9 9 9\n\u00a0 9 9 9 9",
    ],
)
def test_other_saves_and_unusable_words_give_the_clean_table(tmp_path, text):
    clean = table_of(tmp_path, CLEAN)
    assert clean.words == ["the", "paris", "bridge"]
    assert table_of(tmp_path, text).to_bytes() == clean.to_bytes()


def test_the_first_words_are_kept(tmp_path):
    assert table_of(tmp_path, CLEAN, words=2).words == ["the", "paris"]


@pytest.mark.parametrize("line", ["cut 1 2", "odd 1 2 x 4", "void nan 1 2 3"])
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(ReadspanError, match="line 4: expected a word and 4 numbers"):
        table_of(tmp_path, CLEAN + line)


def test_the_command_writes_a_table_that_training_reads(cli, tmp_path):
    expected, out = table_of(tmp_path, CLEAN), tmp_path / "table.safetensors"
    assert cli("data", "vectors", tmp_path / "glove.txt", "-o", out).returncode == 0
    assert read_table(out).to_bytes() == expected.to_bytes()
    assert cli("data", "vectors", tmp_path / "glove.txt", "-o", out, "--exact").returncode == 0
    assert read_table(out).words == ["the", "Paris", "bridge"]


def test_an_exact_table_keeps_case_values_and_the_rare_words_of_the_data(tmp_path):
    (tmp_path / "glove.txt").write_text(CLEAN + "paris .5 0 0 0\nmoat 1 1 1 1\nkeep 2 2 2 2")
    table = build_exact_table(tmp_path / "glove.txt", ["Paris's keep"], words=2)
    table = VectorTable.from_bytes(table.to_bytes())
    words = Lexicon(table).encode(question_tokens("Paris paris Keep moat"))
    expected = [[0, -1, 5, 2], [0.5, 0, 0, 0], [2, 2, 2, 2], [0, 0, 0, 0]]
    assert table.lookup(words["row"]).tolist() == expected
