"""The screen watcher. It records the server's own screen, so only the person at that screen may run it."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from keepsay import NotFoundError
from keepsay._adapters.web.access import Reader, is_at_the_screen
from keepsay._adapters.web.fields import Body, Forgotten
from keepsay._api.host import watching
from keepsay._api.host.watching import Watcher, WatchState

router = APIRouter(prefix="/v1/watch", tags=["watch"])


class Start(Body):
    exclude: tuple[str, ...] = ()
    thumbnails: bool = False


class Exclusions(Body):
    words: tuple[str, ...]


class Recent(Body):
    minutes: int = 10


def _watcher(request: Request, memory: Reader) -> Watcher:
    if not is_at_the_screen(request, memory):
        raise HTTPException(403, "The watcher needs the server's own token and user, on loopback with a SQLite store.")
    watcher: Watcher = request.app.state.watcher
    return watcher


ScreenWatcher = Annotated[Watcher, Depends(_watcher)]


@router.get("")
def watch_state(watcher: ScreenWatcher) -> WatchState:
    return watcher.state()


@router.post("/start")
def start_watching(body: Start, watcher: ScreenWatcher) -> WatchState:
    watcher.start(**body.given())
    return watcher.state()


@router.get("/exclusions")
def watch_exclusions(watcher: ScreenWatcher) -> Exclusions:
    return Exclusions(words=watcher.saved_exclusions())


@router.put("/exclusions", status_code=204)
def save_watch_exclusions(body: Exclusions, watcher: ScreenWatcher) -> None:
    """Windows with these words are left out from the next start on, until others are saved."""
    watcher.save_exclusions(body.words)


@router.post("/pause")
def pause_watching(watcher: ScreenWatcher) -> WatchState:
    watcher.pause()
    return watcher.state()


@router.post("/resume")
def resume_watching(watcher: ScreenWatcher) -> WatchState:
    watcher.resume()
    return watcher.state()


@router.post("/stop")
def stop_watching(watcher: ScreenWatcher) -> WatchState:
    watcher.stop()
    return watcher.state()


@router.post("/forget")
def forget_recent_frames(body: Recent, watcher: ScreenWatcher) -> Forgotten:
    return Forgotten(watcher.forget_recent(**body.given()))


@router.get("/thumbnails/{id}", response_class=Response, responses={200: {"content": {"image/webp": {}}}, 204: {}})
def thumbnail(id: str, memory: Reader, _: ScreenWatcher) -> Response:
    """Most frames have none, which is no error: the answer is then 204."""
    frame = memory.get(id)
    try:
        return Response(watching.thumbnail(memory, frame.id), media_type="image/webp")
    except NotFoundError:
        return Response(status_code=204)
