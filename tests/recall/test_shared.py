import asyncio

import pytest

from keepsay import AsyncMemory, InputError, NotFoundError, VaultError
from tests.support.llm import ScriptedLLM, call

POLICY = "Refunds are paid within 30 days."


@pytest.fixture(autouse=True)
def no_trained_models(own_settings, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")


def team(memory):
    """Ana reads Acme's memory, which reads Holding's. Bo is a colleague."""
    memory.for_user("holding").add("Refunds at Holding are secret.")
    memory.for_user("bo").add("My refunds are Bo's secret.")
    acme = memory.for_user("acme", shared=["holding"])
    acme.add(POLICY, at="2024-01-02", scope="support", metadata={"seats": 20})
    ana = memory.for_user("ana", shared=["acme"])
    ana.add("I asked about refunds for order 77.", at="2024-01-01", metadata={"seats": 5})
    return ana, acme


def owners(hits):
    return [hit.user for hit in hits]


def test_own_and_shared_memory_are_read_together_and_no_others(memory):
    ana, acme = team(memory)
    hits = ana.search("Within how many days are refunds paid?", explain=True)
    assert owners(hits) == ["acme", "ana"]
    assert [hit.score for hit in hits] == pytest.approx([sum(hit.explanation.signals.values()) for hit in hits])
    assert owners(ana.search("refunds for order 77", 1)) == ["ana"]
    assert ana.get(hits[0].id).text == ana.history(hits[0].id)[0].text == POLICY
    line = f"someone (shared by acme): {POLICY}"
    prompt = ana.augment([{"role": "user", "content": "When are refunds paid?"}])[0]["content"]
    for text in (ana.context("refunds").text, prompt):
        assert line in text
        assert "secret" not in text
    assert "(shared by acme)" in ana.ask("When are refunds paid?").text
    assert owners(ana.for_user("ana").search("refunds")) == ["ana"]
    assert "ana" not in owners(acme.search("refunds"))
    assert owners(memory.for_user("new", shared=["acme", "missing"]).search("refunds")) == ["acme"]
    assert [user.name for user in memory.users()] == ["acme", "ana", "bo", "holding"]


def test_filters_apply_in_each_memory(memory):
    ana, _ = team(memory)
    assert owners(ana.search("refunds", metadata={"seats": {"gte": 10}})) == ["acme"]
    assert owners(ana.search("refunds", scope=[None])) == ["ana"]
    assert sorted(owners(ana.search("refunds", scope=["support", None], metadata={"seats": "*"}))) == ["acme", "ana"]


def test_a_memory_in_which_nothing_fits_does_not_lead(file_memory):
    file_memory.for_user("acme").add_many({"text": f"Refunds for plan {n} are paid in {n} days."} for n in range(8))
    ana = file_memory.for_user("ana", shared=["acme"])
    ana.add("The days are short in my town.")
    assert owners(ana.search("In how many days are refunds paid?"))[-1] == "ana"


def test_they_share_one_budget(file_memory):
    for name in ("ana", "acme"):
        file_memory.for_user(name).add_many({"text": f"Heron {n} of {name} flew over the lake."} for n in range(30))
    file_memory.for_user("acme").core.set("persona", "Be brief.")
    context = file_memory.for_user("ana", shared=["acme"]).context("heron", 300)
    assert 250 < context.tokens <= 300
    assert "- (shared by acme) Persona: Be brief." in context.text


def test_nothing_that_a_reader_does_changes_the_shared_memory(memory):
    ana, acme = team(memory)
    fact = acme.remember("The capital of Peru is Lima.")
    before = acme.events().items
    ana.remember("The capital of Peru is Cusco.")
    ana.remember("The capital of Peru is Arequipa.")
    ana.consolidate()
    for change in (ana.forget, ana.restore, lambda id: ana.correct(id, "It is Cusco.")):
        with pytest.raises(NotFoundError):
            change(fact.id)
    found = {(hit.user, hit.text.split()[-1], hit.superseded) for hit in ana.search("capital of Peru", 3)}
    assert found == {("acme", "Lima.", False), ("ana", "Cusco.", True), ("ana", "Arequipa.", False)}
    ana.forget(everything=True)
    memory.delete_user("ana")
    assert acme.events().items == before


def test_what_is_forgotten_or_deleted_there_is_gone_for_its_readers(memory):
    ana, acme = team(memory)
    acme.forget(ana.search("refunds paid", 1)[0].id)
    acme.add("Refunds take a week.")
    assert [hit.text for hit in ana.search("refunds") if hit.user == "acme"] == ["Refunds take a week."]
    memory.delete_user("acme")
    memory.for_user("cy").add("Refunds are Cy's secret.")
    assert owners(ana.search("refunds")) == ["ana"]


def test_every_tool_reads_both(file_memory):
    ana, acme = team(file_memory)
    fact = acme.remember("Our colleague Ida Lund handles refunds.", "semantic")
    acme.consolidate()
    acme.topics.rename(acme.topics.list()[0].id, "Support")
    tools = {tool.name: tool for tool in ana.tools()}
    both = [tools["search"](query="refunds"), tools["grep"](pattern="refunds"), tools["timeline"](since="2020-01-01")]
    for text in both:
        assert f'someone (shared by acme): "{POLICY}"' in text
        assert 'user: "I asked' in text
        assert "secret" not in text
    assert (both[1].index(POLICY) < both[1].index("I asked")) is not (both[2].index(POLICY) < both[2].index("I asked"))
    assert POLICY in tools["timeline"](since="2020-01-01", after=ana.events().items[0].id)
    for text in (
        tools["read"](reference=fact.id),
        tools["follow"](start="Ida Lund"),
        tools["read_topic"](topic="Support"),
    ):
        assert f'(shared by acme): "{fact.text}"' in text
    assert f"Support ({acme.topics.list()[0].facts}, shared by acme)" in tools["list_topics"]()
    assert owners(ana.search("Ida Lund", kind="topic")) == ["acme"]
    with pytest.raises(NotFoundError):
        tools["read"](reference=file_memory.for_user("bo").events().items[0].id)


def test_a_model_can_cite_a_shared_memory_and_the_turn_stays_the_users(open_memory):
    _, acme = team(open_memory())
    (policy,) = acme.events()
    llm = ScriptedLLM(call("grep", pattern="30 days"), f"In 30 days [{policy.id[:8]}].")
    ana = open_memory(user="ana", llm=llm, shared=["acme"])
    assert owners(ana.ask("How long does it take?").hits) == ["acme"]
    assert "30 days" in ana.chat("When are refunds paid?").text
    assert POLICY in llm.requests[-1].instructions
    assert ana.events().items[-1].text == "In 30 days."
    assert (acme.events().items, acme.status().usage) == ([policy], [])


def test_no_vault_value_crosses(memory):
    ana, acme = team(memory)
    items = [acme.vault.add(f"wifi {each}", f"Heron-4815-{each}", sensitivity=each) for each in ("low", "high")]
    acme.add("The wifi is Heron-4815-low.", session="Heron-4815-high")
    ana.add(f"Show me the wifi [vault:{items[0].id}].")
    assert "Heron-4815-low" in acme.context("wifi").text
    tools = {tool.name: tool for tool in ana.tools()}
    read = [ana.search("wifi"), ana.search("wifi", kind="vault"), ana.context("wifi"), ana.ask("What is the wifi?")]
    read += [tools["search"](query="wifi"), tools["grep"](pattern="wifi"), ana.get(items[0].id), ana.vault.list()]
    assert "The wifi is [vault:" in read[2].text
    assert "Heron-4815" not in repr(read)
    assert ana.search("wifi", session="Heron-4815-high") == []
    for item in items:
        with pytest.raises((NotFoundError, VaultError)):
            ana.vault.reveal(item.id)


def test_a_readers_retention_leaves_the_shared_memory_alone(open_memory, monkeypatch):
    _, acme = team(open_memory())
    monkeypatch.setenv("KEEPSAY_RETENTION", '{"*": 1}')
    ana = open_memory(user="ana", shared=["acme"])
    ana.consolidate()
    ana.history(acme.events().items[0].id)
    next(tool for tool in ana.tools() if tool.name == "list_topics")()
    assert owners(ana.search("refunds")) == ["acme"]
    assert acme.status().pending


def test_the_setting_the_flag_and_asyncio(file_store, open_memory, keepsay, monkeypatch):
    team(open_memory())
    assert "shared by acme" in keepsay("search", "refunds", "--user", "ana", "--shared", "acme").stdout
    monkeypatch.setenv("KEEPSAY_SHARED", "acme, bo")
    assert sorted(owners(open_memory(user="bo").search("refunds"))) == ["acme", "bo"]
    assert owners(open_memory(user="bo", shared=[]).search("refunds")) == ["bo"]

    async def search():
        async with AsyncMemory(file_store, shared=["bo"], embedder="none", background=False) as memory:
            return [*await memory.search("refunds"), *await memory.for_user("x", shared=["acme"]).search("refunds")]

    assert owners(asyncio.run(search())) == ["bo", "acme"]


@pytest.mark.parametrize("shared", [[""], [None], 5, {"acme": "read"}, [f"team {n}" for n in range(17)]])
def test_bad_names_are_refused(file_memory, shared):
    with pytest.raises(InputError):
        file_memory.for_user("ana", shared=shared)
