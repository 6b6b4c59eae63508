"""Turns mem0's ids and filters into Keepsay's. The operators are the same in both."""

from collections.abc import Mapping
from typing import Any

from keepsay import InputError
from keepsay.integrations.mem0._items import IDS, OWN, checked_ids, now


def where_of(
    filters: Mapping[str, Any] | None, ids: Mapping[str, str], *, show_expired: bool
) -> tuple[str | None, dict[str, Any]]:
    """The one user that is asked for, if any, and the filters for `search` or `events`."""
    if not isinstance(filters, Mapping | None):
        raise InputError(f"The filters must be a dict, not {type(filters).__name__}.")
    conditions = _conjuncts(filters or {})
    if not ids and not any(map(_names_an_id, conditions)):
        raise InputError("Give at least one of user_id, agent_id and run_id, as in filters={'user_id': 'ana'}.")
    exact: dict[str, Any] = dict(ids)
    rest: list[Mapping[str, Any]] = [{OWN: "*"}]
    for condition in conditions:
        ((name, value),) = condition.items()
        if name in IDS and name not in exact and isinstance(value, str | int) and value != "*":
            exact[name] = value
        else:
            rest.append(condition)
    if not show_expired:
        rest.append({"NOT": [{"expiration_date": {"lt": now()[:10]}}]})
    user_id, agent_id, run_id = map(checked_ids(*map(exact.get, IDS)).get, IDS)
    return user_id, {"scope": agent_id, "session": run_id, "metadata": {"AND": rest}}


def _conjuncts(filters: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The single conditions that must all hold."""
    found: list[dict[str, Any]] = []
    for name, value in filters.items():
        is_joined = name == "AND" and isinstance(value, list) and all(isinstance(each, Mapping) for each in value)
        found += [{key: inner} for each in value for key, inner in each.items()] if is_joined else [{name: value}]
    return found


def _names_an_id(condition: Any) -> bool:
    """Whether it chooses users, agents or runs. A filter that does not would read everybody's memories."""
    if not isinstance(condition, Mapping):
        return False
    options = condition.get("OR")
    if isinstance(options, list) and options and all(map(_names_an_id, options)):
        return True
    return any(condition.get(name) is not None for name in IDS)
