"""A user's sealed values, opened in memory, so that they are recognised wherever they appear again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from keepsay._base import checks
from keepsay._runtime.index import Index
from keepsay._runtime.user_store import UserStore
from keepsay._store.users import Tx
from keepsay._text.secrets import MASK, PLACEHOLDER, Secret, find_secrets, placeholder, replace_spans
from keepsay._text.secrets.names import speaks_of_credentials
from keepsay._vault import keys
from keepsay._vault import store as stored
from keepsay._vault.store import SealedValue

SHORTEST = 3
_NEARBY_CHARACTERS = 80
_MOST_SPELLINGS = 200
_WORDS = re.compile(r"[^\W\d_]{1,19}(?:[ _.-][^\W\d_]{1,19}){0,2}")
_NUMBER = re.compile(r"[\d .,:/-]{1,10}")


def is_ordinary(value: str) -> bool:
    """Whether a value could be said by chance: a few words, a short number, or very little of anything."""
    is_words = _WORDS.fullmatch(value) and not re.search("[a-z][A-Z]", value)
    return len(value) < 6 or bool(is_words) or bool(_NUMBER.fullmatch(value))


class Values:
    """Values by their last characters, so that the time to search a text does not grow with the vault."""

    def __init__(self, opened: Iterable[tuple[SealedValue, str]] = ()) -> None:
        self.opened = dict(opened)
        self.items: dict[str, list[SealedValue]] = {}
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        for sealed, value in self.opened.items():
            self.items.setdefault(value, []).append(sealed)
        for value in self.items:
            self._by_ending[value[-SHORTEST:]].append(value)

    def within(self, text: str) -> list[str]:
        """The values that `text` holds, longest first."""
        if not self.items:
            return []
        endings = self._by_ending.keys() & (text[start : start + SHORTEST] for start in range(len(text)))
        held = (value for ending in endings for value in self._by_ending[ending] if len(value) >= SHORTEST)
        return sorted((value for value in held if value in text), key=lambda value: (-len(value), value))

    def masked(self, text: str) -> str:
        """`text` without these values. An ordinary one counts only near a word such as "password"."""
        for value in self.within(text):
            text = replace_spans(text, places(text, value), lambda _: MASK)
        return text


def places(text: str, value: str, *, anywhere: bool = False) -> Iterator[Secret]:
    """Where `text` holds the value, other than inside a longer word or number."""
    ordinary = is_ordinary(value)
    before = r"(?<![A-Za-z\d])" if value[0].isalnum() and (ordinary or len(value) < 12) else ""
    after = r"(?![A-Za-z\d])" if value[-1].isalnum() and (ordinary or len(value) < 12) else ""
    for match in re.finditer(rf"(?P<sealed>{PLACEHOLDER.pattern})|{before}{re.escape(value)}{after}", text):
        nearby = text[max(0, match.start() - _NEARBY_CHARACTERS) : match.end() + _NEARBY_CHARACTERS]
        if not match["sealed"] and (anywhere or not ordinary or speaks_of_credentials(nearby)):
            yield Secret(*match.span(), "secret")


@dataclass(frozen=True)
class _Cached:
    state: object
    values: Values


# Keyed by the user's search cache, so that the opened values leave memory when that does.
_CACHE: WeakKeyDictionary[Index, _Cached] = WeakKeyDictionary()


def values(user_store: UserStore, tx: Tx) -> Values:
    """The values that the available keys can open. An empty vault costs one small query."""
    if not (stamp := stored.stamp(tx)):
        return Values()
    owner, known = user_store.runtime.caches.index(tx.user_id), keys.readable_keys(user_store.runtime.settings)
    cached = _CACHE.get(owner)
    if not cached or cached.state != (stamp, known):
        held, earlier = stored.values(tx), cached.values.opened if cached else {}
        same = [(each, earlier[each]) for each in held if each in earlier]
        fresh = opened(user_store, [each for each in held if each not in earlier])
        cached = _CACHE[owner] = _Cached((stamp, known), Values([*same, *fresh]))
    return cached.values


def opened(user_store: UserStore, sealed: list[SealedValue]) -> list[tuple[SealedValue, str]]:
    known = keys.readable_keys(user_store.runtime.settings) if sealed else []
    return [(each, found[0]) for each in sealed if (found := keys.unseal(known, each.id, each.sealed))]


def spellings(user_store: UserStore, name: str, given: object) -> tuple[str, ...] | None:
    """The forms in which the log may hold a label that a caller filters by: as given, or with values sealed."""
    if (label := checks.optional_label(name, given)) is None:
        return None
    if user_store.is_shared:  # A match would confirm a guess at a value.
        return (label,)
    with user_store.read() as tx:
        known = values(user_store, tx)
        if not known.items and find_secrets(label) and stored.stamp(tx):
            raise keys.locked(user_store.runtime.settings)
    forms = [label]
    for value in known.within(label):
        pointers = [placeholder(item.id) for item in known.items[value]]
        sealed = [form.replace(value, pointer) for form in forms for pointer in pointers]
        forms = list(dict.fromkeys([*forms, *sealed]))[:_MOST_SPELLINGS]
    return tuple(forms)
