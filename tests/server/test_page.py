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
    expect(phone.locator(".guess mark")).to_have_text(second.text)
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
    expect(phone.locator("#document mark")).to_have_text("1890")
    expect(phone.locator("#place")).to_contain_text("<b>bridge.txt")


def test_after_going_back_the_form_shows_the_source_that_it_asks(phone, url):
    phone.get_by_label("The served documents").check()
    phone.goto(f"{url}/health")
    phone.go_back()
    expect(phone.get_by_label("The served documents")).to_be_checked()
    expect(phone.get_by_label("Text", exact=True)).to_be_hidden()
    expect(phone.get_by_text("1 file, and 1 that could not be read")).to_be_visible()


def test_bringing_a_text_back_loses_no_newer_one(phone):
    text = phone.get_by_label("Text", exact=True)
    text.fill("The first.")
    phone.get_by_role("button", name="Who designed the bridge?").click()
    text.fill("The second.")
    for expected in ("The first.", "The second."):
        phone.get_by_role("button", name="Bring my text back").click()
        expect(text).to_have_value(expected)


def test_a_middling_answer_looks_unsure_and_a_guess_never_looks_like_an_answer(phone):
    spans = [{"answer": "ab"[at], "score": 0.55, "start": at, "end": at + 1} for at in range(2)]
    reply = spans[0] | {"candidates": spans}
    phone.route("**/answer", lambda route: route.fulfill(json=reply))
    ask(phone, QUESTION, "ab")
    expect(phone.locator("#confidence")).to_have_text("Unsure 55% likely to be right.")
    reply["answer"] = ""
    ask(phone, QUESTION)
    expect(phone.locator("#answer")).to_have_text("No answer")
    phone.locator("#candidates button").nth(1).click()
    expect(phone.locator(".guess mark")).to_have_text("b")
    expect(phone.locator("#answer")).to_have_text("No answer")


def choose(tab, *files):
    chosen = [{"name": name, "mimeType": kind, "buffer": data} for name, kind, data in files]
    tab.get_by_label("Drop files here").set_input_files(chosen)


def test_files_of_one_name_are_both_kept_and_those_not_read_are_counted(phone):
    choose(phone, ("notes.txt", "text/plain", BRIDGE.encode()))
    choose(phone, *[("notes.txt", "text/plain", b"Bees make honey.")] * 2)
    choose(
        phone,
        ("locked.pdf", "", HANDBOOK.with_name("encrypted.pdf").read_bytes()),
        ("song.bin", "application/octet-stream", bytes(range(256))),
        ("film.mp4", "video/mp4", bytes(9_000_000)),
    )
    ask(phone, "Who is the mayor of Glasgow?")
    phone.get_by_text("3 files were not read").click()
    expect(phone.locator("#confidence")).to_contain_text("the files that were read have none")
    causes = ["film.mp4a recording", "locked.pdf", "song.binunsupported: .bin is"]
    expect(phone.locator("#unread li")).to_contain_text(causes)
    expect(phone.locator("#own-files span")).to_contain_text(["notes.txt", "notes (2).txt"])
    expect(phone.locator("#own-files li")).to_have_count(5)
    ask(phone, QUESTION)
    expect(phone.locator("#answer")).to_have_text("1890")
    phone.get_by_role("button", name="Remove notes.txt").click()
    expect(phone.locator("#answer")).to_be_empty()
    expect(phone.locator("#evidence")).to_be_hidden()


def test_ties_each_file_s_answer_and_every_mention_open_their_documents(phone):
    leases = [(f"{year} lease.txt", f"The rent is £{year - 1500}.") for year in (2023, 2024)]
    choose(phone, *((name, "", text.encode()) for name, text in leases), ("a.doc", "", b"\0"))
    ask(phone, "What is the rent?")
    expect(phone.locator("#confidence")).to_contain_text("They answer about equally")
    phone.get_by_label("Each file's answer").check()
    phone.get_by_label("Dated since").fill("2024")
    ask(phone, "What is the rent?")
    expect(phone.locator("#candidates li")).to_contain_text(["£524 2024 lease.txt, dated 2024"])
    phone.get_by_label("Dated since").fill("")
    phone.get_by_label("Every mention").check()
    ask(phone, "rent")
    expect(phone.locator("#answer")).to_have_text("2 mentions")
    expect(phone.get_by_text("1 file was not read")).to_be_visible()
    phone.locator("#candidates button").last.click()
    expect(phone.locator(".paper")).to_have_text("The rent is £524.")
    expect(phone.locator(".paper mark")).to_have_text("rent")


def test_a_dropped_folder_gives_its_files_up_to_the_limit(phone, tmp_path):
    (inner := tmp_path / "box/inner").mkdir(parents=True)
    (inner / ".DS_Store").write_bytes(b"\0")
    (inner / "bridge.txt").write_text(BRIDGE)
    for number in range(204):
        (inner.parent / f"{number}.txt").write_text("Bees make honey. " * 4)
    data = {"items": [], "files": [str(inner.parent)], "dragOperationsMask": 1}
    chromium = phone.context.new_cdp_session(phone)
    for step in ("dragEnter", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": step, "x": 50, "y": 50, "data": data})
    expect(phone.locator("#own-files li")).to_have_count(205)
    ask(phone, QUESTION)
    expect(phone.locator("#place")).to_have_text("box/inner/bridge.txt")
    expect(phone.locator("#unread")).to_contain_text("5 files were not read")
    expect(phone.locator("#unread")).to_contain_text("this page reads 200 files at a time")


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
    expect(phone.locator(".picture mark")).to_contain_text("1874")
    expect(phone.get_by_role("img", name="Page 2")).to_be_visible()
    expect(phone.locator("#place")).to_have_text("handbook.pdf, page 2")
    expect(phone.locator("#above")).to_contain_text("The Lighthouse and the Old Harbour Wall")
    phone.get_by_role("button", name="Previous page").click()
    expect(phone.get_by_role("img", name="Page 1")).to_be_visible()
    phone.get_by_label("Find in the document").fill("visitors  MAY")
    phone.keyboard.press("Enter")
    expect(phone.locator(".found")).to_have_text(["Visitors", "may"])
    phone.get_by_role("button", name="Remove handbook.pdf").click()
    ask(phone, QUESTION)
    expect(phone.get_by_role("alert")).to_contain_text("<i>broken.docx: damaged")
    large = {"name": "large.txt", "mimeType": "text/plain", "buffer": b"x" * 8_000_000}
    phone.get_by_label("Drop files here").set_input_files(large)
    ask(phone, QUESTION)
    expect(phone.locator("#own-files")).to_contain_text("8.0 MB, and the limit is 7.4 MB")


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
