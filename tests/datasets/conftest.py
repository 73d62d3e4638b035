import pytest

from readspan.datasets.loading import LoadOptions, Use, read_examples


@pytest.fixture
def load(tmp_path):
    """Save a file, and give each question with its answers' texts and starts, and the remarks."""

    def run(name, content=None, use=Use.TRAINING, **options):
        path, remarks = tmp_path / name, []
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        examples = read_examples(path, use, LoadOptions(**options), remarks.append)
        rows = [(e.question, [(a.text, a.start) for a in e.answers or ()]) for e in examples]
        return rows, "".join(remarks)

    return run
