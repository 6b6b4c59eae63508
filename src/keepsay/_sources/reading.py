"""What every built-in importer is given, what it yields, and the few tools that they share."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal, TypeVar

from keepsay._base.entries import Draft, derived_id
from keepsay._base.errors import InputError
from keepsay._runtime.user_store import UserStore
from keepsay._sources.report import ImportNote

DateOrder = Literal["dmy", "mdy", "ymd"]
T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Options:
    """`names` are those that mean the user. `date_order` settles dates such as 03/04/26 where a file does not.

    `user_store` lets a reader ask what is already stored. On a `dry_run` no reader runs a model.
    """

    zone: tzinfo
    names: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    encoding: str = "utf-8-sig"
    user_store: UserStore | None = None
    dry_run: bool = False


class Skipped(ImportNote):
    """Left out on purpose. Notes are counted by reason, so the particulars belong in `where`."""

    def __init__(self, reason: str, where: str = "", count: int = 1) -> None:
        super().__init__(outcome="skipped", reason=reason, where=(where,), count=count)


class Failed(ImportNote):
    """One record that could not be read. A reader that cannot go on raises `InputError` instead."""

    def __init__(self, reason: str, where: str = "") -> None:
        super().__init__(outcome="failed", reason=reason, where=(where,))


class Caveat(ImportNote):
    """Imported, but with less than the user may expect."""

    def __init__(self, reason: str, where: str = "") -> None:
        super().__init__(outcome="warning", reason=reason, where=(where,))


class Incomplete(Caveat):
    """What was read may not be all that the file should give, so it replaces and removes nothing."""


# A draft is the typed form of the mapping that other importers yield.
Item = Draft | ImportNote


def each(records: Iterable[T | Failed], read: Callable[[T], Iterable[Item]], unit: str = "record") -> Iterator[Item]:
    """Reads record by record, so that an odd one fails alone."""
    for number, record in enumerate(records, 1):
        if isinstance(record, Failed):
            yield record
            continue
        try:
            yield from read(record)
        except InputError as error:
            yield Failed(str(error), f"{unit} {number}")


def record_of(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("not a JSON object")
    return value


# Exports have no schema, and any field may be null or of another type. These read such a field as empty.
def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def text_blocks(content: object) -> list[str]:
    """The texts of a message's content, which is a string or a list of strings and typed blocks."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and block.get("type", "text") in ("text", "input_text", "output_text"):
            block = block.get("text")
        if text := as_text(block):
            texts.append(text)
    return texts


class ContentRefs:
    """Refs for records that have no id. Equal records are numbered, so that a second "ok" is not taken for a repeat."""

    REMEMBERED = 100_000

    def __init__(self) -> None:
        self._counts: OrderedDict[str, int] = OrderedDict()

    def __call__(self, *content: object) -> str:
        digest = derived_id(*content)
        count = self._counts[digest] = self._counts.pop(digest, 0) + 1
        if len(self._counts) > self.REMEMBERED:
            self._counts.popitem(last=False)
        return f"{digest}-{count}"
