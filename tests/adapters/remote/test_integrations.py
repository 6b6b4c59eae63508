"""Each adapter does over a connection what tests/integrations holds it to locally."""

import pytest

import keepsay
from keepsay.integrations import mem0
from tests.integrations import test_anthropic, test_langgraph, test_openai_agents, test_pydantic_ai
from tests.support.serving import TOKEN


@pytest.mark.parametrize(
    "check",
    [
        test_anthropic.test_claude_reads_in_one_run_what_it_wrote_in_another,
        test_anthropic.test_clearing_leaves_the_rest_of_memory,
        test_langgraph.test_a_graph_remembers_between_runs,
        test_langgraph.test_a_key_can_be_put_again_after_a_delete,
        test_openai_agents.test_it_behaves_as_the_sdks_own_session_does,
        test_openai_agents.test_an_agent_carries_on_from_its_earlier_run,
        test_pydantic_ai.test_an_agent_recalls_what_it_remembered_in_its_scope,
        test_pydantic_ai.test_a_bad_call_goes_back_to_the_model,
    ],
    ids=lambda check: check.__name__,
)
def test_a_framework(remote, check):
    check(remote)


@pytest.mark.parametrize("is_bound", [False, True])
def test_mem0(url, user, new_key, is_bound):
    with keepsay.connect(url, new_key("read", "write") if is_bound else TOKEN) as served:
        memory = mem0.Memory(memory=served)
        id = memory.add("I like tea.", user_id=user, agent_id=user)["results"][0]["id"]
        memory.update(id, "I like mint tea.")
        assert memory.get(id)["memory"] == memory.search("tea", agent_id=user)["results"][0]["memory"]
        assert [each["new_memory"] for each in memory.history(id)] == ["I like tea.", "I like mint tea."]
        exported = memory.get_all(user_id=user)
        assert memory.import_memories(exported) == 0
        memory.delete(id)
        assert (memory.get(id), memory.import_memories(exported)) == (None, 1)
        memory.reset()
        assert memory.get_all(user_id=user) == {"results": []}


@pytest.mark.parametrize("ids", [{"user_id": "bo"}, {"agent_id": "helper"}])
def test_mem0_says_whom_a_users_key_reaches(url, new_key, ids):
    with keepsay.connect(url, new_key("read", "write")) as served, pytest.raises(ValueError, match="reaches only"):
        mem0.Memory(memory=served).add("I like tea.", **ids)
