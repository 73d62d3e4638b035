import numpy as np
import pytest

from readspan.datasets.examples import Example, Reference
from readspan.text.lexicon import LOWER_CASE, STARTS_SENTENCE
from readspan.text.windows import Windowing
from readspan.training.augmentation.retelling import Reteller
from readspan.training.items import ItemMaker

CONTEXT = "Ada Byron moved to New York. Her mother wrote to Byron. Byron's cat slept."


@pytest.fixture(scope="module")
def retold(lexicon):
    reteller, rng = Reteller(lexicon), np.random.default_rng(0)

    def retell(question, answer, context=CONTEXT):
        answers = (Reference(answer, context.index(answer)),) if answer else ()
        (item,) = ItemMaker(lexicon, Windowing()).items([Example("a", question, context, answers)])
        return [reteller.retell(item, rng) for _ in range(60)]

    return retell


def test_the_one_asked_about_becomes_the_speaker(retold, spell):
    items = retold("Where did Ada Byron move?", "New York")
    plain = "i moved to new york . my mother wrote to me . my cat slept ."
    assert plain in {spell(item.context) for item in items}
    assert {"where did i move", "where did the author move"} <= {spell(i.question) for i in items}
    assert "what did my cat do" in {
        spell(i.question) for i in retold("What did Byron's cat do?", "slept")
    }


@pytest.mark.parametrize(
    ("question", "answer", "context"),
    [
        ("Where did Ada Byron move?", "New York", CONTEXT),
        ("Who moved to New York?", "Ada Byron", CONTEXT),
        ("Did Byron own a dog?", "", CONTEXT),
        ("What did the Navy do?", "rain . it sailed", "In the Navy rain . it sailed. The Navy's"),
        ("x", "y", "y"),
    ],
)
def test_the_label_survives_in_both_cases(retold, spell, question, answer, context):
    for item in retold(question, answer, context):
        first, last = item.span or (0, -1)
        assert spell(item.context[first : last + 1]) == answer.lower()
        assert item.context["flags"][0, STARTS_SENTENCE]
        for words, lowered in (
            (item.question, item.lower_case_question),
            (item.context, item.lower_case_context),
        ):
            assert (words["forms"][:, LOWER_CASE] == lowered["forms"][:, LOWER_CASE]).all()
