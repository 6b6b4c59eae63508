"""Chatting, looking after a store, and reaching all of it by keyboard."""

import itertools

from playwright.sync_api import expect

from keepsay._api.host import keys
from tests.support.axe import violations
from tests.support.serving import TOKEN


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
