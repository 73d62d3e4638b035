import io

import pytest

from readspan import ReadspanError
from readspan.documents.plain import read_stream
from readspan.documents.sentences import sentence_around


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Zoë’s café opened in 1890.\r\nIt cost £5.\r\n", "é", "a", ""])
def test_text_reads_the_same_in_every_encoding(encoding, text):
    assert read_stream(io.BytesIO(text.encode(encoding)), "it") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", b"\0" * 101])
def test_binary_data_is_refused(data):
    with pytest.raises(ReadspanError, match="not plain text"):
        read_stream(io.BytesIO(data), "it")


def test_an_endless_stream_is_refused():
    with pytest.raises(ReadspanError, match="over the limit"):
        read_stream(io.BytesIO(b"x" * 40_000_005), "it")


@pytest.mark.parametrize(
    ("answer", "sentence"),
    [
        ("1890", "Dr. Roe opened it in 1890."),
        ("Title", "Title"),
        ("red", 'It is "red."'),
        ("end", "The end"),
        ("1890. It", 'Dr. Roe opened it in 1890. It is "red."'),
    ],
)
def test_the_sentence_of_an_answer(answer, sentence):
    text = 'Title\r\n\r\nDr. Roe opened it\r\nin 1890. It is "red." The end'
    start = text.index(answer)
    assert sentence_around(text, start, start + len(answer)) == sentence
