from playwright.sync_api import expect

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
expect.set_options(timeout=30_000)


def ask(tab, question, context=None):
    if context is not None:
        tab.get_by_label("Text", exact=True).fill(context)
    tab.get_by_label("Question").fill(question)
    tab.keyboard.press("Enter")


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


def test_bare_punctuation_is_not_offered_as_a_candidate(tab, url):
    tab.goto(url)
    ask(tab, QUESTION, "1890 , ;")
    expect(tab.locator("#candidates span")).to_have_text(["1890"])


def test_examples_and_candidates_work_by_keyboard_on_a_phone(tab, url):
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(url)
    tab.get_by_role("button", name="Ask").focus()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("#answer")).to_have_text("No answer")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    second = tab.locator("#candidates span").nth(1).text_content().strip()
    expect(tab.locator("mark.guess")).to_have_text(second)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_served_documents_can_be_asked(tab, url):
    tab.goto(url)
    tab.get_by_label("The served documents").check()
    ask(tab, QUESTION)
    expect(tab.locator("mark")).to_have_text("1890")
    expect(tab.locator("#place")).to_contain_text("<b>bridge.txt")


def test_the_page_asks_for_the_token_and_shows_errors(tab, serving):
    with serving("--token", "sesame") as server:
        tab.goto(server.url)
        ask(tab, " ", BRIDGE)
        tab.get_by_label("This server's token").fill("sesame")
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("alert")).to_have_text("The question is empty.")
        ask(tab, QUESTION)
        expect(tab.locator("#answer")).to_have_text("1890")
