"""The endpoints for ads. Each parses, calls one function of `worker.queries`, and returns what that gives."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from kp_core.errors import InputError
from worker import queries
from worker.queries import limits
from worker.serve.parameters import Asked, Named, Sites, WithText, as_json, site_of

router = APIRouter(prefix="/ads")


class Ranked(BaseModel):
    size: int = Field(limits.SIZE, description="Most results.")
    floor: float | None = Field(None, description="The least relevance at which a keyword matches.")


class MatchNamed(Ranked, Named):
    pass


class MatchText(Ranked, WithText):
    alpha: float | None = Field(None, description="From 0, a layman's terms, to 1, an expert's.")


class OneAd(BaseModel):
    ad_id: str | None = Field(None, description="Ask about this ad alone.")


class ExplainNamed(OneAd, MatchNamed):
    pass


class ExplainText(OneAd, MatchText):
    pass


class Pages(Ranked, Asked):
    id: str | None = Field(None, description="The ad's ID.")
    keyword: list[str] = Field([], description='In place of an ad: [exact], "phrase" or broad; repeatable.')
    category: list[str] = Field([], description="In place of an ad: a category to keep to; repeatable.")
    negative: list[str] = Field([], description="A negative keyword to go with those; repeatable.")
    exclude: list[str] = Field([], description="A category to keep out of; repeatable.")
    allow: list[str] = Field([], description="A sensitive topic to allow; repeatable.")
    depth: int = Field(limits.DEPTH, description="Candidates of each kind to read, or else to sample.")


class Context(Asked):
    id: str | None = Field(None, description="The document's ID.")
    in_index: str | None = Field(None, description="The hit's `index`, if several indices have this ID.")
    url: str | None = Field(None, description="In place of an ID: the page's address, as in `url_field`.")


@router.get("/match", response_model=list[queries.MatchedAd])
def match_ads(sites: Sites, asked: Annotated[MatchNamed, Query()]) -> Response:
    """The ads for an indexed page: literal matches first, and then by relevance times bid."""
    return as_json(queries.match_ads(site_of(sites, asked), asked.id, **_options(asked)))


@router.post("/match", response_model=list[queries.MatchedAd])
def match_ads_to_text(sites: Sites, asked: MatchText) -> Response:
    """The ads for any text."""
    return as_json(queries.match_ads_to_text(site_of(sites, asked), **_options(asked)))


@router.get("/explain", response_model=queries.Explanation)
def explain_ads(sites: Sites, asked: Annotated[ExplainNamed, Query()]) -> Response:
    """An indexed page's categories and sensitive topics, its ads, and why others were withheld."""
    return as_json(queries.explain_ads(site_of(sites, asked), asked.id, **_options(asked)))


@router.post("/explain", response_model=queries.Explanation)
def explain_ads_for_text(sites: Sites, asked: ExplainText) -> Response:
    """The same for any text."""
    return as_json(queries.explain_ads_for_text(site_of(sites, asked), **_options(asked)))


@router.get("/pages", response_model=queries.Reach)
def find_pages(sites: Sites, asked: Annotated[Pages, Query()]) -> Response:
    """The best pages for an ad or for keywords, and how many it reaches."""
    site, options = site_of(sites, asked), asked.model_dump(include={"size", "floor", "depth"})
    is_trial, has_limits = (
        bool(asked.keyword or asked.category),
        asked.negative or asked.exclude or asked.allow,
    )
    if (asked.id is None) != is_trial or (has_limits and not is_trial):
        raise InputError("give either id, or keyword or category with any negative, exclude and allow")
    if asked.id is not None:
        return as_json(queries.find_pages(site, asked.id, **options))
    options |= {
        "categories": asked.category,
        "excluded_categories": asked.exclude,
        "allow_sensitive": asked.allow,
    }
    return as_json(queries.find_pages_for_keywords(site, asked.keyword, asked.negative, **options))


@router.get("/context", response_model=queries.PageContext)
def page_context(sites: Sites, asked: Annotated[Context, Query()]) -> Response:
    """A page's OpenRTB `site` fields, and key-values for an ad server."""
    site = site_of(sites, asked)
    if asked.id is not None and asked.url is None:
        return as_json(queries.page_context(site, asked.id, in_index=asked.in_index))
    if asked.url is not None and asked.id is None:
        return as_json(queries.page_context_at(site, asked.url))
    raise InputError("give either id or url")


def _options(asked: Asked) -> dict[str, Any]:
    return asked.model_dump(exclude={"index", "id"})
