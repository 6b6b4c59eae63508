"""Long-term memory for LLM agents and their users."""

import importlib as _importlib
import typing as _typing

from keepsay._base.errors import (
    BudgetError,
    ConflictError,
    InputError,
    KeepsayError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    QuotaError,
    StoreError,
    VaultError,
)

if _typing.TYPE_CHECKING:
    from keepsay._adapters.remote.memory import connect, connect_async
    from keepsay._api.asynchronous import AsyncChatReply, AsyncMemory, AsyncTask
    from keepsay._api.memory import Memory
    from keepsay._api.status import Failure, Status
    from keepsay._api.vault import Vault
    from keepsay._ask.results import Answer, ChatReply
    from keepsay._base.tools import Tool
    from keepsay._base.types import (
        Context,
        DroppedProposal,
        Event,
        Explanation,
        Hit,
        Limits,
        Page,
        Profile,
        Record,
        User,
    )
    from keepsay._exchange.packs.packs import Packs
    from keepsay._exchange.packs.types import Pack, PackItem
    from keepsay._exchange.sync import SyncReport
    from keepsay._graph.graph import Graph
    from keepsay._graph.types import Edge, Entity, Neighbourhood, Node, Relation
    from keepsay._models.custom import LanguageModel
    from keepsay._models.embedder import Embedder
    from keepsay._records.core import Core
    from keepsay._records.types import CoreBlock, Forgetting
    from keepsay._runtime.metering import Usage
    from keepsay._sources.protocol import Importer, ImportFile
    from keepsay._sources.report import Import, ImportNote, ImportReport
    from keepsay._tasks.task import Task
    from keepsay._tasks.types import Boundary, Revision, Step, TaskInfo, TaskNode, TaskState, Verdict
    from keepsay._topics.topics import Topics
    from keepsay._topics.types import Topic, TopicDocument, TopicLink, TopicMatch, TopicSection
    from keepsay._vault.items import VaultAccess, VaultItem

    __version__: str

# These load when first used, so that importing keepsay stays instant.
_LAZY = {
    "_base.tools": ("Tool",),
    "_base.types": (
        "Context",
        "DroppedProposal",
        "Event",
        "Explanation",
        "Hit",
        "Limits",
        "Page",
        "Profile",
        "Record",
        "User",
    ),
    "_adapters.remote.memory": ("connect", "connect_async"),
    "_topics.types": ("Topic", "TopicDocument", "TopicLink", "TopicMatch", "TopicSection"),
    "_topics.topics": ("Topics",),
    "_api.asynchronous": ("AsyncChatReply", "AsyncMemory", "AsyncTask"),
    "_records.types": ("CoreBlock", "Forgetting"),
    "_records.core": ("Core",),
    "_graph.types": ("Edge", "Entity", "Neighbourhood", "Node", "Relation"),
    "_graph.graph": ("Graph",),
    "_exchange.sync": ("SyncReport",),
    "_exchange.packs.types": ("Pack", "PackItem"),
    "_exchange.packs.packs": ("Packs",),
    "_vault.items": ("VaultAccess", "VaultItem"),
    "_api.vault": ("Vault",),
    "_ask.results": ("Answer", "ChatReply"),
    "_sources.protocol": ("ImportFile", "Importer"),
    "_sources.report": ("Import", "ImportNote", "ImportReport"),
    "_tasks.types": ("Boundary", "Revision", "Step", "TaskInfo", "TaskNode", "TaskState", "Verdict"),
    "_tasks.task": ("Task",),
    "_runtime.metering": ("Usage",),
    "_models.custom": ("LanguageModel",),
    "_models.embedder": ("Embedder",),
    "_api.memory": ("Memory",),
    "_api.status": ("Failure", "Status"),
}

__all__ = [
    "Answer",
    "AsyncChatReply",
    "AsyncMemory",
    "AsyncTask",
    "Boundary",
    "BudgetError",
    "ChatReply",
    "ConflictError",
    "Context",
    "Core",
    "CoreBlock",
    "DroppedProposal",
    "Edge",
    "Embedder",
    "Entity",
    "Event",
    "Explanation",
    "Failure",
    "Forgetting",
    "Graph",
    "Hit",
    "Import",
    "ImportFile",
    "ImportNote",
    "ImportReport",
    "Importer",
    "InputError",
    "KeepsayError",
    "LanguageModel",
    "Limits",
    "Memory",
    "MissingExtraError",
    "ModelError",
    "Neighbourhood",
    "Node",
    "NotFoundError",
    "Pack",
    "PackItem",
    "Packs",
    "Page",
    "Profile",
    "QuotaError",
    "Record",
    "Relation",
    "Revision",
    "Status",
    "Step",
    "StoreError",
    "SyncReport",
    "Task",
    "TaskInfo",
    "TaskNode",
    "TaskState",
    "Tool",
    "Topic",
    "TopicDocument",
    "TopicLink",
    "TopicMatch",
    "TopicSection",
    "Topics",
    "Usage",
    "User",
    "Vault",
    "VaultAccess",
    "VaultError",
    "VaultItem",
    "Verdict",
    "connect",
    "connect_async",
]

if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return _importlib.import_module("importlib.metadata").version("keepsay")
        for module, names in _LAZY.items():
            if name in names:
                return getattr(_importlib.import_module(f"keepsay.{module}"), name)
        raise AttributeError(f"module 'keepsay' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
