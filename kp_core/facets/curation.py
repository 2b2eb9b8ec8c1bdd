"""What an index's owner decides about its facet values. It leaves keyphrases, and so ads, as they are."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from kp_core.errors import OptionError

LONGEST_NAME = 200
_PARTS = ("hide", "labels", "merge", "vocabulary")


@dataclass(frozen=True, kw_only=True)
class Curation:
    """Each value is named as a person would type it: by the value itself, its label, or a variant."""

    hide: Sequence[str] = ()
    """Values that no document gets. Longer values that contain them stay."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Values, each with the label to show."""
    merge: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Values, each with the others that are to count as it."""
    vocabulary: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The only values allowed, if there are any: each one's label, with its alternative names."""
    file: Path | None = field(default=None, compare=False, repr=False)
    """Where it was loaded from."""

    def __post_init__(self) -> None:
        if not _are_names(self.hide):
            raise OptionError('hide must be a list of values, such as ["game"]')
        if not isinstance(self.labels, Mapping) or not _are_names([*self.labels, *self.labels.values()]):
            raise OptionError('labels must give each value one label, such as who = "WHO"')
        for part in ("merge", "vocabulary"):
            groups = getattr(self, part)
            if not isinstance(groups, Mapping) or not all(map(_are_names, [[*groups], *groups.values()])):
                raise OptionError(
                    f'{part} must give each value a list of names, such as Football = ["soccer"]'
                )
        for name in (*self.names(), *self.labels.values()):
            if not name.strip() or len(name) > LONGEST_NAME or not all(map(str.isprintable, name.split(" "))):
                raise OptionError(
                    f"A curated name must be one line of 1 to {LONGEST_NAME} characters, not {name[:60]!r}"
                )

    def __bool__(self) -> bool:
        return any(self.rules().values())

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Self:
        """Read a TOML file that has any of the four parts. Raises OptionError, which names the file."""
        try:
            parts = tomllib.loads(Path(file).read_text(encoding="utf-8-sig"))
            if unknown := parts.keys() - set(_PARTS):
                raise OptionError(f"{min(unknown)!r} is none of {', '.join(_PARTS)}")
            return cls(**parts, file=Path(file))
        except OSError as error:
            raise OptionError(f"Cannot read the curation in {file}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise OptionError(f"Cannot read the curation in {file}: save it as UTF-8") from None
        except (tomllib.TOMLDecodeError, OptionError) as error:
            raise OptionError(f"The curation in {file} is not valid: {error}") from None

    def rules(self) -> dict[str, Any]:
        """The four parts, by name."""
        return {part: getattr(self, part) for part in _PARTS}

    def names(self) -> list[str]:
        """Everything that names a value."""
        groups = [*self.merge.items(), *self.vocabulary.items()]
        return [*self.hide, *self.labels, *(name for head, others in groups for name in (head, *others))]


def _are_names(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)
