"""How much of a user's slow path is still to do."""

from keepsay._jobs.stages import available
from keepsay._runtime.user_store import UserStore
from keepsay._store import jobs


def count(user_store: UserStore) -> int:
    """The jobs that wait, and those that they will queue."""
    stages = {stage.name for stage in available(user_store.runtime)}
    with user_store.read() as tx:
        groups = [group for group in jobs.summary(tx) if group.stage in stages and not group.set_aside]
    # An event's job for the language model is queued only once its `derive` job is done.
    return sum(group.events * (2 if group.stage == "derive" and "refine" in stages else 1) for group in groups)
