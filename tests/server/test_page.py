import base64
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
TWO_YEARS = "The bridge opened in 1890. The bridge opened in 1964."
HANDBOOK = Path(__file__).parents[1] / "formats/files/handbook.pdf"
PHONE = {"width": 390, "height": 720}
expect.set_options(timeout=30_000)


def ask(tab, question, context=None):
    if context is not None:
        tab.get_by_label("Text", exact=True).fill(context)
    tab.get_by_label("Question").fill(question)
    tab.keyboard.press("Enter")


@pytest.fixture
def phone(tab, url):
    tab.set_viewport_size(PHONE)
    tab.goto(url)
    return tab


def test_the_span_is_marked_in_place_after_emoji_and_markup_stays_text(tab, url):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(url)
    context = f"👍🏽👍 <script>document.title = 1</script> <img src=x>.\n\n{BRIDGE}"
    ask(tab, QUESTION, context)
    expect(tab.locator("mark")).to_have_text("1890")
    assert tab.locator("#passage").text_content() == context
    assert (tab.locator("#passage *").count(), tab.title()) == (1, "readspan")
    expect(tab.get_by_role("status")).to_contain_text("% likely to be right")
    assert all(address.startswith(url) for address in requests)


def test_the_answer_or_the_error_comes_into_view_on_a_phone(phone):
    ask(phone, QUESTION, " ")
    expect(phone.get_by_role("alert")).to_have_text("Paste a text first.")
    expect(phone.get_by_role("alert")).to_be_in_viewport(ratio=1)
    ask(phone, QUESTION, "Bees make honey. " * 90 + BRIDGE)
    expect(phone.locator("#answer")).to_have_text("1890")
    expect(phone.locator("#answer")).to_be_in_viewport(ratio=1)
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_stray_words_are_no_candidates_and_the_headline_follows_the_one_picked(phone, reader):
    ask(phone, QUESTION, TWO_YEARS)
    _, second, *_, last = spans = reader.answers(QUESTION, TWO_YEARS, 4)
    assert last.score < 0.03 < second.score
    expect(phone.locator("#candidates span")).to_have_text(
        [s.text for s in spans if s.score >= 0.03 and s.text.strip(".")]
    )
    phone.locator("#candidates button").nth(1).press("Enter")
    expect(phone.locator("#answer")).to_have_text(second.text)
    expect(phone.locator("mark.guess")).to_have_text(second.text)
    expect(phone.locator("#confidence")).to_contain_text(f"{second.score:.0%} likely to be right")


def test_an_example_keeps_the_user_s_text_and_no_answer_says_what_is_likely(phone):
    ask(phone, "Who?", "My own text.")
    for example in ("Who designed the bridge?", "Who is the mayor of Glasgow?"):
        phone.get_by_role("button", name=example).click()
    expect(phone.locator("#answer")).to_have_text("No answer")
    expect(phone.locator("#confidence")).to_contain_text("% likely that the text has none.")
    phone.get_by_role("button", name="Bring my text back").click()
    expect(phone.get_by_label("Text", exact=True)).to_have_value("My own text.")
    expect(phone.get_by_label("Question")).to_have_value("Who?")


def test_the_served_documents_are_listed_and_asked(phone):
    phone.get_by_label("The served documents").check()
    phone.get_by_text("1 file, and 1 that could not be read").click()
    expect(phone.locator("#served-files li").first).to_contain_text("scan.png")
    ask(phone, QUESTION)
    expect(phone.locator("mark")).to_have_text("1890")
    expect(phone.locator("#place")).to_contain_text("<b>bridge.txt")


def test_dropped_files_are_asked_and_an_answer_stands_under_its_heading(phone):
    files = {"handbook.pdf": HANDBOOK.read_bytes(), "<i>broken.docx": b"PK"}
    dropped = phone.evaluate_handle(
        """(files) => {
            const dropped = new DataTransfer();
            for (const [name, content] of Object.entries(files)) {
                const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
                dropped.items.add(new File([bytes], name));
            }
            return dropped;
        }""",
        {name: base64.b64encode(data).decode() for name, data in files.items()},
    )
    phone.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    ask(phone, "When was the lighthouse built?")
    expect(phone.locator("mark")).to_have_text("1874")
    expect(phone.locator("#place")).to_have_text("handbook.pdf, page 2")
    expect(phone.locator("#above")).to_contain_text("The Lighthouse and the Old Harbour Wall")
    expect(phone.locator("#passage")).to_contain_text("Visitors may climb")
    phone.get_by_role("button", name="Remove handbook.pdf").click()
    ask(phone, QUESTION)
    expect(phone.get_by_role("alert")).to_contain_text("<i>broken.docx: damaged")
    large = {"name": "large.txt", "mimeType": "text/plain", "buffer": b"x" * 8_000_000}
    phone.get_by_label("Drop files here").set_input_files(large)
    ask(phone, QUESTION)
    expect(phone.get_by_role("alert")).to_contain_text("8.0 MB, and the limit is 7.4 MB")


@contextmanager
def nginx_before(url, folder, nginx):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{ listen 127.0.0.1:{address[1]}; location /read/ {{ proxy_pass {url}/; }} }}
        }}"""
    )
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists() and process.poll() is None:
                time.sleep(0.02)
            yield f"http://127.0.0.1:{address[1]}/read/"
        finally:
            process.kill()


def test_behind_nginx_each_failure_names_its_cause(tab, serving, program, tmp_path):
    alert = tab.get_by_role("alert")
    with (
        serving("--token", "sesame") as server,
        nginx_before(server.url, tmp_path, program("nginx")) as url,
    ):
        tab.clock.install()
        tab.goto(url)
        ask(tab, QUESTION, BRIDGE)
        expect(alert).to_contain_text("Enter this server's token")
        for token, shown in (("barley", "That token is wrong"), ("sesame", "1890")):
            tab.get_by_label("This server's token").fill(token)
            tab.keyboard.press("Enter")
            expect(tab.get_by_label("Result")).to_contain_text(shown)
        server.send_signal(signal.SIGSTOP)
        with tab.expect_request("**/answer"):
            ask(tab, QUESTION)
        tab.clock.fast_forward(31_000)
        expect(alert).to_contain_text("did not answer in 30 seconds")
        server.kill()
        server.wait()
        ask(tab, QUESTION)
        expect(alert).to_contain_text("replied 502 Bad Gateway")
