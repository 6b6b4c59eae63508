"""The parameters, bodies and answers that several routes share."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, model_validator

from keepsay._api.host.basics import MAX_REQUEST_NESTING, nesting, parsed_json

Limit = Annotated[int, Query(ge=1, le=1000)]
After = Annotated[str | None, Query(description="The `next` of the page before.")]
Repeatable = Annotated[list[str] | str | None, Query(description="Repeat it to match any of several.")]
AnyOf = str | list[str | None] | None
# Marks a POST that changes nothing, so that a client knows that it may repeat it.
READ_ONLY = {"x-read-only": True}


class Body(BaseModel):
    """A misspelled field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _within_nesting_limit(cls, sent: Any) -> Any:
        nesting("request", sent, MAX_REQUEST_NESTING)
        return sent

    def given(self) -> dict[str, Any]:
        """The fields that were sent, so that Memory's own defaults apply to the rest."""
        return self.model_dump(exclude_unset=True)


class Filtered(Body):
    """A label may be a list, to match any of several. `metadata` takes operators such as {"gte": 10}."""

    since: str | None = None
    until: str | None = None
    session: AnyOf = None
    speaker: AnyOf = None
    scope: AnyOf = None
    source: AnyOf = None
    metadata: dict[str, Any] | None = None


class Listing(Filtered):
    limit: int = 100
    after: str | None = None


class Text(Body):
    text: str


@dataclass(frozen=True)
class Forgotten:
    forgotten: int


async def _filters_in_query(
    since: str | None = None,
    until: str | None = None,
    session: Repeatable = None,
    speaker: Repeatable = None,
    scope: Repeatable = None,
    source: Repeatable = None,
    metadata: Annotated[str | None, Query(description="A JSON object.")] = None,
) -> dict[str, Any]:
    labels = {"session": session, "speaker": speaker, "scope": scope, "source": source}
    wanted = None if metadata is None else parsed_json("metadata", metadata)
    return {"since": since, "until": until, "metadata": wanted, **labels}


FiltersInQuery = Annotated[dict[str, Any], Depends(_filters_in_query)]
