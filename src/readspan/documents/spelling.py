"""Read a word that is in no document as the nearest that is, unless it is a word of its own."""

import re
from string import ascii_lowercase

import numpy as np

from readspan.documents.index.store import Index
from readspan.documents.searching import QUOTED
from readspan.models.opening import bundled_lexicon
from readspan.text.comparing import STOP_WORDS, folded

# Neither a phrase in quotes nor a part of an address or an identifier is changed.
_WORD = re.compile(
    rf"{QUOTED.pattern}|(?<![\w@/\\])(?<!\w\.)(?P<word>[^\W\d_]{{4,}})(?![\w@/]|[.-]\d|\.\w)"
)
# The lexicon lists words by how common they are. Past this row it has names and misspellings too.
_ORDINARY_WORDS = 20_000
_LETTERS_FOR_TWO_SLIPS = 9
# A misspelling that the lexicon knows is this much rarer than its word, and alike in use.
_TIMES_RARER, _LEAST_COSINE = 4, 0.6


def is_known(word: str) -> bool:
    return _row(folded(word)) > 0


def is_ordinary(word: str) -> bool:
    return 0 < _row(folded(word)) <= _ORDINARY_WORDS


def respell(index: Index, text: str, *, is_question: bool) -> tuple[str, dict[str, str]]:
    """Give the text, and the words changed in it. A question is changed more sparingly."""
    changes: dict[str, str] = {}
    for word in {match["word"] for match in _WORD.finditer(text)} - {None}:
        plain = folded(word)
        if plain in STOP_WORDS or is_ordinary(word) or index.spellings(plain, plain):
            continue
        # The stemmer makes "insurence" and "insurance" one, but also "leases" and "lease".
        root = re.sub("(?:s|ed|ing)$", "", plain)
        if (is_known(word) or index.spellings(root, root)) and index.count(plain):
            continue
        nearest = _nearest(index, plain)
        if nearest and (not is_question or _is_only_a_slip(word, nearest, text)):
            changes[word] = nearest.capitalize() if word[0].isupper() else nearest
    return _WORD.sub(lambda match: changes.get(match["word"], match[0]), text), changes


def _nearest(index: Index, word: str) -> str | None:
    from rapidfuzz import distance, process

    # Listing every word of a large index takes long, so few with another first letter are tried.
    counts = index.spellings(word[0], word[0] + "\U0010ffff")
    others = {first + rest for first in ascii_lowercase for rest in (word, word[1:])}
    for other in (*others, word[1:], word[1] + word[0] + word[2:]):
        counts |= index.spellings(other, other)
    near = process.extract(
        word,
        [each for each in counts if each.isalpha()],
        scorer=distance.OSA.distance,
        score_cutoff=1 + (len(word) >= _LETTERS_FOR_TWO_SLIPS),
        limit=None,
    )
    return min(near, key=lambda n: (n[1], -counts[n[0]], n[0]))[0] if near else None


def _is_only_a_slip(word: str, nearest: str, question: str) -> bool:
    """A rare word, a known name or an acronym may mean something that the documents lack."""
    from rapidfuzz.distance import OSA

    if word.isupper() and not question.isupper():
        return False
    rows = np.array([_row(folded(word)), _row(nearest)])
    if not rows[0]:
        return is_ordinary(nearest) or (len(word) > 4 and OSA.distance(folded(word), nearest) == 1)
    is_name = word.istitle() and not question.startswith(word)
    one, other = bundled_lexicon().table.unit_vectors(rows)
    return bool(not is_name and rows[1] * _TIMES_RARER < rows[0] and one @ other > _LEAST_COSINE)


def _row(word: str) -> int:
    return bundled_lexicon().table.row_of(word, word)
