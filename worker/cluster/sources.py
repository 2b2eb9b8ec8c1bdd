"""Sources as the JSON text that their owner wrote. Parsing one and writing it again would respell it.

Bytes that are not UTF-8 pass through as surrogate escapes.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from worker import jsonio

_DECODER = json.JSONDecoder()
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SPACE = re.compile(r"[ \t\r\n]*")
_UP_TO_SOURCE = re.compile(rf'(\{{(?:{_STRING}|[^"{{}}])*?)"_source" ?:')
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|/\*.*?\*/|//[^\r\n]*", re.DOTALL)
_STRING_OR_DECIMAL = re.compile(rf"{_STRING}|(-?\d++[.eE][-+\deE]*)")


class _Member(NamedTuple):
    """`text[start:end]` is its name and its value. `after` is where the next comma or the brace is."""

    name: str
    start: int
    end: int
    after: int


def read_answers(data: bytes) -> list[tuple[dict[str, Any], str]]:
    """Each answer of a multi-get, with the text of its source; empty if it has none."""
    text = data.decode(errors="surrogateescape")
    try:
        return list(_answers(text, text))
    except ValueError:
        return list(_answers(text, _without_comments(text)))


def edit(text: str, source: Mapping[str, Any], members: Mapping[str, Any]) -> bytes:
    """The text of `source` with these members set, or removed where the value is None.

    Every other character stays, and removing a member that was set gives back the text as it was.
    """
    for name in members.keys() & source.keys():
        text = _without_member(text, name)
    if added := {name: value for name, value in members.items() if value is not None}:
        brace = (_without_comments(text) if "/" in text[text.rindex("}") :] else text).rindex("}")
        comma = "," if source.keys() - members.keys() else ""
        text = f"{text[:brace]}{comma}{jsonio.dumps(added).decode()[1:-1]}{text[brace:]}"
    return text.encode(errors="surrogateescape")


def respell(text: str, spellings: Mapping[int, str]) -> str:
    """The text with some numbers respelt. Keys count the numbers that have a fraction or an exponent."""
    places = count()
    return _STRING_OR_DECIMAL.sub(lambda it: spellings.get(next(places), it[0]) if it[1] else it[0], text)


def is_one_line(source: bytes) -> bool:
    """Whether a bulk request can carry it as it is."""
    return b"\n" not in source and not source.endswith(b"\r")


def on_one_line(source: bytes) -> bytes:
    """The same JSON with spaces for its line breaks, and for comments, which a line break may end."""
    text = _without_comments(source.decode(errors="surrogateescape"))
    return text.replace("\n", " ").replace("\r", " ").encode(errors="surrogateescape")


def _answers(text: str, plain: str) -> Iterator[tuple[dict[str, Any], str]]:
    """`plain` is `text` as valid JSON of the same length. A source is the last member of its answer."""
    position = plain.index("[")
    while plain[position] != "]":
        position = _skip(plain, position + 1)
        if head := _UP_TO_SOURCE.match(plain, position):
            source, end = _DECODER.raw_decode(plain, _skip(plain, head.end()))
            if plain[end := _skip(plain, end)] != "}":
                raise ValueError("a source is not the end of its answer")
            yield jsonio.loads(f'{head[1]}"_source":0}}') | {"_source": source}, text[head.end() : end]
            end += 1
        else:
            answer, end = _DECODER.raw_decode(plain, position)
            yield answer, ""
        position = _skip(plain, end)


def _without_member(text: str, name: str) -> str:
    try:
        members = list(_members(text))
    except ValueError:
        members = list(_members(_without_comments(text)))
    at = next(number for number, member in enumerate(members) if member.name == name)
    # One comma goes with it: the one before it, or else the one after it.
    start = members[at - 1].after if at else members[at].start
    end = members[at].after + 1 if not at and len(members) > 1 else members[at].end
    return text[:start] + text[end:]


def _members(text: str) -> Iterator[_Member]:
    position = _skip(text, 0)
    while text[position] in "{,":
        name, end = _DECODER.raw_decode(text, start := _skip(text, position + 1))
        if text[colon := _skip(text, end)] != ":":
            break
        _, end = _DECODER.raw_decode(text, _skip(text, colon + 1))
        yield _Member(name, start, end, position := _skip(text, end))
    if text[position] != "}":
        raise ValueError("not plain JSON")


def _without_comments(text: str) -> str:
    """Both engines take comments in a source, and return them. This puts spaces in their place."""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or " " * len(match[0]), text)


def _skip(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position
