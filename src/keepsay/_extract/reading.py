"""What the trained reader makes of a text. It holds places and labels, and none of the text's words."""

import base64
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from keepsay._text.passages import Span

# A lasting fact about the speaker; their taste; a standing instruction; a lasting fact about anything else.
Sort = Literal["me", "like", "rule", "fact", "event", "plan"]


class Finding(NamedTuple):
    """Words that are worth keeping and can be understood alone: a clause, or up to three sentences.

    `area` is the part of life or work that they concern. `matter` is a vector of what they are about, in 8 bits: a
    change lies near the statement that it replaces, though the two may share no word.
    """

    span: Span
    sort: Sort
    area: str
    matter: bytes


class Name(NamedTuple):
    """`relation` is to the speaker or, if `of_other`, to the nearest person named before. It may be empty."""

    span: Span
    type: Literal["person", "pet", "org", "place", "project"]
    relation: str
    of_other: bool


@dataclass
class Reading:
    """`doubtful` are sentences that the reader would not keep. One is kept after all if it changes a record."""

    findings: list[Finding] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    doubtful: list[Finding] = field(default_factory=list)

    def to_json(self) -> list[Any]:
        findings, doubtful = (
            [(*each[:-1], base64.b64encode(each.matter).decode()) for each in found]
            for found in (self.findings, self.doubtful)
        )
        return [findings, self.names, doubtful]

    @classmethod
    def from_json(cls, data: list[Any]) -> Self:
        findings, doubtful = (
            [Finding(Span(*span), sort, area, base64.b64decode(matter)) for span, sort, area, matter in found]
            for found in (data[0], data[2])
        )
        return cls(findings, [Name(Span(*span), *rest) for span, *rest in data[1]], doubtful)

    def keeping(self, starts: Collection[int]) -> "Reading":
        """With the doubtful sentences that start at these places among its findings."""
        kept = [each for each in self.doubtful if each.span.start in starts]
        return Reading(
            sorted([*self.findings, *kept]), self.names, [each for each in self.doubtful if each not in kept]
        )


def likeness(first: list[bytes], second: list[bytes]) -> NDArray[np.float32]:
    """The cosine of each of the first matters with each of the second."""
    left, right = (np.frombuffer(b"".join(each), np.int8).reshape(len(each), -1) for each in (first, second))
    rows, columns = (
        each / np.linalg.norm(each, axis=1, keepdims=True) for each in (left.astype("f"), right.astype("f"))
    )
    return np.asarray(np.einsum("id,jd->ij", rows, columns), np.float32)
