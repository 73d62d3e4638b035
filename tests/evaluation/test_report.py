import json
import re

import pytest

ATTACK = "</blockquote><script>document.title = 'run'</script><img src=x>"
CONTEXT = f"😀 {ATTACK} It rained. Ada moved from Turin to New York. {'Bees fly. ' * 300}Lima won."
CASES = {"edges": "York", "sentence": "Turin", "far": "Lima", "missed": "", "right": "New York"}


@pytest.fixture
def files(tmp_path):
    rows = [
        {"id": name, "question": f"Where? {ATTACK}", "context": CONTEXT, "answer": "New York"}
        for name in CASES
    ]
    (tmp_path / "data.json").write_text(json.dumps(rows))
    (tmp_path / "guesses.json").write_text(json.dumps(CASES))
    return tmp_path / "data.json", tmp_path / "guesses.json", tmp_path / "report.html"


def test_mistakes_are_filtered_and_highlighted_and_text_stays_text(cli, tab, files):
    data, guesses, report = files
    assert cli("evaluate", data, "--predictions", guesses, "--report", report).returncode == 0
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert tab.locator("script, img").count() == 0
    assert tab.locator("article:visible").count() == 4
    assert tab.locator("tr", has_text="has an answer").locator("td").all_inner_texts() == ["4", "1"]

    tab.get_by_role("link", name="wrong sentence (1)").click()
    shown = tab.locator("article:visible")
    assert shown.locator("mark.gold").all_text_contents() == ["New York"]
    assert shown.locator("mark.predicted").all_text_contents() == ["Lima"]
    assert ATTACK in shown.locator("blockquote").text_content()
    assert "[…]" in shown.locator("blockquote").text_content()
    tab.get_by_role("link", name="wrong edges (1)").click()
    assert shown.locator("mark.gold.predicted").all_text_contents() == ["York"]


def test_a_model_s_report_has_charts_and_its_comparison(cli, tab, towns, tmp_path):
    dev, report, guesses = towns / "train.json", tmp_path / "report.html", tmp_path / "always.csv"
    cli("predict", dev, "-o", guesses, "--min-score", 0)
    scores = json.loads(
        cli("evaluate", dev, "--against", guesses, "--report", report, "--json").stdout
    )
    against = scores["against"]["f1"]
    assert against["other"] + against["difference"] == pytest.approx(scores["f1"])
    tab.goto(report.as_uri())
    assert tab.get_by_role("img").count() == 2
    assert f"{against['difference']:+.2f} (95% interval" in tab.inner_text("body")


def test_a_report_never_overwrites_its_inputs(refusal, files):
    data, guesses, _ = files
    assert "named twice" in refusal("evaluate", data, "--against", guesses, "--report", guesses)


def test_on_a_phone_numbers_stay_whole_and_a_kind_opens_at_its_top(cli, tab, towns, tmp_path):
    report = tmp_path / "report.html"
    cli("evaluate", towns / "train.json", "--min-score", 0, "--report", report)
    tab.set_viewport_size({"width": 390, "height": 720})
    tab.goto(report.as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    lines = """(cells) => cells.map((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    })"""
    assert set(tab.locator("td").evaluate_all(lines)) == {1}
    assert tab.locator(".table").evaluate_all(
        "(all) => all.every((t) => t.scrollWidth <= t.clientWidth)"
    )
    assert "Made with --min-score 0," in tab.inner_text("body")
    tab.locator("article").nth(40).scroll_into_view_if_needed()
    tab.get_by_role("link", name="false answer").click()
    assert 0 < tab.locator("article:visible").first.bounding_box()["y"] < 100


def test_the_table_of_minimum_scores_is_what_that_flag_gives(cli, tab, towns, tmp_path, reader):
    cli("evaluate", towns / "train.json", "--report", tmp_path / "report.html")
    tab.goto((tmp_path / "report.html").as_uri())
    paragraphs = [
        a["paragraphs"][0] for a in json.loads((towns / "train.json").read_text())["data"]
    ]
    guesses = [
        (reader.answers(asked["question"], each["context"], 1)[0], asked["answers"])
        for each in paragraphs
        for asked in each["qas"]
    ]
    given = [[g.text] == [a["text"] for a in truths] for g, truths in guesses if g.score >= 0.5]
    row = tab.locator("tr", has=tab.get_by_role("rowheader", name="0.5", exact=True)).inner_text()
    assert re.findall(r"(\d+) of", row) == [str(len(given)), str(sum(given))]


def test_few_labels_get_a_caution_and_a_missed_answer_its_guess(cli, tab, tmp_path, reader):
    asked = {"question": "When did it open?", "context": "Bridges\n\nIt opened in 1890."}
    rows = [{**asked, "id": text, "answer": text} for text in ("1890", "last May")]
    (tmp_path / "few.json").write_text(json.dumps(rows))
    cli("evaluate", "few.json", "--min-score", 1, "--report", "report.html", cwd=tmp_path)
    tab.goto((tmp_path / "report.html").as_uri())
    text, missed = tab.inner_text("body"), tab.locator("article.MISSED_ANSWER")
    assert "Caution: with 2 questions" in text
    assert "For 1 question, the label is not in its context" in text
    assert tab.get_by_role("img").count() == 0
    assert missed.locator("mark.guess").all_text_contents() == ["1890"]
    assert f"1890 (score {reader.answer(**asked).score:.2f})" in missed.inner_text()
    assert missed.locator("blockquote").inner_text() == asked["context"]


def test_a_folder_s_report_has_its_figures_and_each_miss_s_cause_and_file(cli, tab, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/bridge.txt").write_text("The bridge opened in 1890. It is made of iron.")
    (tmp_path / "docs/hall <b>.txt").write_text("Tenant: Ada Byron")
    # More passages than are read share a word with the question, and the tenant's shares none.
    notes = (f"# Note {n}\n\nPaint the bridge {'and the long fence ' * 8}" for n in range(40))
    (tmp_path / "docs/notes.md").write_text("\n\n".join(notes))
    rows = [
        ("When did the bridge open?", ["1890"], "bridge.txt", "right"),
        ("When did the bridge open?", ["iron"], "bridge.txt", "misread"),
        ("When did the bridge open?", ["Ada Byron"], None, "lost"),
        ("When did the bridge open?", [], None, "none"),
    ]
    keys = "question", "answers", "file", "kind"
    lines = (json.dumps(dict(zip(keys, row, strict=True))) for row in rows)
    (tmp_path / "q.jsonl").write_text("\n".join(lines))
    done = cli("evaluate", "q.jsonl", "--min-score", 0, "--report", "r.html", cwd=tmp_path)
    assert "unanswerable answered" in done.stdout
    tab.set_viewport_size({"width": 390, "height": 720})
    tab.goto((tmp_path / "r.html").as_uri())
    totals = tab.locator("tr", has=tab.get_by_role("rowheader", name="all", exact=True))
    assert [totals.nth(n).locator("td").all_inner_texts() for n in (0, 1)] == [
        ["4", "33%", "33%", "33%"],
        ["4", "25%", "100%"],
    ]
    assert "Context length" not in tab.inner_text("body")
    boxes = [link.bounding_box() for link in tab.locator("nav a").all()]
    assert len(boxes) == 6
    assert all(box["x"] + box["width"] <= 390 for box in boxes)

    shown = tab.locator("article:visible")
    tab.get_by_role("link", name="not retrieved (1)").click()
    assert shown.locator("small").text_content().startswith("not retrieved, wrong file")
    assert shown.locator("cite").all_text_contents() == [" in hall <b>.txt", " in bridge.txt"]
    assert shown.locator("blockquote mark").all_text_contents() == ["Ada Byron", "1890"]
    tab.get_by_role("link", name="misread (1)").click()
    assert shown.locator("small").text_content().startswith("misread, wrong sentence")
    assert shown.locator("blockquote mark").all_text_contents() == ["1890", "iron"]
    tab.get_by_text("Show one file's mistakes").click()
    tab.get_by_role("link", name="bridge.txt (3)").click()
    assert shown.count() == 3
