"""The application: the endpoints, the page, and errors as JSON."""

import logging
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from kp_core import KpError
from kp_core.errors import InputError, OptionError
from worker.cluster.connection import TooLargeError
from worker.errors import NotFoundError, RetryError, SettingsError
from worker.queries import Site
from worker.queue.store import Store
from worker.serve.admission import Admission
from worker.serve.endpoints import router
from worker.serve.guards import Guards, error
from worker.settings import Settings

log = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")
_STATUSES = {InputError: 400, OptionError: 400, NotFoundError: 404, SettingsError: 409, RetryError: 503}


def create_app(settings: Settings, sites: Mapping[str, Site]) -> FastAPI:
    app = FastAPI(
        title="kp-enrich",
        summary="Search with facets, contextual ads and keyphrase extraction. Nothing here writes.",
        version=version("kp-enrich"),
        docs_url=None,  # FastAPI's own pages load scripts from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={KpError: _known, RequestValidationError: _invalid, HTTPException: _refused},
    )
    app.state.sites, app.state.store = sites, Store(settings)
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Admission, settings.serve_max_bytes, settings.request_timeout_seconds)
    app.add_middleware(Guards, settings.serve_token.reveal())  # Added last, so passed first.

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return FileResponse(_STATIC / "docs.html")

    @app.get("/healthz")
    async def health() -> dict[str, bool]:
        """Whether the server is up. It needs no token, and does not ask the cluster."""
        return {"ok": True}

    return app


async def _known(_: Request, failure: KpError) -> Response:
    if isinstance(failure, TooLargeError):
        raise failure  # For `Admission`, which may try again with more room.
    status = next((status for kind, status in _STATUSES.items() if isinstance(failure, kind)), 502)
    if status >= 500:
        log.warning("A request failed: %s", failure)
    return error(status, str(failure))


async def _invalid(_: Request, failure: RequestValidationError) -> Response:
    """FastAPI's own answer would repeat the whole input."""
    first = failure.errors()[0]
    name = ".".join(map(str, first["loc"][1:]))[:80]
    if first["type"] == "json_invalid" or not name:
        return error(422, "the body must be a JSON object, sent as application/json")
    return error(422, f"{name}: {first['msg']}")


async def _refused(_: Request, failure: HTTPException) -> Response:
    answer = error(failure.status_code, failure.detail)
    answer.headers.update(failure.headers or {})
    return answer
