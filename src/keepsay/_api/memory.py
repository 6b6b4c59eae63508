"""The facade. It only wires: each method hands the user's store to the feature that does the work.

What a search or an add does not need is imported by the method that does, so that a process starts quickly.
"""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from keepsay._api import status
from keepsay._api.opening import OpenStore
from keepsay._api.status import Status
from keepsay._api.traced import traced
from keepsay._ask.results import Answer, ChatReply
from keepsay._base import checks
from keepsay._base.entries import Draft
from keepsay._base.errors import InputError
from keepsay._base.settings import OFF, Settings
from keepsay._base.tools import Tool
from keepsay._base.types import (
    ChatWhere,
    Context,
    DroppedProposal,
    Event,
    Hit,
    Kind,
    Limits,
    Page,
    Profile,
    Record,
    RecordKind,
    Role,
    Time,
    User,
    Where,
)
from keepsay._log import calls, limits, profile
from keepsay._models.custom import LanguageModel, as_llm, require_embedder
from keepsay._models.embedder import Embedder
from keepsay._recall import search
from keepsay._recall.augment import augment
from keepsay._recall.request import filters_of, query_of
from keepsay._records.types import Forgetting
from keepsay._runtime.saving import save_and_scrub
from keepsay._runtime.user_store import UserStore
from keepsay._sources.protocol import Importer
from keepsay._sources.report import Import, ImportReport
from keepsay._store import scrub
from keepsay._store.log import Selection
from keepsay._tasks.types import RAW_TOKENS, TaskInfo

if TYPE_CHECKING:
    from keepsay._api.vault import Vault
    from keepsay._exchange.packs.packs import Packs
    from keepsay._exchange.sync import SyncReport
    from keepsay._graph.graph import Graph
    from keepsay._records.core import Core
    from keepsay._tasks.task import Task
    from keepsay._topics.topics import Topics


class Memory:
    """One user's long-term memory. Threads may share it, and processes may share its store.

    `store` is a file's path or a postgresql:// URL. `llm` is "provider:model". `embedder` is a hub name, a folder or
    "openai:model". Either can also be an object of your own: see `LanguageModel` and `Embedder`.
    What is not given comes from the environment, then the config file; "none" turns a model off.
    `shared` names other users, such as an organisation, whose memories are searched together with this one.
    `multilingual` chooses models for languages other than English, and the store remembers it.
    `instructions` tell the language model what to keep, and `record_types` are pydantic models for it to fill.
    With `background=False` no thread is started, and the slow path waits for `consolidate` or a worker.
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        user: str | None = None,
        llm: str | LanguageModel | None = None,
        *,
        shared: Sequence[str] | None = None,
        embedder: str | os.PathLike[str] | Embedder | None = None,
        multilingual: bool | None = None,
        instructions: str | None = None,
        record_types: Sequence[type | Mapping[str, Any]] | None = None,
        background: bool = True,
    ) -> None:
        """Opens a store, and creates it if it is missing."""
        if not isinstance(embedder, str | os.PathLike | None):
            require_embedder(embedder)
        model = llm if isinstance(llm, str | None) else as_llm(llm)
        settings = Settings(
            store=store,
            user=user,
            shared=shared,
            llm=model,
            embedder=embedder,
            multilingual=multilingual,
            instructions=instructions,
            record_types=record_types,
        )
        shared = checks.shared_names(settings.shared, checks.user_name(settings.user))
        self._store = OpenStore(settings, background=background)
        self._user_store = self._store.user_store(settings.user, shared)
        # Whose budget pays for `ask`. For a request to a shared memory, that is the key's user.
        self._asker = self._user_store
        self._owns_store = True

    @property
    def user(self) -> str:
        """Whose memory this is."""
        return self._user_store.user

    @property
    def vault(self) -> Vault:
        """Credentials and other private values, kept encrypted."""
        from keepsay._api.vault import Vault

        return Vault(self._user_store)

    @property
    def packs(self) -> Packs:
        """Signed files of chosen memory, to share or to add."""
        from keepsay._exchange.packs.packs import Packs

        return Packs(self._user_store)

    @property
    def core(self) -> Core:
        """The two blocks that are in every context: who the user is, and how the agent should behave."""
        from keepsay._records.core import Core

        return Core(self._user_store)

    @property
    def topics(self) -> Topics:
        """Memory as a wiki: documents to list, read, search, edit and export."""
        from keepsay._topics.topics import Topics

        return Topics(self._user_store)

    @property
    def graph(self) -> Graph:
        """Entities, timelines, and the links between events."""
        from keepsay._graph.graph import Graph

        return Graph(self._user_store)

    def for_user(self, user: str, *, shared: Sequence[str] | None = None) -> Self:
        """Another user's memory in the same store. It shares this one's connections and models, and closes with it.

        It reads only the shared memories that are named here.
        """
        return self._for(self._store.user_store(user, () if shared is None else shared))

    def _for(self, user_store: UserStore) -> Self:
        other = copy.copy(self)
        other._user_store, other._asker, other._owns_store = user_store, user_store, False
        return other

    def users(self, *, limit: int = 100, after: str | None = None) -> Page[User]:
        """The store's users by name, a page at a time. A user exists from their first write on."""
        from keepsay._api import users

        return users.listed(self._user_store, limit, after)

    def delete_user(self, user: str) -> int:
        """Destroys a user's memory, API keys, jobs and name, and counts the events. It cannot be undone."""
        from keepsay._api import users

        return users.delete(self._store.user_store(user, brief=True))

    def limits(
        self, *, retention: Mapping[str, float | None] | None = None, quota: Mapping[str, int | None] | None = None
    ) -> Limits:
        """This user's retention and quota, after changing those given. An empty one puts the store's back in force."""
        return limits.change(self._user_store, retention, quota)

    def profile(
        self,
        *,
        names: Sequence[str] | None = None,
        timezone: str | None = None,
        instructions: str | None = None,
        record_types: Sequence[type | Mapping[str, Any]] | None = None,
    ) -> Profile:
        """The names that mean this user, their time zone, and what steers their model, after changing those given."""
        return profile.change(
            self._user_store, names=names, timezone=timezone, instructions=instructions, record_types=record_types
        )

    @traced
    def add(
        self,
        text: str,
        *,
        speaker: str | None = None,
        role: Role = "user",
        at: Time | None = None,
        session: str | None = None,
        ref: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        scope: str | None = None,
        expires_at: Time | None = None,
    ) -> Event:
        """Stores a message. When this returns it is durable and findable. A repeated `ref` and text add nothing."""
        draft = Draft(
            text=text,
            speaker=speaker,
            role=role,
            at=at,
            session=session,
            ref=ref,
            metadata=metadata,
            scope=scope,
            expires_at=expires_at,
        )
        return calls.add(self._user_store, draft)

    @traced
    def add_many(
        self, messages: Iterable[Mapping[str, Any]], *, session: str | None = None, scope: str | None = None
    ) -> list[Event]:
        """Stores all of the messages or none. Each has the keys of `add`, or is a chat message with `content`."""
        from keepsay._sources.screen.images import read_parts

        return calls.add_many(self._user_store, messages, {"session": session, "scope": scope}, read_parts)

    @traced
    def remember(
        self,
        text: str,
        kind: RecordKind | None = None,
        *,
        at: Time | None = None,
        scope: str | None = None,
        ref: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expires_at: Time | None = None,
    ) -> Record:
        """Keeps a fact word for word, as a record that is searchable at once."""
        from keepsay._records import writing

        return writing.remember(
            self._user_store, text, kind, at=at, scope=scope, ref=ref, metadata=metadata, expires_at=expires_at
        )

    def correct(self, id: str, text: str) -> Record:
        """Replaces a record or a message. The old one is kept, as outdated."""
        from keepsay._records import writing

        return writing.correct(self._user_store, id, text)

    def restore(self, id: str) -> Event | Record:
        """Makes what was replaced current again. What replaced it stays."""
        from keepsay._records import writing

        return writing.restore(self._user_store, id)

    def consolidate(self) -> Status:
        """Finishes the slow path now, tries failed jobs again, and scrubs what was forgotten."""
        from keepsay._jobs import run

        run.drain(self._user_store, retry=True)
        save_and_scrub(self._user_store.runtime)
        return self.status()

    @traced
    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        kind: Kind | None = None,
        as_of: Time | None = None,
        now: Time | None = None,
        explain: bool = False,
        **where: Unpack[Where],
    ) -> list[Hit]:
        """The best matches, best first. `as_of` searches memory as it stood then; `now` anchors "last week"."""
        asked = query_of(self._user_store, query, kind=kind, as_of=as_of, now=now, explain=explain)
        return search.search(self._user_store, asked, filters_of(self._user_store, where), checks.count("limit", limit))

    @traced
    def context(
        self,
        query: str,
        max_tokens: int = 2000,
        *,
        as_of: Time | None = None,
        now: Time | None = None,
        **where: Unpack[Where],
    ) -> Context:
        """What memory holds on a question, dated and referenced, as text for a prompt."""
        budget = checks.count("max_tokens", max_tokens, checks.MAX_CONTEXT_TOKENS)
        asked = query_of(self._user_store, query, as_of=as_of, now=now)
        return search.context(self._user_store, asked, filters_of(self._user_store, where), budget)

    @traced
    def augment(
        self,
        messages: Iterable[Mapping[str, Any]],
        max_tokens: int = 1000,
        *,
        now: Time | None = None,
        **where: Unpack[Where],
    ) -> list[dict[str, Any]]:
        """Chat messages with core memory, and whatever bears on their last turns, added to the system prompt."""
        budget = checks.count("max_tokens", max_tokens, checks.MAX_CONTEXT_TOKENS)
        return augment(self._user_store, messages, filters_of(self._user_store, where), budget, now)

    @traced
    def ask(
        self, question: str, *, now: Time | None = None, max_tokens: int = 2000, rounds: int = 7, **where: Unpack[Where]
    ) -> Answer:
        """An answer with checked citations. Without a language model, the best evidence as dated quotations."""
        from keepsay._ask.ask import ask

        filters, llm = filters_of(self._user_store, where), self._asker.llm
        return ask(self._user_store, question, filters, llm=llm, now=now, max_tokens=max_tokens, rounds=rounds)

    def chat(
        self, message: str | Sequence[Mapping[str, Any]], *, session: str | None = None, **where: Unpack[ChatWhere]
    ) -> ChatReply:
        """One turn with an assistant that recalls and remembers. Pass the reply's `session` to carry on.

        The filters narrow what is recalled. If `scope` is a single one, the turn is also stored in it.
        A request to forget is not stored, and forgets nothing: the reply's `hits` are what it may mean.
        """
        from keepsay._ask.chat import chat
        from keepsay._sources.screen.images import read_parts

        return chat(self._user_store, message, read_parts, where, session=session)

    def tools(self, **where: Unpack[Where]) -> list[Tool]:
        """The read tools that `ask` uses, for your own agent. They read only what passes the filters."""
        from keepsay._ask.tools import read_tools

        return read_tools(self._user_store, filters_of(self._user_store, where))

    def get(self, id: str | None = None, *, ref: str | None = None, source: str | None = None) -> Event | Record:
        """What an id names, or the current event under your own `ref`. A context's short reference will do as an id."""
        from keepsay._log import browse
        from keepsay._records import lookup

        if id is None and ref is not None:
            id = browse.id_of_ref(self._user_store, ref, source)
        elif id is None or ref is not None or source is not None:
            raise InputError("Give either an id, or a ref with its source if it has one.")
        return self._user_store.first_to_find(partial(lookup.get, reference=id))

    def events(
        self, *, newest_first: bool = False, limit: int = 100, after: str | None = None, **where: Unpack[Where]
    ) -> Page[Event]:
        """The log in order of time, a page at a time."""
        from keepsay._log import browse

        filters = filters_of(self._user_store, where)
        return browse.events(self._user_store, filters, limit=limit, after=after, newest_first=newest_first)

    def records(
        self,
        kind: RecordKind | None = None,
        *,
        type: str | type | None = None,
        data: Mapping[str, Any] | None = None,
        outdated: bool = False,
        limit: int = 100,
        after: str | None = None,
        **where: Unpack[Where],
    ) -> Page[Record]:
        """What is known, newest first, a page at a time. A record passes the filters if one of its sources does.

        `type` picks one of your own record types, and `data` tests its fields as `metadata` does an event's.
        """
        from keepsay._log import browse
        from keepsay._records import reading, typed

        read_page = partial(reading.list_records, self._user_store, kind, outdated=outdated)
        filters, wanted = filters_of(self._user_store, where), typed.matching(self._user_store, type, data)
        return browse.records(self._user_store, read_page, filters, limit=limit, after=after, wanted=wanted)

    def dropped_proposals(self, limit: int = 100) -> list[DroppedProposal]:
        """What the language model proposed and the checks refused, with the reasons, newest first."""
        from keepsay._records import reading

        return reading.dropped_proposals(self._user_store, limit)

    def history(self, id: str) -> list[Event | Record]:
        """How a fact or a message has changed, oldest first."""
        from keepsay._records import reading

        return self._user_store.first_to_find(partial(reading.history, reference=id))

    def preview_forget(self, id: str) -> Forgetting:
        """What forgetting an id would take with it. Nothing is changed."""
        from keepsay._records import forgetting

        return forgetting.preview(self._user_store, id)

    @traced
    def forget(
        self, id: str | None = None, *, everything: bool = False, repeats: bool = False, **where: Unpack[Where]
    ) -> int:
        """Destroys events and all that came from them, and counts the events. It cannot be undone.

        With an id, `repeats` also takes the messages that `preview_forget` lists as saying the same.
        """
        from keepsay._log import browse
        from keepsay._log.forget import forget_where
        from keepsay._records import forgetting

        filters = filters_of(self._user_store, where)
        if (id is not None) + bool(filters) + bool(everything) != 1:
            raise InputError("Say what to forget: an id, or filters such as a session, or everything; one of these.")
        if id is None:
            if repeats:
                raise InputError("Only one memory has repeats. Give its id, or forget without them.")
            if filters:
                return browse.forget_matching(self._user_store, filters)
            return forget_where(self._user_store, Selection(), everything=everything is True)
        return forgetting.forget(self._user_store, id, repeats=repeats is True)

    def task(
        self, goal: str | None = None, *, id: str | None = None, checkpoint: Any = None, raw_tokens: int = RAW_TOKENS
    ) -> Task:
        """Starts a task's working memory, or resumes one by its id."""
        from keepsay._tasks.task import open_task

        return open_task(self._user_store, goal, id=id, checkpoint=checkpoint, raw_tokens=raw_tokens)

    def tasks(self, *, limit: int = 50, after: str | None = None) -> Page[TaskInfo]:
        """Tasks, newest first, a page at a time."""
        from keepsay._tasks.task import list_tasks

        return list_tasks(self._user_store, limit=limit, after=after)

    def import_files(
        self,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        me: str | Sequence[str] = (),
        format: str | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        encoding: str | None = None,
        dry_run: bool = False,
        progress: Callable[[float, int], object] | None = None,
        replace: bool = False,
        vault_key: str | None = None,
        importers: Iterable[Importer] = (),
    ) -> ImportReport:
        """Reads exports, notes and documents from files, folders or ZIP archives. A repeat adds only what is new.

        `vault_key` opens the vault values in an export from another machine. They are sealed again with the key here.
        """
        from keepsay._sources.importer import import_files

        return import_files(
            self._user_store,
            paths,
            me=me,
            format=format,
            date_order=date_order,
            encoding=encoding,
            dry_run=dry_run,
            progress=progress,
            replace=replace,
            vault_key=vault_key,
            importers=importers,
        )

    def imports(self) -> list[Import]:
        """Past imports, with what is left of each."""
        from keepsay._sources.history import list_imports

        return list_imports(self._user_store)

    def undo_import(self, id: str) -> int:
        """Removes what only this import held, and counts the events. The same files can be imported again."""
        from keepsay._sources.history import undo_import

        return undo_import(self._user_store, id)

    def export(self, path: str | os.PathLike[str]) -> int:
        """Writes this user's whole log to a file that `import_files` reads, and counts its entries."""
        from keepsay._exchange import copies

        return copies.export(self._user_store, path)

    def sync(self, other: str | os.PathLike[str], *, vault: bool = False) -> SyncReport:
        """Exchanges the log with this user's memory in another store, which is created if it is missing."""
        from keepsay._exchange.sync import sync
        from keepsay._jobs import run

        with Memory(other or "", self.user, OFF, embedder=OFF, background=False) as there:
            report = sync(self._user_store, there._user_store, vault=vault)
            if there._user_store.runtime.database.path:  # A file has no worker of its own.
                run.drain(there._user_store, retry=False, thorough=False)
        return report

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copies a SQLite store, with all of its users, to a new file. It is safe while the store is in use."""
        from keepsay._exchange import copies

        copies.backup(self._user_store, path)

    def rebuild(self, *, reembed: bool = False) -> Status:
        """Derives everything anew from the log. `reembed` first moves the whole store to this memory's embedder."""
        from keepsay._log import rebuild

        rebuild.rebuild(self._user_store, reembed=reembed)
        return self.consolidate()

    def status(self) -> Status:
        """The store, the models, and any work that waits or has failed."""
        return status.status(self._user_store)

    def close(self) -> None:
        """Scrubs what was forgotten and lets go of the store. Jobs that are left run when it is next open."""
        if self._owns_store:
            self._store.close()
        elif not self._user_store.runtime.closing.is_set():
            scrub.run_if_due(self._user_store.runtime.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Memory({self._user_store.runtime.database.name!r}, user={self.user!r})"
