"""The query for what someone types: words that must all be there, "quoted phrases" and -excluded words."""

import re
import unicodedata
from typing import Any

from worker.cluster.layout import WORDS
from worker.queries.site import Site

_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»＂", '"') | dict.fromkeys("‘’‚‛ʼ＇", "'"))
_ITEM = re.compile(r'(-?)("[^"]*"?|[^\s"]+)')
_MOST_WORDS = 12  # No key is longer, and each word takes a clause for each field, of the 1,024 in a search.
_SPECIAL = re.compile(r"[\\|()]")


def typed_query(site: Site, typed: str) -> dict[str, Any]:
    """A document is found by its text, and also by its keyphrases and facets.

    Those are what a page prints, and the text may have them in another form: "asylum seekers" for
    `asylum seeker`, or "colour" for `color`.
    """
    words = _ITEM.sub(_with_either_apostrophe, _SPECIAL.sub(r"\\\g<0>", typed.translate(_QUOTES)))
    owners = [*site.config.text_fields, *filter(None, [site.config.title_field])]
    ours = [site.field(WORDS), site.facet_words]

    def search(fields: list[str]) -> dict[str, Any]:
        options = {"query": words, "fields": fields, "default_operator": "and", "lenient": True}
        # No wildcards or fuzziness, which can be costly.
        return {"simple_query_string": options | {"flags": "PHRASE|NOT|WHITESPACE|OR|PRECEDENCE|ESCAPE"}}

    if site.field_types.keys().isdisjoint(site.config.text_fields):
        return search(owners)  # Hits by keyphrases alone would hide that the wrong fields are configured.
    if len(typed.split()) > _MOST_WORDS:
        return search(owners)
    whole = as_stored(typed).strip('" ')
    exact = [{"term": {site.field(part): whole}} for part in ("phrases", "facets")]
    exact.append({"term": {site.field("facet_labels"): typed.translate(_QUOTES).strip('" ')}})
    relabelled = site.facet_values.relabelled().items()
    exact += [{"term": {site.field("facets"): it}} for it, label in relabelled if as_stored(label) == whole]
    # The owner's fields are also searched alone: their analyzer may drop a word such as "the", and ours not.
    return {"bool": {"should": [search(owners), search(owners + ours), *exact]}}


def as_stored(typed: str) -> str:
    """In the letter case, spacing and quotation marks of a stored value."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", typed.translate(_QUOTES)).lower())


def _with_either_apostrophe(item: re.Match[str]) -> str:
    """Most analyzers take "O'Brien" and "O’Brien" for two words, and a text may have either."""
    sign, words = item.groups()
    if "'" not in words:
        return item[0]
    straight = words.rstrip('"') + '"' if words.startswith('"') else words
    curly = straight.replace("'", "’")
    return f" {sign}({straight}|{curly}) "
