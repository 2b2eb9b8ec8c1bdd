"""Each endpoint parses, calls one function of `worker.queries`, and returns what that gives."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response, Security
from fastapi.security import HTTPBearer
from pydantic import Field

from worker import queries
from worker.monitoring.status import read_status
from worker.queries import limits
from worker.queries.filters import parse_filters
from worker.serve import ads
from worker.serve.parameters import Asked, Named, Sites, WithText, as_json, site_of


@dataclass(frozen=True)
class Failure:
    """One line that names the cause."""

    error: str


@dataclass(frozen=True)
class ConfiguredIndex:
    """A configured index, and the α at which it is enriched."""

    name: str
    alpha: float


router = APIRouter(
    prefix="/api",
    dependencies=[Security(HTTPBearer(auto_error=False))],  # For the schema alone: `Guards` checks the token.
    responses={"default": {"model": Failure, "description": "A failure"}},
    generate_unique_id_function=lambda route: route.name,
)


_KEYWORDS = {"q": "query", "id": "document_id", "facet": "chosen", "phrase": "phrases"}


class Narrowed(Asked):
    facet: list[str] = Field([], description="A facet value to drill down to; repeatable.")
    phrase: list[str] = Field([], description="The key of a keyphrase that documents must have; repeatable.")
    category: str = Field("", description="The name, path or ID of a category to drill down to.")
    filter: list[str] = Field(
        [], description="Such as section:sport or date:2024-03..2024-06, for a listed field; repeatable."
    )
    size: int = Field(limits.SIZE, description="Most results.")

    def keywords(self) -> dict[str, Any]:
        """The parameters, as the functions take them."""
        given = self.model_dump(exclude={"index", "filter"}) | {"filters": parse_filters(self.filter)}
        return {_KEYWORDS.get(name, name): value for name, value in given.items()}


class Words(Asked):
    q: str = Field("", description='Words that must all be there, "quoted phrases" and -excluded words.')


class Searched(Narrowed, Words):
    pass


class Like(Narrowed, Named):
    pass


class Browse(Searched):
    prefix: str = Field("", description="List only the facet values with a word that starts this way.")
    order: limits.Order = Field("frequent", description="Which facet values come first.")


class Search(Browse):
    cursor: str | None = Field(None, description="The `next` of the page before.")
    offset: int = Field(0, description="Hits to skip, in place of a cursor.")
    facets: int = Field(limits.SIZE, description="Most facet values.")


class Trending(Searched):
    period: str = Field(
        "", description="Such as 2024-03 or now-7d..; by default the index's last seven days."
    )
    before: str = Field("", description="The period to compare with; by default the one just before.")
    date_field: str = Field("", description="By default the first date of the listed fields.")


class Read(Named):
    plain: bool = Field(False, description="Give the title and the text without their HTML.")


class Extract(WithText):
    alpha: float | None = Field(None, description="From 0, a layman's terms, to 1, an expert's.")
    top: int | None = Field(None, description="Most keyphrases.")
    plain: bool = Field(False, description="Give the title and the text without their HTML.")


class Enrich(Asked):
    sources: list[dict[str, Any]] = Field(
        max_length=limits.MOST_SIZE, description="The documents that you are about to index."
    )


@router.get("/search", response_model=queries.Results)
def search(sites: Sites, asked: Annotated[Search, Query()]) -> Response:
    """Search the text fields, and count the facet values of all hits."""
    return as_json(queries.search(site_of(sites, asked), **asked.keywords()))


@router.get("/facets", response_model=list[queries.Facet])
def facets(sites: Sites, asked: Annotated[Browse, Query()]) -> Response:
    """The most frequent or most distinctive facet values of a search, or those that complete a prefix."""
    return as_json(queries.find_facets(site_of(sites, asked), **asked.keywords()))


@router.get("/categories", response_model=list[queries.CategoryCount])
def categories(sites: Sites, asked: Annotated[Searched, Query()]) -> Response:
    """The categories of a search: those directly under `category`, or else those at the top."""
    return as_json(queries.find_categories(site_of(sites, asked), **asked.keywords()))


@router.get("/related", response_model=list[queries.Related])
def related(sites: Sites, asked: Annotated[Like, Query()]) -> Response:
    """The documents most like an indexed one, each with the phrases that they share."""
    return as_json(queries.find_related(site_of(sites, asked), **asked.keywords()))


@router.get("/trending", response_model=queries.Trends)
def trending(sites: Sites, asked: Annotated[Trending, Query()]) -> Response:
    """The facet values of a search that rose between two periods."""
    return as_json(queries.find_trending(site_of(sites, asked), **asked.keywords()))


@router.get("/filters", response_model=list[queries.Filter])
def filters(sites: Sites, asked: Annotated[Asked, Query()]) -> Response:
    """The fields that `filter` takes, with their kinds and their commonest values."""
    return as_json(queries.find_filters(site_of(sites, asked)))


@router.get("/document", response_model=queries.Reading)
def document(sites: Sites, asked: Annotated[Read, Query()]) -> Response:
    """An indexed document's text and keyphrases, with the place of each mention."""
    site = site_of(sites, asked)
    return as_json(queries.read_document(site, asked.id, in_index=asked.in_index, plain=asked.plain))


@router.post("/extract", response_model=queries.Reading)
def extract(sites: Sites, asked: Extract) -> Response:
    """The keyphrases and facets of any text, with the place of each mention."""
    return as_json(queries.read_text(site_of(sites, asked), **asked.model_dump(exclude={"index"})))


@router.post("/enrich", response_model=list[dict[str, Any]])
def enrich(sites: Sites, asked: Enrich) -> Response:
    """For each source, the members to add before you index it, so that the workers never write it."""
    return as_json(queries.stored_members(site_of(sites, asked), asked.sources))


router.include_router(ads.router)


@router.get("/indices")
async def indices(sites: Sites) -> list[ConfiguredIndex]:
    """The indices that this server reaches."""
    return [ConfiguredIndex(name, site.config.options.alpha) for name, site in sites.items()]


@router.get("/status", response_model=dict[str, Any])
def status(sites: Sites, request: Request) -> Response:
    """Coverage, queue, workers and problems, as `kp-enrich status --json` prints them."""
    site = next(iter(sites.values()))
    return as_json(read_status(site.settings, site.cluster, request.app.state.store).as_json())
