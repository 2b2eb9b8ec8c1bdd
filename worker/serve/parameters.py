"""What the endpoints share: their common parameters, the site that a request names, and JSON answers."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from worker import jsonio
from worker.queries import Site


class Asked(BaseModel):
    """A misspelt parameter is refused, not passed over."""

    model_config = ConfigDict(extra="forbid")
    index: str | None = Field(None, description="A configured index; needed only if there are several.")


class Named(Asked):
    id: str = Field(description="The document's ID.")
    in_index: str | None = Field(None, description="The hit's `index`, if several indices have this ID.")


class WithText(Asked):
    text: str = Field(description="Plain text, HTML or Markdown.")
    title: str = Field("", description="Its title.")


async def _sites(request: Request) -> dict[str, Site]:
    return dict(request.app.state.sites)


Sites = Annotated[dict[str, Site], Depends(_sites)]


def site_of(sites: dict[str, Site], asked: Asked) -> Site:
    if asked.index is None and len(sites) == 1:
        return next(iter(sites.values()))
    if asked.index not in sites:
        raise HTTPException(400 if asked.index is None else 404, f"index must be one of {', '.join(sites)}")
    return sites[asked.index]


def as_json(value: object) -> Response:
    """FastAPI's own encoder is slower, and fails on the lone surrogates that documents may hold."""
    return Response(jsonio.dumps(value), media_type="application/json")
