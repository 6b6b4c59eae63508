"""The server's models. Anyone may see them, and only an administrator may change them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request

from keepsay._adapters.web.access import Administrator, Reader, key_of, require
from keepsay._adapters.web.fields import Body
from keepsay._api.host.models import ModelChooser, Models

router = APIRouter(prefix="/v1/models", tags=["models"])


class LlmTrial(Body):
    """`llm` is "provider:model" or "provider:model@address". `key` is never sent back."""

    llm: str
    key: str | None = None


class LlmChoice(Body):
    """With `llm` null, no language model is used."""

    llm: str | None
    key: str | None = None


class LanguageChoice(Body):
    multilingual: bool


@dataclass(frozen=True)
class LlmReply:
    text: str


def _chooser(request: Request, _: Administrator) -> ModelChooser:
    require(request, "write")
    chooser: ModelChooser = request.app.state.models
    return chooser


Chooser = Annotated[ModelChooser, Depends(_chooser)]


@router.get("")
def models(request: Request, _: Reader) -> Models:
    chooser: ModelChooser = request.app.state.models
    return chooser.state(with_address=key_of(request).user is None)


@router.post("/llm/test")
def test_llm(body: LlmTrial, chooser: Chooser) -> LlmReply:
    """Asks that model one short question, and changes nothing."""
    return LlmReply(chooser.test_llm(body.llm, body.key))


@router.put("/llm", status_code=204)
def choose_llm(body: LlmChoice, chooser: Chooser) -> None:
    chooser.choose_llm(body.llm, body.key)


@router.put("/languages", status_code=204)
def choose_languages(body: LanguageChoice, chooser: Chooser) -> None:
    """It answers at once. `GET /v1/models` shows the download, and whether it failed."""
    chooser.choose_languages(body.multilingual)
