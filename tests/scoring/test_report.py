import json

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

    tab.get_by_label("wrong sentence (1)").check()
    shown = tab.locator("article:visible")
    assert shown.locator("mark.gold").all_text_contents() == ["New York"]
    assert shown.locator("mark.predicted").all_text_contents() == ["Lima"]
    assert ATTACK in shown.locator("blockquote").text_content()
    assert "[…]" in shown.locator("blockquote").text_content()
    tab.get_by_label("wrong edges (1)").check()
    assert shown.locator("mark.gold.predicted").all_text_contents() == ["York"]


def test_a_model_s_report_has_charts_and_its_comparison(cli, tab, towns, tmp_path):
    dev, report, guesses = towns / "dev.json", tmp_path / "report.html", tmp_path / "always.csv"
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
