import datetime

import pytest
import xlsxwriter

from readspan import ReadspanError

EXPECTED = [("Where?", [("Oslo", 13)]), ("When?", [])]
SHEETS = {
    "plain.csv": "question,context,answer\nWhere?,Åsa lives in Oslo.,Oslo\nWhen?,Åsa is.,no answer",
    "excel.csv": "\ufeffMy labels;;;\r\n;;;\r\nGold Answer;PASSAGE;Notes;Question \r\n"
    "Oslo;Åsa lives in Oslo, Norway.;;Where?\r\n;;;\r\n-;Åsa is.;;When?\r\n",
    "windows.csv": "text,query,answer\nÅsa lives in Oslo.,Where?,oslo\nÅsa is.,When?,N/A".encode(
        "cp1252"
    ),
    "spaced.csv": 'question, context, answer\nWhere?, "Åsa lives in Oslo, Norway", Oslo\n'
    "When?, Åsa is., (none)",
    "flag.tsv": "question\tcontext\tanswer\tis_impossible\n"
    'Where?\t"Å" lives in Oslo.\tOslo\tFALSE\nWhen?\tÅsa is.\t\tTRUE',
    "unicode.txt": "Question\tText\tAnswer\r\nWhere?\tÅsa lives in Oslo.\tOslo\r\n"
    "When?\tÅsa is.\tunanswerable".encode("utf-16"),
    "squad.csv": "context,question,text,answer_start\nÅsa lives in Oslo.,Where?,Oslo,13.0\n"
    "Åsa is.,When?,[],",
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_is_read_however_it_was_typed(load, name):
    assert load(name, SHEETS[name])[0] == EXPECTED


def test_columns_can_be_named_and_are_never_guessed_between(load):
    text = "Frage,Absatz,answer,gold_answer\nWhere?,Åsa lives in Oslo.,Lima,Oslo"
    with pytest.raises(ReadspanError, match=r"row 1: there is no question column among 'Frage'"):
        load("a.csv", text)
    columns = {"question": "frage", "context": "Absatz"}
    with pytest.raises(ReadspanError, match="'answer' and 'gold_answer' could each be the answer"):
        load("a.csv", columns=columns)
    assert load("a.csv", columns={**columns, "answer": "gold_answer"})[0] == EXPECTED[:1]


def test_a_blank_answer_is_unlabelled_unless_said_otherwise(load):
    rows, remarks = load("a.csv", SHEETS["plain.csv"].replace("no answer", ""))
    assert rows == EXPECTED[:1]
    assert "--blank-is-no-answer" in remarks
    assert load("a.csv", blank_is_no_answer=True) == (EXPECTED, "")


def test_words_for_no_answer_are_an_answer_where_the_context_has_them(load):
    assert load("a.csv", "question,context,answer\nPets?,Pets: None,None")[0][0][1] == [("None", 6)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Who?,Ada, they say,Ada", "row 4: it has more cells than the header"),
        ("Who?,,Ada", "row 4: the context is empty"),
        (",Ada is.,Ada", "row 4: The question is empty"),
        ('Who?,"Ada is.,Ada', "row 4: a quoted cell does not end"),
    ],
)
def test_a_bad_row_is_named(load, row, cause):
    with pytest.raises(ReadspanError, match=cause):
        load("a.csv", f"{SHEETS['plain.csv']}\n{row}")


def test_a_context_may_be_longer_than_the_csv_module_s_limit(load):
    rows, _ = load("a.csv", f"question,context,answer\nWho?,{'la ' * 100_000}Ada,Ada")
    assert rows == [("Who?", [("Ada", 300_000)])]


def test_a_workbook_s_numbers_and_dates_get_their_spelling_back(load, tmp_path):
    context = "On 12 May 2024 at 3 pm, agent 007 paid $1,200 for 3.50 kg: 25% more than in 1890."
    cells = {
        "12 May 2024": (datetime.date(2024, 5, 12), "d mmm yyyy"),
        "3 pm": (datetime.time(15), "h:mm"),
        "007": (7, "0"),
        "$1,200": (1200, "0"),
        "3.50": (3.5, "0.00"),
        "25%": (0.25, "0%"),
        "1890": (1890, "0"),
    }
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Made in May")
        sheet = book.add_worksheet("Labels")
        sheet.write_row(2, 1, ["Question", "Passage", "Answer"])
        sheet.merge_range(3, 2, 2 + len(cells), 2, context)
        for row, (value, shown) in enumerate(cells.values(), 3):
            sheet.write(row, 1, "What?")
            sheet.write(row, 3, value, book.add_format({"num_format": shown}))
    rows, remarks = load("a.xlsx")
    assert [answers for _, answers in rows] == [[(text, context.index(text))] for text in cells]
    assert "respelled as in their context: 6" in remarks
    assert "'Notes' has no question and context columns" in remarks
