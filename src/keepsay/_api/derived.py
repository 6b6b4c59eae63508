"""Every kind of data that is derived from the log. Forget, rebuild, export and sync reach whatever is listed here."""

from keepsay._ask.replies import ReplyHooks
from keepsay._exchange.hooks import ImportHooks
from keepsay._graph.hooks import GraphHooks
from keepsay._log.derived import Derived
from keepsay._records.hooks import RecordHooks
from keepsay._tasks.hooks import TaskHooks
from keepsay._topics.hooks import TopicHooks
from keepsay._vault.hooks import VaultHooks

# A kind may read those before it: they are added to first, and retracted from last.
DERIVED: list[Derived] = [
    VaultHooks(),
    ImportHooks(),
    ReplyHooks(),
    TaskHooks(),
    RecordHooks(),
    GraphHooks(),
    TopicHooks(),
]
