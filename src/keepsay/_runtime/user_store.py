"""What every feature works with: one user's part of a store, the models and the clock."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

from keepsay._base.checks import user_name
from keepsay._base.errors import NotFoundError
from keepsay._base.settings import DEFAULT_USER, Settings
from keepsay._base.types import Profile, Time
from keepsay._models.availability import Embedding
from keepsay._models.llm import LLM
from keepsay._runtime.caches import Caches
from keepsay._runtime.metering import Budget, MeteredLLM
from keepsay._runtime.snapshot import Snapshot
from keepsay._runtime.tracing import Tracer
from keepsay._store import moving, users
from keepsay._store.database import Database
from keepsay._store.directory import Directory
from keepsay._store.users import Tx
from keepsay._text.dates import parse_time

if TYPE_CHECKING:
    from keepsay._extract.extractor import Extractor
    from keepsay._extract.understanding import Understanding
    from keepsay._log.append import SecretGuard
    from keepsay._log.derived import Derived

T = TypeVar("T")


@dataclass
class Runtime:
    """What all users of one open store share."""

    directory: Directory
    settings: Settings
    embedding: Embedding
    llm: LLM | None
    budget: Budget
    extractor: "Extractor"
    understanding: "Understanding | None"
    secrets: "SecretGuard"
    load_derived: Callable[[], Sequence["Derived"]]
    caches: Caches = field(default_factory=Caches)
    tracer: Tracer = field(default_factory=Tracer)
    # The instructions and record types that the store was opened with.
    steering: dict[str, Any] = field(default_factory=dict)
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    closing: threading.Event = field(default_factory=threading.Event)
    # Told which user has new jobs.
    wake: Callable[[str], None] = lambda user: None

    @cached_property
    def derived(self) -> Sequence["Derived"]:
        return self.load_derived()

    @property
    def database(self) -> Database:
        """The main one. It holds the API keys and the list of users, but a user's own rows may be in a shard."""
        return self.directory.main

    @property
    def store_id(self) -> str:
        return self.directory.store_id

    @property
    def extraction_version(self) -> str:
        """Changes whenever the same events could give other records."""
        return f"{self.extractor.version} {self.understanding.version if self.understanding else 'exact'}"


class UserStore:
    """A user exists from their first write on. Until then, and once they are deleted, reads find nothing.

    A `brief` one serves one request or one round of jobs. It never brings back a user who was deleted meanwhile.
    """

    def __init__(self, runtime: Runtime, user: str, *, keeps_open: object = None, brief: bool = False) -> None:
        self.runtime = runtime
        self.user = user_name(user)
        self._keeps_open = keeps_open
        # Set for a request that may be repeated: its entries get the same ids each time, so they are stored once.
        self.repeatable_ids: Iterator[str] | None = None
        # The server sets these to False for a request whose API key lacks the `read` or `reveal` scope.
        self.may_read = self.may_reveal = True
        # Set when somebody else reads this as a shared memory. They get nothing from its vault.
        self.is_shared = False
        # The shared memories that this user's searches read too.
        self.shared: Sequence[UserStore] = ()
        self._brief = brief
        self._user_id = users.NOBODY

    def read_with(self, shared: Sequence[str]) -> None:
        """Makes this user's searches read these memories too. Their jobs and upkeep stay with their own processes."""
        self.shared = [UserStore(self.runtime, name, brief=self._brief) for name in shared]
        for each in self.shared:
            each.is_shared = True

    def first_to_find(self, look: Callable[["UserStore"], T]) -> T:
        """What `look` finds in the user's own memory, or else in the first shared one that has it."""
        for each in (self, *self.shared)[:-1]:
            with suppress(NotFoundError):
                return look(each)
        return look((self, *self.shared)[-1])

    @property
    def llm(self) -> LLM | None:
        return self.runtime.llm and self.metered(self.runtime.llm)

    def metered(self, llm: LLM) -> LLM:
        """The model, with its calls counted against this user's budget."""
        return MeteredLLM(llm, self.runtime.budget, self.write, self.now, self.runtime.tracer)

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self.runtime.directory.transaction(self.user, writes=False) as tx:
            if self._was_deleted(tx):
                yield Tx(tx.connection, users.NOBODY)
            else:
                self._user_id = tx.user_id
                yield tx

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[Tx]:
        """A transaction that holds the user's lock. Never nest it.

        Without `wait`, `tx.locked_at` is None if another PostgreSQL writer holds this user.
        """
        with self.runtime.directory.transaction(self.user, writes=True, wait=wait, creates=True) as tx:
            if self._was_deleted(tx):
                raise NotFoundError(f"The user {self.user!r} has just been deleted.")
            try:
                yield tx
            finally:
                if tx.is_new:  # After a rollback, the next new user gets this number.
                    self.runtime.caches.drop(tx.user_id)
            tx.save_version(self.now())
            if tx.is_new and users.is_blank(tx):
                users.remove(tx)
                return
        self._user_id = tx.user_id
        if tx.is_new:
            moving.place(self.runtime.directory, self.user, tx.user_id)

    def _was_deleted(self, tx: Tx) -> bool:
        return self._brief and self._user_id not in (users.NOBODY, tx.user_id)

    def snapshot(self, tx: Tx) -> Snapshot:
        assert not tx.locked_at, "a cache must not see rows that may yet be rolled back"
        snapshot = self.runtime.caches.index(tx.user_id).snapshot(tx)
        self.runtime.caches.index(tx.user_id)  # It may have grown.
        scale = self.runtime.embedding.scale
        return replace(snapshot, scale=scale) if scale else snapshot

    def profile(self, tx: Tx | None = None) -> Profile:
        if tx is None:
            with self.read() as reading:
                return self.profile(reading)
        chosen = users.profile(tx)
        names = list(chosen.get("names", ()))
        is_a_name = self.user != DEFAULT_USER and self.user.replace(" ", "").isalpha()
        if is_a_name and self.user.casefold() not in map(str.casefold, names):
            names.append(self.user.title() if self.user.islower() else self.user)
        opened_with = self.runtime.steering | chosen.get(users.OPENED_WITH, {})
        return Profile(
            names=tuple(names),
            timezone=chosen.get("timezone") or _machine_zone(),
            instructions=chosen.get("instructions") or opened_with.get("instructions", ""),
            record_types=tuple(chosen.get("record_types") or opened_with.get("record_types", ())),
        )

    def zone(self, tx: Tx | None = None) -> ZoneInfo:
        return ZoneInfo(self.profile(tx).timezone)

    def now(self) -> datetime:
        return self.runtime.clock()

    def time(self, value: Time | None) -> datetime | None:
        """A caller's time, made aware. A naive one is in the user's zone."""
        return None if value is None else parse_time(value, self.zone())


@cache
def _machine_zone() -> str:
    import tzlocal

    try:
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError):  # TZ may hold a rule that has no IANA name.
        return "UTC"
