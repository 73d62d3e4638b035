"""Both pages in Firefox, by way of its own driver: Playwright needs a build of its own."""

import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    found = program("firefox-esr", "firefox")
    driver = Marionette(port=port, bin=found, app="fxdesktop", headless=True, gecko_log=log)
    driver.start_session()
    driver.set_window_rect(width=450, height=800)
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


def test_a_chosen_file_is_answered_in_view(firefox, url, tmp_path):
    (tmp_path / "bridge.md").write_text("# Forth\n\n👍 The bridge opened in 1890.", "utf-8")
    firefox.navigate(url)
    firefox.find_element(By.CSS_SELECTOR, "[value=files]").click()
    firefox.find_element(By.ID, "chooser").send_keys(str(tmp_path / "bridge.md"))
    firefox.find_element(By.ID, "question").send_keys("When did the bridge open?")
    firefox.find_element(By.ID, "ask").click()
    (mark,) = Wait(firefox, 60).until(
        lambda _: firefox.find_elements(By.CSS_SELECTOR, ".paper mark")
    )
    assert (mark.text, firefox.find_element(By.ID, "above").text) == ("1890", "Forth")
    room = "return innerHeight - document.getElementById('answer').getBoundingClientRect().bottom"
    assert firefox.execute_script(room) > 0


def test_words_of_a_pdf_are_selected_and_saved_by_keyboard(firefox, reviewing, tmp_path):
    def shown(selector):
        return Wait(firefox, 60).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, selector))[
            0
        ]

    (tmp_path / "sheet.fields.toml").write_text('built = "When was the lighthouse built?"')
    with reviewing() as server:
        firefox.navigate(server.url)
        shown("#grid tr:last-child td:not(.waiting)").click()
        assert "1874" in shown(".picture mark").get_property("textContent")
        firefox.actions.sequence("key", "keys").send_keys(
            "s" + Keys.ARROW_LEFT + Keys.ENTER
        ).perform()
        assert shown("#grid .settled").text == "in"


def test_the_error_report_filters_by_kind(firefox, cli, towns, tmp_path):
    cli("evaluate", towns / "dev.json", "--min-score", 0, "--report", tmp_path / "report.html")
    firefox.navigate((tmp_path / "report.html").as_uri())
    link = firefox.find_element(By.PARTIAL_LINK_TEXT, "false answer")
    link.click()
    shown = "return [...document.querySelectorAll('article')].filter((a) => a.offsetParent).length"
    assert link.text == f"false answer ({firefox.execute_script(shown)})" == "false answer (15)"
