"""Chatting, looking after a store, and reaching all of it by keyboard."""

import itertools
import re
import threading

from playwright.sync_api import expect

from keepsay._api.host import keys
from tests.support.axe import violations
from tests.support.llm import LLMServer, Status
from tests.support.serving import TOKEN


def press(within, name):
    within.get_by_role("button", name=name, exact=True).press("Enter")


def follow(within, name):
    within.get_by_role("link", name=name).first.press("Enter")


def confirm(page, name):
    press(page.get_by_role("dialog"), name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def say(page, message):
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    page.get_by_label("Message", exact=True).fill(message)
    page.keyboard.press("Enter")


def test_every_view_is_reached_by_keyboard_and_passes_axe(page, server, noor):
    noor.vault.add("Bike lock", "heron-4411")
    noor.task("Find a flat").grow("Ask in Nordnes", "Cats are welcome")
    found, schemes = [], itertools.cycle(["light", "dark"])

    def check(name):
        expect(page.get_by_label("Loading")).to_have_count(0)
        page.emulate_media(color_scheme=next(schemes))
        found.extend(f"{name}: {each}" for each in violations(page))

    page.goto(server.url)
    expect(page.get_by_label("Token")).to_be_focused()
    check("Signing in")
    page.keyboard.type(keys.create(noor, ["read", "write", "reveal"])[1] + "\n")
    expect(page.get_by_role("heading", name="Hello, Noor.")).to_be_visible()
    views, seen = page.get_by_role("navigation", name="Views").get_by_role("link"), set()

    def walk():
        for name in [each for each in reversed(views.all_inner_texts()) if each not in seen]:
            seen.add(name)
            views.get_by_text(name, exact=True).press("Enter")
            expect(page).to_have_title(f"{name} · Keepsay")
            expect(page.locator("main:focus-within")).to_be_attached()
            check(name)

    walk()
    page.goto(f"{server.url}/#/timeline?open={noor.records().items[0].id}")
    page.get_by_role("button", name="Forget", exact=True).wait_for()
    check("A memory")
    page.get_by_role("button", name="Forget", exact=True).press("Enter")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    check("A dialog")
    page.goto(f"{server.url}/#token={TOKEN}")
    expect(views.get_by_text("Screen")).to_be_visible()
    walk()
    assert found == []


def test_a_chat_without_a_model_notes_undoes_forgets_and_is_carried_on(page, visit, noor):
    page.set_viewport_size({"width": 360, "height": 700})
    log, replies = page.get_by_role("log"), page.locator(".reply")
    say(page, "I moved to Oslo.")
    expect(replies).to_contain_text(re.compile("Noted.*moved to Oslo.*It replaces.*moved to Bergen", re.DOTALL))
    press(log, "Undo")
    expect(log).not_to_contain_text("Oslo")
    assert any("Bergen" in record.text for record in noor.records())

    say(page, "My wifi password is Tr0ub4dor-horse.")
    expect(log.locator(".said .sealed")).to_be_visible()
    assert "Tr0ub4dor" not in page.content() + page.evaluate("JSON.stringify(localStorage)")
    say(page, "What am I allergic to?")
    expect(replies.last).to_contain_text("I am allergic to hazelnuts")
    say(page, "Please forget that I am allergic to hazelnuts")
    request = page.get_by_role("form", name="Request to forget")
    expect(request).to_contain_text(re.compile("Messages that will stay.*lives in Porto. forgotten"))
    assert violations(page) == []
    assert any("hazelnuts" in record.text for record in noor.records())
    press(request, "Forget for good")
    expect(request).to_have_count(0)
    expect(log).not_to_contain_text("I am allergic")
    assert [event.text for event in noor.events() if "hazelnuts" in event.text] == []
    say(page, "Where does Ines live?")
    expect(replies.last).to_contain_text("Ines lives in Porto")

    page.goto(page.url.partition("#")[0])
    follow(page, "Chats")
    follow(page, "My wifi password")
    expect(log.locator(".said")).to_have_count(3)
    expect(replies.last).to_contain_text("Ines lives in Porto")
    say(page, "Forget my favourite opera.")
    press(request, "It was no request: keep my message")
    expect(log.locator(".said")).to_have_count(4)
    assert page.locator("main").evaluate("main => main.scrollWidth") <= 360
    press(page, "Forget this chat")
    confirm(page, "Forget for good")
    assert [event for event in noor.events() if event.session.startswith("chat-")] == []


def test_typed_text_is_kept_for_its_user_and_nothing_is_left_for_the_next(page, server, visit, key, noor):
    message, topic = page.get_by_label("Message", exact=True), noor.topics.grep("Porto")[0].topic_id
    visit("core")
    page.get_by_label("How the assistant should behave").fill("Be brief.")
    visit(f"topics/{topic}")
    press(page, "Edit")
    for place in range(2):
        page.get_by_label("New fact").nth(place).fill(f"Unsaved {place}")
    visit("memories")
    press(page, "Remember")
    page.get_by_role("dialog").get_by_role("textbox").fill("The boat leaves at nine.")
    visit("chat")
    say(page, "Where does Ines live?")
    expect(page.locator(".reply").last).to_contain_text("Porto")
    page.context.set_offline(True)
    say(page, "Half a thought")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(page.get_by_role("log")).to_contain_text("Porto")
    page.context.set_offline(False)

    def sign_in_again(token):
        """The token that is held is refused, as after a restart of the server."""
        for held in keys.listed(noor):
            keys.revoke(noor, held.id)
        page.evaluate("import('./static/lib/state.js').then((state) => state.changed())")
        page.get_by_label("Token").fill(token())
        press(page, "Sign in")

    sign_in_again(key)
    expect(message).to_have_value("Half a thought")
    chat = page.url
    page.reload()
    visit("core")
    expect(page.get_by_label("How the assistant should behave")).to_have_value("Be brief.")
    visit(f"topics/{topic}")
    expect(page.get_by_label("New fact").nth(1)).to_have_value("Unsaved 1")
    visit("memories")
    press(page, "Remember")
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("The boat leaves at nine.")
    page.goto(chat)
    expect(message).to_have_value("Half a thought")

    sign_in_again(lambda: keys.create(noor.for_user("kim"), ["read", "write"])[1])
    expect(page.get_by_role("heading", name="Hello, Kim.")).to_be_visible()
    expect(message).to_have_value("")
    assert (page.evaluate("localStorage.length"), "Ines" in page.content(), "session" in page.url) == (0, False, False)
    page.complaints = [each for each in page.complaints if "Failed to load resource" not in each]


def test_an_administrator_chooses_a_model_stops_its_reply_and_looks_after_keys(page, server, noor):
    is_asked, may_reply = threading.Event(), threading.Event()

    def slowly(_):
        is_asked.set()
        return may_reply.wait(60) and "Too late."

    page.goto(f"{server.url}/#token={TOKEN}")
    follow(page, "choose a language model")
    with LLMServer(Status(401), "Yes.", slowly, "Hello.") as llm:
        page.get_by_label("Provider and model").fill("openai:stand-in")
        page.get_by_label("Address").fill(llm.url)
        press(page, "Test")
        expect(page.get_by_role("alert")).to_contain_text("openai:stand-in")
        assert "Failed to load" in page.complaints.pop()
        press(page, "Test")
        expect(page.get_by_text("It works, and answered “Yes.”")).to_be_visible()
        press(page, "Use this model")
        expect(page.get_by_text("In use: openai:stand-in")).to_be_visible()
        follow(page.get_by_role("navigation"), "Chat")
        say(page, "Tell me a long story.")
        expect(page).to_have_url(re.compile("session"))
        assert is_asked.wait(60)
        press(page, "Stop")
        expect(page.get_by_role("log")).to_contain_text("Stopped.")
        say(page, "Say hello.")
        expect(page.locator(".reply").last).to_contain_text("Hello.")
        may_reply.set()
    follow(page, "Settings")
    expect(page.get_by_role("progressbar", name="Finding facts and links")).to_be_visible()
    press(page, "Turn off")
    expect(page.get_by_text("None is in use")).to_be_visible()
    said = [event.text for event in noor.for_user("owner").events()]
    assert said == ["Tell me a long story.", "Say hello.", "Hello."]

    follow(page, "Users and keys")
    press(page, "New key")
    page.get_by_label("For the user").fill("bo")
    page.get_by_label("Shared memories that it reads").fill(noor.user)
    confirm(page, "Make the key")
    assert keys.find(noor, page.locator(".secret").inner_text()).shared == {noor.user: "read"}
    expect(page.get_by_role("row", name=noor.user)).to_contain_text("bo")
    assert violations(page) == []
    press(page.get_by_role("list", name="Keys").get_by_role("listitem").filter(has_text=noor.user).first, "Revoke")
    confirm(page, "Revoke")
    expect(page.get_by_role("row", name=noor.user)).to_have_count(0)
    press(page, f"Delete {noor.user}")
    page.get_by_label("Type the user's name").fill(noor.user)
    confirm(page, "Delete for good")
    expect(page.get_by_role("list", name="Users")).not_to_contain_text(noor.user)


def test_a_dropped_folder_the_audit_trail_and_settings_for_a_plain_user(page, visit, noor, tmp_path):
    (notes := tmp_path / "notes" / "trips").mkdir(parents=True)
    (notes / "auger.md").write_text("# Kit\n\nPack the ice auger.")
    (notes.parent / "old.txt").write_bytes("Привет, это старый файл".encode("cp1251"))
    visit("import")
    box, tools = page.locator(".drop").bounding_box(), page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(notes.parent)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        tools.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 20, "y": box["y"] + 20, "data": dragged})
    expect(page.locator(".notes")).to_contain_text("fill in “Encoding” above")
    assert noor.search("auger")
    page.get_by_label("Encoding").fill("cp1251")
    with page.expect_file_chooser() as choosing:
        press(page, "Choose a folder")
    choosing.value.set_files(notes.parent)
    expect(page.get_by_text("1 imported, 1 skipped")).to_be_visible()
    assert noor.search("старый")

    kept, gone = noor.vault.add("Bike lock", "heron-4411"), noor.vault.add("Shed", "egret-7002")
    noor.vault.reveal(kept.id)
    noor.vault.forget(gone.id)
    visit("vault?q=nothing")
    expect(page.get_by_role("row").locator("td:nth-child(3)")).to_have_text(["Destroyed item 1", "Bike lock"] * 2)
    visit("settings")
    expect(page.get_by_text("English only")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("model|languages"))).to_have_count(0)
    expect(page.get_by_role("link", name="Users and keys")).to_have_count(0)
    press(page, "Change")
    page.get_by_label("Your names").fill("Noor\nNora")
    page.get_by_label("Time zone", exact=True).fill("Europe/Oslo")
    confirm(page, "Save")
    expect(page.get_by_text("Noor, Nora · Europe/Oslo")).to_be_visible()
    assert (noor.profile().names, noor.profile().timezone) == (("Noor", "Nora"), "Europe/Oslo")
