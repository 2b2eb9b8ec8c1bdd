"""What the teacher said of each noun and adjective, over all its uses."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.training.draft import Draft
from kp_core.training.lessons import Lesson

_GENDERS = {"Masc": lx.MASCULINE, "Com": lx.MASCULINE, "Fem": lx.FEMININE, "Neut": lx.NEUTER}


@dataclass
class Reading:
    """Counts of one word's uses. The properties give what prevails."""

    tags: Counter[int] = field(default_factory=Counter)
    lemmas: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Each with its degree, since "higher" is no form of "high" in a key."""
    genders: Counter[int] = field(default_factory=Counter)
    singulars: int = 0
    plurals: int = 0
    forms: Counter[int] = field(default_factory=Counter)
    """Its uses in the nominative and without an article's ending, by the lexicon's form."""

    @property
    def uses(self) -> int:
        return self.tags.total()

    @property
    def tag(self) -> int:
        return max(self.tags, key=self.tags.__getitem__, default=tags.OTHER)

    @property
    def lemma(self) -> tuple[str, str]:
        return max(self.lemmas, key=self.lemmas.__getitem__, default=("", ""))

    @property
    def gender(self) -> int:
        return max(self.genders, key=self.genders.__getitem__, default=0)

    @property
    def is_plural(self) -> bool:
        return self.plurals > 1.5 * self.singulars

    @property
    def is_singular(self) -> bool:
        """Neither holds of a word that the teacher gave no number."""
        return self.singulars > 0 and not self.is_plural


def gather_readings(draft: Draft, lessons: Iterable[Lesson]) -> dict[str, Reading]:
    """By the word in lower case. The draft must have its usage."""
    labels = Counter(
        (word, label.tag, label.lemma.lower(), label.features)
        for lesson in lessons
        for word, label in lesson.labelled()
        if label.tag in tags.NOMINALS and label.lemma.isalpha() and word.isalpha()
    )
    found: defaultdict[str, Reading] = defaultdict(Reading)
    for (text, tag, lemma, written), count in labels.items():
        word, features = draft.get(text), _features(written)
        is_also_common = word.capitals < 95 and 10 * word.tags[tags.NOUN] > word.uses  # "estados"
        is_verbal = tag == tags.NOUN and "VerbForm" in features  # Its lemma may be the verb.
        if word.traits & lx.FUNCTION or is_verbal or (tag == tags.NAME and is_also_common):
            continue
        reading, number, gender = (
            found[text],
            features.get("Number"),
            _GENDERS.get(features.get("Gender", "")),
        )
        reading.tags[tags.ADJECTIVE if tag == tags.PARTICIPLE else tag] += count
        reading.lemmas[lemma, features.get("Degree", "")] += count
        reading.singulars += count * (number == "Sing")
        reading.plurals += count * (number in ("Plur", "Ptan"))
        reading.genders.update({gender: count} if gender else {})
        if features.get("Case", "Nom") == "Nom" and features.get("Definite") != "Def":
            reading.forms[lx.PLURAL_NOMINATIVE if number == "Plur" else gender or lx.MASCULINE] += count
    return dict(found)


@cache
def _features(written: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in written.split("|") if pair)
