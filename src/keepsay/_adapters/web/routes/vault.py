"""The vault. Only `reveal` gives a value."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from keepsay import VaultAccess, VaultItem
from keepsay._adapters.web.access import Editor, Reader, Revealer, Writer
from keepsay._adapters.web.fields import READ_ONLY, Body, Limit
from keepsay._api.host.setup import Sensitivity

router = APIRouter(prefix="/v1/vault", tags=["vault"])


class Secret(Body):
    caption: str
    value: str
    sensitivity: Sensitivity = "high"
    type: str = "secret"


class VaultSearch(Body):
    query: str
    limit: int = 10


class Reason(Body):
    reason: str | None = None


class Level(Body):
    sensitivity: Sensitivity


@dataclass(frozen=True)
class Revealed:
    value: str


@router.get("")
def vault_items(memory: Reader, query: str | None = None, limit: Annotated[int, Query(ge=1)] = 1000) -> list[VaultItem]:
    return memory.vault.search(query, limit) if query else memory.vault.list()[:limit]


@router.post("/search", openapi_extra=READ_ONLY)
def search_vault(body: VaultSearch, memory: Reader) -> list[VaultItem]:
    return memory.vault.search(**body.given())


@router.post("")
def add_to_vault(body: Secret, memory: Editor) -> VaultItem:
    return memory.vault.add(**body.given())


@router.get("/audit")
def audit(memory: Reader, limit: Limit = 100) -> list[VaultAccess]:
    return memory.vault.audit(limit)


@router.post("/{id}/reveal")
def reveal(id: str, memory: Revealer, body: Reason | None = None) -> Revealed:
    return Revealed(memory.vault.reveal(id, reason=body.reason if body else None))


@router.put("/{id}/sensitivity")
def set_sensitivity(id: str, body: Level, memory: Writer, _: Revealer) -> VaultItem:
    """It needs the scope `reveal` too, since a search shows a value of low sensitivity."""
    return memory.vault.set_sensitivity(id, body.sensitivity)


@router.delete("/{id}", status_code=204)
def forget_from_vault(id: str, memory: Writer) -> None:
    memory.vault.forget(id)
