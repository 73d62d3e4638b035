"""Which column of a table holds what."""

import re
from collections.abc import Mapping, Sequence

from readspan.errors import ReadspanError

# Each role's usual names. A name in an earlier group wins; two in one group are ambiguous.
_NAMES = {
    "question": ("question", "questions question_text query", "q prompt"),
    "context": (
        "context",
        "contexts context_text passage passages passage_text paragraph paragraph_text story",
        "text",
        "document document_text doc content article body source_text excerpt",
    ),
    "answer": (
        "answers",
        "answer answer_text gold_answer gold_answers correct_answer expected_answer true_answer "
        "reference_answer ground_truth",
        "gold expected target label labels span spans entities a",
    ),
    "start": ("answer_start", "start start_char start_index start_position offset"),
    "unanswerable": ("is_impossible", "impossible unanswerable is_unanswerable no_answer"),
    "answerable": ("answerable", "is_answerable", "has_answer"),
    "id": ("id", "qid", "question_id"),
    "title": ("title", "document_id", "doc_id"),
    # For questions on a folder, which have no context.
    "file": ("file", "filename path"),
    "kind": ("kind",),
    "near": ("near",),
    "alone": ("alone",),
}
ROLES = tuple(_NAMES)


def parse_columns(choices: Sequence[str]) -> dict[str, str]:
    """Read `--column ROLE=NAME` options."""
    chosen = {}
    for choice in choices:
        role, _, name = (part.strip() for part in choice.partition("="))
        if role.lower() not in ROLES or not name:
            raise ReadspanError(
                f"--column takes ROLE=NAME, not {choice!r}. The roles are {', '.join(ROLES)}."
            )
        chosen[role.lower()] = name
    return chosen


def find_columns(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
    """List each role's columns: those that the user chose, or else those with its names."""
    plain = list(map(_plain, names))
    found = {
        role: [i for i, name in enumerate(names) if name == wanted]
        or [i for i, name in enumerate(plain) if name == _plain(wanted)]
        for role, wanted in chosen.items()
    }
    for role, groups in _NAMES.items():
        if role == "title" and found["start"] and not found["answer"]:
            # SQuAD's own names, flattened: the answer is the "text" beside "answer_start".
            found["answer"] = _free(plain, "text", found)
        if role not in found:
            found[role] = next(filter(None, (_free(plain, group, found) for group in groups)), [])
    return found


def settle_columns(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """Give each role's column, or say why that cannot be done."""
    found = find_columns(names, chosen)
    needed = ("question",) if found["file"] else ("question", "context")
    for role, columns in found.items():
        if not columns and (role in chosen or role in needed):
            wanted = f"column {chosen[role]!r}" if role in chosen else f"{role} column"
            listed = ", ".join(repr(name[:30]) for name in names[:20] if name)
            raise ReadspanError(
                f"there is no {wanted} among {listed}. Name it with --column {role}=NAME."
            )
        if len(columns) > 1 and not (role == "file" and found["context"]):
            listed = " and ".join(repr(names[column]) for column in columns)
            raise ReadspanError(
                f"{listed} could each be the {role}. Rename one, or pass --column {role}=NAME."
            )
    return {role: columns[0] for role, columns in found.items() if columns}


def _free(plain: Sequence[str], group: str, found: Mapping[str, list[int]]) -> list[int]:
    taken = {column for columns in found.values() for column in columns}
    wanted = set(map(_plain, group.split()))
    return [i for i, name in enumerate(plain) if name in wanted and i not in taken]


def _plain(name: str) -> str:
    """Make "Gold answer:" and "goldAnswer" the same."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name
