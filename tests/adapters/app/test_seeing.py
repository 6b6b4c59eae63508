"""Seeing and mending memory. The store is seeded by a stand-in reader, and the server runs no model."""

import re
import uuid
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from keepsay import Memory, PackItem
from keepsay._api.host.basics import Draft
from keepsay._api.host.conversations import add_drafts
from tests.adapters.app.test_flows import confirm, follow, panel, press
from tests.support.axe import violations
from tests.support.serving import serving
from tests.support.story import read_as_a_story, tell

DRAWING = "document.querySelector('.drawing')._cyreg.cy"


@pytest.fixture(scope="module")
def server(home):
    settings = {"KEEPSAY_CONFIG": str(home / "config.toml"), "KEEPSAY_LLM": "none", "KEEPSAY_UNDERSTANDING": "none"}
    with serving(home / "memory.db", "serve", "--no-worker", env=settings) as served:
        yield served


@pytest.fixture
def noor(server, home, monkeypatch):
    monkeypatch.setenv("KEEPSAY_CONFIG", str(home / "config.toml"))
    read_as_a_story(monkeypatch)
    with Memory(home / "memory.db", uuid.uuid4().hex, embedder="none", background=False) as memory:
        tell(memory)
        yield memory


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title))


def centre(page):
    return page.locator(".heading h2").first


def test_the_graph_shows_dated_relations_and_is_mended_by_id(page, visit, noor):
    visit("graph")
    expect(centre(page)).to_have_text("Noor")
    relations = section(page, "Relations")
    expect(relations).to_contain_text(re.compile("Noor lives in Lyon11 Jan 2024 to 16 Aug 2024"))
    expect(page.locator(".drawing canvas").first).to_be_attached()
    assert set(page.evaluate(f"{DRAWING}.nodes().map(node => node.data('type'))")) == {
        "person",
        "place",
        "organisation",
    }
    ended = f"{DRAWING}.edges('[?ended]')"
    assert page.evaluate(f"{ended}.data('label')") == "lives in\nJan 2024 to Aug 2024"
    page.evaluate(f"void {ended}.emit('tap')")
    expect(panel(page).locator(".statement")).to_have_text("I live in Lyon.")

    relations.get_by_role("link", name="Ines", exact=True).first.press("Enter")
    expect(page.locator(".heading")).to_be_focused()
    expect(section(page, "Known about Ines")).to_contain_text(re.compile("lives in Porto.*About Ines"))
    follow(section(page, "Relations"), "My sister Ines")
    expect(panel(page).locator(".statement")).to_have_text("My sister Ines lives in Porto.")
    assert violations(page) == []

    follow(page.locator(".entities"), "Nessa")
    expect(centre(page)).to_have_text("Nessa")
    press(page, "Merge")
    page.get_by_role("dialog").get_by_label("Find a name").fill("ines")
    expect(page.get_by_role("radio")).to_have_count(1)
    page.get_by_role("radio").check()
    assert violations(page) == []
    confirm(page, "Merge")
    expect(page.locator(".heading")).to_contain_text(re.compile("Ines.*Also:.*Nessa"))
    press(page, "Split")
    page.get_by_label("Which name?").select_option(label="Nessa")
    confirm(page, "Split")
    expect(centre(page)).to_have_text("Nessa")

    follow(page.locator(".entities"), "Sam")
    expect(centre(page)).to_have_text("Sam")
    press(page, "Split")
    page.get_by_label("Sam works at Fjordlab.").check()
    confirm(page, "Split")
    expect(page.locator(".heading")).to_contain_text("1 mention")
    follow(page, "Its timeline")
    expect(page.get_by_label("About")).to_have_value("Sam")
    page.get_by_label("Before").fill("2025-01-01")
    press(page, "Show")
    expect(page).to_have_url(re.compile("until=2025"))
    expect(page.locator(".excerpt")).to_have_text(["Sam works at Fjordlab."])
    page.go_back()
    page.go_back()
    press(page, "Rename")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Sam Cole\n")
    expect(centre(page)).to_have_text("Sam Cole")
    assert [each.target_name for each in noor.graph.entity("Sam Cole").relations] == ["Fjordlab"]
    follow(page.locator(".entities"), "Noor")
    expect(centre(page)).to_have_text("Noor")
    press(page, "Rename")
    page.get_by_role("dialog").get_by_label("Name").fill("Noor Haddad")
    confirm(page, "Rename")
    expect(centre(page)).to_have_text("Noor Haddad")


def test_changes_are_confirmed_and_undone_by_keyboard(page, visit, noor):
    visit("changes")
    doubts, changes = page.locator(".doubts > li"), page.locator(".changes > li")
    expect(doubts).to_contain_text([re.compile("Oslo.*50% likely.*Bergen"), re.compile("Fjordlab.*Bayer")])
    expect(changes.first).to_contain_text("Oslo")
    assert violations(page) == []
    doubts.first.get_by_role("button", name="Keep both").press("Enter")
    expect(doubts).to_have_count(1)
    for _ in ("the later", "the earlier", "Confirm"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(doubts).to_have_count(0)
    expect(changes.nth(1)).to_contain_text(re.compile("might work at Fjordlab.*Replaced.*Bayer"))
    press(page.get_by_role("group", name="I live in Lyon."), "Undo")
    expect(page.get_by_role("button", name="Undo")).to_have_count(1)
    outdated = [record.text for record in noor.records(outdated=True) if record.superseded]
    assert outdated == ["Noor: I work at Bayer."]

    follow(page.locator("main"), "moved to Bergen")
    press(panel(page), "Correct")
    confirm(page, "Save")
    expect(page.get_by_text("Nothing was changed.")).to_be_visible()
    visit("timeline")
    expect(page.locator(".memory").first).to_contain_text("I might live in Oslo.")


def test_topics_are_arranged_and_the_tree_keeps_to_a_kind(page, visit, noor):
    def topic_of(words):
        return noor.topics.grep(words)[0]

    title = page.get_by_role("heading", level=1)
    visit(f"topics/{topic_of('Porto').topic_id}")
    press(page, "Split")
    page.get_by_label("Title").fill("Sister")
    press(page.get_by_role("dialog"), "Split")
    expect(page.get_by_role("alert")).to_have_text("Tick at least one fact.")
    page.get_by_label("lives in Porto").check()
    confirm(page, "Split")
    expect(title).to_have_text("Sister")
    press(page, "Rename")
    page.get_by_label("Title").fill("  ")
    press(page.get_by_role("dialog"), "Rename")
    expect(page.get_by_role("alert")).to_contain_text("title")
    page.get_by_label("Title").fill("Family news")
    confirm(page, "Rename")
    expect(title).to_have_text("Family news")
    press(page, "Edit")
    page.get_by_label("Title").fill(" ")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("title")
    press(page, "Cancel")
    page.complaints = [each for each in page.complaints if "400" not in each]

    visit(f"topics/{topic_of('Sam works').topic_id}")
    press(page, "Move facts")
    page.get_by_label("Sam works").check()
    page.get_by_role("combobox").select_option(label="Family news")
    assert violations(page) == []
    confirm(page, "Move")
    expect(title).to_have_text("Family news")
    expect(page.locator("main .excerpt")).to_have_count(2)

    visit("memories?by=topic&kind=semantic")
    expect(page.locator(".tree summary")).to_have_text(["Family news2 facts"])
    follow(page.get_by_role("navigation", name="Kinds"), "Procedural")
    expect(page.get_by_text("No topic holds this kind")).to_be_visible()

    work = topic_of("Bayer").title
    visit(f"topics/{topic_of('Porto').topic_id}")
    press(page, "Merge")
    page.get_by_role("combobox").select_option(label=work)
    confirm(page, "Merge")
    expect(title).to_have_text(work)
    expect(section(page, "Family news")).to_contain_text("lives in Porto")


def test_hits_say_who_spoke_and_whether_they_fit_and_a_task_its_lesson(page, visit, noor, tmp_path):
    rule = PackItem(kind="semantic", text="Rope up on a glacier.", at=datetime(2024, 5, 1, tzinfo=UTC))
    noor.packs.create(tmp_path / "ice.pack", [rule], name="ice", title="Ice", author="Kari")
    noor.packs.add(tmp_path / "ice.pack")
    add_drafts(noor, [Draft(type="frame", text="Glacier tours, from 900 kroner", metadata={"app": "Firefox"})])
    goal = "Find a flat " + "near the sea, " * 30 + "that takes cats"
    task = noor.task(goal)
    task.finish(success=False, lesson="Ask about pets first")

    visit("search?q=glacier")
    expect(page.get_by_role("link", name="Rope up")).to_contain_text("Kari")
    expect(page.get_by_role("link", name="Glacier tours")).to_contain_text("Firefox")
    visit("search?q=zebra+quartz+tundra+violin+postcard")
    expect(page.get_by_role("heading", name="Nothing fits")).to_be_visible()
    expect(page.get_by_text("Nessa sent a postcard.")).to_be_hidden()
    page.get_by_text("weak hit").press("Enter")
    expect(page.get_by_text("Nessa sent a postcard.")).to_be_visible()
    assert violations(page) == []

    visit(f"tasks/{task.id}")
    expect(section(page, "Goal")).to_contain_text(goal)
    expect(section(page, "What was learned")).to_contain_text("Ask about pets first")
    assert violations(page) == []
