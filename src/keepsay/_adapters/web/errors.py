"""The one shape in which every error is answered."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

import keepsay
from keepsay._adapters.error_codes import ERROR_CODES
from keepsay._api.host.basics import MAX_REQUEST_NESTING, for_clients, storable, too_deep

_CODES = {400: "invalid_input", 413: "too_large", 500: "internal"}


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True)
class Failed:
    error: Problem


def problem_of(error: Exception) -> tuple[int, Problem]:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, each['loc']))[:200]}: {each['msg']}" for each in error.errors()[:5])
        return 400, Problem("invalid_input", storable("; ".join(faults)))
    if isinstance(error, HTTPException) and isinstance(error.__cause__, RecursionError):
        error = too_deep("request", MAX_REQUEST_NESTING)
    if isinstance(error, keepsay.StoreError):
        logging.getLogger("keepsay").warning("%s", error)
    if isinstance(error, HTTPException):
        status = error.status_code
        return status, Problem(_CODES.get(status) or HTTPStatus(status).name.lower(), error.detail)
    for kind, status, code in ERROR_CODES:
        if isinstance(error, kind):
            return status, Problem(code, storable(for_clients(error)))
    return 500, Problem("internal", f"A fault in Keepsay ({type(error).__name__}). The server's log says where.")


def response_to(error: Exception) -> JSONResponse:
    status, problem = problem_of(error)
    headers: Mapping[str, str] | None = error.headers if isinstance(error, HTTPException) else None
    return JSONResponse({"error": vars(problem)}, status, headers)


def install(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> JSONResponse:
        return response_to(error)

    for kind in (keepsay.KeepsayError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, answer)
