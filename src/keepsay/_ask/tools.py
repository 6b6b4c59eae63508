"""The read tools, defined once: for `ask`, for a caller's own agent and for MCP. Each returns text for a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, islice, zip_longest
from typing import Annotated, TypeVar

from pydantic import Field

from keepsay import _vault
from keepsay._ask import scan
from keepsay._ask.citations import line
from keepsay._base.entries import SAID, Entry
from keepsay._base.errors import NotFoundError
from keepsay._base.tools import Tool
from keepsay._base.types import REFERENCE_LENGTH, Event, Hit, Kind, Record
from keepsay._graph.graph import Graph
from keepsay._graph.types import Edge, EdgeType
from keepsay._recall import search as recall
from keepsay._recall.quote import as_data, shared_by
from keepsay._recall.request import in_each_memory, query_of
from keepsay._records import lookup
from keepsay._runtime.user_store import UserStore
from keepsay._store import log
from keepsay._store.filters import Filters, passing
from keepsay._text.passages import passages
from keepsay._text.tokens import estimate_tokens
from keepsay._topics.topics import Topics

RESULT_TOKENS = 2000
MAX_LINES = 30
SEARCH_HITS = 10
NEIGHBOURS = 2
MAX_NODES = 100

T = TypeVar("T")
Sourced = TypeVar("Sourced", Hit, Record)

Day = Annotated[str, Field(description="An ISO date or time", max_length=40)]
Line = Annotated[int, Field(ge=1)]
Reference = Annotated[str, Field(description="The letters in a line's square brackets", max_length=40)]


def read_tools(
    user_store: UserStore,
    filters: Filters,
    *,
    now: datetime | None = None,
    on_read: Callable[[Sequence[Hit]], object] = lambda hits: None,
) -> list[Tool]:
    """`on_read` is told of the hits that each call shows."""
    tools = _ReadTools(user_store, filters, now, on_read)
    offered = (tools.search, tools.grep, tools.timeline, tools.read, tools.follow, tools.list_topics, tools.read_topic)
    return [Tool.of(each, read_only=True) for each in offered]


@dataclass(frozen=True)
class _ReadTools:
    user_store: UserStore
    filters: Filters
    now: datetime | None
    on_read: Callable[[Sequence[Hit]], object]

    def search(self, query: str, kind: Kind | None = None, as_of: Day | None = None) -> str:
        """Search memory by words and meaning. Give as_of to see what was true on an earlier date."""
        asked = query_of(self.user_store, query, kind=kind, as_of=as_of, now=self.now)
        hits = recall.search(self.user_store, asked, self.filters, SEARCH_HITS)
        # Search lists the captions in the user's own vault whatever the filters are.
        own = _OneMemory(self.user_store, self.filters, is_own=True).passing(hits)
        return self._shown([hit for hit in hits if hit.user != self.user_store.user or hit in own])[0]

    def grep(
        self,
        pattern: Annotated[str, Field(min_length=1, max_length=scan.MAX_PATTERN_CHARACTERS)],
        before: Reference | None = None,
    ) -> str:
        """Find exact words, names or numbers with a regular expression (any case), newest first. Good for counting."""
        beyond = self._located(before)[1] if before else None
        found, stopped_at = scan.grep(self.user_store, self.filters, pattern, beyond, MAX_LINES)
        text, shown = self._quoted(found)
        stopped_at = found[shown - 1].entry.id if shown < len(found) else stopped_at
        return text + (f"\nFor older matches, pass before={stopped_at[:REFERENCE_LENGTH]}" if stopped_at else "")

    def timeline(self, since: Day, until: Day | None = None, after: Reference | None = None) -> str:
        """List what was said from one time up to (not including) another, in order."""
        beyond = self._located(after)[1] if after else None
        starts = filter(None, [self.user_store.time(since), self.filters.since])
        ends = filter(None, [self.user_store.time(until), self.filters.until])
        window = replace(self.filters, since=max(starts), until=min(ends, default=None))
        said = scan.entries(self.user_store, window, beyond=beyond)
        page = list(islice(said, MAX_LINES + 1))
        text, shown = self._quoted(page)
        stopped_at = page[shown - 1].entry.id if shown < len(page) else None
        return text + (f"\nFor more, pass after={stopped_at[:REFERENCE_LENGTH]}" if stopped_at else "")

    def read(self, reference: Reference, line: Line = 1) -> str:
        """Read one memory in full, from a line on, with the messages around it."""
        memory, entry = self._located(reference)
        owner = memory.user_store
        with owner.read() as tx:
            around = scan.around(tx, entry, NEIGHBOURS, owner.now())
            allowed = passing(tx, memory.filters, (each.id for side in around for each in side))
        before, after = ([scan.whole(owner, each) for each in side if each.id in allowed] for side in around)
        own = [scan.Excerpt(owner, entry, part) for part in passages(entry.text)]
        lead_in = before if line == 1 else []
        text, shown = self._quoted([*lead_in, *own[line - 1 :], *after])
        return text + _more(line + shown - len(lead_in), len(own))

    def follow(self, start: str, graph: EdgeType | None = None) -> str:
        """From a name, list what involves it. From a reference, list its causes and effects, or what is like it."""
        near = self._from_all(lambda memory: memory.near(start, graph))
        excerpts = [each for row in zip_longest(*(excerpts for excerpts, _ in near)) for each in row if each]
        text, shown = self._quoted(excerpts)
        seen = {each.entry.id for each in excerpts[:shown]}
        causes = (
            f"[{edge.source[:REFERENCE_LENGTH]}] led to [{edge.target[:REFERENCE_LENGTH]}]"
            for _, edges in near
            for edge in edges
            if edge.type == "causal" and edge.source != edge.target and {edge.source, edge.target} <= seen
        )
        return "\n".join([text, *causes])

    def list_topics(self, line: Line = 1) -> str:
        """List the topic documents, which gather all known facts on a subject, with their summaries."""
        listed = [each for lines in self._from_all(_OneMemory.topic_lines) for each in lines]
        page = listed[line - 1 : line - 1 + MAX_LINES]
        return _framed(page) + _more(line + len(page), len(listed))

    def read_topic(
        self, topic: Annotated[str, Field(description="A title or an id", max_length=200)], line: Line = 1
    ) -> str:
        """Read a topic document's facts, from a line on. Good for questions about everything of one sort."""
        found = self._from_all(lambda memory: [(memory, record) for record in memory.facts(topic)])
        facts = [each for in_one in found for each in in_one]
        page = groupby(facts[line - 1 : line - 1 + MAX_LINES], key=lambda pair: pair[0])
        text, shown = self._shown([hit for memory, pairs in page for hit in memory.hits([each for _, each in pairs])])
        return text + _more(line + shown, len(facts))

    def _from_all(self, look: Callable[["_OneMemory"], T]) -> list[T]:
        """What `look` finds in each memory that has it. At least one must."""
        found, misses = [], []
        for user_store, filters in in_each_memory(self.user_store, self.filters):
            try:
                found.append(look(_OneMemory(user_store, filters, is_own=user_store is self.user_store)))
            except NotFoundError as miss:
                misses.append(miss)
        if not found:
            raise misses[0]
        return found

    def _located(self, reference: str) -> tuple["_OneMemory", Entry]:
        return self._from_all(lambda memory: (memory, memory.entry(reference)))[0]

    def _quoted(self, excerpts: Sequence[scan.Excerpt]) -> tuple[str, int]:
        return self._shown(scan.as_hits(excerpts[:MAX_LINES]))

    def _shown(self, hits: Sequence[Hit]) -> tuple[str, int]:
        """As many of the hits as fit one result, and how many that is."""
        shown: list[Hit] = []
        lines: list[str] = []
        room, reader = RESULT_TOKENS, self.user_store.user
        for hit in hits:
            disclosed = replace(hit, text=_vault.disclose(self.user_store, hit.text)) if hit.user == reader else hit
            room -= estimate_tokens(written := line(disclosed, reader))
            if shown and room < 0:
                break
            shown.append(disclosed)
            lines.append(written)
        self.on_read(shown)
        return _framed(lines), len(shown)


@dataclass(frozen=True)
class _OneMemory:
    """What the tools read of the user's own memory, or of a shared one."""

    user_store: UserStore
    filters: Filters
    is_own: bool

    def entry(self, reference: str) -> Entry:
        """The event that a reference names, or the latest source of a record."""
        found = lookup.get(self.user_store, reference)
        ids = [found.id] if isinstance(found, Event) else found.sources
        with self.user_store.read() as tx:
            allowed = passing(tx, self.filters, ids)
            sources = log.by_ids(tx, [id for id in ids if id in allowed][-1:])
        for entry in sources.values():
            if entry.type in SAID and not entry.has_expired(self.user_store.now()):
                return entry
        raise NotFoundError(f"{reference!r} names nothing that can be read here.")

    def near(self, start: str, graph: EdgeType | None) -> tuple[list[scan.Excerpt], list[Edge]]:
        near = Graph(self.user_store).neighbourhood(start, depth=1 if graph != "entity" else 2, limit=MAX_NODES)
        edges = [edge for edge in near.edges if graph in (None, edge.type)]
        linked = {end for edge in edges for end in (edge.source, edge.target)}
        nodes = [node for node in near.nodes if node.id in linked and node.type == "event"]
        with self.user_store.read() as tx:
            entries = log.by_ids(tx, passing(tx, self.filters, (node.id for node in nodes)))
        held = (node for node in nodes if node.id in entries)
        return [scan.holding(self.user_store, entries[node.id], node.text) for node in held], edges

    def topic_lines(self) -> list[str]:
        listed = Topics(self.user_store).list()
        if self.filters:  # A summary may tell of facts that the filters leave out.
            counted = (replace(each, facts=len(self.facts(each.id)), summary="") for each in listed)
            listed = [each for each in counted if each.facts]
        owner = "" if self.is_own else f", {shared_by(self.user_store.user)}"
        return [
            as_data(f"[{each.id[:REFERENCE_LENGTH]}] {each.title} ({each.facts}{owner}) {each.summary}")
            for each in listed
        ]

    def facts(self, topic: str) -> list[Record]:
        document = Topics(self.user_store).read(topic)
        return self.passing([*(each for section in document.sections for each in section.records), *document.history])

    def hits(self, facts: Sequence[Record]) -> list[Hit]:
        with self.user_store.read() as tx:
            sources = log.by_ids(tx, passing(tx, self.filters, (id for record in facts for id in record.sources)))
        return [
            _record_hit(record, origin, self.user_store.user)
            for record in facts
            if (origin := next((sources[id] for id in record.sources if id in sources), None))
        ]

    def passing(self, found: Sequence[Sourced]) -> list[Sourced]:
        """Those with a source that passes the filters."""
        if not self.filters:
            return list(found)
        with self.user_store.read() as tx:
            allowed = passing(tx, self.filters, (id for each in found for id in each.sources))
        return [each for each in found if not allowed.isdisjoint(each.sources)]


def _record_hit(record: Record, origin: Entry, user: str) -> Hit:
    own = {name: getattr(record, name) for name in ("id", "kind", "text", "at", "sources", "superseded")}
    return Hit(**own, source=origin.source, scope=origin.scope, ref=origin.ref, metadata=origin.metadata, user=user)


def _framed(lines: Sequence[str]) -> str:
    return "\n".join(["<memory>", *lines, "</memory>"]) if lines else "Nothing found."


def _more(following: int, total: int) -> str:
    return f"\nFor more, pass line={following} of {total}" if following <= total else ""
