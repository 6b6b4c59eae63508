"""A language model's accepted links, kept with their event. They hold ids and spans, and so no words to forget."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from keepsay._base.entries import BLANK, Entry
from keepsay._base.errors import InputError
from keepsay._extract.claims import Batch
from keepsay._graph.linker.links import (
    MAX_NAME_CHARACTERS,
    AliasLink,
    CauseLink,
    Links,
    Named,
    NameLink,
    Words,
    named,
    role_name,
    speaker_of,
)
from keepsay._graph.store import edges as edge_store
from keepsay._graph.store.entities import Sort
from keepsay._graph.vocabulary import ROLE_PHRASE
from keepsay._store import log
from keepsay._store.users import Tx
from keepsay._text.passages import Span


class Quote(NamedTuple):
    """Words of the event with this id. As a name, an empty quote stands for the event's speaker."""

    event: str
    start: int
    end: int


class Accepted(NamedTuple):
    """Each name with its sort and what it is an alias of; each cause with its effect and a confidence in percent."""

    names: list[tuple[Quote, Sort, Quote | None]]
    causes: list[tuple[Quote, Quote, int]]


def attach(tx: Tx, entry: Entry, attachment: Any) -> None:
    """Keeps the links that came with an entry from another store."""
    from pydantic import TypeAdapter, ValidationError

    try:
        kept = TypeAdapter(Accepted).validate_python(attachment)
    except ValidationError as error:
        raise InputError(f"The links that come with entry {entry.id} are damaged. Export it again.") from error
    if not entry.from_pack:
        edge_store.keep_proposed(tx, {entry.key: kept})


def proposed_links(tx: Tx, batch: Batch) -> Links:
    """Those whose words have since been forgotten are left out."""
    stored = {
        key: Accepted(*kept) for key, kept in edge_store.proposed(tx, (entry.key for entry in batch.entries)).items()
    }
    parts = (part for kept in stored.values() for link in (*kept.names, *kept.causes) for part in link)
    entries = log.by_ids(tx, (part[0] for part in parts if isinstance(part, list)))
    links = Links()
    for key, kept in stored.items():
        for quote, sort, same in kept.names:
            if (name := _named(batch, entries, quote, Sort(sort))) and entries[quote[0]].key == key:
                links.names.append(NameLink(key, quote[1], name))
                if same and (other := _named(batch, entries, same, Sort(sort))) and other.words != name.words:
                    links.aliases.append(AliasLink(key, name, other))
        for *quotes, percent in kept.causes:
            cause, effect = (_words(entries, quote) for quote in quotes)
            if cause and effect:
                links.causes.append(CauseLink(cause, effect, min(max(percent, 1), 100) / 100))
    return links


def _words(entries: Mapping[str, Entry], quote: Quote) -> Words | None:
    entry, span = entries.get(quote[0]), Span(*quote[1:])
    if entry and 0 <= span.start < span.end <= len(entry.text) and BLANK not in span.of(entry.text):
        return Words(entry.key, span)
    return None


def _named(batch: Batch, entries: Mapping[str, Entry], quote: Quote, sort: Sort) -> Named | None:
    if (entry := entries.get(quote[0])) is None:
        return None
    if quote[1] == quote[2]:
        return speaker_of(batch, entry)
    if (words := _words(entries, quote)) is None:
        return None
    spelling = words.span.of(entry.text)[:MAX_NAME_CHARACTERS]
    if phrase := ROLE_PHRASE.fullmatch(spelling):
        return role_name(batch, speaker_of(batch, entry), phrase)
    return named(batch, spelling, Sort.PERSON if sort == Sort.SPEAKER else sort)
