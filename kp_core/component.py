"""kp_core as a spaCy pipeline component: `nlp.add_pipe("kp_enrich")` fills `doc._.keyphrases`."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from kp_core.documents import Document

_STORED = "kp_enrich"


class Phrase(NamedTuple):
    """A keyphrase, with its mentions as spans of the Doc."""

    text: str
    key: str
    score: float
    chunks: list[Span]


class KeyphraseComponent:
    """Reads a Doc's text with the model's own analyzer, so it needs no other component."""

    def __init__(self, model: str | None, options: dict[str, Any]) -> None:
        from kp_core.extractor import Extractor  # spaCy imports this module for every pipeline that it makes.

        self.extractor = Extractor(model, **options)
        Doc.set_extension("keyphrases", getter=_phrases, force=True)
        Doc.set_extension("facets", getter=lambda doc: [*_stored(doc, "facets")], force=True)
        for name in ("categories", "sensitive"):
            Doc.set_extension(name, getter=partial(_stored, name=name), force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Annotate Docs in batches. Only plain values are stored, so that a Doc can still be serialised."""
        docs = iter(stream)
        while batch := [*islice(docs, batch_size)]:
            results = self.extractor.analyze((Document.of(doc.text) for doc in batch), offsets=True)
            for doc, result in zip(batch, results, strict=True):
                doc.user_data[_STORED] = {
                    "keyphrases": [[*phrase] for phrase in result.keyphrases],
                    "facets": result.facets,
                    "categories": {it.lineage[-1].path: it.score for it in result.categories},
                    "sensitive": None if result.sensitive is None else [it.name for it in result.sensitive],
                    "spans": [[span.key, span.start, span.end] for span in result.spans or ()],
                }
                yield doc


@Language.factory("kp_enrich", default_config={"model": None, "options": {}})
def make_component(
    nlp: Language, name: str, model: str | None, options: dict[str, Any]
) -> KeyphraseComponent:
    """The factory that spaCy finds by its entry point. `options` are the fields of `Options`."""
    return KeyphraseComponent(model, options)


def _stored(doc: Doc, name: str) -> Any:
    return doc.user_data.get(_STORED, {}).get(name, ())


def _phrases(doc: Doc) -> list[Phrase]:
    found = {key: Phrase(text, key, score, []) for text, key, score in _stored(doc, "keyphrases")}
    for key, start, end in _stored(doc, "spans"):
        if span := doc.char_span(start, end, alignment_mode="expand"):
            found[key].chunks.append(span)
    return [*found.values()]
