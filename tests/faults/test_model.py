"""Holds the store to a dictionary, over any sequence of operations."""

import itertools

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from keepsay import NotFoundError
from tests.support.derived import derived_memory

STATEMENTS = st.builds(
    str.format,
    st.sampled_from(["{} lives in {}.", "{} visited {} yesterday.", "{} likes {}.", "{} no longer likes {}."]),
    st.sampled_from(["Dana", "Omar"]),
    st.sampled_from(["Oslo", "Rome", "Lima"]),
)
DAYS = st.integers(1, 4).map("2026-05-0{}".format)
PICKS = st.integers(0, 100)


def test_the_store_behaves_as_its_model(memory, tmp_path):
    users = (memory.for_user(f"user {n}") for n in itertools.count())

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.memory = next(users)
            self.texts, self.refs, self.forgotten, self.barred = {}, {}, set(), set()

        def pick(self, number):
            return list(self.texts)[number % len(self.texts)]

        @rule(text=STATEMENTS, at=DAYS, ref=st.sampled_from([None, None, "a", "b"]))
        def add(self, text, at, ref):
            event = self.memory.add(text, at=at, ref=ref)
            if ref in self.barred:
                assert event.text == ""
            elif self.texts.get(self.refs.get(ref)) == text:
                assert event.id == self.refs[ref]
            else:
                self.texts.pop(self.refs.get(ref), None)
                self.texts[event.id] = text
                self.refs |= {ref: event.id} if ref else {}

        @precondition(lambda self: self.texts)
        @rule(number=PICKS, text=STATEMENTS)
        def correct(self, number, text):
            before = {event.id for event in self.memory.events().items}
            assert self.memory.correct(self.pick(number), text).text
            self.texts |= {event.id: text for event in self.memory.events().items if event.id not in before}

        @precondition(lambda self: self.texts)
        @rule(number=PICKS)
        def forget(self, number):
            id = self.pick(number)
            assert self.memory.forget(id) >= 1
            del self.texts[id]
            self.forgotten.add(id)
            self.barred |= {ref for ref, holder in self.refs.items() if holder == id}

        @rule()
        def rebuild(self):
            self.memory.consolidate()
            before = derived_memory(self.memory)
            self.memory.rebuild()
            assert derived_memory(self.memory) == before

        @rule()
        def move_by_export(self):
            self.memory.consolidate()
            self.memory.export(tmp_path / "export.jsonl")
            before, self.memory = derived_memory(self.memory), next(users)
            self.memory.import_files(tmp_path / "export.jsonl")
            self.memory.consolidate()
            assert derived_memory(self.memory) == before

        @invariant()
        def holds_what_the_model_holds(self):
            assert {event.id: event.text for event in self.memory.events().items} == self.texts
            assert {hit.id for hit in self.memory.search("Dana Omar", 100, kind="event")} == self.texts.keys()
            assert all(set(sources) <= self.texts.keys() for _, _, _, sources, _ in derived_memory(self.memory))
            for id in self.forgotten:
                with pytest.raises(NotFoundError):
                    self.memory.get(id)

    run_state_machine_as_test(Machine, settings=settings(max_examples=12, stateful_step_count=15))
