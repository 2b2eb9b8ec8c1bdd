"""Applying the user's curation and lists to a model's vocabulary."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from kp_core.analysis import tokens as tk
from kp_core.analysis.batch import TYPED, Batch, analyze
from kp_core.analysis.typed import AS_COMMON, AS_NAME, AS_WRITTEN, Typist
from kp_core.compiled import Array, kernel
from kp_core.errors import OptionError
from kp_core.facets.labels import guess_labels
from kp_core.facets.vocabulary import Vocabulary
from kp_core.options import Options
from kp_core.ranking import mentions
from kp_core.ranking.uses import FORM, UNKNOWN, VALUE
from kp_core.tables import text_hash

_PLURAL_NAME = int(mentions.AS_NAME)


class Finder:
    """Finds the values that typed names stand for in one vocabulary."""

    def __init__(self, vocabulary: Vocabulary, typist: Typist) -> None:
        self.vocabulary, self.typist = vocabulary, typist

    @cached_property
    def _by_name(self) -> dict[str, int]:
        """By value or label, in lower case. A value wins over a label."""
        values, labels = self.vocabulary.strings.T.tolist()
        return {_folded(name): row for names in (labels, values) for row, name in enumerate(names)}

    @cached_property
    def _by_key(self) -> dict[int, int]:
        return dict(self.vocabulary.forms[["key", "value"]].tolist())

    def exact(self, name: str) -> int:
        """The row of the value that has this name or label; else UNKNOWN."""
        return self._by_name.get(_folded(name), UNKNOWN)

    def rows(self, names: Sequence[str]) -> list[int]:
        """The row of the value that each name is, or is a form of; else UNKNOWN."""
        return [
            self.exact(name) or next(filter(None, map(self._by_key.get, keys)), UNKNOWN)
            for name, keys in zip(names, self.keys(names), strict=True)
        ]

    def keys(self, names: Sequence[str]) -> list[list[int]]:
        """The keys of each name's mentions. A plural word has two, since it may be a name: "Teams"."""
        batch = analyze(names, *self.typist, TYPED)
        first = batch.tokens[batch.bounds[:-1] + 1]
        is_plural = (np.diff(batch.bounds) == 3) & (first["cut"] > 0)
        return [
            [key, (key + _PLURAL_NAME) % 2**64] if plural else [key]
            for key, plural in zip(phrase_keys(batch).tolist(), is_plural, strict=True)
        ]

    def values(self, names: Sequence[str]) -> list[list[str]]:
        """The value of each name or, if that is unknown, each that documents may spell it as."""
        spelt = zip(
            *(self.typist.spell(names, style) for style in (AS_WRITTEN, AS_COMMON, AS_NAME)), strict=True
        )
        return [
            [self.vocabulary.strings[row, 0]] if row else [*filter(None, dict.fromkeys(keys))]
            for row, keys in zip(self.rows(names), spelt, strict=True)
        ]

    def by_value(self, by_name: Mapping[str, str]) -> dict[str, str]:
        """A mapping with the `values` of each name in its place."""
        values = self.values([*by_name]) if by_name else []
        return {value: item for own, item in zip(values, by_name.values(), strict=True) for value in own}


def curate(vocabulary: Vocabulary, typist: Typist, options: Options) -> Vocabulary:
    """The vocabulary with all that the options ask for but labels. Raises OptionError for a conflict."""
    curation, listed = options.curation, [*options.keep, *options.synonyms.values()]
    if curation.vocabulary:
        editor = _Editor(Vocabulary.empty(vocabulary.casings), typist)
        editor.merge(curation.vocabulary)
        vocabulary = editor.result(is_controlled=True)
    elif typist.lists.longest:
        editor = _Editor(vocabulary, typist)
        editor.drop_variants_of_listed()
        editor.add_all(listed)
        vocabulary = editor.result()
    if curation.merge:
        editor = _Editor(vocabulary, typist)
        if curation.vocabulary and (
            other := next((it for it in curation.merge if not editor.rows([it])[0]), None)
        ):
            raise OptionError(f"The curation merges into {other!r}, which its vocabulary lacks")
        editor.merge(curation.merge)
        vocabulary = editor.result(is_controlled=bool(curation.vocabulary))
    if curation.hide:
        editor = _Editor(vocabulary, typist)
        editor.hide(curation.hide)
        vocabulary = editor.result(is_controlled=bool(curation.vocabulary))
    return vocabulary


class _Editor(Finder):
    """Collects changes to a vocabulary. Names are looked up in the unchanged one."""

    def __init__(self, vocabulary: Vocabulary, typist: Typist) -> None:
        super().__init__(vocabulary, typist)
        self._forms = vocabulary.forms
        self._names = [*map(tuple, vocabulary.strings.tolist())]
        self._added: dict[str, int] = {}
        self._new_forms: dict[int, int] = {}
        self._moved: dict[int, int] = {}
        self._wanted: list[int] = []
        self._hidden: list[int] = []
        self._longest = vocabulary.tables.longest

    def drop_variants_of_listed(self) -> None:
        """No variant may lead to a value with a blocked word in it, or one that the user spells otherwise."""
        rows, counts = np.unique(self._forms["value"], return_counts=True)
        rows = rows[counts > 1]
        if len(rows):
            batch = analyze(self.vocabulary.strings[rows, 0].tolist(), *self.typist, TYPED)
            is_listed = np.add.reduceat(batch.tokens["entry"], batch.bounds[:-1]) > 0
            self._forms = self._forms[~np.isin(self._forms["value"], rows[is_listed])]

    def add_all(self, names: Sequence[str]) -> list[int]:
        """Make each name a value of its own, which the corpus does not judge. Returns their rows."""
        values = self.typist.spell(names)
        guesses = guess_labels(values, self.typist.lexicon, self.vocabulary.casings)
        rows = []
        for name, value, guess, keys in zip(names, values, guesses, self._keys_of(names), strict=True):
            row = self.exact(name) or self.exact(value) or self._add(value, guess if name.islower() else name)
            self._new_forms |= dict.fromkeys([*keys, text_hash(value.replace("-", " "))], row)
            rows.append(row)
        self._wanted += rows
        return rows

    def merge(self, groups: Mapping[str, Sequence[str]]) -> None:
        """A value takes its variants along. A name that is itself only a variant moves alone."""
        heads = dict(zip(groups, self.add_all([*groups]), strict=True))
        others = [(name, head) for head, names in groups.items() for name in names]
        taken = {key: head for head, keys in zip(groups, self.keys([*groups]), strict=True) for key in keys}
        for (name, head), keys in zip(others, self._keys_of([name for name, _ in others]), strict=True):
            if heads[rival := taken.setdefault(keys[0], head)] != heads[head]:
                raise OptionError(f"The curation puts {name!r} under both {rival!r} and {head!r}. Keep one")
            self._new_forms |= dict.fromkeys(keys, heads[head])
            if row := self.exact(name) or self.exact(self.typist.spell([name], AS_COMMON)[0]):
                self._moved[row] = heads[head]

    def hide(self, names: Sequence[str]) -> None:
        rows = self.rows(names)
        unknown = [name for name, row in zip(names, rows, strict=True) if row == UNKNOWN]
        self._hidden += [*filter(None, rows), *self.add_all(unknown)]

    def result(self, *, is_controlled: bool = False) -> Vocabulary:
        tables, added = self.vocabulary.tables, len(self._added)
        facts = np.concatenate([tables.facts, np.zeros(added, VALUE)])
        for row in self._wanted:
            is_judged = row < len(tables.facts) and not facts[row]["is_hidden"] and facts[row]["is_shared"]
            facts[["fitness", "stands_alone", "is_shared", "is_hidden"]][row] = 0, True, True, False
            facts["is_curated"][row] |= not is_judged
        facts["is_hidden"][self._hidden] = True
        forms = np.concatenate(
            [self._forms, np.array([(*it, False) for it in self._new_forms.items()], FORM)]
        )
        targets = np.arange(len(facts))
        targets[[*self._moved]] = [*self._moved.values()]
        forms["value"] = targets[forms["value"]]
        names = [
            self._names[row] if row == target else ("", "") for row, target in enumerate(targets.tolist())
        ]
        centres = np.pad(tables.centres, [(0, added), (0, 0)])
        return Vocabulary.of(
            forms, facts, centres, names, self.vocabulary.casings, self._longest * is_controlled
        )

    def _add(self, value: str, label: str) -> int:
        if value not in self._added:
            self._added[value] = len(self._names)
            self._names.append((value, " ".join(label.split())))
        return self._added[value]

    def _keys_of(self, names: Sequence[str]) -> list[list[int]]:
        """`keys`, which also notes how many tokens a mention may have: "e-mail" may be written "e mail"."""
        for name, words in zip(names, self.typist.spell(names), strict=True):
            if not words:
                raise OptionError(f"A curated name needs words: {name[:60]!r}")
            self._longest = max(self._longest, 2 * len(words.replace("-", " ").split()) + 1)
        return self.keys(names)


def _folded(name: str) -> str:
    return " ".join(name.casefold().replace("’", "'").split())


@kernel
def phrase_keys(batch: Batch) -> Array:
    """The `phrase_key` of each of some typed phrases."""
    keys = np.empty(len(batch.bounds) - 1, np.uint64)
    for text in range(len(keys)):
        keys[text] = tk.phrase_key(batch.tokens[batch.bounds[text] + 1 : batch.bounds[text + 1] - 1])
    return keys
