"""The users of a store: listing them, and deleting one."""

from keepsay._base import checks
from keepsay._base.errors import NotFoundError
from keepsay._base.types import Page, User
from keepsay._runtime.user_store import UserStore
from keepsay._store import accounts, api_keys, moving, users


def listed(user_store: UserStore, limit: int, after: str | None) -> Page[User]:
    limit, after = checks.count("limit", limit), checks.optional_label("after", after)
    found = accounts.listed(user_store.runtime.directory, after, limit + 1)
    return Page(items=found[:limit], next=found[limit - 1].name if len(found) > limit else None)


def delete(doomed: UserStore) -> int:
    """Counts the user's events. The keys go first, so that no request can bring the user back."""
    with doomed.runtime.database.write() as connection:
        had_keys = api_keys.forget_user(connection, doomed.user)
    with doomed.read() as tx:
        exists = tx.user_id != users.NOBODY
    if not exists:
        if had_keys:
            return 0
        raise NotFoundError(f"There is no user {doomed.user!r}. `keepsay users list` shows their names.")
    with doomed.write() as tx:
        events = tx.account().events
        moving.destroy(doomed.runtime.directory, tx)
    moving.remove_spare_copies(doomed.runtime.directory, of=tx.user_id)
    doomed.runtime.caches.drop(tx.user_id)
    return events
