"""Looking memory over: what has changed, what is in doubt, and who is who."""

from fastapi import APIRouter

from keepsay import Page
from keepsay._adapters.web.access import Editor, Reader
from keepsay._adapters.web.fields import After, Body, Limit
from keepsay._api.host import review

router = APIRouter(prefix="/v1", tags=["review"])


class DoubtAnswer(Body):
    earlier: str
    later: str
    replaces: bool


@router.get("/changes")
def changes(memory: Reader, limit: Limit = 50, after: After = None) -> Page[review.Change]:
    """Every record, newest first, with those that it replaced."""
    return review.latest_changes(memory, limit, after)


@router.get("/doubts")
def doubts(memory: Reader, limit: Limit = 50) -> list[review.Doubt]:
    """Pairs of current records of which the later may replace the earlier, newest first."""
    return review.open_doubts(memory, limit)


@router.post("/doubts/answer", status_code=204)
def answer_doubt(body: DoubtAnswer, memory: Editor) -> None:
    """Outdates the earlier record if the later `replaces` it, or else upholds it."""
    review.answer_doubt(memory, **body.given())


@router.get("/graph/portrait")
def portrait(of: str, memory: Reader, depth: int = 1, limit: Limit = 50) -> review.Portrait:
    """An entity's records, and the entities within `depth` relations of it or named together with it."""
    return review.portrait_of(memory, of, depth, limit)
