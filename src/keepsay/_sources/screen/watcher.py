"""Watches the screen: one thread takes frames, and another reads them, with a short queue between the two."""

import threading
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from keepsay._base.errors import ConflictError, KeepsayError
from keepsay._runtime.user_store import UserStore
from keepsay._sources.screen import controls
from keepsay._sources.screen.camera import Camera, Frame, Miss
from keepsay._sources.screen.desktop import Desktop
from keepsay._sources.screen.recorder import Recorder
from keepsay._sources.screen.windows import Exclusions

INTERVAL_SECONDS = 1.5
MAX_QUEUED_FRAMES = 8
RETRY_SECONDS = 10.0


@dataclass(frozen=True, kw_only=True)
class WatchState:
    """Each `captured` frame is `unchanged`, `excluded`, `dropped` because reading fell behind, `queued` or `read`.

    `stored` counts events. `problem` says why nothing, or less than was asked for, is being recorded.
    """

    status: Literal["stopped", "watching", "paused"] = "stopped"
    problem: str | None = None
    captured: int = 0
    unchanged: int = 0
    excluded: int = 0
    dropped: int = 0
    queued: int = 0
    read: int = 0
    stored: int = 0


class Watcher:
    """Captures nothing until it is started. Any thread may drive it."""

    def __init__(self, user_store: UserStore, *, interval: float = INTERVAL_SECONDS) -> None:
        self._user_store, self._interval = user_store, interval
        self._lock = threading.Lock()
        self._run: _Run | None = None

    def start(self, exclude: Iterable[str] = (), thumbnails: bool = False) -> None:
        """`exclude` adds to the password managers, the `exclude` setting and the exclusions that were saved."""
        always = self._user_store.runtime.settings.get("exclude") or []
        always = always if isinstance(always, list) else filter(str.strip, str(always).split(","))
        saved = controls.saved_exclusions(self._user_store)
        exclusions = Exclusions([*always, *saved, *([exclude] if isinstance(exclude, str) else exclude)])
        with self._lock:
            if self._run and self._run.is_alive:
                raise ConflictError("The screen is already being watched. Stop that first.")
            recorder, desktop = Recorder(self._user_store, thumbnails=thumbnails), Desktop()
            self.resume()
            self._run = _Run(self._user_store, desktop, exclusions, recorder, self._interval)

    def saved_exclusions(self) -> tuple[str, ...]:
        return controls.saved_exclusions(self._user_store)

    def save_exclusions(self, words: Sequence[str]) -> None:
        """They hold from the next start on, in any process."""
        controls.save_exclusions(self._user_store, words)

    def pause(self) -> None:
        controls.set_paused(self._user_store, True)

    def resume(self) -> None:
        controls.set_paused(self._user_store, False)

    def forget_recent(self, minutes: float = 10) -> int:
        return controls.forget_recent(self._user_store, minutes)

    def stop(self) -> None:
        """Returns when the frames that were queued are stored."""
        with self._lock:
            if self._run:
                self._run.stop()

    def state(self) -> WatchState:
        return self._run.state() if self._run else WatchState()


class _Run:
    def __init__(
        self, user_store: UserStore, desktop: Desktop, exclusions: Exclusions, recorder: Recorder, interval: float
    ) -> None:
        self._user_store, self._recorder, self._interval = user_store, recorder, interval
        self._desktop, self._camera = desktop, Camera(desktop, exclusions, self._is_paused)
        self._stopping = threading.Event()
        # Guards the queue and the counts. A frame that is being read counts as queued.
        self._changed = threading.Condition()
        self._queue: deque[Frame] = deque()
        self._counts: Counter[str] = Counter()
        self._is_capturing = True
        self._capture_problem: str | None = None
        self._store_problem: str | None = None
        self._threads = [
            threading.Thread(target=work, name=f"keepsay-screen{work.__name__}", daemon=True)
            for work in (self._capture, self._record)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def is_alive(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def state(self) -> WatchState:
        status: Literal["stopped", "watching", "paused"] = "stopped"
        if self.is_alive:
            status = "paused" if self._is_paused() else "watching"
        with self._changed:
            problem = self._store_problem or self._capture_problem or self._recorder.problem
            return WatchState(status=status, problem=problem, **self._counts)

    def _is_paused(self) -> bool:
        with self._user_store.read() as tx:
            return controls.read(tx).paused

    def _capture(self) -> None:
        try:
            while not self._stopping.is_set():
                if not self._is_paused():
                    self._offer(self._camera.take(self._user_store.now()))
                self._stopping.wait(self._interval)
            self._capture_problem = None
        except KeepsayError as error:
            self._capture_problem = str(error)
        finally:
            with self._changed:
                self._is_capturing = False
                self._changed.notify()
            self._desktop.close()

    def _offer(self, taken: Frame | Miss) -> None:
        with self._changed:
            self._counts["captured"] += 1
            if isinstance(taken, Miss):
                self._counts[taken.count_as] += 1
                self._capture_problem = taken.problem
                return
            self._capture_problem = None
            self._queue.append(taken)
            # The oldest goes, since the newest is what a screen that comes to rest is left showing.
            if len(self._queue) > MAX_QUEUED_FRAMES:
                self._queue.popleft()
                self._counts["dropped"] += 1
            else:
                self._counts["queued"] += 1
            self._changed.notify()

    def _record(self) -> None:
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._queue or not self._is_capturing, self._interval)
                    if not self._queue and not self._is_capturing:
                        break
                    frame = self._queue.popleft() if self._queue else None
                if frame:
                    self._recorder.read(frame)
                    self._count(queued=-1, read=1)
                # While the store fails, nothing more is read, and the queue drops frames as it does for slow OCR.
                while self._recorder.is_due and not self._flush() and not self._stopping.wait(RETRY_SECONDS):
                    pass
            self._flush()
        finally:
            self._stopping.set()

    def _flush(self) -> bool:
        try:
            self._count(stored=self._recorder.flush())
        except KeepsayError as error:
            self._store_problem = f"Frames cannot be stored. {error}"
            return False
        self._store_problem = None
        return True

    def _count(self, **more: int) -> None:
        with self._changed:
            self._counts.update(more)
