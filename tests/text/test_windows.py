from hypothesis import given
from hypothesis import strategies as st

from readspan.text.blocks import Context
from readspan.text.versions.prose import split_windows
from readspan.text.windows import Windowing


@given(st.integers(0, 150), st.integers(1, 8), st.integers(0, 8), st.integers(1, 20))
def test_every_span_lies_whole_in_the_one_window_that_owns_its_start(count, longest, spare, step):
    windowing = Windowing(longest + spare + step, longest + spare, longest)
    owned = []
    for window in split_windows(Context(" ".join(map(str, range(count)))), windowing):
        numbers = list(map(int, window.tokens.words))
        assert len(numbers) == min(windowing.size, count)
        assert window.own
        for place in window.own:
            owned.append(numbers[place])
            assert min(numbers[place] + longest - 1, count - 1) in numbers
    assert owned == list(range(count))
