"""The settings that decide which phrases a text gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kp_core.categories import Taxonomy
from kp_core.errors import OptionError
from kp_core.facets.curation import Curation

METHODS = ("salience", "single-tpr", "tpr", "textrank", "tfidf")
SCORINGS = ("fitted", "sum")
ANALYZERS = ("fast", "spacy")
TPR_RESTARTS = ("word-given-topic", "topic-given-word")

_CHOICES = {"method": METHODS, "scoring": SCORINGS, "analyzer": ANALYZERS, "tpr_restart": TPR_RESTARTS}
_RANGES = {
    "alpha": (0.0, 1.0),
    "damping": (0.0, 0.99),
    "window": (2, 100),
    "top": (1, 1000),
    "category_floor": (0.01, 1.0),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """Validated extraction settings. `Extractor` takes each field as a keyword."""

    method: str = "salience"
    """How words are ranked."""
    scoring: str = "fitted"
    """How phrases are scored: by the fitted scorer, or as the sum of their words' ranks."""
    alpha: float = 0.8
    """Share of topic specificity in salience: 0 favours a layman's terms, 1 an expert's."""
    damping: float = 0.85
    """The walk's λ: the chance of following an edge rather than restarting."""
    window: int = 10
    """Words fewer than this many tokens apart share an edge."""
    directed: bool = False
    """Edges point only to following words."""
    tpr_restart: str = "word-given-topic"
    """Where the `tpr` walk of a topic restarts: by p(w|t) as Sterckx does, or p(t|w) as Teneva does."""
    top: int = 10
    """The most keyphrases a document gets."""
    analyzer: str = "fast"
    """What tags the words: the model's own tagger, or the spaCy pipeline that taught it."""
    blocked: Sequence[str] = ()
    """Words and phrases that no keyphrase or facet may contain."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Phrases, each with the key to give it."""
    keep: Sequence[str] = ()
    """Phrases that are never split, whatever their words."""
    curation: Curation = field(default_factory=Curation)
    """Facet values to hide, relabel, merge or allow."""
    taxonomy: Taxonomy | None = None
    """The categories to choose from; by default, those of IAB."""
    category_floor: float = 0.2
    """The least score of a category that a document gets."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise OptionError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name, (low, high) in _RANGES.items():
            value, whole = getattr(self, name), isinstance(low, int)
            if not isinstance(value, int if whole else int | float) or not low <= value <= high:
                kind = "a whole number" if whole else "a number"
                raise OptionError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}")
        for name in ("blocked", "keep"):
            value = getattr(self, name)
            if isinstance(value, str) or not all(isinstance(phrase, str) for phrase in value):
                raise OptionError(f"{name} must be a list of phrases")
        if not isinstance(self.synonyms, Mapping) or not all(
            isinstance(phrase, str) for pair in self.synonyms.items() for phrase in pair
        ):
            raise OptionError("synonyms must map each phrase to the one key it should get")
        if not isinstance(self.curation, Curation):
            raise OptionError("curation must be a Curation, such as Curation.load(file) gives")
        if not isinstance(self.taxonomy, Taxonomy | None):
            raise OptionError("taxonomy must be a Taxonomy, such as Taxonomy.of(examples) gives")
