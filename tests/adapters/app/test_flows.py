import re
import threading
from dataclasses import asdict
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from keepsay import PackItem
from keepsay._sources.screen.watcher import WatchState
from tests.support.llm import LLMServer, Status
from tests.support.serving import TOKEN, serving

VIEWS = ["Search", "Memories", "Core memory", "Topics", "Timeline", "Graph", "Tasks", "Vault", "Import", "Packs"]
HOSTILE = (
    "Hostile <img src=/leak/tag onerror=alert(1)> <script>alert(2)</script> ![map](/leak/image) "
    "[run](javascript:alert(3)) **bold**\n\n<iframe src=/leak/frame></iframe>"
)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    press(page.get_by_role("dialog"), name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def follow(within, text):
    within.get_by_role("link", name=text).first.click()


def say(page, message):
    page.get_by_label("Message").fill(message)
    page.keyboard.press("Enter")


def panel(page):
    return page.get_by_role("complementary", name="Memory")


def facts(memory):
    return [record.text for record in memory.records().items]


def test_signing_in_and_out(page, server, key):
    page.goto(f"{server.url}/#/timeline")
    page.get_by_label("Token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("does not know that token")
    assert "401" in page.complaints.pop()
    page.get_by_label("Token").fill(key())
    press(page, "Sign in")
    expect(page.get_by_text("I moved to Bergen.")).to_be_visible()
    page.complaints = [each for each in page.complaints if "401" not in each]
    press(page, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_a_token_leaves_the_address_and_lasts_through_a_reload(page, server, visit):
    assert page.url == f"{server.url}/#/chat"
    page.reload()
    expect(page.get_by_role("heading", name="Hello, Noor.")).to_be_visible()


def test_every_view_fits_a_phone(page, visit):
    page.set_viewport_size({"width": 360, "height": 700})
    for name in [*VIEWS, "Status"]:
        press(page, "Menu")
        follow(page.get_by_role("navigation", name="Views"), name)
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        expect(page.get_by_label("Loading")).to_have_count(0)
        assert page.locator("main").evaluate("main => main.scrollWidth") <= 360, name


def test_chat_without_a_model_shows_evidence_that_opens_in_its_conversation(page, visit):
    expect(page.get_by_text("Replies are quotations")).to_be_visible()
    say(page, "Where does Ines live?")
    lead = page.locator(".reply .lead")
    expect(lead).to_contain_text('"Porto" (said 2024-01-11)')
    page.reload()
    expect(lead.get_by_role("link", name="Source 1")).to_be_visible()
    follow(page.locator(".reply"), "Ines lives in Porto")
    expect(panel(page)).to_contain_text("Lyon is lovely in spring.")
    press(panel(page), "Forget")
    confirm(page, "Forget for good")
    expect(page.get_by_text("Ines lives in Porto")).to_have_count(0)
    page.reload()
    expect(page.get_by_role("log")).to_contain_text("Where does Ines live?")
    expect(page.get_by_role("log")).not_to_contain_text("Porto")
    follow(page, "New chat")
    expect(page.get_by_role("heading", name="Hello, Noor.")).to_be_visible()
    assert "session" not in page.url


def test_chat_with_a_model_and_the_retry_of_its_failed_jobs(page, noor, home, key):
    may_reply = threading.Event()
    refusal = Status(401, '{"error": {"message": "No such key"}}')
    with (
        LLMServer(lambda _: may_reply.wait(60) and "She lives in **Porto**.", refusal) as llm,
        serving(home / "memory.db", "serve", "--no-worker", "--llm", llm.spec) as server,
    ):
        page.goto(f"{server.url}/#token={key()}")
        # A bare question would not be sent to the model for records, and so could not fail.
        say(page, "I'm taking the train to see Ines in May. Where does Ines live?")
        page.get_by_text(re.compile(r"Recalled \d+ memor")).click()
        expect(page.locator(".reply")).to_contain_text("My sister Ines lives in Porto")
        may_reply.set()
        expect(page.locator(".reply strong")).to_have_text("Porto")
        expect(page.get_by_role("button", name="Send")).to_be_enabled()
        follow(page, "Status")
        press(page, "Finish now")
        expect(page.get_by_role("alert")).to_contain_text("Reading with the language model failed 1 time")
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        calls = len(llm.requests)
        with page.expect_response("**/v1/consolidate"):
            press(page, "Retry now")
        assert len(llm.requests) > calls
        page.goto("about:blank")


def test_a_citation_in_a_reply_opens_its_message(page, noor, home, key):
    (porto,) = (event.id for event in noor.events().items if "Porto" in event.text)
    with (
        LLMServer(f"In **Porto** [{porto[:5]}], by the [river]. Porto [{porto[:8]}], `[{porto[:5]}]`.") as llm,
        serving(home / "memory.db", "serve", "--no-worker", "--llm", llm.spec) as server,
    ):
        page.goto(f"{server.url}/#token={key()}")
        say(page, "Where does Ines live?")
        expect(page.locator(".reply .prose")).to_have_text(f"In Porto1, by the [river]. Porto1, [{porto[:5]}].")
        follow(page.locator(".reply"), "Source 1")
        expect(panel(page)).to_contain_text("Lyon is lovely in spring.")
        press(panel(page), "Forget")
        confirm(page, "Forget for good")
        expect(page.get_by_role("link", name="Source 1")).to_have_count(0)
        page.goto("about:blank")


def test_search_by_keyboard_as_of_a_day_with_reasons(page, visit):
    visit("tasks")
    expect(page.get_by_text("No tasks yet")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("Lyon Bergen\n")
    expect(page.locator(".hits").first).to_contain_text("I moved to Bergen.")
    page.get_by_text("Filters").click()
    page.get_by_label("As of").fill("2024-03-01")
    page.get_by_label("As of").press("Enter")
    expect(page.get_by_text("as memory stood on 2024-03-01")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Bergen")
    page.get_by_text("Why this?").first.click()
    expect(page.locator(".why[open]")).to_contain_text("Words")
    hit = page.get_by_role("link", name="I live in Lyon.")
    hit.press("Enter")
    expect(panel(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(hit).to_be_focused()


def test_correcting_restoring_and_forgetting(page, visit, noor):
    visit("memories?kind=core")
    follow(page, "moved to Bergen")
    expect(panel(page).locator(".history")).to_contain_text("I live in Lyon.")
    press(panel(page), "Correct")
    page.get_by_label("What is true").fill("Noor lives in Oslo.")
    confirm(page, "Save")
    expect(page.locator("main")).to_contain_text("Oslo")
    follow(panel(page).locator(".history"), "moved to Bergen")
    press(panel(page), "Restore")
    expect(page.locator("main")).to_contain_text("moved to Bergen")

    follow(page.locator("main"), "hazelnuts")
    expect(panel(page).locator(".statement")).to_contain_text("hazelnuts")
    press(panel(page), "Forget")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("Messages that will stay.*lives in Porto. forgotten"))
    confirm(page, "Forget for good")
    expect(page.get_by_text("hazelnuts")).to_have_count(0)
    assert noor.search("hazelnuts") == []


def test_forgetting_offers_the_messages_that_repeat_a_fact(page, visit, noor):
    noor.add("No hazelnuts, as you are allergic.", role="assistant")
    noor.add("Being allergic to hazelnuts is a bore.", speaker="Bo")
    visit("memories?kind=core")
    follow(page.locator("main"), "hazelnuts")
    press(panel(page), "Forget")
    page.get_by_role("dialog").get_by_label("No hazelnuts").check()
    confirm(page, "Forget for good")
    expect(page.get_by_text("Forgotten.")).to_be_visible()
    assert [each.speaker for each in noor.events().items if "hazelnuts" in each.text] == ["Bo"]


def test_editing_core_memory_and_a_topic(page, visit, noor):
    visit("core")
    page.get_by_label("How the assistant should behave").fill("Keep answers short.")
    noor.core.set("persona", "Use metric units.")
    page.get_by_role("button", name="Save", disabled=False).click()
    expect(page.get_by_text("Core memory is saved.")).to_be_visible()
    assert noor.core.get("persona") == "Use metric units.\nKeep answers short."

    visit("topics?q=porto")
    follow(page, "Porto")
    press(page, "Edit")
    (record_id,) = (match.record_id for match in noor.topics.grep("Porto"))
    page.locator(f"[name={record_id}]").fill("Ines lives in Braga.")
    page.get_by_label("New fact").first.fill("Ines likes *stars* and [brackets] ^too.")
    press(page, "Save")
    expect(page.get_by_role("main").get_by_role("link", name="lives in Braga")).to_be_visible()
    assert {"Ines lives in Braga.", "Ines likes *stars* and [brackets] ^too."} <= set(facts(noor))

    visit("memories?by=topic")
    page.get_by_text(noor.topics.grep("Braga")[0].title, exact=True).click()
    expect(page.locator(".leaves")).to_contain_text("lives in Braga")


def test_a_long_timeline_loads_a_page_at_a_time(page, visit, noor):
    noor.add_many([{"text": f"Note {number}", "at": "2024-09-01"} for number in range(120)])
    visit("timeline")
    for shown in (50, 100):
        expect(page.locator(".memory")).to_have_count(shown)
        page.locator(".memory").last.scroll_into_view_if_needed()
    expect(page.locator(".memory")).to_have_count(124)


def test_the_graph_is_drawn_and_its_edges_switch(page, visit):
    edges_drawn = "document.querySelector('.drawing')._cyreg.cy.edges(':visible').map(edge => edge.data('type'))"
    visit("graph?of=Ines&show=messages")
    expect(page.locator(".drawing canvas").first).to_be_attached()
    assert {"entity", "temporal"} <= set(page.evaluate(edges_drawn))
    page.get_by_label("Came next").click()
    expect(page).to_have_url(re.compile("hide=temporal"))
    page.get_by_text("as a list").click()
    follow(page.locator(".sources"), "My sister Ines")
    expect(panel(page)).to_contain_text("Noor: My sister Ines lives in Porto.")
    assert "temporal" not in page.evaluate(edges_drawn)


def test_a_task_shows_what_was_abandoned_and_why(page, visit, noor):
    task = noor.task("Find a flat")
    task.grow("Ask in Sandviken", "Dogs only")
    task.revise(reason="They take no cats")
    task.grow("Ask in Nordnes", "Cats are welcome")
    visit("tasks")
    follow(page, "Find a flat")
    expect(page.locator(".branch")).to_contain_text(re.compile("Abandoned They take no cats.*Ask in Sandviken"))
    expect(page.locator(".card > .path > .step")).to_contain_text("Ask in Nordnes")


def test_a_secret_is_masked_until_it_is_revealed(page, visit):
    visit("vault")
    press(page, "Add a secret")
    page.get_by_label("Caption (not encrypted)").fill("Bike lock")
    page.get_by_label("Value", exact=True).fill(" heron-4411\n  second  line")
    confirm(page, "Seal")
    press(page, "Reveal")
    assert "heron-4411" not in page.content()
    page.get_by_label("Reason").fill("Going for a ride")
    confirm(page, "Reveal")
    assert page.get_by_text("heron-4411").inner_text() == " heron-4411\n  second  line"
    expect(page.get_by_role("row", name="Revealed")).to_contain_text("Going for a ride")
    press(page, "Hide")
    expect(page.get_by_text("heron-4411")).to_have_count(0)


def test_importing_a_file_and_undoing_it(page, visit, noor):
    visit("import")
    note = {"name": "auger.md", "mimeType": "text/markdown", "buffer": b"# Kit\n\nPack the ice auger."}
    page.locator("[type=file]").set_input_files(note)
    expect(page.get_by_text("1 imported")).to_be_visible()
    assert noor.search("auger")
    press(page, "Undo")
    confirm(page, "Undo the import")
    assert noor.search("auger") == []


def test_a_pack_shows_its_origin_and_can_be_removed(page, visit, noor, tmp_path):
    rule = PackItem(kind="semantic", text="Rope up on a glacier.", at=datetime(2024, 5, 1, tzinfo=UTC))
    pack = noor.packs.create(tmp_path / "ice.pack", [rule], name="ice", title="Ice", author="Kari")
    visit("packs")
    press(page, "Add a pack")
    page.get_by_label("The pack's file").set_input_files(tmp_path / "ice.pack")
    confirm(page, "Add")
    expect(page.get_by_role("article")).to_contain_text(pack.fingerprint)
    for address in ("search?q=glacier", "timeline", "memories"):
        visit(address)
        expect(page.get_by_role("heading", level=1)).to_contain_text(address[:6], ignore_case=True)
        expect(page.get_by_role("link", name="Rope up")).to_contain_text("From the pack ice")
    visit("packs")
    press(page, "Remove")
    confirm(page, "Remove the pack")
    assert noor.search("glacier") == []


def test_a_key_that_only_reads_is_offered_no_edits(page, server, key, noor):
    page.goto(f"{server.url}/#token={key(['read'])}")
    say(page, "Where does Ines live?")
    follow(page.locator(".reply"), "Ines lives in Porto")
    expect(panel(page)).to_contain_text("Lyon is lovely")
    expect(page.get_by_role("button", name=re.compile("Correct|Forget"))).to_have_count(0)
    expect(page.get_by_role("link", name="Screen")).to_have_count(0)


def test_recording_keeps_its_exclusions_and_is_announced_on_every_view(page, server):
    """The watcher's answers are stood in for, since the real one would record the machine's screen."""
    state = asdict(WatchState())

    def answer(route):
        state["status"] = {"start": "watching", "pause": "paused", "stop": "stopped"}.get(
            route.request.url.split("/")[-1], state["status"]
        )
        route.fulfill(json=state)

    page.route(re.compile("/v1/watch(?!/exclusions)"), answer)
    page.goto(f"{server.url}/#token={TOKEN}")
    follow(page, "Screen")
    page.get_by_label("Leave out windows").fill("bank, Signal")
    press(page, "Start recording")
    press(page, "Stop")
    page.reload()
    expect(page.get_by_label("Leave out windows")).to_have_value("bank, Signal")
    press(page, "Start recording")
    follow(page, "Timeline")
    expect(page.get_by_role("alert")).to_contain_text("recording your screen")
    press(page.get_by_role("alert"), "Pause")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_failed_save_keeps_what_was_typed(page, visit):
    visit("memories")
    press(page, "Remember")
    page.get_by_role("textbox").fill("The boat leaves at nine.")
    page.route("**/v1/remember", lambda route: route.abort(), times=1)
    press(page.get_by_role("dialog"), "Remember")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    assert "ERR_FAILED" in page.complaints.pop()
    confirm(page, "Remember")
    expect(panel(page)).to_contain_text("The boat leaves at nine.")


def test_hostile_text_stays_text_and_makes_no_request(page, server, visit, noor):
    said = noor.add(HOSTILE, speaker="<b>Eve</b>")
    noor.remember(HOSTILE)
    noor.task(HOSTILE).grow(HOSTILE, HOSTILE)
    noor.consolidate()
    topic, task = noor.topics.grep("Hostile")[0].topic_id, noor.tasks().items[0].id
    for address in ("search?q=hostile", "memories", f"topics/{topic}", f"tasks/{task}", f"timeline?open={said.id}"):
        visit(address)
        expect(page).to_have_title(re.compile(address[:5], re.IGNORECASE))
        expect(page.locator("main")).to_contain_text("<img src=/leak/tag onerror=alert(1)>")
        expect(page.locator("main :is(img, script, iframe)")).to_have_count(0)
    expect(panel(page).locator(".statement strong")).to_have_text("bold")
    expect(panel(page).locator(".statement")).to_contain_text("[run](javascript:alert(3))")
    expect(panel(page).locator("img, script, iframe, .statement a")).to_have_count(0)
    assert [url for url in page.requested if "leak" in url or not url.startswith(server.url)] == []


@pytest.mark.parametrize("text", [">" * 7000 + " deep", "*a " * 20_000 + "deep"], ids=["nested", "long"])
def test_markdown_past_the_limits_is_still_shown(page, visit, noor, text):
    visit(f"tasks?open={noor.add(text).id}")
    expect(panel(page).locator(".statement")).to_contain_text("deep")
