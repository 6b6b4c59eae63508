"""Decides which names are one entity. The result depends on the evidence alone, not on the order of its arrival."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

Action = Literal["merge", "split", "move", "rename"]


class Edit(NamedTuple):
    """What the user has said of names, which are given by their ids.

    merge: `name` is the same as the one of `others`. split: it is none of `others`.
    move: where the events `others` have `name`, they mean someone else, whose name has the edit's own `id`.
    rename: its entity is called `new_name`. `others` has that name's id, unless only the spelling has changed.
    """

    id: str
    action: Action
    name: str
    others: Sequence[str]
    new_name: str = ""


def heads(
    names: Collection[str], aliases: Iterable[tuple[str, str]], edits: Sequence[Edit], fixed: Collection[str]
) -> dict[str, str]:
    """The name that heads each name's entity. `edits` are oldest first, and the newer one wins.

    An alias joins a name only while it points to no one else: with two Sams, "Sam" stays an entity of its own.
    A `fixed` name is someone's own, so only the user can make it an alias.
    """
    groups = _Groups(names)
    for edit in reversed(edits):
        for other in edit.others if edit.action != "move" and edit.name in names else ():
            if other in names and edit.action == "merge":
                groups.join(edit.name, other)
            elif other in names and edit.action == "rename":
                groups.join(other, edit.name)
            elif other in names and groups.head[other] != groups.head[edit.name]:
                groups.apart.append((edit.name, other))
    targets = defaultdict(list)
    for alias, name in sorted(aliases):
        if alias not in fixed:
            targets[alias].append(name)
    while any([groups.join_if_agreed(alias, meant) for alias, meant in targets.items()]):  # noqa: C419 - try them all
        pass
    return groups.head


class _Groups:
    def __init__(self, names: Collection[str]) -> None:
        self.head = {name: name for name in names}
        self.members = {name: [name] for name in names}
        self.apart: list[tuple[str, str]] = []

    def join(self, name: str, into: str) -> bool:
        old, new = self.head[name], self.head[into]
        if old == new or any({self.head[one], self.head[other]} == {old, new} for one, other in self.apart):
            return False
        self.head.update(dict.fromkeys(self.members[old], new))
        self.members[new] += self.members.pop(old)
        return True

    def join_if_agreed(self, alias: str, meant: Sequence[str]) -> bool:
        others = {self.head[name] for name in meant} - {alias}
        return self.head[alias] == alias and len(others) == 1 and self.join(alias, others.pop())
