"""What a store holds for a user, and how its slow path is doing."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from keepsay._base.errors import ModelError
from keepsay._extract import languages
from keepsay._records.store import record_views
from keepsay._runtime.metering import Usage, recent_usage
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs, log, properties, size


@dataclass(frozen=True, kw_only=True)
class Failure:
    """Events whose stage failed for one reason. They are safe, findable by their words, and will be tried again."""

    stage: str
    error: str
    events: int
    attempts: int
    retry_at: datetime


@dataclass(frozen=True, kw_only=True)
class Status:
    """`pending` counts the events that wait for each stage. `size` is the whole store's, in bytes."""

    store: str
    user: str
    size: int
    embedder: str | None
    llm: str | None
    events: int
    records: Mapping[str, int]
    pending: Mapping[str, int]
    failures: list[Failure]
    warnings: list[str]
    usage: list[Usage]


def status(user_store: UserStore) -> Status:
    runtime = user_store.runtime
    pending: Counter[str] = Counter()
    with user_store.read() as tx:
        groups = [group for group in jobs.summary(tx) if group.stage != "embed" or runtime.embedding.embedder]
        for group in groups:
            pending[group.stage] += group.events
        embedder, problem = _embedder_and_problem(user_store, properties.get(tx.connection, properties.EMBEDDER))
        return Status(
            store=runtime.database.name,
            user=user_store.user,
            size=size.in_bytes(tx.connection),
            embedder=embedder,
            llm=runtime.llm.name if runtime.llm else None,
            events=log.count(tx),
            records=record_views.counts(tx),
            pending=dict(pending),
            failures=[
                Failure(
                    stage=group.stage,
                    error=group.error,
                    events=group.events,
                    attempts=group.attempts,
                    retry_at=datetime.fromtimestamp(group.available_at, UTC),
                )
                for group in groups
                if group.error
            ],
            warnings=[each for each in (problem, languages.suggestion(tx)) if each],
            usage=recent_usage(tx, user_store.now()),
        )


def _embedder_and_problem(user_store: UserStore, stored_with: str | None) -> tuple[str | None, str | None]:
    embedding = user_store.runtime.embedding
    try:
        embedding.require_match(stored_with)
        return embedding.embedder.name if embedding.embedder else None, embedding.problem
    except ModelError as error:
        return None, str(error)
