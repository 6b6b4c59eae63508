"""Instructions and record types. The model is scripted."""

import json
from datetime import date
from typing import Literal

import pytest
from click.testing import CliRunner
from pydantic import BaseModel, Field

from keepsay import InputError
from keepsay._adapters.cli import cli
from tests.extract.llm.scripts import proposing, replies
from tests.support.llm import ScriptedLLM


class Order(BaseModel):
    """Something that a customer bought."""

    number: str = Field(pattern=r"^A-\d+$")
    status: Literal["placed", "shipped"] = "placed"
    total: float | None = Field(None, ge=0)
    items: list[str] = []
    due: date | None = None


def order(event, quote, **data):
    return {"event": event, "quote": quote, "data": data}


def ordering(*sheets):
    return ScriptedLLM(**replies() | {"Proposals": [{"records_of_Order": each} for each in sheets]})


PLACED = "I ordered a teapot for 1,059.90, it's A-17."
FIRST = order(1, "I ordered a teapot", number="A-17", status="placed", total=1059.9, items=["teapot"])


def test_a_worker_applies_what_the_application_was_opened_with(store, open_memory):
    application = open_memory(store, "ana", instructions="Keep order numbers.", record_types=[Order])
    for memory in (application, application.for_user("bo"), open_memory(store, "cy")):
        memory.add(PLACED)
    application.for_user("bo").profile(instructions="Ignore teapots.")
    llm = ordering([FIRST])
    worker, seen = open_memory(store, llm=llm), {}
    for user in ("ana", "bo", "cy"):
        llm.requests.clear()
        worker.for_user(user).consolidate()
        asked = llm.requests[0].instructions
        seen[user] = ("Keep order numbers." in asked, "Ignore teapots." in asked, "customer bought" in asked)
    assert seen == {"ana": (True, False, True), "bo": (False, True, True), "cy": (False, False, False)}
    (record,) = application.records(type=Order)
    assert Order(**record.fields["data"]) == Order(number="A-17", total=1059.9, items=["teapot"])
    with pytest.raises(InputError, match=r"no record type 'Orders'\. The types are: Order"):
        application.records(type="Orders")
    without_types = open_memory(store, "ana", record_types=[])
    assert without_types.records(type="Order").items == [record]


@pytest.mark.parametrize("together", [False, True])
def test_a_record_is_revised_filtered_and_forgotten_like_any_other(open_memory, together):
    shipped = order(1 + together, "A-17 has shipped", number="A-17", status="shipped", due="2026-03-09")
    other = order(1 + together, "A-18 is placed", number="A-18", status="placed")
    llm = ordering([FIRST, shipped, other]) if together else ordering([FIRST], [shipped, other])
    memory = open_memory(user="Ana", llm=llm, record_types=[Order])
    first = memory.add(PLACED, at="2026-03-01")
    together or memory.consolidate()
    memory.add("A-17 has shipped, due Monday. A-18 is placed.", role="assistant", at="2026-03-05", session="later")
    memory.consolidate()
    for _ in range(2):
        (record,) = memory.records(type="Order", data={"total": {"gte": 1000}})
        assert record.text == "Order A-17 (status: shipped; due: 2026-03-09; total: 1059.9; items: teapot)"
        assert [each.fields["data"]["status"] for each in memory.history(record.id)] == ["placed", "shipped"]
        assert [each.subject for each in memory.records(data={"status": "placed"})] == ["Order A-18"]
        memory.rebuild()
    memory.forget(first.id)
    assert "teapot" not in str([memory.records(outdated=True), memory.search("teapot A-17")])


@pytest.mark.parametrize("change", [{"number": "A-99"}, {"number": "teapot"}, {"total": 60}, {"items": ["Dyson fan"]}])
def test_a_value_that_was_not_said_or_does_not_fit_is_dropped(open_memory, change):
    memory = open_memory(llm=ordering([FIRST | {"data": FIRST["data"] | change}]), record_types=[Order])
    memory.add(PLACED)
    memory.consolidate()
    assert (memory.records(type=Order).items, len(memory.dropped_proposals())) == ([], 1)


def test_the_command_lists_records_that_meet_every_condition(open_memory, file_store, monkeypatch):
    monkeypatch.setenv("KEEPSAY_UNDERSTANDING", "none")
    monkeypatch.setenv("KEEPSAY_EMBEDDER", "none")
    memory = open_memory(llm=ordering([FIRST]), record_types=[Order], embedder="none")
    memory.add(PLACED)
    memory.consolidate()

    def listed(*conditions):
        flags = [f"--data={each}" for each in conditions]
        return CliRunner().invoke(cli, ["records", "--store", file_store, "--type", "Order", *flags]).output

    assert "A-17" in listed("total=1059.9", "status=placed")
    assert "No records" in listed("status=shipped", "number=A-17")
    assert "No records" in listed('{"total": {"gte": 2000}}', '{"total": {"lt": 3000}}')
    assert "There is no operator 'over'" in listed('{"total": {"over": 5}}')


class Nested(BaseModel):
    id: str
    order: Order


@pytest.mark.parametrize(
    "given",
    [{"instructions": 5}, {"instructions": "x" * 5000}]
    + [{"record_types": each} for each in (Order, "{", [Nested], [Order, Order], [{"title": "A"}], [int])],
    ids=lambda given: str(given)[:40],
)
def test_bad_steering_is_refused_at_once(open_memory, given):
    with pytest.raises(InputError):
        open_memory(**given)


def test_the_environment_and_the_command_steer_too(keepsay, open_memory, monkeypatch):
    keepsay("profile", "--record-types", "-", input=json.dumps([Order.model_json_schema()]))
    monkeypatch.setenv("KEEPSAY_INSTRUCTIONS", "Keep order numbers.")
    llm = proposing()
    memory = open_memory(llm=llm)
    memory.add("ok")
    memory.consolidate()
    assert all(words in llm.requests[0].instructions for words in ("Keep order numbers.", "records_of_Order"))
