"""Replies for a scripted model that plays the managers."""

from keepsay._extract.llm.kinds import MANAGERS
from tests.support.llm import ScriptedLLM

# What docs/models.md promises, without the call for links and the user's own instructions and record types.
MAX_CALLS_PER_SHEET, MAX_PROMPT_TOKENS = 7, 9000
NOTHING = {manager.name: [] for manager in MANAGERS}


def routing(*kinds):
    """Sends every event to these managers."""
    return {manager.kind: list(range(1, 41)) if manager.kind in kinds else [] for manager in MANAGERS}


def replies(**proposals):
    """By schema name, for a model that makes these proposals of each kind."""
    return {"Routing": routing(*proposals), "Linking": {"names": [], "causes": []}, "Proposals": NOTHING | proposals}


def proposing(**proposals):
    return ScriptedLLM(**replies(**proposals))


def fact(quote, text, attribute, value, **details):
    usual = {"event": 1, "subject": "Ana", "holds": True, "relation": "new", "known": None, "block": "human"}
    return {"quote": quote, "text": text, "attribute": attribute, "value": value} | usual | details
