"""Reads frames, and stores what was new in them a batch at a time."""

from dataclasses import replace
from datetime import datetime, timedelta

from keepsay._base.errors import ModelError
from keepsay._runtime.user_store import UserStore
from keepsay._sources.screen import batch, controls, pictures
from keepsay._sources.screen.batch import Sighting
from keepsay._sources.screen.camera import Frame
from keepsay._sources.screen.scene import Scene, Showing
from keepsay._sources.screen.windows import Window, masked

BATCH_FRAMES = 20
BATCH_TIME = timedelta(minutes=1)
FRAMES_REMEMBERED = 400


class Recorder:
    def __init__(self, user_store: UserStore, *, thumbnails: bool) -> None:
        self.problem: str | None = None
        self._user_store, self._thumbnails = user_store, thumbnails
        self._vision = pictures.vision_model(user_store)
        self._scene = Scene(FRAMES_REMEMBERED)
        self._frames: list[tuple[datetime, list[Sighting]]] = []
        self._active: tuple[str, str] | None = None

    @property
    def is_due(self) -> bool:
        if not self._frames:
            return False
        return len(self._frames) >= BATCH_FRAMES or self._user_store.now() - self._frames[0][0] >= BATCH_TIME

    def read(self, frame: Frame) -> None:
        recorded = [window for window in frame.windows if window.is_recorded]
        # With no window manager to say which is in use, it is the one on top.
        active = next((each for each in frame.windows if each.is_active), recorded[-1])
        has_turned, self._active = self._active != (active.app, active.title), (active.app, active.title)
        sightings = [
            self._sighting(frame, window, showing, is_active=window is active)
            for window, showing in self._scene.see(frame.pixels, recorded).items()
            if showing.new or (window is active and has_turned)
        ]
        self._frames.append((frame.at, sightings))

    def flush(self) -> int:
        """Counts the events stored. If the store fails, the frames stay for the next try."""
        with self._user_store.read() as tx:
            wanted = controls.read(tx).wants
        self.problem = None
        sightings = batch.by_window(each for at, found in self._frames if wanted(at) for each in found)
        count = batch.store(self._user_store, [self._described(each) for each in sightings]) if sightings else 0
        self._frames.clear()
        return count

    def _sighting(self, frame: Frame, window: Window, showing: Showing, *, is_active: bool) -> Sighting:
        seen = Sighting(
            app=window.app, title=window.title, since=frame.at, at=frame.at, lines=showing.new, is_active=is_active
        )
        if showing.has_secret or not (self._thumbnails or self._vision):
            return seen
        pixels = masked(frame.pixels, frame.windows, lambda each: each is window)[window.box.area]
        return replace(
            seen,
            thumbnail=pictures.shrunk(pixels, pictures.THUMBNAIL_SIDE, "WEBP") if self._thumbnails else None,
            picture=pictures.shrunk(pixels, pictures.DESCRIBED_SIDE, "JPEG") if self._vision and is_active else None,
        )

    def _described(self, sighting: Sighting) -> Sighting:
        if self._vision and sighting.picture and not self.problem:
            try:
                return replace(sighting, description=pictures.describe(self._vision, sighting.picture))
            except ModelError as error:
                self.problem = f"Frames are kept without descriptions. {error}"
        return sighting
