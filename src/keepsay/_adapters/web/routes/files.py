"""What goes in and out as a file: imports, the export and packs. No route takes a path on the server."""

import re
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote

import anyio
from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request
from fastapi.responses import StreamingResponse

from keepsay import Import, ImportReport, Pack
from keepsay._adapters.web.access import Reader, Writer, key_of
from keepsay._adapters.web.fields import Forgotten
from keepsay._adapters.web.streams import DOCUMENTED, MEDIA_TYPE, streamed
from keepsay._api.host import files

router = APIRouter(prefix="/v1", tags=["files"])

PROGRESS_SECONDS = 0.25
RAW_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


VaultKey = Annotated[str | None, Header(description="Opens the vault values in an export from another store.")]
Passphrase = Annotated[str, Header(description="Opens an encrypted pack. It is percent-encoded.")]
Name = Annotated[str, Query(max_length=200)]


async def _saved(request: Request, _: Writer, name: Name = "upload") -> AsyncIterator[Path]:
    """The body as a temporary file. Its name may give a note its title or date, but cannot choose its place."""
    plain = re.sub(r"[^\w .,()\[\]-]", "_", name).encode()[-200:].decode(errors="ignore").lstrip(". ") or "upload"
    with tempfile.TemporaryDirectory() as folder:
        async with await anyio.open_file(Path(folder, plain), "wb") as file:
            async for piece in request.stream():
                await file.write(piece)
        yield Path(folder, plain)


Upload = Annotated[Path, Depends(_saved)]


@router.post("/imports", response_model=ImportReport, responses=DOCUMENTED, openapi_extra=RAW_BODY)
def import_file(
    file: Upload,
    memory: Writer,
    me: Annotated[tuple[str, ...], Query()] = (),
    format: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    encoding: str | None = None,
    dry_run: bool = False,
    progress: bool = False,
    name: Name = "upload",
    replace: bool = False,
    keepsay_vault_key: VaultKey = None,
) -> ImportReport | StreamingResponse:
    """The body is the file. With `progress`, lines with `share` and `imported` come before one with the `report`.

    Notes that share a `name` all stay, unless `replace` says that this one is a newer version.
    """

    def run(told: Callable[[float, int], object] | None) -> ImportReport:
        options: dict[str, Any] = {"me": me, "format": format, "date_order": date_order, "encoding": encoding}
        options |= {"replace": replace, "dry_run": dry_run, "vault_key": keepsay_vault_key}
        # With no leading slash, the name cannot be the path of a file that was imported on the server.
        return files.import_upload(memory, file, name.lstrip("/") or file.name, progress=told, **options)

    return streamed(_with_progress(run)) if progress else run(None)


@router.get("/imports")
def imports(memory: Reader) -> list[Import]:
    return memory.imports()


@router.delete("/imports/{id}")
def undo_import(id: str, memory: Writer) -> Forgotten:
    return Forgotten(memory.undo_import(id))


@router.get("/export", response_class=StreamingResponse, responses=DOCUMENTED)
def export(memory: Reader) -> StreamingResponse:
    return StreamingResponse(files.export_lines(memory), media_type=MEDIA_TYPE)


@router.get("/packs")
def packs(memory: Reader) -> list[Pack]:
    return memory.packs.list()


@router.post("/packs", openapi_extra=RAW_BODY)
def add_pack(
    request: Request, file: Upload, memory: Writer, fingerprint: str | None = None, keepsay_passphrase: Passphrase = ""
) -> Pack:
    """The body is a pack's file."""
    # The file says how much memory its passphrase takes to check, which may be gigabytes.
    if keepsay_passphrase and key_of(request).user is not None:
        raise HTTPException(403, "Only an administrator can add a pack that has a passphrase.")
    return memory.packs.add(file, fingerprint=fingerprint, passphrase=unquote(keepsay_passphrase) or None)


@router.delete("/packs/{name:path}", status_code=204)
def remove_pack(name: str, memory: Writer) -> None:
    memory.packs.remove(name)


def _with_progress(run: Callable[[Callable[[float, int], object]], ImportReport]) -> Iterator[dict[str, Any]]:
    latest = {"share": 0.0, "imported": 0}
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(run, lambda share, imported: latest.update(share=share, imported=imported))
        while wait([importing], PROGRESS_SECONDS).not_done:
            yield dict(latest)
    yield {"report": importing.result()}
