"""The remote forms of memory's parts and of a task."""

import builtins
import sys
from typing import Any

from keepsay import Core, Graph, Pack, Packs, Task, TaskInfo, Topics, Vault, VaultItem
from keepsay._adapters.remote import files
from keepsay._adapters.remote.operations import Api
from keepsay._adapters.remote.verbs import Remote, Route, derived, named, value_of


@derived(routes={"read": Route("get_core"), "set": Route("set_core")}, inherited=["get"])
class RemoteCore(Remote, Core):
    pass


@derived()
class RemoteGraph(Remote, Graph):
    pass


@derived(
    routes={
        "list": Route("topics"),
        "read": Route("read_topic"),
        "grep": Route("grep_topics"),
        "edit": Route("edit_topic", {"markdown": "text"}),
        "move": Route("move_facts"),
        "rename": Route("rename_topic"),
        "merge": Route("merge_topics"),
        "split": Route("split_topic"),
    },
    local_only=["export"],
)
class RemoteTopics(Remote, Topics):
    pass


@derived(
    routes={"add": Route("add_to_vault"), "search": Route("search_vault"), "forget": Route("forget_from_vault")},
    local_only=["rotate"],
)
class RemoteVault(Remote, Vault):
    def list(self) -> builtins.list[VaultItem]:
        items: builtins.list[VaultItem] = value_of(list[VaultItem], self._api.call("vault_items", limit=sys.maxsize))
        return items


@derived(
    routes={"list": Route("packs"), "remove": Route("remove_pack")},
    local_only=["choose", "create", "inspect", "publish", "search", "key"],
)
class RemotePacks(Remote, Packs):
    def add(self, *args: Any, **kwargs: Any) -> Pack:
        arguments = Route("add_pack").arguments(self._api, Packs.add, named(Packs.add, *args, **kwargs))
        return files.add_pack(self._api, arguments.pop("pack", None), arguments)


@derived(routes={"info": Route("task"), "expand": Route("expand", {"id": "boundary"})}, inherited=["tools"])
class RemoteTask(Remote, Task):
    def __init__(self, api: Api, info: TaskInfo) -> None:
        super().__init__(api, id=info.id)
        self._id, self._goal = info.id, info.goal
