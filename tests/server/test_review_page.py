import csv
import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)
FIELDS = 'landlord = "Who is the landlord?"\n[rent]\nask = "What is the rent?"\ntype = "money"\n'


def saved(folder, name):
    with (folder / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def corrects(tab, keys, shown):
    """Press the keys, and wait until the page says that this has been saved."""
    expect(tab.locator("#editor")).to_have_attribute("aria-busy", "false")
    press(tab, *keys)
    expect(tab.get_by_role("status")).to_contain_text(shown)


def test_a_whole_review_by_keyboard(tab, reviewing, tmp_path):
    cells = tab.locator("#grid td")
    with reviewing() as server:
        tab.goto(server.url)
        expect(tab.get_by_label("Name of its column")).to_be_focused()
        press(tab, *"landlord", "Tab", *"Who is the landlord?", "Enter")
        expect(cells).to_contain_text(["Tom Reed", "Ada Pike", "none"])
        expect(tab.locator("#document mark")).to_have_text("Tom Reed")
        expect(tab.locator(".paper")).to_contain_text("<img src=x>")
        expect(tab.locator("#grid tbody th").first).to_have_text("<b>.html")
        corrects(tab, ["Enter"], "is “Tom Reed”")
        corrects(tab, "x", "is none")
        corrects(tab, "u", "is “Tom Reed”")

        press(tab, "ArrowDown")
        expect(tab.locator("#document mark")).to_have_text("Ada Pike")
        corrects(tab, ["s", "ArrowLeft", "Shift+ArrowRight", "Enter"], "is “is Ada”")
        corrects(tab, ["e", *"A. Pike", "Enter"], "is “A. Pike”")

        press(tab, "n")
        expect(tab.locator(".picture")).to_be_visible()
        press(tab, "/", *"local granite", "Enter")
        expect(tab.locator(".found")).to_have_count(2)
        corrects(tab, ["Escape", "s", "Enter"], "is “local granite”")
        expect(tab.locator(".picture mark")).to_contain_text("local granite")
        server.kill()
    assert saved(tmp_path, "landlord") == ["Tom Reed", "A. Pike", "local granite"]
    assert saved(tmp_path, "landlord_page")[2] == "2"


def test_two_tabs_and_a_kill_lose_nothing(tab, browser, reviewing, tmp_path):
    (tmp_path / "sheet.fields.toml").write_text(FIELDS)
    other = browser.new_page()
    with reviewing() as server:
        for each in (tab, other):
            each.goto(server.url)
            each.get_by_role("gridcell", name="Ada Pike").click()
            expect(each.locator("#document mark")).to_have_text("Ada Pike")
        other.locator("#value").fill("Too Late")
        first, last = (tab.locator(".word", has_text=word).last for word in ("landlord", "Pike"))
        first.drag_to(last)
        corrects(tab, ["Enter"], "is “landlord is Ada Pike”")
        other.get_by_role("button", name="Save").click()
        expect(other.locator("#trouble")).to_contain_text("changed meanwhile")
        expect(other.locator("#value")).to_have_value("landlord is Ada Pike")
        other.close()
        tab.get_by_role("gridcell", name="£900").click()
        expect(tab.locator("#value")).to_have_value("£900")
        server.kill()
        server.wait()
    press(tab, "e", *"$950", "Enter")
    expect(tab.locator("#trouble")).to_contain_text("1 correction not saved")
    with reviewing("--port", server.url.rpartition(":")[2]):
        tab.get_by_role("button", name="Try again").click()
        expect(tab.locator("#grid .settled")).to_have_text(["landlord is Ada Pike", "$950"])
    assert saved(tmp_path, "rent_value")[1] == "950"


def test_a_field_s_rows_are_listed_and_marked(tab, reviewing, tmp_path):
    (tmp_path / "sheet.fields.toml").write_text('payments.columns = ["payee", "amount"]')
    (tmp_path / "docs/a.txt").write_text("Payments:\n- Ann Pike £450\n- Leith Gas Ltd £82.50")
    with reviewing() as server:
        tab.goto(server.url)
        tab.get_by_role("gridcell", name="2 rows").click()
        rows = ["Ann Pike · £450", "Leith Gas Ltd · £82.50"]
        expect(tab.locator("#candidates li")).to_have_text(rows)
        expect(tab.locator("#document mark")).to_have_count(4)
        corrects(tab, ["Enter"], "is “2 rows”")


def test_only_its_own_page_is_answered_and_only_for_its_own_files(reviewing, tmp_path):
    def status(route, body, **headers):
        with pytest.raises(HTTPError) as refusal:
            urlopen(Request(server.url + route, json.dumps(body).encode(), headers))
        refusal.value.close()
        return refusal.value.code

    field = {"changed": {"name": "a", "ask": ["Who?"], "type": "text", "many": False}}
    with reviewing() as server:
        for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
            assert status("/field", field, Origin=origin) == 403
        assert status("/state", {"since": 0}, Host="example.org") == 403
        assert status("/view", {"id": str(tmp_path / "docs/a.txt")}) == 404
    assert not (tmp_path / "sheet.fields.toml").exists()
