from hypothesis import example, given
from hypothesis import strategies as st

from readspan.files import decode_text

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"))


@given(TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example(
    "<td>£2,300</td><td>£4,600</td><p>Use the workshop between 7 am and 6 pm. 锦扳惦喊", "utf-8"
)
@example('<meta charset="windows-1252">It costs £5.', "utf-8")
def test_unicode_is_never_taken_for_windows_1252(text, encoding):
    assert decode_text(text.encode(encoding), "a.txt") == text
