"""The users' indexes that a process keeps, within a limit of memory."""

import threading
from collections import OrderedDict

from keepsay._runtime.index import Index

DEFAULT_MEGABYTES = 1024


class Caches:
    def __init__(self, megabytes: int = DEFAULT_MEGABYTES) -> None:
        self._most = megabytes << 20
        self._held: OrderedDict[int, tuple[Index, int]] = OrderedDict()
        self._lock = threading.Lock()
        self.size = 0

    def index(self, user_id: int) -> Index:
        """It is weighed again at each use. Those used longest ago make room, and it stays even if it is too large."""
        with self._lock:
            index, before = self._held.pop(user_id) if user_id in self._held else (Index(), 0)
            self._held[user_id] = index, (weight := index.nbytes)
            self.size += weight - before
            while self.size > self._most and len(self._held) > 1:
                self.size -= self._held.popitem(last=False)[1][1]
            return index

    def held(self) -> list[tuple[int, Index]]:
        with self._lock:
            return [(user_id, index) for user_id, (index, _) in self._held.items()]

    def drop(self, user_id: int) -> None:
        with self._lock:
            self.size -= self._held.pop(user_id, (None, 0))[1]
